"""Orders of acquisition: how good they are, and what they are made of."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from .drawing import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, heat_map, label, new_figure, panels
from .exhibits import Exhibit, Folded, Listing, Plot, Section, interval, number
from .results import Results, Table

HUES = [BLUE, ORANGE, GREEN, PINK, SKY, RED]
BASELINES = {"optimal": ("black", "-"), "random": (GREY, "--")}
MOST_KINDS = 12


def across_for(methods: list[str]) -> int:
    return 2 if len(methods) == 4 else 3


def quality_table(quality: Table, metric: str, source: str) -> Listing:
    has_published = not all(map(math.isnan, quality["published"]))
    header = ["Order", "Usable", "Validation", "Test", "Gain over random"]
    header += ["Published"] * has_published
    rows = [
        [
            row["method"],
            row["usable"],
            number(row["dev"]),
            number(row["test"]),
            interval(row["gain"], row["low"], row["high"]),
            number(row["published"], ".1f"),
        ][: len(header)]
        for row in quality
    ]
    caption = (
        f"Quality: the mean {metric} along each order. Intervals are 95% and need several seeds. "
        "An order that is not usable in practice reads the labels of pool or test rows."
    )
    credit = f" Published figures are from {source}." if has_published else ""
    return Listing("order-quality", caption + credit, header, rows, 2)


def curve_plot(curves: Table, metric: str) -> Plot:
    methods = curves.distinct("method")
    figure = new_figure(3 + 0.2 * math.ceil(len(methods) / 3))
    both = figure.subplots(1, 2, sharey=True)
    for axes, split, title in zip(both, ("dev", "test"), ("Validation", "Test"), strict=True):
        looks = zip(itertools.cycle(HUES), itertools.cycle(f"{mark}-" for mark in "o^svD*P"))
        for method in methods:
            colour, line = BASELINES.get(method) or next(looks)
            own = curves.where(method=method)
            axes.plot(own["rows"], own[split], line, color=colour, markersize=3, linewidth=1.1)
        axes.set(title=title, xlabel="Rows labelled")
    both[0].set_ylabel(f"{metric.capitalize()} in percent")
    figure.legend(both[0].lines, map(label, methods), loc="outside upper center", ncols=3)
    return Plot("order-curves", "Learning curves. The search sees only the left one.", figure)


def search_plot(search: Table) -> Plot:
    figure = new_figure(2.6)
    axes = figure.subplots()
    for seed, chain in dict.fromkeys(zip(search["seed"], search["chain"], strict=True)):
        own = search.where(seed=seed, chain=chain)
        axes.plot(own["step"], own["quality"], color=SKY, linewidth=0.7)
        axes.plot(own["step"], own["best"], color="black", linewidth=1.1)
    axes.set(xlabel="Step", ylabel="Validation quality")
    figure.legend(axes.lines[:2], ["Current", "Best so far"], loc="outside upper center", ncols=2)
    return Plot("order-search", "Each annealing chain's progress.", figure)


def share_plot(shares: Table, name: str, noun: str) -> Plot:
    reference = shares.where(method="test")
    commonest = sorted(reference, key=lambda row: -row["share"])[:MOST_KINDS]
    kinds = [row["kind"] for row in reference if row in commonest]
    methods = [method for method in shares.distinct("method") if method != "test"]
    hatches = ["" if n < len(HUES) else "...." for n in range(len(kinds))]

    figure, grid = panels(len(methods), across_for(methods), 1.9, share_x=True)
    for axes, method in zip(grid, methods, strict=True):
        own = shares.where(method=method)
        sizes = own.distinct("rows")
        layers = own.pivot("share", "kind", kinds, "rows", sizes)
        bands = axes.stackplot(
            sizes, layers, colors=HUES, hatch=hatches, edgecolor="white", linewidth=0.5
        )
        for level in np.cumsum([row["share"] for row in reference if row["kind"] in kinds]):
            axes.axhline(level, color="black", linestyle=":", linewidth=0.6)
        axes.set(title=label(method), ylim=(0, 100), xlim=(sizes[0], sizes[-1]))
    figure.legend(bands[::-1], map(label, kinds[::-1]), loc="outside right center")
    figure.supxlabel("Rows labelled")
    figure.supylabel("Share in percent")
    some = f"{MOST_KINDS} commonest " * (len(reference) > MOST_KINDS)
    caption = (
        f"The {some}{noun} among the labelled rows along each order, under the first seed and "
        "stacked as in the legend. Dotted lines are the test set's shares."
    )
    return Plot(name, caption, figure)


def map_plot(points: Table, batches: Table, kind: str, title: str) -> Plot:
    methods = batches.distinct("method")
    figure, grid = panels(len(methods), across_for(methods), 2.4, share_x=True)
    for axes, method in zip(grid, methods, strict=True):
        for role, mark, colour, size in (("pool", ".", "#cccccc", 2), ("warm start", "^", GREY, 3)):
            own = points.where(role=role)
            across, up = own[f"{kind}_x"], own[f"{kind}_y"]
            axes.plot(across, up, mark, color=colour, markersize=size, rasterized=True)
        for row in batches.where(method=method):
            x, y = (points.rows[row["point"]][f"{kind}_{axis}"] for axis in "xy")
            digit = axes.text(x, y, str(row["round"]), size=6, weight=700, ha="center", va="center")
            digit.set(color=HUES[row["round"] - 1], in_layout=False)
        axes.set(title=label(method), xticks=[], yticks=[])
    caption = (
        f"{title} of the pixels or the hashed words. Digits are the first batches of each order, "
        "triangles the warm start, and dots the pool."
    )
    return Plot(f"order-{kind}", caption, figure)


def transfer_plot(transfer: Table) -> Plot:
    named = Table(
        row | {"learner": f"{row['model'].split('/')[-1]}, seed {row['seed']}"} for row in transfer
    )
    orders, learners = named.distinct("order"), named.distinct("learner")
    values = named.pivot("test", "order", orders, "learner", learners)
    caption = "Each order (rows) replayed under each model and seed. Random averages up to five."
    return Plot(
        "order-transfer", caption, heat_map(values, orders, learners, "Test quality", form=".1f")
    )


def sections(results: Results) -> Iterator[Section]:
    metric = results.value("order/metric")
    exhibits: list[Exhibit] = []
    if quality := results.table("order/quality"):
        exhibits.append(quality_table(quality, metric, results.value("order/published_in")))
        exhibits.append(curve_plot(results.table("order/curves"), metric))
    if search := results.table("order/search"):
        exhibits.append(search_plot(search))
    if transfer := results.table("order/transfer"):
        exhibits.append(transfer_plot(transfer))
    yield Section("Orders", exhibits)

    contents: list[Exhibit] = [
        share_plot(shares, f"order-{noun}s", f"{noun}s" + " in words" * (noun == "length"))
        for noun in ("label", "length")
        if (shares := results.table(f"order/{noun}_shares"))
    ]
    if batches := results.table("order/mapped_batches"):
        points = results.table("order/map")
        contents.append(map_plot(points, batches, "tsne", "t-SNE"))
        contents.append(Folded("By PCA", [map_plot(points, batches, "pca", "PCA")]))
    yield Section("What the orders take", contents)
