"""The gain over random of dal-e and the further methods, on sentiment2.

Methods were developed on one half of its 16 targets, and are reported on the other.
"""

import argparse
import json
import subprocess
from pathlib import Path

from support.public_data import data_path, encoding_of
from support.small_model import small_pretrained_bert
from support.study import PROGRAM, read_csv

METHODS = ["random", "dal-e", "margin", "core-set", "badge", "cal", "dsir", "knn"]
METHODS += ["dsir+knn", "knn/dsir"]

SETTINGS = """
[split]
target_train = 150
dev = 100
test = 800
pool = 400

[model]
name = "{model}"
max_length = 96

[embedding]
max_length = 96

[train]
learning_rate = 6e-4
epochs = 4
batch_size = 16

[grid]
budgets = [450]
distance_rows = 150
"""


def write_config(folder, domains=None):
    """Returns the file and its domains."""
    lines, names = ["seeds = [0, 1, 2]", "[domains]"], []
    for file in sorted(data_path("sentiment2").glob("*.train.gz")):
        if domains and file.name.split(".")[0] not in domains:
            continue
        names.append(file.name.split(".")[0])
        paths = json.dumps([str(file), str(file).replace(".train.", ".test.")])
        lines.append(f'{names[-1]} = {{ path = {paths}, encoding = "{encoding_of(file)}" }}')
    folder.mkdir(parents=True, exist_ok=True)
    config = folder / "sentiment2.toml"
    config.write_text("\n".join(lines) + SETTINGS.format(model=small_pretrained_bert(folder)))
    return config, names


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["develop", "report"])
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--out", type=Path, default=Path("out/method-gains"))
    options, passed_on = parser.parse_known_args()
    out = options.out.absolute()
    config, names = write_config(out)
    targets = names[options.half == "report" :: 2]
    command = [PROGRAM, "grid", config, "--out", out, f"--set=grid.targets={targets}"]
    subprocess.run([*command, f"--set=grid.methods={options.methods}", *passed_on], check=True)
    for row in read_csv(out / "analysis" / "grid" / "gains.csv"):
        if not row["target"]:
            print("{method:24} {gain:>8} [{low}, {high}]".format_map(row))
