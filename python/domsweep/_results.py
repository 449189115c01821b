"""An output folder's results.h5, as data frames and arrays."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import pandas as pd

from ._errors import InputError
from ._rows import Location

FORMAT_VERSION = 1


def values_of(dataset: h5py.Dataset) -> Any:
    return dataset.asstr(errors="replace")[()] if dataset.dtype == object else dataset[()]


def arrays_in(group: h5py.Group, prefix: str = "") -> Iterator[str]:
    """Also those behind links into the store, which h5py's own walk leaves out."""
    for name in group:
        member = group.get(name)
        if isinstance(member, h5py.Group):
            yield from arrays_in(member, f"{prefix}{name}/")
        elif member is not None:
            yield prefix + name


class Results:
    """What the jobs of one output folder found. docs/outputs.md describes each name."""

    def __init__(self, folder: Location) -> None:
        self.folder = Path(folder)
        if not (self.folder / "results.h5").is_file():
            raise InputError(f"{folder} has no results.h5, so no job has ended there")
        if (found := self.array("format_version")) > FORMAT_VERSION:
            raise InputError(f"{folder} has format {found}, which needs a newer domsweep")

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def _open(self) -> h5py.File:
        return h5py.File(self.folder / "results.h5", locking=False)

    def arrays(self) -> list[str]:
        with self._open() as file:
            return list(arrays_in(file))

    def tables(self) -> list[str]:
        names = (name.rpartition("/") for name in self.arrays())
        return [group.removesuffix("/scores") for group, _, last in names if last == "columns"]

    def array(self, name: str) -> Any:
        """A NumPy array or a single value, such as "grid/rankings/books/knn/0/score"."""
        with self._open() as file:
            if isinstance(found := file.get(name), h5py.Dataset):
                return values_of(found)
            beside = f"; within it are {', '.join(found)}" if found else ""
        raise InputError(f"{self.folder} has no array {name}{beside}")

    def table(self, name: str) -> pd.DataFrame:
        """A job's own table, such as "grid", or one of its analyses, such as "grid/gains"."""
        with self._open() as file:
            for group in (file.get(name), file.get(f"{name}/scores")):
                if isinstance(group, h5py.Group) and "columns" in group:
                    columns = values_of(group["columns"])
                    stored = (each.replace("%", "%25").replace("/", "%2F") for each in columns)
                    arrays = (values_of(group[each]) for each in stored)
                    return pd.DataFrame(dict(zip(columns, arrays, strict=True)))
        raise InputError(f"{self.folder} has no table {name}; it has {', '.join(self.tables())}")


def open_results(folder: Location) -> Results:
    """Any output folder, whether Python or the command line wrote it."""
    return Results(folder)
