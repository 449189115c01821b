import os
import pty
import select
import subprocess

import pytest

from support.public_data import ROOT, data_path
from support.study import ENDLESS_TRIALS, PROGRAM, domsweep


def test_the_example_config_fits_its_data(tmp_path):
    config = tmp_path / "fdu-mtl.toml"
    config.write_text((ROOT / "configs" / config.name).read_text())
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "fdu-mtl").symlink_to(data_path("sentiment2"))
    builtins = ["--set", "model.name=builtin:tiny", "--set", "embedding.name=builtin:hashed"]
    assert "MR: 2,000 rows read" in domsweep("check", config, *builtins).stdout


@pytest.mark.parametrize(
    ("job", "setting", "message"),
    [
        ("grid", "train.epoch=1", 'did you mean "epochs"?'),
        ("grid", "domains.b=gone.csv", "gone.csv: no such file"),
        ("grid", "split.test=100", "the target a has 120 usable rows"),
        ("grid", "grid.budgets=161", "the pool for a has 160"),
        ("grid", "model.max_length=513", "takes at most 512 tokens"),
        ("grid", "model.name=./gone", "no such model folder"),
        ("search", "search.budget=90", "takes it all from b, which has 80 rows"),
        ("search", "search.budget=4000000000", "the limit is 500,000"),
    ],
)
def test_a_mistake_is_reported_once_and_before_any_work(study, job, setting, message):
    failed = study.run(job, setting, ranks=2, expect=2)
    assert message in failed.stderr
    assert len(failed.stderr.splitlines()) == 1
    assert not study.out.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serach"], 'did you mean "search"?'),
        (["grid"], "give a config"),
        (["grid", "gone.toml"], "cannot read gone.toml"),
        (["demo", "--ranks", "0"], "--ranks"),
        (["demo", "--device", "cuda"], "--device cuda"),
        (["demo", "--out", "/dev/null/out"], "cannot use /dev/null/out as --out"),
        (["status", "."], "no job's output folder"),
    ],
)
def test_bad_usage(tmp_path, arguments, message):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert message in domsweep(*arguments, expect=2, cwd=tmp_path, env=environment).stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_bar_and_the_log_plain_lines(study, ranks):
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, *study.arguments("search", [], ranks)], stderr=terminal, check=True)
    shown = b""
    while b"finished" not in shown:
        shown += os.read(screen, 1 << 16)
    assert "█" in shown.decode()
    assert " left" in shown.decode()
    assert "\x1b" not in (study.out / "logs" / "search.log").read_text()


def test_the_bar_shows_while_several_ranks_work(study):
    screen, terminal = pty.openpty()
    process = study.start("search", ENDLESS_TRIALS, ranks=2, stderr=terminal)
    shown = b""
    while "░".encode() not in shown:
        assert select.select([screen], [], [], 60)[0], shown
        shown += os.read(screen, 1 << 16)
    assert process.poll() is None


def peak_megabytes(study, *settings):
    process = study.start("grid", "grid.methods=conf-asc", *settings)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def test_memory_follows_neither_the_pool_nor_the_batch(study):
    study.write("b", [[f"{n} " + "word " * 100, n % 2] for n in range(3000)])
    small = peak_megabytes(study, "train.epochs=1", "split.pool=100", "grid.budgets=100")
    large = peak_megabytes(
        study, "train.epochs=1", "split.pool=3000", "grid.budgets=1000", "train.batch_size=1000"
    )
    # One activation of this pool would take 600 MB, and of this batch 200 MB.
    assert large < small + 100
