"""The texts that speed is measured on."""

import functools
import random

from support.public_data import files_of, read_reviews


@functools.cache
def all_reviews():
    files = [file for file in files_of("sentiment5") if "aclImdb" not in file.name]  # As imdb.
    return [text for file in files for text, _ in read_reviews(file) if text]


def reviews(kind, count, seed):
    """Short ones have up to 30 words, and long ones 100 or more."""
    least, most = {"short": (1, 30), "long": (100, 10**6), "mix": (1, 10**6)}[kind]
    texts = [text for text in all_reviews() if least <= len(text.split()) <= most]
    return random.Random(seed).sample(texts, count)


def generated_ids(count, seed):
    """With about the padding of the mix."""
    draw = random.Random(seed)
    lengths = (min(128, 3 + int(draw.lognormvariate(3.5, 1.1))) for _ in range(count))
    return [draw.choices(range(1, 28_000), k=length) for length in lengths]


def useful_flops(shape, lengths, all_tokens):
    """Of a forward pass's products. A classifier needs its last layer for the first token alone."""
    layers, width, _ = shape
    total = 0
    for length in lengths:
        keys_and_values, rest = 4 * width**2, 20 * width**2 + 4 * length * width
        queries = (layers - 1) * length + (length if all_tokens else 1)
        total += layers * length * keys_and_values + queries * rest
    return total
