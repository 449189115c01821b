"""How the jobs ran, and how to run them again."""

import itertools
from collections.abc import Iterator

from matplotlib.collections import PolyCollection
from matplotlib.ticker import NullLocator

from .drawing import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, new_figure
from .exhibits import Exhibit, Folded, Listing, Plot, Section, Verbatim, number
from .results import Results, Table

# The texture tells kinds apart where their hues do not.
LOOKS = [
    (BLUE, ""),
    (ORANGE, ""),
    (SKY, "////"),
    (RED, "\\\\\\\\"),
    ("black", ""),
    (PINK, "...."),
    (GREEN, "xxxx"),
    ("#F0E442", ""),
    (GREY, "||||"),
]
MOST_FAILURES_SHOWN = 200


def scaling_curves(points: Table) -> Iterator[Exhibit]:
    figure = new_figure(2.9)
    speedup, efficiency = figure.subplots(1, 2, sharex=True)
    ranks = sorted(points.distinct("ranks"))
    speedup.plot(ranks, [count / ranks[0] for count in ranks], ":", color=GREY, label="ideal")
    for parallelism, mode in dict.fromkeys(zip(points["parallelism"], points["mode"], strict=True)):
        own = points.where(parallelism=parallelism, mode=mode)
        line = ("o" if parallelism == "sweep" else "^") + ("-" if mode == "strong" else "--")
        colour = BLUE if parallelism == "sweep" else ORANGE
        speedup.plot(
            own["ranks"], own["speedup"], line, color=colour, label=f"{parallelism}, {mode}"
        )
        efficiency.plot(own["ranks"], own["efficiency"], line, color=colour)
    speedup.set(xscale="log", xlabel="Ranks", ylabel="Speed-up", ylim=(0, None))
    speedup.set_xticks(ranks, map(str, ranks))
    speedup.xaxis.set_minor_locator(NullLocator())
    efficiency.set(
        xlabel="Ranks", ylabel="Efficiency in percent", ylim=(0, 1.1 * max(points["efficiency"]))
    )
    figure.legend(loc="outside upper center", ncols=3, handlelength=4)
    yield Plot(
        "scaling",
        "Measured scaling, with one trial per rank (sweep) or all ranks sharing each (data).",
        figure,
    )
    measures = ["seconds", "speedup", "efficiency", "idle"]
    yield Listing(
        "scaling",
        "Efficiency and idle time are in percent.",
        ["Parallelism", "Mode", "Ranks", "Seconds", "Speed-up", "Efficiency", "Idle"],
        [
            [r["parallelism"], r["mode"], str(r["ranks"]), *(number(r[m]) for m in measures)]
            for r in points
        ],
        2,
    )


def timeline(spans: Table, job: str) -> Plot:
    ranks = sorted(spans.distinct("rank"))
    figure = new_figure(min(6, 1.3 + 0.25 * len(ranks)))
    axes = figure.subplots()
    half = 0.4 * (ranks[1] - ranks[0] if len(ranks) > 1 else 1)
    height = 2 * half / (1 + max(span.get("worker", 0) for span in spans))
    kinds = sorted(spans.distinct("kind"), key=lambda kind: (kind != "trial", kind))
    for kind, (colour, hatch) in zip(kinds, itertools.cycle(LOOKS)):
        boxes = [
            [
                (span[end], span["rank"] - half + (span.get("worker", 0) + side) * height)
                for end, side in (("start", 0), ("end", 0), ("end", 1), ("start", 1))
            ]
            for span in spans.where(kind=kind)
        ]
        axes.add_collection(
            PolyCollection(
                boxes,
                facecolor=colour,
                edgecolor="white",
                linewidth=0.3 if len(spans) < 100 * len(ranks) else 0,
                hatch=hatch,
                label=kind,
                rasterized=len(spans) > 2000,
            )
        )
    axes.set(
        xlim=(0, max(spans["end"])),
        ylim=(ranks[-1] + 1.25 * half, -1.25 * half),
        xlabel="Seconds",
        ylabel="Rank",
    )
    axes.set_yticks(ranks[:: 1 + len(ranks) // 17])
    figure.legend(loc="outside upper center", ncols=4)
    return Plot(
        f"timeline-{job}",
        f"The tasks of the {job}, in its latest run that had work. Gaps are idle.",
        figure,
    )


def failures(results: Results, job: str) -> Iterator[Exhibit]:
    if table := results.table(f"runs/{job}/failures"):
        rows = [[row["task"], row["message"]] for row in table][:MOST_FAILURES_SHOWN]
        caption = f"{len(rows):,} of the {len(table):,} failures in the {job}. None is averaged in."
        yield Listing(f"failures-{job}", caption, ["Task", "Reason"], rows, 2)


def reproduction(results: Results, job: str) -> Iterator[Exhibit]:
    facts = [
        [name, results.value(f"{job}/versions/{name}")] for name in results.names(f"{job}/versions")
    ]
    facts.append(["device", results.value(f"{job}/device")])
    for name in ("precision", "threads", "ranks", "folder"):
        if value := results.value(f"runs/{job}/{name}"):
            facts.append([name, str(value)])
    inputs = (row for each in results.variants(job) for row in each.table(f"{job}/inputs"))
    facts += map(list, dict.fromkeys((f"{r['kind']} {r['name']}", r["digest"]) for r in inputs))
    yield Listing(
        f"setup-{job}", "Versions, hardware, and digests of the inputs.", ["", "Value"], facts, 2
    )
    yield Verbatim(
        f"Save this in that folder as study.toml, and run: domsweep {job} study.toml",
        results.value(f"{job}/config"),
    )


def sections(results: Results) -> Iterator[Section]:
    if points := results.table("scaling/scores"):
        yield Section("Scaling", list(scaling_curves(points)))
    jobs = results.names("runs")
    spans = {job: results.table(f"runs/{job}/timeline") for job in jobs}
    for job in ("select", "train"):
        if job in spans and len(spans[job].distinct("rank")) == 1:
            del spans[job]
    yield Section("Timeline", [timeline(own, job) for job, own in spans.items() if own])
    failed = [exhibit for job in jobs for exhibit in failures(results, job)]
    yield Section("Failures", failed or ["No task has failed."])
    yield Section(
        "Reproducing it",
        [
            Folded(f"The {job}", list(reproduction(results, job)))
            for job in jobs
            if results.value(f"{job}/config")
        ],
    )
