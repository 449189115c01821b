"""500 labels spent from none or a few: in rounds or at once, beside random rows and k-means."""

import itertools
import random
from dataclasses import replace

import numpy as np
import quality_of_selecting as selecting
from quality_of_selecting import OURS, POOL_ROWS, Case, probe_scores
from quality_of_training import sets_of
from sklearn.cluster import KMeans

from support.labelled_sets import pool_and_test
from support.yardstick import embed, print_table, with_interval

BATCH, BUDGET = 100, 500
IN_ROUNDS, AT_ONCE, PEER = "in rounds", "at once", "k-means, then breaking ties"
SYSTEMS_BY_START = {0: [IN_ROUNDS, AT_ONCE, "random", PEER], 200: [IN_ROUNDS, AT_ONCE]}


def make_case(name, seed, start):
    """Each seed splits the rows anew, since with no labels nothing else may vary."""
    pool, test = pool_and_test(name)
    rows = test + pool[:POOL_ROWS]
    random.Random(seed).shuffle(rows)
    pool, test = rows[len(test) :], rows[: len(test)]
    return Case(pool[:start], pool, test, BATCH)


def choose(case, system, seed, embeddings):
    if system == "random":
        return case.pool[:BUDGET], []
    if system == PEER:
        distances = KMeans(BATCH, random_state=seed).fit_transform(embed(case.pool))
        start = [case.pool[nearest] for nearest in distances.argmin(0)]
        return selecting.by_small_text(replace(case, start=start), "BreakingTies"), []
    budgets = [BUDGET] if system == AT_ONCE else [BATCH] * (BUDGET // BATCH)
    return selecting.by_select(case, OURS, embeddings, budgets)


def scores_and_forecasts(case, system, seed, embeddings):
    rows, table = choose(case, system, seed, embeddings)
    sizes = range(len(case.start) + BATCH, len(rows) + 1, BATCH)
    f1, accuracy = zip(*(probe_scores(rows[:size], case.test) for size in sizes), strict=True)
    gains = dict(zip(sizes, np.diff(accuracy), strict=False))
    names = ("next_low", "next_gain", "next_high")
    rounds = [[*(float(row[n]) for n in names), gains[int(row["labels"])]] for row in table[1:]]
    picks = [case.pool.index(row) for row in rows[len(case.start) :]]
    return {"first": f1[0], "last": f1[-1], "rounds": rounds, "picks": picks}


def measure(ledger, options):
    embeddings = ledger.folder / "embeddings"
    embeddings.mkdir(exist_ok=True)
    cells = itertools.product(sets_of(options), range(options.seeds or 5), SYSTEMS_BY_START)
    for name, seed, start in cells:
        case = make_case(name, seed, start)
        for system in SYSTEMS_BY_START[start]:
            if options.systems is not None and system not in options.systems:
                continue
            cell = {"set": name, "seed": seed, "start": start, "system": system}
            ledger.once(scores_and_forecasts, case, system, seed, embeddings, part="first", **cell)
            if options.with_learner and start == 0:
                picks = ledger.find(part="first", **cell)[0]["picks"]
                ledger.once(selecting.learner_score, case, picks, part="first and train", **cell)


def report_leads(ledger, names, title, score, **wanted):
    def scores(system, name):
        return {run["seed"]: run[score] for run in ledger.find(system=system, set=name, **wanted)}

    rows = [[IN_ROUNDS, *(np.mean(list(scores(IN_ROUNDS, name).values())) for name in names)]]
    for system in SYSTEMS_BY_START[wanted["start"]][1:]:
        leads = (
            [scores(IN_ROUNDS, name)[seed] - own for seed, own in scores(system, name).items()]
            for name in names
        )
        rows.append([f"Lead over {system}", *(with_interval(own) if own else "" for own in leads)])
    print_table([title, *names], rows)


def report_forecasts(ledger, names):
    rows = []
    for title, own in ({name: [name] for name in names} | {"All": names}).items():
        runs = [run for name in own for run in ledger.find(part="first", start=0, set=name)]
        low, likely, high, found = np.array([each for run in runs for each in run["rounds"]]).T
        in_range = np.mean((low <= found) & (found <= high))
        errors = [np.sqrt(np.mean((guess - found) ** 2)) for guess in (likely, found.mean())]
        rows.append([title, len(found), likely.mean(), found.mean(), f"{in_range:.0%}", *errors])
    header = ["Rounds", "Forecast", "Gain", "In range", "RMSE", "Of the mean gain"]
    print_table(["advice", *header], rows)


def report(ledger, options):
    names = sets_of(options)
    report_leads(ledger, names, "0 + 100", "first", part="first", start=0)
    for start in SYSTEMS_BY_START:
        report_leads(ledger, names, f"{start} + 500", "last", part="first", start=start)
    report_leads(ledger, names, "0 + 500, by train", "macro_f1", part="first and train", start=0)
    report_forecasts(ledger, names)
