"""Public classification sets as rows of text and label, each cut into a pool and a test set."""

import csv
import functools
import gzip
import random
import re

from support.public_data import data_path, read_reviews

TEST_ROWS = 1000


def table(name, text, label):
    with gzip.open(data_path(name), "rt") as lines:
        return [(row[text], row[label]) for row in csv.DictReader(lines)]


def topv2(domain):
    with gzip.open(data_path(f"intent/topv2/{domain}_train.tsv.gz"), "rt") as lines:
        rows = [line.split("\t") for line in lines][1:]
    return [(text, re.match(r"\[IN:(\w+)", parse)[1]) for _, text, parse in rows]


def polarity(domain):
    files = (data_path(f"sentiment2/{domain}.task.{part}.gz") for part in ("train", "test"))
    return [row for file in files for row in read_reviews(file)]


def stars(name):
    rows = read_reviews(data_path(f"sentiment5/{name}"))
    return [(text, re.search(r"\d", label)[0]) for text, label in rows]


def crises(*events):
    return [row for event in events for row in table(f"crisis/{event}.csv.gz", "text", "label")]


FIRST_CRISES = "alberta_floods australia_bushfire guatemala_earthquake manila_floods singapore_haze"
OTHER_CRISES = (
    "colorado_floods colorado_wildfires italy_earthquakes philippines_floods typhoon_pablo"
)

DEVELOPMENT = {
    "banking77": lambda: table("intent/banking77/train.csv.gz", "text", "category"),
    "reminder": lambda: topv2("reminder"),
    "kitchen": lambda: polarity("kitchen_housewares"),
    "sst5": lambda: stars("sst5/sst_train.txt.gz"),
    "crises-a": lambda: crises(*FIRST_CRISES.split()),
}
HELD_OUT = {
    "clinc150": lambda: table("intent/clinc150/train.csv.gz", "text", "intent"),
    "navigation": lambda: topv2("navigation"),
    "movies": lambda: polarity("MR"),
    "electronics": lambda: stars("amazon2018_electronics.json.gz"),
    "crises-b": lambda: crises(*OTHER_CRISES.split()),
}


def distinct(rows):
    """Shuffled, with no two texts that differ only in case or spacing."""
    kept = list({" ".join(text.lower().split()): (text, label) for text, label in rows}.values())
    random.Random(0).shuffle(kept)
    return [(text, label) for text, label in kept if text.strip()]


def requests(*domains):
    """Of TOPv2, by default from all its domains."""
    all_eight = "alarm event messaging music navigation reminder timer weather"
    return distinct([row for domain in domains or all_eight.split() for row in topv2(domain)])


def spliced(rows, count):
    """For pools larger than any public set: each joins halves of two texts, and has no label."""
    draw = random.Random(0)
    pairs = ([text.split() for text, _ in draw.sample(rows, 2)] for _ in range(count))
    return [(" ".join(a[: 1 + len(a) // 2] + b[len(b) // 2 :]), "") for a, b in pairs]


@functools.cache
def pool_and_test(name):
    rows = distinct((DEVELOPMENT | HELD_OUT)[name]())
    return rows[TEST_ROWS:], rows[:TEST_ROWS]


def write_table(file, rows, header=("text", "label")):
    with file.open("w", newline="") as out:
        csv.writer(out).writerows([header, *rows])
    return file
