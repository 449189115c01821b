"""Kills a job's processes without warning."""

import os
import signal
import time

from support.study import children_of, is_running, wait_until


def kill_at_random(study, job, settings, ranks, draw, longest_wait):
    """Starts the job, and kills one of its processes. False if the job ended first."""
    kept = study.stored()
    process = study.start(job, *settings, ranks=ranks)
    wait_until(lambda: study.stored() != kept or process.poll() is not None)
    time.sleep(draw.uniform(0, longest_wait))
    if process.poll() is not None:
        return False
    try:
        family = [process.pid, *children_of(process.pid)]
        family += [rank for mpirun in family[1:] for rank in children_of(mpirun)]
        os.kill(draw.choice(family), signal.SIGKILL)
    except (FileNotFoundError, ProcessLookupError):  # It was ending.
        family = []
    code = process.wait(60)
    wait_until(lambda: not any(map(is_running, family)))
    # An order folds its scores into other files.
    assert {each for each in kept if not each[0].startswith("score-")} <= study.stored()
    return code != 0
