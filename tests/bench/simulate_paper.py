"""Simulates the sentiment search of Longpre et al. on 256 and 1,024 GPUs.

The domains are generated, with the mean lengths in words of the paper's Table 1.
"""

import json
import math
import random
import sys
import tempfile
from pathlib import Path

from support.public_data import ROOT
from support.study import domsweep

MEAN_WORDS = {
    "books": 144,
    "health": 80,
    "music": 132,
    "software": 126,
    "sports": 84,
    "tools": 89,
    "imdb": 230,
    "yelp": 109,
}
TOKENS_A_WORD = 1.3
V100_TFLOPS = 0.6  # At which a fine-tune of BERT-base takes about the paper's 43 minutes.


def simulate(folder, ranks, *settings):
    draw = random.Random(0)
    settings = (
        "train={}",
        "seeds=0",
        *settings,
    )  # One of each, unless more are asked for.
    for name, words in MEAN_WORDS.items():
        middle = math.log(words * TOKENS_A_WORD) - 0.5
        lengths = (min(130, int(draw.lognormvariate(middle, 1))) for _ in range(12_000))
        lines = (f"{n % 5}\t{name} {n} {'a ' * length}\n" for n, length in enumerate(lengths))
        (folder / f"{name}.tsv").write_text("".join(lines))
        settings += (f'domains.{name}={{path="{folder / name}.tsv"}}',)
    words = [
        word
        for setting in (*settings, "grid={methods='random'}", "embedding={name='builtin:hashed'}")
        for word in ("--set", setting)
    ]
    config = ROOT / "configs" / "paper-sentiment.toml"
    plan = domsweep(
        "plan", config, *words, "--json", "--ranks", ranks, "--tflops", V100_TFLOPS, cwd=folder
    )
    return json.loads(plan.stdout)["search"]["simulated"]["runs"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for run in simulate(Path(scratch), "1,256,1024", *sys.argv[1:]):
            print(
                f"{run['ranks']} ranks: {run['hours']:.2f} simulated hours, {run['busy']:.1f}% busy"
            )
