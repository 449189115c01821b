"""Times fine-tuning, scoring, embedding and dropout passes beside transformers.

Each side has a process of its own, so that its peak memory is its own. They work on the same texts
in turn, so that a change in the machine's speed reaches all. The tuned side gets them grouped by
length, as a sampler that sorts 50 batches at a time would.
"""

import argparse
import contextlib
import multiprocessing
import os
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support import workloads
from support.public_data import data_path

BATCHES_SORTED = 50
side = None


class Ours:
    def __init__(self, options):
        import engine

        self.engine = engine
        precision = "bf16" if options.bf16 else "fp32"
        self.device = {
            "cpu": lambda: engine.open_cpu(options.threads, options.bf16),
            "cuda": lambda: engine.open_gpu(0, precision),
            "simulated": lambda: engine.open_simulated_gpu(precision),
        }[options.device]()

    def load(self, name, workload, examples):
        """Returns the token ids."""
        self.name, self.specimen, self.embedder = name, None, None
        labels = [0] * len(examples)
        if workload == "generated":
            from support.models import Stock, untrained_bert

            self.specimen = Stock(untrained_bert(name), examples, labels).copy_to(self.device)
            return examples
        if workload == "qa":
            with tempfile.NamedTemporaryFile("w") as config:
                print(f'task = "qa"\ndomains.d = "{examples}"\nmodel.name = "{name}"', file=config)
                config.flush()
                found = self.engine.examine(self.device, config.name, ["split.pool=250"], False)
            self.specimen = found["specimen"]
            return found["ids"]
        self.specimen = self.engine.load(self.device, name, examples, labels, None)
        self.ids = self.engine.token_ids(name, examples, 128)
        return self.ids

    def run(self, activity, batches):
        rows = [row for batch in batches for row in batch]
        if activity == "train":
            self.specimen.steps(batches, 5e-5)
        elif activity == "embed":
            self.embedder = self.embedder or self.engine.Embedder(self.device, self.name, None)
            self.embedder.embed_ids([self.ids[row] for row in rows])
        else:
            self.specimen.logits_of(rows, activity == "bald")

    def count_graphs(self):
        return 0

    def peak_gpu_bytes(self):
        return self.device.peak_bytes()


class Theirs:
    def __init__(self, options, tuned):
        import torch

        torch.set_num_threads(options.threads)
        self.settings = {"tuned": tuned, "bf16": options.bf16}
        self.device = "cuda" if options.device == "cuda" else "cpu"

    def load(self, name, workload, ids):
        import transformers

        from support.models import untrained_bert
        from support.peers import make_peer

        self.ids, self.peer = ids, None
        if workload == "generated":
            model = untrained_bert(name)
        elif workload == "qa":
            model = transformers.AutoModelForQuestionAnswering.from_pretrained(name)
        else:
            model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, num_labels=5
            )
        self.peer = make_peer(model.to(self.device), **self.settings)

    def run(self, activity, batches):
        for batch in batches:
            rows = [self.ids[row] for row in batch]
            if activity == "train":
                result = self.peer.step(rows, [0] * len(rows))
            elif activity == "embed":
                result = self.peer.embed(rows)
            else:
                result = self.peer.logits(rows, activity == "bald")
        result.cpu()

    def count_graphs(self):
        from torch._dynamo.utils import counters

        return counters["stats"]["unique_graphs"]

    def peak_gpu_bytes(self):
        import torch

        return torch.cuda.max_memory_reserved()


def start(name, options):
    global side
    side = Ours(options) if name == "ours" else Theirs(options, name == "tuned")


def load(*arguments):
    return side.load(*arguments)


def seconds_to_run(activity, batches):
    """A turn in which torch.compile was at work is taken again."""
    graphs = None
    while graphs != (graphs := side.count_graphs()):
        started = time.perf_counter()
        side.run(activity, batches)
        seconds = time.perf_counter() - started
    time.sleep(0.2)  # Idle OpenMP threads spin for a while, which would slow the next side.
    return seconds


def peak_megabytes(device):
    if device == "cuda":
        return side.peak_gpu_bytes() / 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def product_rates():
    """In GFLOP/s, the best of several tries on square matrices."""
    import torch

    left, right = torch.randn(2, 1536, 1536)
    blocked = left.to_mkldnn(), right.to_mkldnn()
    ways = {
        "torch.mm": lambda: left @ right,
        "oneDNN": lambda: torch._C._nn.mkldnn_linear(*blocked),
        "ours": lambda: side.engine.multiply(left.numpy(), right.numpy()),
    }

    def rate(way):
        started = time.perf_counter()
        way()
        return 2e-9 * 1536**3 / (time.perf_counter() - started)

    return {name: max(rate(way) for _ in range(15)) for name, way in ways.items()}


def deal(ids, batch_size, count, seed):
    """Batches spread evenly over the lengths, grouped and then shuffled."""
    order = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    starts = (int((n + 0.5) / count * (len(order) - batch_size)) for n in range(count))
    grouped = [order[first : first + batch_size] for first in starts]
    rows = [row for batch in grouped for row in batch]
    draw = random.Random(seed)
    draw.shuffle(rows)
    draw.shuffle(grouped)
    return grouped, [rows[n::count] for n in range(count)]


def race(sides, activity, grouped, shuffled, turns):
    """Seconds by side."""

    def take_turn(name, part):
        batches = (grouped if name == "tuned" else shuffled)[part]
        return sides[name].submit(seconds_to_run, activity, batches).result()

    for name in sides:
        take_turn(name, slice(max(1, len(grouped) // 5)))
    totals = dict.fromkeys(sides, 0)
    for turn in range(turns):
        for name in sides:
            totals[name] += take_turn(name, slice(turn, None, turns))
    return totals


def measure(sides, model, workload, options, best_rate):
    from support.models import PRETRAINED, SHAPES
    from support.small_model import small_pretrained_bert

    batch_size = 5 if workload == "qa" else 20
    count = BATCHES_SORTED * batch_size
    if workload == "generated":
        name, examples = model, workloads.generated_ids(count, options.seed)
    else:
        name = PRETRAINED.get(model) or str(small_pretrained_bert(options.folder))
        questions = str(data_path("qa/NewsQA.jsonl.gz"))
        examples = (
            questions if workload == "qa" else workloads.reviews(workload, count, options.seed)
        )
    for member, process in sides.items():
        if member == "ours":
            ids = process.submit(load, name, workload, examples).result()
        else:
            process.submit(load, name, workload, ids).result()

    steps = options.steps or {"minilm": 8, "multilingual": 8, "tiny": 48}.get(model, 4) // (
        1 + (workload in ("long", "qa"))
    )
    grouped, shuffled = deal(ids, batch_size, steps, options.seed)
    lengths = [len(ids[row]) for batch in grouped for row in batch]
    inference = ["score", "bald"] + ["embed"] * (workload != "qa")
    for activity in ["train"] + inference * (model == "minilm" and workload != "generated"):
        seconds = race(sides, activity, grouped, shuffled, min(steps, 8))
        cells = [model, workload, activity, f"{1000 * seconds['ours'] / steps:,.1f}"]
        cells += [f"{seconds[peer] / seconds['ours']:.2f}x" for peer in options.peers]
        if model in SHAPES:
            all_tokens = workload == "qa" or activity == "embed"
            flops = workloads.useful_flops(SHAPES[model], lengths, all_tokens)
            rate = 1e-9 * flops * (3 if activity == "train" else 1) / seconds["ours"]
            cells.append(f"{rate:,.0f}" + (f" ({rate / best_rate:.0%})" if best_rate else ""))
        print("|", " | ".join(cells), "|", flush=True)


@contextlib.contextmanager
def processes(names, options):
    spawn = multiprocessing.get_context("spawn")
    with contextlib.ExitStack() as stack:
        yield {
            name: stack.enter_context(ProcessPoolExecutor(1, spawn, start, (name, options)))
            for name in names
        }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models",
        nargs="+",
        default=["base", "minilm", "tiny"],
        help="or xlm-r, multilingual, mpnet, modernbert",
    )
    parser.add_argument(
        "--workloads", nargs="+", default=["mix", "short", "long", "qa"], help="or generated"
    )
    parser.add_argument("--peers", nargs="*", default=["stock", "tuned"])
    parser.add_argument("--device", choices=["cpu", "cuda", "simulated"], default="cpu")
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=Path("out/bench").absolute())
    options = parser.parse_args(arguments)

    best_rate = None
    if options.device == "cpu" and not options.bf16:
        with processes(["ours"], options) as sides:
            rates = sides["ours"].submit(product_rates).result()
        best_rate = max(rates.values())
        print("sgemm, in GFLOP/s:", ", ".join(f"{name} {rate:.0f}" for name, rate in rates.items()))
    header = ["Model", "Texts", "Work", "ms a batch", *options.peers, "Useful GFLOP/s"]
    print("|", " | ".join(header), "|\n" + "| --- " * len(header) + "|")
    peaks = {}
    for model in options.models:
        with processes(["ours", *options.peers], options) as sides:
            for workload in options.workloads:
                measure(sides, model, workload, options, best_rate)
                peak = {
                    n: p.submit(peak_megabytes, options.device).result() for n, p in sides.items()
                }
                peaks.setdefault(model, peak)
    for model, peak in peaks.items():
        figures = ", ".join(f"{name} {megabytes:,.0f}" for name, megabytes in peak.items())
        print(f"Peak MB of {model} on {options.workloads[0]}: {figures}")


if __name__ == "__main__":
    main()
