import os

import pytest

from support.slurm import Slurm
from support.study import Study

os.environ["OMP_NUM_THREADS"] = "1"
os.environ["DOMSWEEP_NO_REPORT"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ["UCX_MEM_EVENTS"] = "no"  # As in ./run.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("DOMSWEEP_NO_SKIPS") and "hardware" not in item.keywords:
        report.outcome = "failed"
        report.longrepr = f"DOMSWEEP_NO_SKIPS is set, and this test skipped: {report.longrepr}"
    return report


@pytest.fixture
def slurm():
    cluster = Slurm()
    yield cluster
    cluster.close()


@pytest.fixture
def study(tmp_path):
    made = Study(tmp_path)
    yield made
    made.close()
