import os
import subprocess

from support.public_data import ROOT


def test_a_failed_stage_loses_no_other_and_each_has_its_log(tmp_path):
    """`false` stands for a Python whose tests fail."""
    done = subprocess.run(
        [ROOT / "tests" / "device" / "run", "parity", "no-such-stage", "nccl"],
        env=os.environ | {"LOGS": str(tmp_path), "PYTHON": "/bin/false"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stdout.count("FAILED") == 3
    assert sorted(log.stem for log in tmp_path.iterdir()) == ["nccl", "no-such-stage", "parity"]
    assert "There is no stage" in (tmp_path / "no-such-stage.log").read_text()
