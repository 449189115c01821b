"""Both kinds of race on real scores, each beside the full job in the same output folder."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np

from bench.method_gains import write_config
from support.public_data import data_path
from support.simulated_studies import race
from support.small_model import small_pretrained_bert
from support.study import PROGRAM, read_csv
from support.yardstick import with_interval

EVENTS = ["colorado_floods", "colorado_wildfires", "italy_earthquakes", "typhoon_pablo"]
REVIEWS = ["apparel", "books", "electronics", "imdb"]
SPLIT = "split={target_train=60, dev=200, test=400, pool=200}"


def run(job, config, out, *settings):
    options = [f"--set={each}" for each in settings]
    subprocess.run([PROGRAM, job, config, "--out", out, "--no-report", *options], check=True)
    return read_csv(out / f"{job}.csv")


def crisis_config(folder):
    folder.mkdir(parents=True, exist_ok=True)
    names = [*EVENTS, "philippines_floods", "alberta_floods"]
    lines = [f"{name} = {json.dumps(str(data_path(f'crisis/{name}.csv.gz')))}" for name in names]
    (folder / "crises.toml").write_text("\n".join(["metric = 'macro_f1'", "[domains]", *lines]))
    return folder / "crises.toml"


def replay(rows, orders=200):
    """Races over a full grid's scores, with its seeds in other orders."""
    rows = [row for row in rows if row["budget"] != "0" and ":" not in row["method"]]
    lacking = {row["method"] for row in rows if not row["test"]}
    rows = [row for row in rows if row["method"] not in lacking]
    rows.sort(key=lambda r: (r["method"] != "random", r["method"], r["target"], int(r["seed"])))
    shape = [len({row[axis] for row in rows}) for axis in ("method", "target", "seed")]
    dev, test = (np.reshape([float(row[part]) for row in rows], shape) for part in ("dev", "test"))
    random, outcomes = np.random.default_rng(0), []
    for _ in range(orders):
        order = random.permutation(shape[2])
        raced, full, share = race(dev[..., order], test[..., order])
        outcomes.append((raced.winner() == full.winner(), share))
    names = list(dict.fromkeys(row["method"] for row in rows))
    winner = full.winner() and names[0 if full.winner() == "random" else int(full.winner())]
    same, share = np.mean(outcomes, 0)
    return f"{shape}: winner {winner}; the same in {same:.0%}, with {share:.0%} of the fine-tunes"


def methods(out):
    model = ["model={name='builtin:aoe', max_length=64}", "embedding.name=builtin:hashed"]
    settings = [*model, SPLIT, f"seeds={list(range(10))}"]
    settings += ["train={learning_rate=1e-2, epochs=5, batch_size=20}"]
    cases = {
        "crises": (crisis_config(out), EVENTS),
        "reviews": (write_config(out, [*REVIEWS, "dvd", "kitchen_housewares"])[0], REVIEWS),
    }
    for name, (config, targets) in cases.items():
        grid = f"grid={{targets={targets}, budgets=200, distance_rows=0}}"
        raced = run("grid", config, out / name, *settings, grid, "grid.strategy=race")
        full = run("grid", config, out / name, *settings, grid)
        print(f"RESULT {name}: the race ran {len(raced) / len(full):.0%}; replayed, {replay(full)}")


def fresh_scores_of_picks(out):
    tables = out / "analysis" / "search"
    fresh = read_csv(tables / "fresh_scores.csv")
    picks = [
        {k: v for k, v in row.items() if k != "mixture"} for row in read_csv(tables / "picks.csv")
    ]
    return np.array(
        [[float(r["test"]) for r in fresh if pick.items() <= r.items()] for pick in picks]
    )


def settings(out):
    config, folder = crisis_config(out), out / "settings"
    common = [f"model={{name='{small_pretrained_bert(out)}', max_length=32}}", SPLIT]
    common += [
        "train={learning_rate=[1e-3, 5e-4], epochs=[3, 2], batch_size=10}",
        "train.gradient_accumulation=[1, 2]",
    ]
    common += [f"search={{targets={EVENTS}, budget=120, increment=40, finalists=1}}"]
    run("search", config, folder, *common, "train.strategy=race")
    raced = fresh_scores_of_picks(folder)
    trained = len(list(folder.glob("store/trial-*")))
    run("search", config, folder, *common)
    full = fresh_scores_of_picks(folder)
    print(f"RESULT the race trained {trained} of {len(list(folder.glob('store/trial-*')))} models")
    leads = raced - full
    print(f"RESULT its picks lead by {leads.mean(1)}, in all {with_interval(leads.ravel())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["methods", "settings", "replay"])
    parser.add_argument(
        "--out", type=Path, default=Path("out/real-races"), help="to replay, a full grid's"
    )
    options = parser.parse_args()
    if options.kind == "replay":
        print(replay(read_csv(options.out / "grid.csv")))
    else:
        {"methods": methods, "settings": settings}[options.kind](options.out.absolute())
