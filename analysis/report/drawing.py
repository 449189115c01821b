"""One look for every figure. Hues are Okabe and Ito's, and none carries meaning on its own."""

import math
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
PINK, SKY, RED = "#CC79A7", "#56B4E9", "#D55E00"
GREY = "#666666"
WIDTH_INCHES = 6.4
PHONE_INCHES = 4.5
ROW_INCHES = 0.22
LONGEST_LABEL = 26

mpl.rcParams.update(
    {
        "font.size": 8.5,
        "axes.titlesize": 9,
        "figure.labelsize": 8.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,  # Names are the user's text.
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "domsweep",
    }
)


def label(name: str) -> str:
    """Shortened in the middle, since names often differ only at one end."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    half = LONGEST_LABEL // 2
    return printable if len(name) <= LONGEST_LABEL else f"{printable[:half]}…{printable[-half:]}"


def new_figure(height_inches: float, width_inches: float = WIDTH_INCHES) -> Figure:
    return Figure((width_inches, height_inches), layout="constrained")


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def row_plot(names: Sequence[str], quantity: str) -> tuple[Figure, Axes]:
    figure = new_figure(0.9 + ROW_INCHES * len(names), PHONE_INCHES)
    axes = figure.subplots()
    name_rows(axes, names)
    figure.supxlabel(quantity)
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    return figure, axes


def panels(
    count: int, across: int, height_inches: float, *, share_x: bool
) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = math.ceil(count / across)
    figure = new_figure(0.8 + height_inches * down)
    grid = list(figure.subplots(down, across, sharex=share_x, sharey=True, squeeze=False).flat)
    for unused in grid[count:]:
        unused.remove()
    for lowest in grid[count - across : count]:
        lowest.tick_params(labelbottom=True)
    return figure, grid[:count]


def heat_map(
    values: list[list[float]],
    rows: Sequence[str],
    columns: Sequence[str],
    quantity: str,
    limits: tuple[float, float] | None = None,
    form: str = ".0f",
) -> Figure:
    """With each value written in. Limits below zero make the colours diverge."""
    longest_row, longest_column = (max(len(label(n)) for n in names) for names in (rows, columns))
    cell_inches = 0.27 if form == ".0f" else 0.36
    figure = new_figure(
        max(2, 0.5 + 0.05 * longest_column + 0.25 * len(rows)),
        max(4, 1.2 + 0.075 * longest_row + cell_inches * len(columns)),
    )
    axes = figure.subplots()
    mesh = axes.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        np.ma.masked_invalid(values),
        cmap="RdBu" if limits and limits[0] < 0 else "Blues",
        clim=limits,
    )
    for (row, column), value in np.ndenumerate(np.array(values)):
        if not math.isnan(value):
            red, green, blue, _ = mesh.cmap(mesh.norm(value))
            colour = "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
            axes.text(
                column,
                row,
                format(value, "z" + form),
                size=7,
                color=colour,
                ha="center",
                va="center",
                in_layout=False,
            )
    name_rows(axes, rows)
    axes.set_xticks(
        range(len(columns)), map(label, columns), rotation=45, ha="right", rotation_mode="anchor"
    )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label=quantity, aspect=30)
    return figure
