"""The program's commands as functions.

Any further keyword is a key or a section of the config, such as `seeds=[0, 1]` or
`train={"epochs": 5}`, or one of the options `ranks`, `threads`, `device`, `text`, `label` and
`text_pair`.
"""

import hashlib
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from . import _program
from ._errors import InputError
from ._job import Job
from ._methods import Function
from ._results import Results
from ._rows import Location, Rows, as_file, as_frame, read_json_lines

Domains: TypeAlias = Mapping[str, Rows | Mapping[str, Any]]
Model: TypeAlias = Location | Mapping[str, Any]

TARGET = "target"


def _run_on_labels(
    job: Job,
    target: Rows | Mapping[str, Any] | None,
    sources: Domains | None,
    labelled: Rows | None,
    test: Rows | None,
    settings: Mapping[str, Any],
    quiet: bool,
) -> None:
    job.add_domains({} if sources is None else sources)
    if target is not None:
        if TARGET in (sources or {}):
            raise InputError(f'a source cannot be named "{TARGET}"')
        job.add_domains({TARGET: target})
    if target is not None or not job.config:
        job.set("select.target", "" if target is None else TARGET)
    if test is not None:
        job.set("select.test", job.save_rows("test", test))
    if labelled is None:
        return job.run(settings, quiet)

    file = job.save_rows("labelled", labelled)["path"]
    job.set("select.labelled.path", file)
    job.run(settings, quiet)
    if not isinstance(labelled, str | os.PathLike):
        # Only now, or a slip that the program refused would stop every later call.
        _keep_labels(file, job.out / "labelled")


def _keep_labels(file: Path, folder: Path) -> None:
    ending = f"-{hashlib.sha256(file.read_bytes()).hexdigest()[:8]}{file.suffix}"
    folder.mkdir(exist_ok=True)
    kept = [each.name for each in folder.iterdir()]
    if not any(name.endswith(ending) for name in kept):
        file.replace(folder / f"selection-{len(kept) + 1:03}{ending}")


def select(
    *,
    target: Rows | Mapping[str, Any] | None = None,
    sources: Domains | None = None,
    budget: int | None = None,
    method: str | Function | None = None,
    labelled: Rows | None = None,
    test: Rows | None = None,
    model: Model | None = None,
    embedding: Model | None = None,
    out: Location = "out/target",
    config: Location | None = None,
    quiet: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """The rows to label next, best first.

    Fill in the `label` column, and give the frame as `labelled` to the next `select` or `train`.
    The output folder keeps those labels for all later calls.
    """
    job = Job("select", config, out)
    job.set("select", {"budget": budget, "method": method and job.add_method(method)})
    settings |= {"model": model, "embedding": embedding}
    _run_on_labels(job, target, sources, labelled, test, settings, quiet)
    rows = read_json_lines(job.out / "selection.jsonl")
    rows["label" if "label" in rows else "answer"] = None  # So that it takes labels of any type.
    return rows


def train(
    *,
    target: Rows | Mapping[str, Any] | None = None,
    sources: Domains | None = None,
    labelled: Rows | None = None,
    test: Rows | None = None,
    model: Model | None = None,
    embedding: Model | None = None,
    out: Location = "out/target",
    config: Location | None = None,
    quiet: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Trains on all labels so far, saves the model in `out`/model, and returns its scores.

    There are none if only selected rows have labels, and no `test` is given.
    """
    job = Job("train", config, out)
    settings |= {"model": model, "embedding": embedding}
    _run_on_labels(job, target, sources, labelled, test, settings, quiet)
    results, scores = Results(out), "train/estimate"
    return results.table(scores) if scores in results.tables() else pd.DataFrame()


def predict(
    model: Location, rows: Rows, *, int8: bool = False, quiet: bool = False, **settings: Any
) -> pd.DataFrame:
    """The rows' own columns, then `prediction` and `confidence`.

    The model is a folder or a hub id. A data frame keeps its index and its types.
    """
    with tempfile.TemporaryDirectory() as folder:
        job = Job("predict", None, folder)
        job.set("inference.precision", "int8" if int8 else None)
        job.add_settings(settings)
        frame = as_frame(rows) if isinstance(rows, pd.DataFrame | pd.Series | list) else None
        # The program would pass over a row of nothing but blanks.
        numbered = rows if frame is None else frame.assign(domsweep_row=range(len(frame)))
        files = [os.fspath(model), os.fspath(as_file(numbered, job.out / "rows"))]
        output = job.out / "predictions.jsonl"
        _program.run(["predict", f"--output={output}", *job.arguments, "--", *files], quiet)
        found = read_json_lines(output)
    if frame is None:
        return found
    added = ["prediction", "confidence"]
    frame = frame.rename(columns={name: f"own_{name}" for name in added})
    return frame.assign(**{name: found[name].to_numpy() for name in added})


def _study(
    command: str, config: Location | None, domains: Domains | None, out: Location | None
) -> Job:
    usual_out = Path("out", "study" if config is None else Path(config).stem)
    job = Job(command, config, usual_out if out is None else out)
    job.add_domains({} if domains is None else domains)
    return job


def grid(
    config: Location | None = None,
    *,
    domains: Domains | None = None,
    targets: Sequence[str] | None = None,
    methods: Sequence[str | Function] | None = None,
    budgets: Sequence[int] | None = None,
    out: Location | None = None,
    quiet: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Compares methods. Returns a row for each target, method, budget and seed."""
    job = _study("grid", config, domains, out)
    listed = [methods] if isinstance(methods, str) else methods
    names = listed and [job.add_method(method) for method in listed]
    job.set("grid", {"targets": targets, "methods": names, "budgets": budgets})
    job.run(settings, quiet)
    return Results(job.out).table("grid")


def search(
    config: Location | None = None,
    *,
    domains: Domains | None = None,
    targets: Sequence[str] | None = None,
    budget: int | None = None,
    increment: int | None = None,
    out: Location | None = None,
    quiet: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Trains on mixtures of the sources. Returns a row for each target, mixture and seed."""
    job = _study("search", config, domains, out)
    job.set("search", {"targets": targets, "budget": budget, "increment": increment})
    job.run(settings, quiet)
    return Results(job.out).table("search")
