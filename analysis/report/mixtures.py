"""The search's scores."""

import statistics
from collections.abc import Iterator

from .drawing import BLUE, GREY, ORANGE, ROW_INCHES, name_rows, new_figure, row_plot
from .exhibits import Exhibit, Folded, Listing, Plot, Section, file_name, interval, number, starred
from .results import Results, Row, Table


def mean_row(table: Table, columns: list[str], form: str = ".2f") -> list[list[str]]:
    """A list of one row of means, or an empty list if there is only one target."""

    def mean(name: str) -> str:
        flag = name.replace("test", "collapsed")
        has_collapsed = flag != name and any(row.get(flag) for row in table)
        return starred(number(statistics.fmean(table[name]), form), has_collapsed)

    return [list(map(mean, columns))] * (len(table) > 1)


def score_with_interval(row: Row) -> str:
    return starred(interval(row["test"], row["low"], row["high"], ".2f"), row.get("collapsed"))


def chosen_table(chosen: Table, metric: str) -> Listing:
    def named(row: Row, kind: str) -> str:
        text = f"{number(row[f'{kind}_test'])} ({row[kind]})" if row[kind] else "–"
        return starred(text, row.get(f"{kind}_collapsed"))

    rows = [
        [
            row["target"],
            row["mixture"],
            score_with_interval(row),
            number(row["plain_maximum"]),
            number(row["mean"]),
            named(row, "single"),
            named(row, "method"),
        ]
        for row in chosen
    ]
    scores = ["test", "plain_maximum", "mean", "single_test", "method_test"]
    return Listing(
        "mixture-or-method",
        f"Test {metric} of each target's mixture, chosen on dev and retrained on fresh seeds. The "
        "plain maximum is the search's top test score, which is biased upward. The single source "
        "and the method are chosen on dev too; the method needs a grid at the same budget.",
        [
            "Target",
            "Chosen mixture",
            "Test [95% interval]",
            "Plain maximum",
            "Mean",
            "Single source",
            "Method",
        ],
        rows + [["Mean", "", *means] for means in mean_row(chosen, scores)],
        2,
    )


def published_table(published: Table, source: str) -> Listing:
    columns = ["optimal", "mean", "single", "method"]
    rows = [[row["target"], *(number(row[name], ".1f") for name in columns)] for row in published]
    return Listing(
        "mixture-or-method-published",
        f"The same as published, from {source}",
        ["Target", "Plain maximum", "Mean", "Single source", "Method"],
        rows + [["Mean", *means] for means in mean_row(published, columns, ".1f")],
    )


def ranked_plot(ranked: Table, target: str, metric: str) -> Plot:
    sources = [name[2:] for name in ranked.rows[0] if name.startswith("n_") and name[2:] != target]
    strip_inches = 0.2 + 0.8 * ROW_INCHES * len(sources)
    figure = new_figure(2.4 + strip_inches)
    scores, strip = figure.subplots(2, sharex=True, height_ratios=(1.7, strip_inches))
    scores.plot(ranked["rank"], ranked["dev"], color=ORANGE, label="Dev")
    scores.plot(ranked["rank"], ranked["test"], ".", color=BLUE, markersize=4, label="Test")
    scores.set_ylabel(f"{metric.capitalize()} in percent")
    figure.legend(loc="outside upper center", ncols=2)
    image = strip.imshow(
        [ranked[f"n_{source}"] for source in sources],
        cmap="Blues",
        vmin=0,
        aspect="auto",
        interpolation="none",
        extent=(0.5, len(ranked) + 0.5, len(sources) - 0.5, -0.5),
    )
    name_rows(strip, sources)
    strip.set_xlabel("Mixtures, best on dev first")
    strip.locator_params(axis="x", integer=True)
    figure.colorbar(image, label="Rows", aspect=8 * strip_inches)
    caption = f"The mixtures for {target}, and below each, how many rows it takes from each source."
    return Plot(f"mixtures-{file_name(target)}", caption, figure)


def marginal_plot(marginal: Table, target: str, metric: str) -> Plot:
    ordered = Table(sorted(marginal, key=lambda row: -row["value"]))
    figure, axes = row_plot(ordered["source"], f"Marginal value, in points of test {metric}")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(range(len(ordered)), ordered["low"], ordered["high"], color=BLUE)
    axes.plot(ordered["value"], range(len(ordered)), "o", color=BLUE, markersize=4.5)
    caption = (
        f"What one increment from each source adds for {target}, against one from the average "
        "source. Each line is a 95% interval of its own, and needs two seeds or more."
    )
    return Plot(f"marginal-{file_name(target)}", caption, figure)


def finalist_table(finalists: Table, target: str) -> Listing:
    return Listing(
        f"finalists-{file_name(target)}",
        f"The finalists for {target} on fresh seeds, with 95% intervals.",
        ["Mixture", "Dev", "Test", "The first one's lead"],
        [
            [
                row["mixture"],
                number(row["dev"]),
                score_with_interval(row),
                interval(row["lead"], row["lead_low"], row["lead_high"]),
            ]
            for row in finalists
        ],
    )


def sections(results: Results) -> Iterator[Section]:
    metric = results.value("search/metric")
    ranked, marginal, finalists = (
        results.table(f"search/{name}") for name in ("ranked", "marginal", "finalists")
    )
    exhibits: list[Exhibit] = []
    if chosen := results.table("mixture_or_method").where(**results.axes):
        exhibits.append(chosen_table(chosen, metric))
    if published := results.table("search/published"):
        exhibits.append(published_table(published, results.published("search")))
    for index, target in enumerate(ranked.distinct("target"), 1):
        own: list[Exhibit] = [ranked_plot(ranked.where(target=target), target, metric)]
        if table := marginal.where(target=target):
            own.append(marginal_plot(table, target, metric))
        if table := finalists.where(target=target):
            own.append(finalist_table(table, target))
        exhibits += own if index == 1 else [Folded(target, own)]
    yield Section("Mixtures", exhibits)
