"""How good the default answers are, through the commands that users call.

Defaults are developed on one half of the sets, and reported on the other. Each run is a line of
--out's results.jsonl, and is not made again.
"""

import argparse
from pathlib import Path

import quality_of_advice
import quality_of_confidences
import quality_of_first_rounds
import quality_of_other_tasks
import quality_of_precisions
import quality_of_selecting
import quality_of_spans
import quality_of_tagging
import quality_of_training
import quality_of_warnings

from support.yardstick import Ledger

PARTS = {
    "train": quality_of_training,
    "tagging": quality_of_tagging,
    "select": quality_of_selecting,
    "first": quality_of_first_rounds,
    "advice": quality_of_advice,
    "spans": quality_of_spans,
    "warnings": quality_of_warnings,
    "confidences": quality_of_confidences,
    "tasks": quality_of_other_tasks,
    "precisions": quality_of_precisions,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--half", choices=["develop", "report"], default="report")
    parser.add_argument("--sets", nargs="+", help="some of that half")
    parser.add_argument(
        "--systems", nargs="*", help="to run; with none, only the tables are printed"
    )
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[50, 200, 800], help="for train and precisions"
    )
    parser.add_argument(
        "--seeds", type=int, help="3, but 5 for select and tasks, and 10 for warnings"
    )
    parser.add_argument(
        "--with-learner", action="store_true", help="also train on what is selected"
    )
    parser.add_argument("--plot", type=Path, help="of select's learning curves")
    parser.add_argument("--out", type=Path, default=Path("out/quality"))
    options = parser.parse_args()
    ledger = Ledger(options.out.absolute())
    for part in options.parts:
        PARTS[part].measure(ledger, options)
        PARTS[part].report(ledger, options)
