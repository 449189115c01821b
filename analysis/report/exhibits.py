"""What a section of the report is made of."""

import hashlib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from matplotlib.figure import Figure


@dataclass
class Plot:
    name: str
    caption: str
    figure: Figure


@dataclass
class Listing:
    """A table. Its first `text_columns` align left, and the others right."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    bold: set[tuple[int, int]] = field(default_factory=set)  # Each a row and a column.

    def __post_init__(self) -> None:
        if any(cell.startswith("*") for row in self.rows for cell in row[self.text_columns :]):
            self.caption += " A star marks a score that counts a run which collapsed to one class."


@dataclass
class Verbatim:
    caption: str
    text: str


@dataclass
class Folded:
    """Hidden until its title is clicked."""

    title: str
    exhibits: list["Exhibit"]


Exhibit = Plot | Listing | Verbatim | Folded | str


@dataclass
class Section:
    title: str
    exhibits: list[Exhibit] = field(default_factory=list)


def first_open(exhibits: Iterable[Exhibit], title: str) -> list[Exhibit]:
    listed = list(exhibits)
    return listed if len(listed) <= 2 else [listed[0], Folded(title, listed[1:])]


def file_name(text: str) -> str:
    """A safe file name for the user's text. Different texts get different names."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", text.lower())[:60]
    return plain if plain == text else f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


def starred(text: str, has_collapsed: object) -> str:
    return f"*{text}" if has_collapsed else text


def number(value: float, form: str = ".2f") -> str:
    return "–" if math.isnan(value) else format(value, form.replace(".", "z."))


def interval(middle: float, low: float, high: float, form: str = "+.2f") -> str:
    ends = "" if math.isnan(low) else f" [{low:{form}}, {high:{form}}]"
    return number(middle, form) + ends
