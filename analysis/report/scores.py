"""The grid's scores as the tables of a paper, and the data that they are from."""

import math
import statistics
from collections.abc import Iterator

from .exhibits import Exhibit, Listing, Section, number, starred
from .results import Results, Table
from .subjects import title_of

MOST_LABELS_SHOWN = 8


def scored_runs(results: Results) -> Table:
    return Table(row for row in results.table("grid/scores") if row["status"] != "undefined")


def mean_of_targets(runs: Table, targets: list[str]) -> float:
    """NaN unless every target has a score."""
    return statistics.fmean(
        statistics.fmean(runs.where(target=target)["test"] or [math.nan]) for target in targets
    )


def show_mean(runs: Table, mean: float) -> str:
    return starred(number(mean), "collapsed" in runs["status"] and not math.isnan(mean))


def best_in_columns(means: list[list[float]]) -> set[tuple[int, int]]:
    """As cells of a listing whose first column has the rows' names."""
    cells = set()
    for column, values in enumerate(zip(*means, strict=True), 1):
        best = max((round(v, 2) for v in values if not math.isnan(v)), default=None)
        cells |= {(row, column) for row, value in enumerate(values) if round(value, 2) == best}
    return cells


def score_table(runs: Table, budget: int, ranked: list[str], metric: str) -> Listing:
    targets = runs.distinct("target")
    groups = [[target] for target in targets] + [targets] * (len(targets) > 1)
    rows, means, seeds = [], [], []
    for method in dict.fromkeys(["none", *ranked, *runs.distinct("method")]):
        own = runs.where(method=method, budget=0 if method == "none" else budget)
        cells = [own.where(target=target) for target in targets]
        means.append([mean_of_targets(own, group) for group in groups])
        shown = [show_mean(*each) for each in zip([*cells, own], means[-1], strict=False)]
        for place, cell in enumerate(cells):
            if len(cell) > 1:
                shown[place] += f" ± {statistics.stdev(cell['test']):.2f}"
        rows.append([method, *shown])
        seeds.append("–".join(map(str, dict.fromkeys(f(map(len, cells)) for f in (min, max)))))
    return Listing(
        f"scores-{budget}",
        f"Test {metric} at a budget of {budget:,}: the mean and standard deviation over seeds, "
        "with the highest in bold. The method none trains on the target's own rows alone.",
        ["Method", *targets, *["Mean"] * (len(targets) > 1), "Seeds"],
        [[*row, count] for row, count in zip(rows, seeds, strict=True)],
        bold=best_in_columns(means),
    )


def score_tables(results: Results) -> Iterator[Exhibit]:
    runs, ranked = scored_runs(results), results.table("grid/means").distinct("method")
    for budget in sorted(set(runs["budget"]) - {0}):
        yield score_table(runs, budget, ranked, results.value("grid/metric"))


def variant_table(variants: list[Results]) -> Listing:
    runs = [scored_runs(variant) for variant in variants]
    methods = dict.fromkeys(["none", *(method for each in runs for method in each["method"])])
    targets = sorted({target for each in runs for target in each["target"]})
    rows, means = [], []
    for method in methods:
        own = [each.where(method=method) for each in runs]
        means.append([mean_of_targets(each, targets) for each in own])
        rows.append([method, *map(show_mean, own, means[-1])])
    return Listing(
        "variants",
        f"Test {variants[0].value('grid/metric')} of each variant, as the mean over targets, "
        "budgets and seeds. Variants with other splits have other test rows.",
        ["Method", *(title_of(variant.axes) for variant in variants)],
        rows,
        bold=best_in_columns(means),
    )


def variant_sections(results: Results) -> Iterator[Section]:
    if len(variants := results.variants("grid")) > 1:
        yield Section("Variants", [variant_table(variants)])


def data_sections(results: Results) -> Iterator[Section]:
    data = results.table("grid/data") or results.table("search/data")
    labels = [label for label in data.distinct("label") if label]
    labels = labels if len(labels) <= MOST_LABELS_SHOWN else []
    domains = data.distinct("domain")
    shares = data.pivot("share", "domain", domains, "label", labels)
    rows = [
        [domain, f"{first['rows']:,}", number(first["mean_words"], ".0f")]
        + [number(share, ".1f") for share in own]
        for domain, own in zip(domains, shares, strict=True)
        for first in data.where(domain=domain).rows[:1]
    ]
    caption = "The rows in use, and the mean length of their texts or questions."
    caption += " Each label's share is in percent." * bool(labels)
    header = ["Domain", "Rows", "Words", *labels]
    yield Section("Data", [Listing("data", caption, header, rows)] if rows else [])
