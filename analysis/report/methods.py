"""The grid's scores."""

import math
from collections.abc import Iterator

from matplotlib.ticker import StrMethodFormatter

from .drawing import BLUE, GREY, ORANGE, SKY, heat_map, panels, row_plot
from .exhibits import (
    Exhibit,
    Folded,
    Listing,
    Plot,
    Section,
    file_name,
    first_open,
    interval,
    number,
    starred,
)
from .results import Results, Row, Table
from .scores import score_tables


def gains_over_random(
    gains: Table, collapsed: Table, metric: str, source: str
) -> Iterator[Exhibit]:
    def shown(row: Row) -> str:
        runs = collapsed.where(target=row["target"]) if row["target"] else collapsed
        has_collapsed = {row["method"], "random"} & set(runs["method"])
        return starred(interval(row["gain"], row["low"], row["high"]), has_collapsed)

    overall = gains.where(target="")
    places = range(len(overall))
    figure, axes = row_plot(overall["method"], f"Gain over random, in points of test {metric}")
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(places, overall["low"], overall["high"], color=BLUE)
    axes.plot(overall["gain"], places, "o", color=BLUE, markersize=4.5, label="This run")
    has_published = not all(map(math.isnan, overall["published"]))
    if has_published:
        axes.plot(overall["published"], places, "x", color=ORANGE, label="Published")
        figure.legend(loc="outside upper center", ncols=2)
    caption = (
        "Each method's mean gain over random on the same targets, budgets and seeds. The 95% "
        "intervals hold for all methods at once."
    )
    if math.isnan(overall["low"][0]):
        caption = "Each method's mean gain over random. One target and one seed give no interval."
    yield Plot("gains", caption, figure)

    header = ["Method", "Gain [95% interval]", *["Published"] * has_published]
    rows = [
        [
            row["method"],
            shown(row),
            number(row["published"], "+.2f"),
        ][: len(header)]
        for row in overall
    ]
    credit = f" Published figures are from {source}" if has_published else ""
    by_target = [[row["target"], row["method"], shown(row)] for row in gains if row["target"]]
    listing = Listing("gains", f"Gain over random.{credit}", header, rows)
    own = Listing(
        "gains-by-target",
        "Gain over random. The intervals hold for all targets and methods at once.",
        ["Target", *header[:2]],
        by_target,
        2,
    )
    yield from [listing] if has_published else [Folded("As a table", [listing])]
    yield Folded("For each target", [own])


def box_plots(boxes: Table, metric: str) -> Plot:
    figure, axes = row_plot(
        boxes["method"], f"Gain over no source rows, in points of test {metric}"
    )
    names = {
        "whislo": "least",
        "q1": "first_quartile",
        "med": "median",
        "q3": "third_quartile",
        "whishi": "greatest",
    }
    axes.bxp(
        [{theirs: row[ours] for theirs, ours in names.items()} for row in boxes],
        positions=range(len(boxes)),
        widths=0.6,
        orientation="horizontal",
        patch_artist=True,
        showfliers=False,
        manage_ticks=False,
        boxprops={"facecolor": SKY, "linewidth": 0.6},
        medianprops={"color": "black"},
    )
    for median in boxes.where(method="random")["median"]:
        axes.axvline(median, color=GREY, linestyle="--", label="Random's median")
        figure.legend(loc="outside upper center")
    caption = (
        "Gain over the model trained on the target alone. A box spans the quartiles over targets "
        "and budgets, and its whiskers the whole range."
    )
    return Plot("boxes", caption, figure)


def learning_curves(curves: Table, metric: str) -> Plot:
    methods = [name for name in curves.distinct("method") if name != "random"] or ["random"]
    figure, grid = panels(len(methods), 4, 1.25, share_x=True)
    for axes, method in zip(grid, methods, strict=True):
        for name, line, colour in (("random", "s--", GREY), (method, "o-", BLUE)):
            own = curves.where(method=name)
            axes.plot(own["budget"], own["gain"], line, color=colour, markersize=3)
        axes.set_title(method)
        axes.locator_params(axis="x", nbins=2, integer=True)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.supxlabel("Source rows labelled")
    figure.supylabel(f"Gain in test {metric}")
    caption = "Mean gain over no source rows by budget: each method (solid) beside random (dashed)."
    return Plot("learning-curves", caption, figure)


def family_table(families: Table) -> Listing:
    return Listing(
        "families",
        "Each family's mean gain over random, and in how many combinations of target and budget "
        "one of its methods is among the top three.",
        ["Family", "Best method", "Methods", "Gain [95% interval]", "In the top three"],
        [
            [
                row["family"],
                row["best"],
                str(row["methods"]),
                interval(row["gain"], row["low"], row["high"]),
                f"{row['in_top_three']} of {row['settings']}",
            ]
            for row in families
        ],
        2,
    )


def domains_or_examples(table: Table) -> Listing:
    return Listing(
        "domains-or-examples",
        "Domains or examples: a method's best and worst rows against random ones, with the same "
        "number from each source.",
        ["Method", "Rows", "Gain [95% interval]"],
        [[r["method"], r["rows"], interval(r["gain"], r["low"], r["high"])] for r in table],
        2,
    )


def allocations(shares: Table) -> Iterator[Exhibit]:
    for target in shares.distinct("target"):
        budget = min(shares.where(target=target)["budget"])
        own = shares.where(target=target, budget=budget)
        methods, sources = own.distinct("method"), own.distinct("source")
        values = own.pivot("share", "method", methods, "source", sources)
        yield Plot(
            f"allocation-{file_name(target)}",
            f"Where each method takes its first {budget:,} rows from, for {target}.",
            heat_map(values, methods, sources, "Share in percent", (0, 100)),
        )


def sections(results: Results) -> Iterator[Section]:
    metric = results.value("grid/metric")
    exhibits: list[Exhibit] = []
    if gains := results.table("grid/gains"):
        collapsed = results.table("grid/scores").where(status="collapsed")
        exhibits += gains_over_random(gains, collapsed, metric, results.published("grid"))
    if families := results.table("grid/families"):
        exhibits.append(family_table(families))
    if boxes := results.table("grid/boxes"):
        exhibits.append(box_plots(boxes, metric))
    if curves := results.table("grid/curves"):
        exhibits.append(learning_curves(curves, metric))
    exhibits += first_open(score_tables(results), "Other budgets")
    if table := results.table("grid/domains_or_examples"):
        exhibits.append(domains_or_examples(table))
    yield Section("Methods", exhibits)
    yield Section(
        "Allocations", first_open(allocations(results.table("grid/allocations")), "Other targets")
    )
