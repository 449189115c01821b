"""The README's and the tutorial's commands, as they are written."""

import json
import os
import re
import subprocess

from support.public_data import ROOT
from support.small_bert import write_bert
from support.study import generate_rows, read_csv


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def shell(script, folder, prefix=(), env=os.environ):
    if not (folder / "run").exists():
        (folder / "run").symlink_to(ROOT / "run")
    command = [*prefix, "bash", "-euo", "pipefail", "-c", f'cd "$0"\n{script}', folder]
    variables = {name: value for name, value in env.items() if name != "DOMSWEEP_NO_REPORT"}
    done = subprocess.run(
        command, capture_output=True, text=True, env=variables | {"DOMSWEEP_ENV": "cpu"}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_tutorial(tmp_path):
    said = shell("".join(blocks("docs/tutorial.md", "sh")), tmp_path)
    for line in "".join(blocks("docs/tutorial.md", "text")).splitlines():
        assert line in said

    # It starts with the demo, which must find what was planted in it.
    assert "data is generated" in said
    assert "Clearly better than random: knn" in said.split("Best mixtures")[0]
    rows = read_csv(tmp_path / "out" / "demo" / "search.csv")
    for seed in "01":
        ranked = sorted((row for row in rows if row["seed"] == seed), key=lambda r: float(r["dev"]))
        helpful_rows = [int(row["n_helpful_a"]) + int(row["n_helpful_b"]) for row in ranked]
        assert helpful_rows[-3:] == [300] * 3


def cache_a_small_model(cache):
    commit = "0" * 40
    for folder in ("refs", "snapshots", f".no_exist/{commit}"):
        (cache / folder).mkdir(parents=True)
    (cache / "refs" / "main").write_text(commit)
    write_bert(cache / "snapshots" / commit)
    for absent in ("modules.json", "sentence_bert_config.json", "tokenizer_config.json"):
        (cache / ".no_exist" / commit / absent).touch()


def test_the_readme(study, slurm):
    """With a model of one narrow layer in the cache under the real ones' names."""
    cache = study.folder / "cache"
    for name in ("sentence-transformers--all-MiniLM-L6-v2", "intfloat--e5-small-v2"):
        cache_a_small_model(cache / f"models--{name}")
    for name in ("mine", "a", "yelp", "new"):
        study.write(name, generate_rows(name, 1100))
    for name in ("b", "books"):
        rows = ({"text": text, "label": label} for text, label in generate_rows(name, 1100))
        (study.folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    subprocess.check_call(["gzip", study.folder / "books.jsonl"])
    study.config.write_text(*blocks("README.md", "toml"))
    script = re.sub(r"\./run (test|demo) .*\n", "", "".join(blocks("README.md", "sh")))
    variables = {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}
    said = shell(script, study.folder, slurm.enter, slurm.environment | variables)

    slurm.wait_for(*re.findall(r"Submitted batch job (\d+)", said), "COMPLETED")
    assert "grid finished" in said
    for file in ("mine/selection.csv", "mine/model/config.json", "study/report.html"):
        assert (study.folder / "out" / file).exists()
