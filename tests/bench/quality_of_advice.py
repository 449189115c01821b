"""What `select` forecasts for the next round, beside what that round then adds, in accuracy."""

import itertools
from dataclasses import replace

import numpy as np
import quality_of_selecting as selecting
from quality_of_selecting import in_domain

from support.yardstick import print_table, with_interval

ROUNDS = 7
BATCH_BY_SEED = [1, 0.5, 2]
ADVICE = {"Stop": (0, 0.25), "Only if cheap": (0.25, 0.5), "Go on": (0.5, np.inf)}
CASES = {
    "develop": selecting.CASES["develop"]
    | {
        "kitchen": in_domain("kitchen", 50),
        "crises-a": in_domain("crises-a", 75),
        "sst5": in_domain("sst5", 100),
    },
    "report": selecting.CASES["report"]
    | {
        "movies": in_domain("movies", 50),
        "crises-b": in_domain("crises-b", 75),
        "electronics": in_domain("electronics", 100),
    },
}


def forecasts_and_gains(case, embeddings):
    rows, table = selecting.by_select(case, selecting.OURS, embeddings, [case.batch] * ROUNDS)
    sizes = range(len(case.start), len(rows) + 1, case.batch)
    gains = np.diff([selecting.probe_scores(rows[:size], case.test)[1] for size in sizes])
    names = ("next_low", "next_gain", "next_high")
    return {
        "rounds": [
            [*(float(row[name]) for name in names), last, found]
            for row, (last, found) in zip(table[1:], itertools.pairwise(gains), strict=True)
        ]
    }


def measure(ledger, options):
    embeddings = ledger.folder / "embeddings"
    embeddings.mkdir(exist_ok=True)
    for seed in range(options.seeds or 3):
        for name in options.sets or CASES[options.half]:
            case = CASES[options.half][name](seed)
            case = replace(case, batch=int(case.batch * BATCH_BY_SEED[seed % len(BATCH_BY_SEED)]))
            ledger.once(forecasts_and_gains, case, embeddings, part="advice", set=name, seed=seed)


def report(ledger, options):
    by_set = {
        name: [each for run in ledger.find(part="advice", set=name) for each in run["rounds"]]
        for name in options.sets or CASES[options.half]
    }
    by_set["All"] = list(itertools.chain(*by_set.values()))
    rows = []
    for name, rounds in by_set.items():
        low, likely, high, last, found = np.array(rounds).T
        errors = [np.sqrt(np.mean((guess - found) ** 2)) for guess in (likely, last, found.mean())]
        in_range = np.mean((low <= found) & (found <= high))
        rows.append([name, likely.mean(), found.mean(), f"{in_range:.0%}", *errors])
    errors = ["RMSE", "Of the last round's gain", "Of the mean gain"]
    print_table(["advice", "Forecast", "Gain", "In range", *errors], rows)

    _, likely, _, _, found = np.array(by_set["All"]).T
    gains = {name: found[(low <= likely) & (likely < high)] for name, (low, high) in ADVICE.items()}
    print_table(
        ["advice", "Rounds", "The next added"],
        [[name, str(len(own)), with_interval(own)] for name, own in gains.items()],
    )
