"""What `submit` does before Slurm is involved."""

import json
import os
import re
import subprocess

import pytest

from support.study import domsweep


def script_for(study, *settings, out=None, **options):
    return domsweep("submit", *study.arguments("search", settings, out=out), "--dry-run", **options)


def test_the_section_becomes_directives(study):
    settings = [
        "partition=gpu",
        "account=lab",
        "nodes=3",
        "gpus=4",
        "time=1-12",
        "options=--qos=long",
    ]
    script = script_for(study, *(f"slurm.{setting}" for setting in settings)).stdout
    directives = {line.split()[1] for line in script.splitlines() if line.startswith("#SBATCH")}
    assert directives >= {"--partition=gpu", "--account=lab", "--nodes=3", "--gres=gpu:4"}
    assert directives >= {"--ntasks-per-node=4", "--time=1-12", "--qos=long", "--requeue"}
    assert "'--device=cuda'" in script
    assert not study.out.exists()


def test_paths_and_overrides_reach_the_job_as_they_are(study):
    out = study.folder / "it's $(touch pwned) `x` 100% #@setup@"
    override = "domains.a.path=a';touch pwned\n$HOME.csv"
    recorder = study.folder / "record.py"
    recorder.write_text(
        "import json, sys\nprint(json.dumps(sys.argv[2:]))\n"
        "open(sys.argv[-1] + '/exit-code', 'w').write('0')\n"
    )
    script = script_for(study, override, f"slurm.launcher=python {recorder}", out=out).stdout
    environment = os.environ | {"SLURM_JOB_ID": "7"}
    shown = subprocess.check_output(["bash", "-c", script], cwd=study.folder, env=environment)
    assert {f"--out={out}", f"--set={override}"} <= set(json.loads(shown))
    assert not (study.folder / "pwned").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("slurm.partition=gpu\nrm x", "slurm.partition: found"),
        ("slurm.time=4h", 'expected something like "4:00:00"'),
        ("slurm.time=5:00", "too little time"),
        ("slurm.template=a.csv", "the template needs the line #@directives@"),
        ("train.ranks_per_trial=2", "must be a multiple of train.ranks_per_trial"),
    ],
)
def test_a_mistake_in_the_section(study, setting, message):
    assert message in script_for(study, setting, expect=2).stderr


def test_it_says_how_long_one_core_would_take_and_what_a_stop_must_write(study):
    said = script_for(study, "train.epochs=1000000000").stderr
    assert re.search(r"On 1 rank with 1 CPU core, it would take about [\d,]+ days", said)
    assert "allow only 17 days" in said
    said = script_for(study, "slurm={nodes=64, gpus=4, warning_seconds=10}").stderr
    assert "256 ranks are stopped, 14 GB of checkpoints must be written within 10 s" in said
    assert "Raise slurm.warning_seconds" in said


def test_the_data_is_checked_before_anything_is_queued(study):
    failed = domsweep(
        "submit", *study.arguments("search", ["search.budget=90"]), expect=2, env={"PATH": ""}
    )
    assert "which has 80 rows" in failed.stderr
    assert not study.out.exists()
