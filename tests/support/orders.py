"""Small data sets of each kind, and an order that takes a second."""

import gzip
import random
import struct

import numpy as np

from support.study import read_csv

ORDER = """
[split]
target_train = 6
dev = 30
test = 30
pool = 40

[train]
epochs = 6
learning_rate = 0.01

[order]
model_selection = 10
batch = 3
rounds = 3
patience = 3
random_orders = 2
steps = 12
greedy_steps = 4
"""


def configure(study, top):
    study.config.write_text(top + ORDER)
    return study


def analysis(study, name):
    return read_csv(study.out / "analysis" / "order" / f"{name}.csv")


def generate_sentences(name, count=130):
    """Each is a list of pairs of word and tag."""
    draw = random.Random(name)
    sentences = []
    for number in range(count):
        person = [(draw.choice(["Ann", "Bo"]), "B-PER"), ("O'Neil", "I-PER")][: draw.randint(1, 2)]
        place = [("in", "O"), (draw.choice(["Oslo", "Köln", "#"]), "B-LOC")] * draw.randint(0, 2)
        sentences.append([*person, ("saw", "O"), (f"{name}{number}", "O"), *place])
    return sentences


def as_conll(sentences, line="{0}\t{1}\n"):
    return "\n".join("".join(line.format(*pair) for pair in sentence) for sentence in sentences)


def idx_bytes(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def write_images(folder, count=130, side=16):
    """Noise, with a bright band where the label says."""
    draw = np.random.default_rng(0)
    labels = draw.integers(3, size=count, dtype=np.uint8)
    images = draw.integers(100, size=(count, side, side), dtype=np.uint8)
    for image, label in zip(images, labels, strict=True):
        image[4 * label : 4 * label + 4] += 150
    folder.mkdir(exist_ok=True)
    (folder / "t-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx_bytes(images)))
    (folder / "t-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx_bytes(labels)))
    return images, labels
