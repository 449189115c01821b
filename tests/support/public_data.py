"""The public data sets in ../shared/data, as Python's own libraries read them."""

import csv
import gzip
import json
import os
import re
import tarfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("DOMSWEEP_TEST_DATA", ROOT.parent / "shared" / "data"))


def data_path(name):
    if not (DATA / name).exists():
        import pytest

        pytest.skip(f"{DATA / name} is absent")
    return DATA / name


def files_of(folder):
    return sorted(data_path(folder).rglob("*.gz"))


def encoding_of(file):
    return "latin-1" if file.name.startswith(("MR.", "dvd.")) else "utf-8"


def first_of(record, *keys):
    return next(record[key] for key in keys if key in record)


def read_reviews(file):
    """Pairs of text and label."""
    if file.name.endswith(".tar.gz"):
        with tarfile.open(file) as tar:
            return [
                (tar.extractfile(member).read().decode(), match[1])
                for member in tar
                if (match := re.search(r"_(\d+)\.txt$", member.name))
            ]
    with gzip.open(file, "rt", encoding=encoding_of(file)) as lines:
        if ".csv" in file.suffixes:
            records = csv.DictReader(lines)
        elif ".json" in file.name:
            records = map(json.loads, lines)
        else:
            return [tuple(line.rstrip("\n").split("\t")[::-1]) for line in lines]
        return [
            (first_of(row, "reviewText", "text"), str(first_of(row, "overall", "stars", "rating")))
            for row in records
        ]
