"""Multi-domain active learning: choose rows to label, train on them, and compare methods.

Each function runs the `domsweep` program, so results are the same as on the command line.
"""

from ._commands import grid, predict, search, select, train
from ._errors import Error, InputError, Stopped
from ._results import Results
from ._results import open_results as open

__all__ = [
    "Error",
    "InputError",
    "Results",
    "Stopped",
    "grid",
    "open",
    "predict",
    "search",
    "select",
    "train",
]
