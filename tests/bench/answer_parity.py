"""Scores a fine-tuned model through our windows, decoding and metric, and through transformers."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from support.answers import Reader, examine, f1_and_exact_match
from support.models import DISTILBERT_QA
from support.public_data import data_path

if __name__ == "__main__":
    reader = Reader(DISTILBERT_QA)
    for name, count in (("SQuAD", 1000), ("NewsQA", 200)):
        started = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            file = data_path(f"qa/{name}.jsonl.gz")
            ours = examine(
                Path(folder), file, DISTILBERT_QA, f"split.pool={count}", threads=os.cpu_count()
            )
        middle = time.perf_counter()
        answers = [reader.answer(question, passage)[0] for question, passage, *_ in ours["rows"]]
        scores = [
            f1_and_exact_match(a, row[2]) for a, row in zip(answers, ours["rows"], strict=True)
        ]
        same = sum(a == b for a, b in zip(answers, ours["answers"], strict=True))
        print(f"{name}: {same} of {len(answers)} answers are the same")
        print(
            "  ours: F1 {:.2f}, exact {:.2f}".format(*ours["scores"]),
            f"in {middle - started:.0f} s",
        )
        print(
            "  transformers: F1 {:.2f}, exact {:.2f}".format(*100 * np.mean(scores, 0)),
            f"in {time.perf_counter() - middle:.0f} s",
        )
