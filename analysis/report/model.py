"""How good the trained model is, and where it errs."""

from collections.abc import Iterator

from .exhibits import Exhibit, Folded, Listing, Section, interval, number
from .results import Results
from .selection import shortened

CONFUSIONS_SHOWN = 15
CLASSES_SHOWN_OPEN = 20


def exhibits(results: Results) -> Iterator[Exhibit]:
    if estimates := results.table("train/estimate"):
        first = estimates.rows[0]
        yield Listing(
            "model-scores",
            f"In percent, from {first['rows']:,} rows ({first['basis']}).",
            ["Metric", "Score, with its 95% interval", "The commonest label"],
            [
                [
                    r["metric"],
                    interval(r["estimate"], r["low"], r["high"], ".1f"),
                    number(r["majority"], ".1f"),
                ]
                for r in estimates
            ],
        )
    if classes := results.table("train/classes"):
        by_class = Listing(
            "model-classes",
            "Each class on the same rows, in percent.",
            ["Label", "Trained on", "Scored on", "Precision", "Recall", "F1"],
            [
                [r["label"], f"{r['trained_on']:,}", f"{r['scored_on']:,}"]
                + [number(r[score], ".0f") for score in ("precision", "recall", "f1")]
                for r in classes
            ],
        )
        yield by_class if len(classes) <= CLASSES_SHOWN_OPEN else Folded("Each class", [by_class])
    if confusions := results.table("train/confusions").rows[:CONFUSIONS_SHOWN]:
        yield Listing(
            "model-confusions",
            "The commonest mistakes.",
            ["Label", "Prediction", "Rows"],
            [[r["label"], r["prediction"], f"{r['rows']:,}"] for r in confusions],
            2,
        )
    if doubts := results.table("train/doubtful_labels"):
        yield Listing(
            "model-doubtful-labels",
            "Labels worth a second look: a probe that had not seen the row gave it another.",
            ["Where", "Text", "Label", "Prediction", "Confidence"],
            [
                [
                    f"{r['file']}:{r['line']}",
                    shortened(r["text"]),
                    r["label"],
                    r["prediction"],
                    number(r["confidence"]),
                ]
                for r in doubts
            ],
            4,
        )


def sections(results: Results) -> Iterator[Section]:
    yield Section("The model", list(exhibits(results)))
