"""`select` in rounds beside random rows, other methods and small-text, in macro-F1.

Each is scored by the same probe, which is scikit-learn's and knows nothing of ours.
"""

import itertools
import os
import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import scipy.stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from support import labelled_sets, yardstick
from support.labelled_sets import distinct, pool_and_test, write_table
from support.study import domsweep, read_csv
from support.yardstick import embed, labels_of, macro_f1, print_table, with_interval

ROUNDS = 4
POOL_ROWS = 4000
TIMES_THE_LABELS = [1.5, 2, 3, 4, 6]
OURS = "herding"
UNQUANTIZED = "herding, without int8"
METHODS = [OURS, UNQUANTIZED, "knn", "margin", "badge", "dal-e"]
MORE_RANDOM = "random, 2.5x"
SMALL_TEXT = ["BreakingTies", "PredictionEntropy", "LeastConfidence"]
SYSTEMS = ["random", MORE_RANDOM, *METHODS, *SMALL_TEXT]


@dataclass
class Case:
    start: list
    pool: list
    test: list
    batch: int


def in_domain(name, batch):
    def make(seed):
        rows, test = pool_and_test(name)
        start = random.Random(seed).sample(rows[:POOL_ROWS], batch)
        return Case(start, rows[:POOL_ROWS], test, batch)

    return make


def across_crises(events):
    def make(seed):
        names = events.split()
        own = distinct(labelled_sets.crises(names.pop(seed % len(names))))
        random.Random(seed).shuffle(own)
        return Case(own[:50], distinct(labelled_sets.crises(*names)), own[50:], 75)

    return make


def across_reviews(name, others):
    def make(seed):
        rows, test = pool_and_test(name)
        pool = [row for other in others for row in distinct(labelled_sets.polarity(other))[:700]]
        return Case(random.Random(seed).sample(rows, 50), pool, test, 75)

    return make


def mixed(name, other):
    """A quarter of the pool is the target's domain. The rest has classes of its own."""

    def make(seed):
        rows, test = pool_and_test(name)
        pool = rows[: POOL_ROWS // 4] + distinct(labelled_sets.topv2(other))[: 3 * POOL_ROWS // 4]
        return Case(random.Random(seed).sample(rows[POOL_ROWS:], 50), pool, test, 50)

    return make


CASES = {
    "develop": {
        "banking77": in_domain("banking77", 154),
        "reminder": in_domain("reminder", 50),
        "reminder, mixed": mixed("reminder", "alarm"),
        "across crises-a": across_crises(labelled_sets.FIRST_CRISES),
        "across reviews-a": across_reviews(
            "kitchen", ["electronics", "books", "apparel", "software"]
        ),
    },
    "report": {
        "clinc150": in_domain("clinc150", 150),
        "navigation": in_domain("navigation", 50),
        "navigation, mixed": mixed("navigation", "event"),
        "across crises-b": across_crises(labelled_sets.OTHER_CRISES),
        "across reviews-b": across_reviews("movies", ["music", "baby", "toys_games", "magazines"]),
    },
}


def fit_probe(rows):
    """Returns the probabilities of any rows, and the classes."""
    known = embed(rows)
    centre, scale = known.mean(0), np.sqrt(known.var(0).sum())
    model = LogisticRegression(C=5, class_weight="balanced", max_iter=200)
    model.fit((known - centre) / scale, labels_of(rows))
    return lambda others: model.predict_proba((embed(others) - centre) / scale), model.classes_


def probe_scores(rows, test):
    """Macro-F1 over the classes of the test set, and accuracy."""
    probabilities, classes = fit_probe(rows)
    truth = labels_of(test)
    predicted = classes[probabilities(test).argmax(1)]
    f1 = f1_score(truth, predicted, average="macro", labels=np.unique(truth))
    return 100 * f1, 100 * np.mean(truth == predicted)


def rows_left(case, rows):
    taken = {text.lower().strip() for text, _ in rows}
    return [row for row in case.pool if row[0].lower().strip() not in taken]


def by_small_text(case, strategy):
    import small_text

    class Probe:
        def predict_proba(self, _dataset):
            return fit_probe(rows)[0](left)

    rows = list(case.start)
    for _ in range(ROUNDS):
        left = rows_left(case, rows)
        places, nothing = np.arange(len(left)), np.array([], int)
        query = getattr(small_text, strategy)().query
        rows += [left[i] for i in query(Probe(), None, places, nothing, nothing, case.batch)]
    return rows


def by_select(case, method, embeddings, budgets):
    """Returns the labelled rows, and the table of rounds. Runs share their stored embeddings."""
    rows = list(case.start)
    with tempfile.TemporaryDirectory(dir=embeddings.parent) as name:
        folder, out = Path(name), Path(name) / "out"
        (out / "store").mkdir(parents=True)
        for file in embeddings.iterdir():
            os.link(file, out / "store" / file.name)
        numbered = [(text, number) for number, (text, _) in enumerate(case.pool)]
        options = ["--source", write_table(folder / "pool.csv", numbered, ("text", "number"))]
        options += ["--target", write_table(folder / "mine.csv", case.start)] if case.start else []
        options += ["--method", method.split(",")[0], "--out", out, "--no-report"]
        options += ["--set=inference.precision=full"] if method == UNQUANTIZED else []
        for budget in budgets:
            domsweep("select", "--budget", budget, *options)
            selected = read_csv(out / "selection.csv")
            for row in selected:
                rows.append(case.pool[int(row["number"])])
                row["label"] = rows[-1][1]
            write_table(out / "selection.csv", map(dict.values, selected), selected[0])
        for file in out.glob("store/embeddings-*"):
            if file.stat().st_size > 2 << 20 and not (embeddings / file.name).exists():
                os.link(file, embeddings / file.name)
        advice = out / "analysis" / "select" / "rounds.csv"
        return rows, read_csv(advice) if advice.exists() else []


def choose(case, system, seed, embeddings):
    if system.startswith("random"):
        left = rows_left(case, case.start)
        return case.start + random.Random(seed).sample(left, len(left))
    return (
        by_small_text(case, system)
        if system in SMALL_TEXT
        else by_select(case, system, embeddings, [case.batch] * ROUNDS)[0]
    )


def learning_curve(case, system, seed, embeddings):
    if system == MORE_RANDOM:
        labels = 2.5 * (len(case.start) + ROUNDS * case.batch)
        case = replace(case, batch=round((labels - len(case.start)) / ROUNDS))
    rows = choose(case, system, seed, embeddings)
    sizes = [len(case.start) + case.batch * done for done in range(ROUNDS + 1)]
    if system == "random":
        sizes += sorted({min(len(rows), int(times * sizes[-1])) for times in TIMES_THE_LABELS})
    scores = [probe_scores(rows[:size], case.test)[0] for size in sizes]
    places = {row: place for place, row in enumerate(case.pool)}
    picks = [places[row] for row in rows[len(case.start) : sizes[ROUNDS]]]
    return {"sizes": sizes, "scores": scores, "picks": picks}


def learner_score(case, picks):
    rows = case.start + [case.pool[place] for place in picks]
    with yardstick.trained(rows, case.test, case.pool) as (predict, _, _):
        predicted = [row["prediction"] for row in predict()]
    return {"macro_f1": macro_f1(labels_of(case.test), predicted)}


def measure(ledger, options):
    systems = SYSTEMS if options.systems is None else options.systems
    embeddings = ledger.folder / "embeddings"
    embeddings.mkdir(exist_ok=True)
    names = options.sets or CASES[options.half]
    for seed, name, system in itertools.product(range(options.seeds or 5), names, systems):
        case, cell = CASES[options.half][name](seed), {"set": name, "seed": seed, "system": system}
        ledger.once(learning_curve, case, system, seed, embeddings, part="select", **cell)
        if options.with_learner:
            picks = ledger.find(part="select", **cell)[0]["picks"]
            ledger.once(learner_score, case, picks, part="select and train", **cell)


def mean_curve(runs):
    length = min(len(run["sizes"]) for run in runs)
    return (np.mean([run[part][:length] for run in runs], 0) for part in ("sizes", "scores"))


def labels_random_needs(ours, random_runs):
    """Over those that we used. It is a bound if random rows never get there."""
    own, others = ([run["scores"][ROUNDS] for run in runs] for runs in (ours, random_runs))
    if not scipy.stats.ttest_rel(own, others[: len(own)]).pvalue < 0.05:
        return "an unknown number of"  # On a flat curve, noise alone gives any ratio.
    score = np.mean(own)
    sizes, scores = mean_curve(random_runs)
    needed = np.exp(np.interp(score, np.maximum.accumulate(scores), np.log(sizes)))
    return f"{'over ' if score > max(scores) else ''}{needed / sizes[ROUNDS]:.1f}"


def draw_curves(ledger, names, file):
    from matplotlib import pyplot

    pyplot.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "domsweep"})
    figure, row = pyplot.subplots(
        1, len(names), figsize=(2 * len(names), 2.5), layout="constrained"
    )
    looks = {OURS: ("o-", "#0072B2"), "random": ("s--", "#666666")}
    for axes, name in zip(row, names, strict=True):
        for system, (line, colour) in looks.items():
            sizes, scores = mean_curve(ledger.find(part="select", set=name, system=system))
            shown = slice(ROUNDS + 4)
            axes.plot(sizes[shown], scores[shown], line, color=colour, markersize=3, label=system)
        axes.set(title=name, xlabel="Labels", xlim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    row[0].set_ylabel("Macro-F1")
    row[0].legend(frameon=False)
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def report(ledger, options):
    names = options.sets or list(CASES[options.half])
    systems = [s for s in SYSTEMS if ledger.find(part="select", system=s)]
    for part in ("select", "select and train"):
        finals = {system: {} for system in systems}
        for run in ledger.find(part=part):
            score = run["scores"][ROUNDS] if part == "select" else run["macro_f1"]
            finals[run["system"]][run["set"], run["seed"]] = score
        rows = []
        for name in names:
            ours = {key: score for key, score in finals[OURS].items() if key[0] == name}
            rows.append([name, np.mean(list(ours.values()))])
            for system in (system for system in systems if system != OURS):
                leads = [ours[key] - score for key, score in finals[system].items() if key in ours]
                rows[-1].append(with_interval(leads) if leads else "")
        print_table([part, OURS, *(f"Lead over {s}" for s in systems if s != OURS)], rows)
    for name in names:
        ours, at_random = (ledger.find(part="select", set=name, system=s) for s in (OURS, "random"))
        if ours and at_random:
            times = labels_random_needs(ours, at_random)
            print(f"{name}: random rows need {times} times the labels")
    if options.plot:
        draw_curves(ledger, names, options.plot)
