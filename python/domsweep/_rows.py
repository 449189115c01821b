"""Rows in memory, as files that the program reads and writes."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from ._errors import InputError


@runtime_checkable
class Dataset(Protocol):
    """As Hugging Face's. Its Parquet file holds the names of its classes."""

    def to_parquet(self, path: Any, /) -> Any: ...


Location: TypeAlias = str | os.PathLike[str]
Rows: TypeAlias = (
    Location | pd.DataFrame | pd.Series | Dataset | Sequence[Mapping[str, Any]] | Sequence[str]
)


def as_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, Mapping) or not hasattr(rows, "__iter__"):
        raise InputError(
            f"found a {type(rows).__name__}, expected a path, a data frame, a list of dicts or "
            "texts, or one split of a data set"
        )
    records = [row if isinstance(row, Mapping) else {"text": row} for row in rows]
    return pd.DataFrame(records, dtype=object)


def write_atomically(file: Path, contents: bytes) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    partial.write_bytes(contents)
    return partial.replace(file)


def as_file(rows: Rows, stem: Path) -> Path:
    """The rows' own path, or else a new file with this name before its ending."""
    if isinstance(rows, str | os.PathLike):
        return Path(rows)
    if isinstance(rows, Dataset) and not isinstance(rows, pd.DataFrame):
        stem.parent.mkdir(parents=True, exist_ok=True)
        rows.to_parquet(f"{stem}.parquet")
        return Path(f"{stem}.parquet")
    frame = as_frame(rows)
    if not frame.columns.is_unique:
        raise InputError(
            f"two columns have the name {frame.columns[frame.columns.duplicated()][0]}"
        )
    lines = frame.to_json(
        orient="records", lines=True, date_format="iso", double_precision=15, default_handler=str
    )
    return write_atomically(Path(f"{stem}.jsonl"), lines.encode())


def read_json_lines(file: Path) -> pd.DataFrame:
    """Without pandas' reader, which takes texts for numbers and dates."""
    return pd.DataFrame(json.loads(b"[" + b",".join(file.read_bytes().splitlines()) + b"]"))
