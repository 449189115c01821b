"""The rows chosen for labelling."""

from collections.abc import Iterator

from .exhibits import Listing, Section, number
from .results import Results

ROWS_SHOWN = 10
LETTERS_SHOWN = 240


def shortened(text: str) -> str:
    return text if len(text) <= LETTERS_SHOWN else text[:LETTERS_SHOWN] + "…"


def sections(results: Results) -> Iterator[Section]:
    allocation = results.table("select/allocation")
    if not allocation:
        return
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
