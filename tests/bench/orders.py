"""Runs the order presets on the public data, with one seed and few random orders."""

import argparse
import gzip
import subprocess
from pathlib import Path

from support.public_data import ROOT, data_path
from support.study import PROGRAM

PLAIN = ["order.steps=0", "order.greedy_steps=0"]


def word_vectors(folder):
    """In place of GloVe: each whole word's vector in MiniLM's first layer, at GloVe's scale."""
    import transformers

    from support.models import MINILM

    table = transformers.AutoModel.from_pretrained(MINILM).embeddings.word_embeddings.weight.data
    table = 0.4 * (table - table.mean(0)) / table.std()
    words = transformers.AutoTokenizer.from_pretrained(MINILM).get_vocab()
    lines = (" ".join([w, *(f"{x:.3f}" for x in table[n].tolist())]) for w, n in words.items())
    (folder / "vectors.txt").write_text("\n".join(sorted(lines)))
    return f"model.word_vectors={folder / 'vectors.txt'}"


def alarm_with_repeats_apart(folder):
    """Control characters, which no model sees, let the copies of a text fall into any split."""
    rows = ["text\tlabel"]
    for file in sorted(data_path("intent/topv2").glob("alarm_*")):
        for line in gzip.decompress(file.read_bytes()).decode().splitlines()[1:]:
            _, text, parse = line.split("\t")
            rows.append(f"{text}{''.join(chr(1 + int(d)) for d in f'{len(rows):o}')}\t{parse}")
    (folder / "alarm.tsv").write_text("\n".join(rows))
    return f"domains.alarm={folder / 'alarm.tsv'}"


def runs(folder):
    """Each is a preset and its settings."""
    alarm = f"domains.alarm={data_path('intent/topv2')}/alarm_*"
    intent = ["intent", alarm, *PLAIN, "order.methods=['max-entropy', 'bald-vr']"]
    tagging = ["tagging", f"domains.restaurant={data_path('ner/mit_restaurant')}", *PLAIN]
    tagging.append("order.methods=['min-confidence', 'norm-min-confidence', 'longest']")
    image = ["image", *PLAIN, "order.methods=['max-entropy', 'bald-mi', 'batchbald']"]
    return {
        "intent": lambda: intent,
        "tagging": lambda: tagging,
        "image": lambda: image,
        "intent-vectors": lambda: [*intent, word_vectors(folder)],
        "intent-repeats": lambda: [*intent, word_vectors(folder), alarm_with_repeats_apart(folder)],
        "tagging-vectors": lambda: [*tagging, word_vectors(folder), "order.methods=[]"],
        **{f"image-split-{n}": lambda n=n: [*image, f"split.seed={n}"] for n in range(1, 5)},
        "search": lambda: [
            *["intent", alarm, "model.name=builtin:aoe", "order.random_orders=20"],
            *["order.steps=1000", "order.greedy_steps=1500", "order.transfer_seeds=[1, 2]"],
            "order.transfer_models=['builtin:text-cnn']",
        ],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="all, unless some are named")
    parser.add_argument("--ranks", default="2")
    parser.add_argument("--program", default=PROGRAM)
    parser.add_argument("--folder", type=Path, default=Path("out/bench/orders"))
    options = parser.parse_args()

    folder = options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for name in options.runs or runs(folder):
        preset, *settings = runs(folder)[name]()
        settings = ["seeds=0", "order.random_orders=3", "order.transfer_models=[]", *settings]
        command = [options.program, "order", ROOT / "configs" / f"order-{preset}.toml"]
        command += ["--out", folder / name, "--ranks", options.ranks]
        print(f"\n{name}", flush=True)
        subprocess.run(command + [f"--set={each}" for each in settings], check=True)


if __name__ == "__main__":
    main()
