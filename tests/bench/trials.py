"""Fine-tunes an hour on a GPU, whole trials included: `domsweep search` beside transformers.

A trial starts from the checkpoint, trains on 4,000 reviews for 2 epochs at batch 20, and predicts
2,000 more. Ours is timed by the job's own clock, and as a whole command. The peers start with their
texts tokenized, their checkpoint on the card and their code compiled.
"""

import argparse
import json
import multiprocessing
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support import workloads
from support.study import ON_GPU
from support.timing import timed

TARGET_ROWS, SOURCE_ROWS, SCORED_ROWS = 200, 3800, 2000
EPOCHS, BATCH_SIZE, BATCHES_SORTED = 2, 20, 50
PEERS = ["stock", "compiled", "compiled, grouped"]


def draw_rows(kind):
    """Training rows come first. Labels are random, as they make no difference to the time."""
    count = TARGET_ROWS + SOURCE_ROWS + SCORED_ROWS
    distinct = {text.lower(): text for text in workloads.reviews(kind, 2 * count, 0)}
    draw = random.Random(0)
    return [(text, draw.randrange(5)) for text in list(distinct.values())[: count + 100]]


def time_ours(folder, rows, options, settings):
    """Seconds a trial by the job's clock, and for the whole command."""
    for name, part in (("source", rows[: SOURCE_ROWS + 50]), ("target", rows[SOURCE_ROWS + 50 :])):
        lines = (json.dumps({"text": text, "label": label}) for text, label in part)
        (folder / f"{name}.jsonl").write_text("\n".join(lines))
    (folder / "study.toml").write_text(f"""
        seeds = {list(range(options.trials))}
        domains = {{ target = "target.jsonl", source = "source.jsonl" }}
        split = {{ target_train = {TARGET_ROWS}, dev = 1000, test = 1000, pool = 9999 }}
        model = {{ name = "{options.model}", max_length = 128 }}
        train = {{ epochs = {EPOCHS}, batch_size = {BATCH_SIZE}, learning_rate = 5e-5 }}
        [search]
        targets = "target"
        budget = {SOURCE_ROWS}
        increment = {SOURCE_ROWS}
        fresh_seeds = 0
    """)
    out = Path(tempfile.mkdtemp(dir=folder))
    command = [ON_GPU, "search", folder / "study.toml", "--out", out, "--device=cuda"]
    whole, _ = timed(*command, "--no-report", *(f"--set={each}" for each in settings.split()))
    assert len(list(out.glob("store/trial-*"))) == options.trials
    working = json.loads((out / "logs" / "search.status.json").read_text())["seconds"]
    return working / options.trials, whole / options.trials


class PeerTrials:
    def __init__(self, name, rows, model_name):
        import torch
        import transformers

        from support.peers import make_peer

        tokenizer = transformers.AutoTokenizer.from_pretrained(model_name)
        ids = tokenizer([text for text, _ in rows], truncation=True, max_length=128)["input_ids"]
        examples = [(torch.tensor(each), label) for each, (_, label) in zip(ids, rows, strict=True)]
        self.examples = examples[: TARGET_ROWS + SOURCE_ROWS]
        self.scored = sorted((each for each, _ in examples[-SCORED_ROWS:]), key=len)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            model_name, num_labels=5
        ).cuda()
        self.checkpoint = {key: value.clone() for key, value in model.state_dict().items()}
        self.peer = make_peer(model, tuned=name != "stock", bf16=True)
        self.grouped = "grouped" in name

    def batches(self, draw):
        from support.peers import in_groups

        order = draw.sample(self.examples, len(self.examples))
        if self.grouped:
            parts = in_groups(order, BATCHES_SORTED * BATCH_SIZE)
            order = [each for part in parts for each in sorted(part, key=lambda e: len(e[0]))]
        batches = in_groups(order, BATCH_SIZE)
        return draw.sample(batches, len(batches))

    def run(self, most_steps=None):
        import torch

        from support.peers import in_groups

        started = time.perf_counter()
        self.peer.model.load_state_dict(self.checkpoint)
        for state in self.peer.optimizer.state.values():
            torch._foreach_zero_(list(state.values()))
        draw = random.Random(0)
        for batch in [each for _ in range(EPOCHS) for each in self.batches(draw)][:most_steps]:
            self.peer.step(*zip(*batch, strict=True))
        with torch.compiler.set_stance("force_eager"):
            torch.cat([self.peer.logits(rows) for rows in in_groups(self.scored, 250)]).cpu()
        return time.perf_counter() - started


trials = None


def warm_up(name, rows, model_name):
    global trials
    trials = PeerTrials(name, rows, model_name)
    trials.run(20 if name == "stock" else None)


def time_peer(repeats):
    return min(trials.run() for _ in range(repeats))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google-bert/bert-base-cased")
    parser.add_argument("--texts", choices=["mix", "short", "long"], default="mix")
    parser.add_argument("--trials", type=int, default=24)
    parser.add_argument("--peers", nargs="*", default=PEERS)
    parser.add_argument("--peer-trials", type=int, default=2, help="of which the fastest counts")
    parser.add_argument("--settings", nargs="+", default=[""], help="each for a run of ours")
    options = parser.parse_args(arguments)
    rows = draw_rows(options.texts)

    # The peers compile side by side, and are then timed one at a time.
    spawn = multiprocessing.get_context("spawn")
    processes = {name: ProcessPoolExecutor(1, spawn) for name in options.peers}
    for each in [own.submit(warm_up, name, rows, options.model) for name, own in processes.items()]:
        each.result()
    peers = {}
    for name, process in processes.items():
        with process:
            peers[name] = process.submit(time_peer, options.peer_trials).result()
        print(f"{name}: {peers[name]:.2f} s a trial, {3600 / peers[name]:,.0f} an hour", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        for settings in options.settings:
            both = time_ours(Path(folder), rows, options, settings)
            for title, seconds in zip(["ours", "  with start-up"], both, strict=True):
                ratios = "".join(f"; {own / seconds:.2f}x {name}" for name, own in peers.items())
                rate = f"{seconds:.3f} s a trial, {3600 / seconds:,.0f} an hour"
                print(f"{title} {settings}: {rate}{ratios}", flush=True)


if __name__ == "__main__":
    main()
