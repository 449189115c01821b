"""Times a fine-tuning step beside stock transformers.

Each side runs in a process of its own, so that its peak memory is its own. They take the same
batches in turn, so that a change in the machine's speed reaches both.
"""

import argparse
import multiprocessing
import os
import random
import resource
import time
from concurrent.futures import ProcessPoolExecutor

from support.public_data import files_of, read_reviews

MODELS = ["google-bert/bert-base-cased", "sentence-transformers/all-MiniLM-L6-v2"]
BATCH_SIZE = 20
WARM_UP_STEPS = 2
trainer = None


def load_ours(name, texts, labels, threads):
    global trainer
    import engine

    engine.configure_cpu(threads)
    trainer = engine.Specimen(name, texts, labels, 5)


def load_stock(name, texts, labels, threads):
    global trainer
    import torch
    import transformers

    from support.models import Stock

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(threads)
    trainer = Stock(name, texts, labels, 5)


def timed_step(batch):
    started = time.perf_counter()
    trainer.step(batch, 5e-5)
    seconds = time.perf_counter() - started
    time.sleep(0.25)  # Idle OpenMP threads spin for a while, which would slow the other side.
    return seconds


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def padding_share(batches):
    lengths = [[len(trainer.ids[i]) for i in batch] for batch in batches]
    return 1 - sum(map(sum, lengths)) / sum(max(batch) * len(batch) for batch in lengths)


def mixed_reviews(count, seed):
    files = [file for file in files_of("sentiment5") if "aclImdb" not in file.name]  # As imdb.
    texts = [text for file in files for text, _ in read_reviews(file) if text]
    return random.Random(seed).sample(texts, count)


def compare(name, texts, threads):
    labels = [number % 5 for number in range(len(texts))]
    batches = [list(range(i, i + BATCH_SIZE)) for i in range(0, len(texts), BATCH_SIZE)]
    spawn = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(1, spawn, load_ours, (name, texts, labels, threads)) as ours,
        ProcessPoolExecutor(1, spawn, load_stock, (name, texts, labels, threads)) as stock,
    ):
        sides = (ours, stock)
        steps = [[side.submit(timed_step, batch).result() for side in sides] for batch in batches]
        steps = steps[WARM_UP_STEPS:]
        our_time, stock_time = (sum(side) / len(steps) for side in zip(*steps, strict=True))
        our_peak, stock_peak = (side.submit(peak_megabytes).result() for side in sides)
        padding = stock.submit(padding_share, batches[WARM_UP_STEPS:]).result()
    print(
        f"| {name} | {padding:.0%} | {our_time * 1000:,.0f} | {stock_time * 1000:,.0f} "
        f"| {stock_time / our_time:.2f}x | {our_peak:,.0f} | {stock_peak:,.0f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    texts = mixed_reviews((WARM_UP_STEPS + options.steps) * BATCH_SIZE, options.seed)
    print(f"{options.steps} steps of {BATCH_SIZE} reviews on {options.threads} threads\n")
    print("| Model | Padding | ms a step | Stock ms | Speed-up | Peak MB | Stock MB |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name in options.models:
        compare(name, texts, options.threads)


if __name__ == "__main__":
    main()
