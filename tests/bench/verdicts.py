"""How often simulated grids of 17 methods find what is there, and what is not."""

import numpy as np

from support.simulated_studies import verdict_rates

STUDIES = 2000
NOISES = {
    "equal noise": {},
    "noise from 0.5 to 4": {"noise": np.geomspace(0.5, 4, 17)},
    "random four times as noisy": {"noise": [4] + [1] * 16},
    "a tenth collapsed": {"collapses": 0.1},
}

if __name__ == "__main__":
    for shape in [(1, 3), (4, 3), (8, 3)]:
        print(f"{shape[0]} targets and {shape[1]} seeds")
        for gain in (2, 5):
            rates = verdict_rates(STUDIES, *shape, gains=[gain])
            print(f"  {gain} points: found in {rates['found']:.1%}, wins in {rates['won']:.1%}")
        for name, truth in NOISES.items():
            finding = verdict_rates(STUDIES, *shape, **truth)["any finding"]
            winner = verdict_rates(STUDIES, *shape, gains=[8, 8], **truth)["any winner"]
            print(f"  {name}: false findings {finding:.1%}; with tied leaders {winner:.1%}")
