"""The rows chosen for labelling."""

from collections.abc import Iterator

from .exhibits import Exhibit, Folded, Listing, Section, interval, number
from .results import Results

ROWS_SHOWN = 10
LETTERS_SHOWN = 240


def shortened(text: str) -> str:
    return text if len(text) <= LETTERS_SHOWN else text[:LETTERS_SHOWN] + "…"


def progress(results: Results) -> Iterator[Exhibit]:
    if rounds := results.table("select/rounds"):
        yield Listing(
            "selection-rounds",
            "A linear probe after each round, in percent. Its accuracy is cross-validated on the "
            "target's own rows; changed predictions are counted on those and on unlabelled rows.",
            ["Round", "Labels", "Accuracy", "Predictions changed", "Likely gain from the next"],
            [
                [
                    str(r["round"]),
                    f"{r['labels']:,}",
                    interval(r["accuracy"], r["low"], r["high"], ".1f"),
                    number(r["changed"], ".1f"),
                    interval(r["next_gain"], r["next_low"], r["next_high"], "+.1f"),
                ]
                for r in rounds
            ],
        )
    if worth := results.table("select/sources"):
        yield Listing(
            "selection-sources",
            "How much each source's labels improve the probe's Brier score (the squared error of "
            "its probabilities, from 0 to 100) on your own rows. Below zero, it hurts.",
            ["Source", "Labels", "Gain"],
            [
                [r["source"], f"{r['rows']:,}", interval(r["gain"], r["low"], r["high"], "+.1f")]
                for r in worth
            ],
        )
    if counts := results.table("select/label_counts"):
        labels, sources = counts.distinct("label"), counts.distinct("source")
        cells = counts.pivot("rows", "label", labels, "source", sources)
        rows = [
            [label, *(number(n, ".0f") for n in own)]
            for label, own in zip(labels, cells, strict=True)
        ]
        listing = Listing("selection-labels", "Labelled rows so far.", ["Label", *sources], rows)
        yield (
            listing if len(rows) <= ROWS_SHOWN else Folded("Labels by class and source", [listing])
        )


def sections(results: Results) -> Iterator[Section]:
    allocation = results.table("select/allocation")
    if not allocation:
        return
    yield Section("Should I label more?", list(progress(results)))
    counts = Listing(
        "selection-allocation",
        "Where the selected rows are from.",
        ["Source", "Pool", "Selected", "Share in percent"],
        [
            [r["source"], f"{r['pool']:,}", f"{r['selected']:,}", number(r["share"], ".0f")]
            for r in allocation
        ],
    )
    first = results.table("select/scores").rows[:ROWS_SHOWN]
    texts = Listing(
        "selection",
        "The first rows of selection.csv.",
        ["Source", "Text"],
        [[row["domain"], shortened(row["text"])] for row in first],
        2,
    )
    yield Section("Selection", [counts, texts])
