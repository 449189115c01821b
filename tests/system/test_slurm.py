import os
import pty
import re
import shlex
import signal
import subprocess

from support.study import (
    CONFIG,
    ENDLESS_SEEDS,
    ENDLESS_TRIALS,
    PROGRAM,
    domsweep,
    parent_of,
    wait_until,
)


def submit(slurm, study, job, *settings):
    arguments = study.arguments(job, ["slurm.nodes=2", *settings])
    queued = domsweep("submit", *arguments, prefix=slurm.enter, env=slurm.environment)
    return re.findall(r"Submitted batch job (\d+)", queued.stdout)


def log_of(study, job):
    file = study.out / "slurm" / f"{job}.log"
    return file.read_text() if file.exists() else ""


def wait_for_start(slurm, study, job, number):
    slurm.wait_for(job, "RUNNING")
    wait_until(lambda: log_of(study, job).count("tasks on 2 ranks") == number)


def wait_for_a_trial(study):
    before = study.stored("trial")
    wait_until(lambda: study.stored("trial") != before)


def test_a_search_survives_a_warning_a_pre_emption_and_a_killed_rank(slurm, study):
    study.out = study.folder / "out of 100%j"
    study.config.write_text(ENDLESS_SEEDS + CONFIG)
    (job,) = submit(slurm, study, "search", "slurm.max_restarts=1")
    wait_for_start(slurm, study, job, 1)
    wait_for_a_trial(study)
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    slurm.wait_for(job, "PENDING")
    assert len(study.rows("search")) == len(study.stored("trial"))

    wait_for_start(slurm, study, job, 2)
    wait_for_a_trial(study)
    slurm.run("scontrol", "requeue", job)
    slurm.wait_for(job, "PENDING")

    # The launch after the kill reads a config with a few of the seeds that were begun.
    wait_for_start(slurm, study, job, 3)
    begun = sorted({int(row["seed"]) for row in study.rows("search")})
    study.config.write_text(f"seeds={begun[:: 1 + len(begun) // 5]}{CONFIG}")
    os.kill(slurm.processes("search")[-1], signal.SIGKILL)
    slurm.wait_for(job, "COMPLETED")
    assert slurm.show(job, "Restarts") == "2"
    assert log_of(study, job).count("A rank died") == 1
    assert re.search(r"search finished: .* [1-9]\d* reused", log_of(study, job))
    assert study.csv_bytes("search") == study.fresh_bytes("search")


def test_a_warning_saves_long_trials(slurm, study):
    (job,) = submit(slurm, study, "search", ENDLESS_TRIALS)
    study.wait_for_work("search", seconds=3)
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    slurm.wait_for(job, "PENDING")
    assert "Saved the work so far" in log_of(study, job)
    assert any(study.out.glob("store/unfinished-*.h5"))


def test_a_task_that_keeps_killing_its_rank_is_set_aside(slurm, study):
    endless = ["search.increment=30", "train.epochs=[2,100000]", "slurm.setup=ulimit -t 6"]
    (job,) = submit(slurm, study, "search", *endless)
    slurm.wait_for(job, "FAILED")
    assert slurm.show(job, "ExitCode") == "1:0"
    assert len(study.stored("trial")) == 2
    assert (
        domsweep("status", study.out).stdout.count("100,000 epochs, accumulation 1: set aside") == 2
    )


def test_dead_nodes_are_survived_a_bounded_number_of_times(slurm, study):
    (job,) = submit(slurm, study, "search", ENDLESS_TRIALS, "slurm.max_restarts=1")
    for start in (1, 2):
        wait_for_start(slurm, study, job, start)
        (script,) = slurm.processes("slurm_script")
        supervisor = parent_of(script)
        os.kill(supervisor, signal.SIGSTOP)  # On a dead node nothing hears, and nothing reports.
        os.kill(script, signal.SIGKILL)
        slurm.run("scontrol", "update", "NodeName=n1", "State=DOWN", "Reason=test")
        os.kill(supervisor, signal.SIGCONT)
        slurm.reboot("n1")
        slurm.wait_for(job, "PENDING")
    slurm.wait_for(job, "FAILED")
    assert "Giving up after 2 dead ranks or nodes" in log_of(study, job)


def test_a_cancelled_job_stays_cancelled(slurm, study):
    (job,) = submit(slurm, study, "search", ENDLESS_TRIALS)
    study.wait_for_work("search")
    slurm.run("scancel", job)
    slurm.wait_for(job, "CANCELLED")
    assert "Requeueing" not in log_of(study, job)
    assert "search stopped" in domsweep("status", study.out).stdout


def test_scaling_over_node_counts(slurm, study):
    settings = ["search.increment=30", "train.epochs=1", "scaling.modes=strong"]
    for job in submit(slurm, study, "scaling", *settings):
        slurm.wait_for(job, "COMPLETED")
    assert [(row["parallelism"], row["nodes"]) for row in study.rows("scaling")] == [
        (parallelism, nodes) for parallelism in ("sweep", "data") for nodes in "12"
    ]


def test_a_site_without_pmix_gets_mpirun_which_passes_on_the_warning(slurm, study):
    slurm.lose_pmix()
    arguments = study.arguments("search", ["slurm.launcher=srun"])
    refused = domsweep("submit", *arguments, prefix=slurm.enter, env=slurm.environment, expect=2)
    assert 'set it to "mpirun"' in refused.stderr

    study.config.write_text(ENDLESS_SEEDS + CONFIG)
    (job,) = submit(slurm, study, "search")
    wait_for_start(slurm, study, job, 1)
    wait_for_a_trial(study)
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    slurm.wait_for(job, "PENDING")
    assert len(study.rows("search")) == len(study.stored("trial"))
    study.config.write_text(CONFIG)
    slurm.wait_for(job, "COMPLETED")
    assert "A rank died" not in log_of(study, job)
    assert study.csv_bytes("search") == study.fresh_bytes("search")


def test_a_site_whose_pmix_offers_munge_first(slurm):
    srun = ["srun", "--mpi=pmix", "--nodes=2", "env", "PMIX_SECURITY_MODE=munge,native"]
    done = domsweep("doctor", "--mpi-only", prefix=[*slurm.enter, *srun], env=slurm.environment)
    assert "a sum over 2 ranks is right" in done.stdout
    assert "munge" not in done.stderr


def test_a_shell_under_srun_can_run_jobs(slurm, study):
    command = shlex.join(map(str, [PROGRAM, *study.arguments("search", [])]))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{command} &>/dev/null; exit\n".encode())
    srun = [*slurm.enter, "srun", "--ntasks=2", "--pty", "bash", "--norc"]
    ends = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    subprocess.run(srun, env=slurm.environment, timeout=120, check=True, **ends)
    assert len(study.rows("search")) == 4


def test_srun_without_pmix_is_refused(slurm, study):
    failed = study.run(
        "search", prefix=[*slurm.enter, "srun", "--ntasks=2"], env=slurm.environment, expect=2
    )
    assert failed.stderr.count("Use srun --mpi=pmix") == 1
    assert not study.out.exists()
