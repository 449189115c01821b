"""Reads what the reducer computed."""

from collections.abc import Iterable, Iterator
from typing import Any

import h5py

Row = dict[str, Any]


class Table:
    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows = list(rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows]

    def distinct(self, column: str) -> list[Any]:
        return list(dict.fromkeys(self[column]))

    def where(self, **wanted: object) -> "Table":
        return Table(row for row in self.rows if wanted.items() <= row.items())

    def pivot(
        self, value: str, down: str, rows: list[Any], across: str, columns: list[Any]
    ) -> list[list[float]]:
        found = {(row[down], row[across]): row[value] for row in self.rows}
        return [[found.get((row, column), float("nan")) for column in columns] for row in rows]


class Results:
    def __init__(self, file: h5py.File, job: str = "", variant: int | None = None) -> None:
        """With a variant, paths in the job's group are read from that variant's group."""
        self.file = file
        self.moved = {} if variant is None else {job: f"{job}/variants/{variant}"}
        self.axes: Row = next(iter(self.table(f"{job}/axes")), {})

    def variants(self, job: str) -> list["Results"]:
        count = len(self.names(f"{job}/variants"))
        return [Results(self.file, job, number) for number in range(count)] or [self]

    def names(self, group: str) -> list[str]:
        return list(self.file.get(group, ()))

    def value(self, name: str, absent: Any = "") -> Any:
        job, slash, rest = name.partition("/")
        name = self.moved.get(job, job) + slash + rest
        if name not in self.file:
            return absent
        dataset = self.file[name]
        values = dataset.asstr(errors="replace")[()] if dataset.dtype == object else dataset[()]
        return values if isinstance(values, str) else values.tolist()

    def published(self, job: str) -> str:
        """The source of the job's published figures, and what to bear in mind about them."""
        source = self.value(f"{job}/published_in")
        return " ".join([f"{source}.", *self.value(f"{job}/published_notes", [])])

    def table(self, group: str) -> Table:
        names = self.value(f"{group}/columns", [])
        stored = (name.replace("%", "%25").replace("/", "%2F") for name in names)
        columns = [self.value(f"{group}/{name}") for name in stored]
        return Table(dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
