"""How far the rankings agree, and how far apart the domains lie."""

import math
from collections.abc import Iterator

from .drawing import BLUE, GREEN, GREY, ORANGE, heat_map, panels
from .exhibits import Exhibit, Listing, Plot, Section, number
from .results import Results, Table

MARKS = [("o", BLUE), ("^", ORANGE), ("s", GREEN), ("x", GREY)]


def kendall_maps(agreement: Table) -> Iterator[Exhibit]:
    methods = agreement.distinct("method")

    def hundredths(column: str) -> list[list[float]]:
        values = agreement.pivot(column, "method", methods, "other", methods)
        return [[100 * value for value in row] for row in values]

    yield Plot(
        "kendall",
        "Kendall's tau between two methods' rankings of the pool, averaged over targets and seeds. "
        "Ties count neither way, so random agrees with nothing.",
        heat_map(hundredths("tau"), methods, methods, "Tau x 100", (-100, 100)),
    )
    if not all(map(math.isnan, agreement["scaled"])):
        scaled = [
            (method, row)
            for method, row in zip(methods, hundredths("scaled"), strict=True)
            if not all(map(math.isnan, row))
        ]
        tenths = [[value / 100 for value in row] for _, row in scaled]
        yield Plot(
            "kendall-scaled",
            "The same, scaled so that the pairs within each row's family run from 0 to 1. Families "
            "of fewer than three methods have no range.",
            heat_map(tenths, [name for name, _ in scaled], methods, "Scaled tau", (-2, 2), ".1f"),
        )


def distance_map(distances: Table, kind: str) -> Plot:
    targets, sources = distances.distinct("target"), sorted(distances.distinct("source"))
    values = distances.pivot("distance", "target", targets, "source", sources)
    form = ".2f" if max(distances["distance"]) < 10 else ".1f"
    return Plot(
        f"distances-{kind}",
        f"Wasserstein distance from each target (rows) to each source, in {kind} embeddings.",
        heat_map(values, targets, sources, "Distance", form=form),
    )


def gap_plot(gaps: Table, kind: str) -> Plot:
    aggregates, methods = gaps.distinct("aggregate"), gaps.distinct("method")
    shown = [name for name in methods if name != "random"][:3] + ["random"] * ("random" in methods)
    figure, grid = panels(len(aggregates), 3, 1.6, share_x=False)
    for axes, aggregate in zip(grid, aggregates, strict=True):
        for method, (mark, colour) in zip(shown, MARKS, strict=False):
            own = gaps.where(aggregate=aggregate, method=method)
            axes.plot(
                own["distance"], own["gap"], mark, color=colour, markersize=4, fillstyle="none"
            )
        axes.set_xlabel(
            f"{aggregate.capitalize()} distance"
            if aggregate != "variance"
            else "Variance of distances"
        )
        axes.locator_params(axis="x", nbins=3)
    figure.legend(grid[0].lines, shown, loc="outside upper center", ncols=len(shown))
    figure.supylabel("Points below the best method")
    caption = (
        f"Each target's distance from its sources in {kind} embeddings, against how far the "
        "leading methods and random fall below that target's best."
    )
    return Plot(f"distance-gaps-{kind}", caption, figure)


def correlation_table(table: Table, kind: str) -> Listing:
    methods, aggregates = table.distinct("method"), table.distinct("aggregate")
    values = table.pivot("correlation", "method", methods, "aggregate", aggregates)
    return Listing(
        f"distance-correlations-{kind}",
        "Pearson's correlation, over targets, between each distance and a method's gap to the "
        "best method. With few targets, large values arise by chance.",
        ["Method", *map(str.capitalize, aggregates)],
        [
            [name, *(number(v, "+.2f") for v in row)]
            for name, row in zip(methods, values, strict=True)
        ],
    )


def sections(results: Results) -> Iterator[Section]:
    if agreement := results.table("grid/agreement"):
        yield Section("Agreement", list(kendall_maps(agreement)))
    distances = results.table("grid/distances")
    exhibits: list[Exhibit] = []
    for kind in distances.distinct("embedding"):
        exhibits.append(distance_map(distances.where(embedding=kind), kind))
        gaps = results.table("grid/gaps").where(embedding=kind)
        if len(gaps.distinct("target")) > 1:
            exhibits.append(gap_plot(gaps, kind))
        if table := results.table("grid/correlations").where(embedding=kind):
            exhibits.append(correlation_table(table, kind))
    yield Section("Distances", exhibits)
