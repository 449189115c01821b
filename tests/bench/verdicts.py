"""How often simulated grids of 17 methods find what is there, and what is not."""

import sys
import tomllib

import numpy as np

from support.public_data import ROOT
from support.simulated_studies import race_rates, verdict_rates

STUDIES = 2000
RACES = 500
NOISES = {
    "equal noise": {},
    "noise from 0.5 to 4": {"noise": np.geomspace(0.5, 4, 17)},
    "random four times as noisy": {"noise": [4] + [1] * 16},
    "a tenth collapsed": {"collapses": 0.1},
}

# The gains of the first paper's Table 6.
PUBLISHED = tomllib.loads((ROOT / "configs" / "paper-sentiment.toml").read_text())["published"]
TRUTHS = {
    "a 5-point winner": {"gains": [5]},
    "a 3-point winner": {"gains": [3]},
    "the paper's gains": {"gains": list(PUBLISHED["gain"].values())},
    "two tied leaders": {"gains": [8, 8]},
    "equal methods": {},
    "equal, with noise from 0.5 to 4": {"noise": np.geomspace(0.5, 4, 17)},
    "equal, with luck that a seed brings to all targets": {"seed_spread": 0.3},
}


def races():
    for shape in [(4, 3), (4, 5), (4, 10), (8, 10), (1, 10)]:
        print(f"{shape[0]} targets and {shape[1]} seeds")
        for name, truth in TRUTHS.items():
            rates = race_rates(RACES, *shape, **truth)
            print(f"  {name}:", ", ".join(f"{what} {rate:.1%}" for what, rate in rates.items()))


def grids():
    for shape in [(1, 3), (4, 3), (8, 3)]:
        print(f"{shape[0]} targets and {shape[1]} seeds")
        for gain in (2, 5):
            rates = verdict_rates(STUDIES, *shape, gains=[gain])
            print(f"  {gain} points: found in {rates['found']:.1%}, wins in {rates['won']:.1%}")
        for name, truth in NOISES.items():
            finding = verdict_rates(STUDIES, *shape, **truth)["any finding"]
            winner = verdict_rates(STUDIES, *shape, gains=[8, 8], **truth)["any winner"]
            print(f"  {name}: false findings {finding:.1%}; with tied leaders {winner:.1%}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["grids", "races"]:
        {"grids": grids, "races": races}[part]()
