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

PRETRAINED = {
    "base": "google-bert/bert-base-cased",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}
BATCH_SIZE = 20
WARM_UP_TURNS = 2
trainer = None


def labels_for(examples):
    return [number % 5 for number in range(len(examples))]


def make_stock(model, examples, options):
    import torch
    import transformers

    from support.models import Stock, untrained_bert

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(options.threads)
    if options.generated:
        return Stock(untrained_bert(model), examples, labels_for(examples))
    return Stock.pretrained(PRETRAINED[model], examples, labels_for(examples))


def load_stock(model, examples, options):
    global trainer
    trainer = make_stock(model, examples, options)
    trainer.model.to("cuda" if options.device == "cuda" else "cpu")


def load_ours(model, examples, options):
    global trainer
    source = make_stock(model, examples, options) if options.generated else None
    import engine

    device = {
        "cpu": lambda: engine.open_cpu(options.threads),
        "cuda": lambda: engine.open_gpu(0, True),
        "simulated": lambda: engine.open_simulated_gpu(False),
    }[options.device]()
    if source:
        trainer = source.copy_to(device)
    else:
        trainer = engine.load(device, PRETRAINED[model], examples, labels_for(examples), None)


def timed_turn(batches):
    started = time.perf_counter()
    trainer.steps(batches, 5e-5)
    seconds = time.perf_counter() - started
    time.sleep(0.25)  # Idle OpenMP threads spin for a while, which would slow the other side.
    return seconds / len(batches)


def peak_megabytes(device):
    if device == "cuda":
        import torch

        return torch.cuda.max_memory_reserved() / 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def padding_share(turns):
    lengths = [[len(trainer.ids[i]) for i in batch] for turn in turns for batch in turn]
    return 1 - sum(map(sum, lengths)) / sum(max(batch) * len(batch) for batch in lengths)


def mixed_reviews(count, seed):
    files = [file for file in files_of("sentiment5") if "aclImdb" not in file.name]  # As imdb.
    texts = [text for file in files for text, _ in read_reviews(file) if text]
    return random.Random(seed).sample(texts, count)


def generated_ids(count, seed):
    """With about the padding of the real reviews."""
    draw = random.Random(seed)
    lengths = (min(128, 3 + int(draw.lognormvariate(3.5, 1.1))) for _ in range(count))
    return [draw.choices(range(1, 28_000), k=length) for length in lengths]


def in_groups(items, size):
    return [items[first : first + size] for first in range(0, len(items), size)]


def compare(model, options):
    steps_a_turn = 50 if options.device == "cuda" else 1  # A GPU is waited for once a turn.
    count = (WARM_UP_TURNS * steps_a_turn + options.steps) * BATCH_SIZE
    examples = (generated_ids if options.generated else mixed_reviews)(count, options.seed)
    turns = in_groups(in_groups(list(range(count)), BATCH_SIZE), steps_a_turn)
    spawn = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(1, spawn, load_ours, (model, examples, options)) as ours,
        ProcessPoolExecutor(1, spawn, load_stock, (model, examples, options)) as stock,
    ):
        sides = (ours, stock)
        times = [[side.submit(timed_turn, turn).result() for side in sides] for turn in turns]
        times = times[WARM_UP_TURNS:]
        our_time, stock_time = (sum(side) / len(times) for side in zip(*times, strict=True))
        our_peak, stock_peak = (
            side.submit(peak_megabytes, options.device).result() for side in sides
        )
        padding = stock.submit(padding_share, turns[WARM_UP_TURNS:]).result()
    print(
        f"| {model} | {padding:.0%} | {our_time * 1000:,.1f} | {stock_time * 1000:,.1f} "
        f"| {stock_time / our_time:.2f}x | {our_peak:,.0f} | {stock_peak:,.0f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=PRETRAINED, help="base, minilm")
    parser.add_argument("--device", choices=["cpu", "cuda", "simulated"], default="cpu")
    parser.add_argument("--generated", action="store_true", help="random weights and tokens")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    print(f"{options.steps} steps of {BATCH_SIZE} on {options.device}, {options.threads} threads\n")
    print("| Model | Padding | ms a step | Stock ms | Speed-up | Peak MB | Stock MB |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for model in options.models:
        compare(model, options)


if __name__ == "__main__":
    main()
