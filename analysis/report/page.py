"""Puts the sections together, and writes the page, the figures and the tables."""

import base64
import io
import warnings
from collections.abc import Iterator
from pathlib import Path

import h5py
import jinja2

from . import diagnostics, methods, mixtures, model, orders, runs, scores, selection
from .exhibits import Listing, Plot, Section
from .latex import to_latex
from .results import Results
from .subjects import by_variant, shared_subject

QUESTIONS = {
    "grid": "Which method?",
    "search": "Which sources?",
    "order": "How far from the best order?",
    "train": "How good is the model?",
    "select": "What to label?",
}
PIXELS_AN_INCH = 104


def what_is_missing(results: Results) -> Iterator[str]:
    for job in results.names("runs"):
        state, done, tasks, blocked, is_current = (
            results.value(f"runs/{job}/{name}")
            for name in ("state", "done", "tasks", "blocked", "is_current")
        )
        if state == "finished":
            continue
        verb = {"running": "is still running", "failed": "had failures"}.get(state, f"was {state}")
        text = f"The {job} {verb}: {done:,} of {tasks:,} tasks are done."
        if blocked:
            text += f" {blocked:,} wait on one that failed."
        yield text if is_current else f"{text} This page lacks the results of that run."


def all_sections(results: Results) -> Iterator[Section]:
    yield from model.sections(results)
    yield from selection.sections(results)
    yield from scores.variant_sections(results)
    yield from by_variant(results, "grid", methods.sections)
    yield from by_variant(results, "search", mixtures.sections)
    yield from by_variant(results, "order", orders.sections)
    yield from by_variant(results, "grid", diagnostics.sections)
    studied = "grid" if results.names("grid") else "search"
    yield from by_variant(results, studied, scores.data_sections)
    yield from runs.sections(results)


def write_report(source: Path, folder: Path) -> None:
    def save_plot(plot: Plot) -> str:
        """Returns the page's copy. An image can run no script, whatever its labels hold."""
        plot.figure.savefig(
            folder / "figures" / f"{plot.name}.pdf", dpi=200, metadata={"CreationDate": None}
        )
        plot.figure.set_layout_engine(None)
        svg = io.BytesIO()
        plot.figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    def save_listing(listing: Listing) -> str:
        name = f"tables/{listing.name}.tex"
        (folder / name).write_text(to_latex(listing), "utf-8")
        return name

    warnings.filterwarnings("ignore", "Glyph .* missing")  # The page uses the browser's fonts.
    for name in ("figures", "tables"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with h5py.File(source, "r") as file:
        results = Results(file)
        page = templates.get_template("page.html").render(
            missing=list(what_is_missing(results)),
            answers=[
                (question, shared_subject(results, job), findings, results.value(f"{job}/caveats"))
                for job, question in QUESTIONS.items()
                if (findings := results.value(f"{job}/findings"))
            ],
            sections=[section for section in all_sections(results) if section.exhibits],
            save_plot=save_plot,
            save_listing=save_listing,
            pixels_an_inch=PIXELS_AN_INCH,
        )
    (folder / "report.html").write_text(page, "utf-8")
