"""Whole jobs on the simulated GPU, with faults planted in it."""

import os
import re

import h5py
import numpy as np
import pytest
import transformers

from support.labelling import Project
from support.study import ON_SIMULATED_GPU, domsweep, read_csv

SHORT = ["train.epochs=1", "search.increment=15", "seeds=[0,1]"]
STEPS_OF_SELF_CHECK = 12


def on_gpu(**variables):
    settings = {f"GPU_{name.upper()}": str(value) for name, value in variables.items()}
    return {"program": ON_SIMULATED_GPU, "env": os.environ | settings}


def test_trials_side_by_side_give_the_results_of_one_at_a_time(study):
    settings = ["train.epochs=1", 'grid.methods=["random","conf-asc","dal-e","knn-task"]']
    study.run("grid", *settings, "train.trials_per_gpu=1", **on_gpu())
    expected = study.csv_bytes("grid")
    for ranks, trials, each in [(1, 0, 3), (2, 4, 2)]:
        study.out = study.folder / f"on {ranks}"
        done = study.run(
            "grid", *settings, f"train.trials_per_gpu={trials}", ranks=ranks, **on_gpu()
        )
        assert f"simulated GPU in bf16, {each} tasks at a time a rank" in done.stderr
        assert study.csv_bytes("grid") == expected
        with h5py.File(study.out / "logs" / "grid-timeline.h5") as file:
            workers = zip(file["timeline/rank"], file["timeline/worker"], strict=True)
            assert len(set(workers)) == ranks * each

    domsweep("report", study.out)
    assert "bf16 on a GPU" in (study.out / "report.html").read_text()


def test_a_small_card_takes_one_trial_at_a_time(study):
    done = study.run("search", *SHORT, **on_gpu(megabytes=400, capability=70))
    assert "on simulated GPU in fp16\n" in done.stderr


@pytest.mark.parametrize(
    ("setting", "capability", "precision"),
    [
        ("train.recipe=auto", 90, "bf16"),
        ("train.recipe=plain", 70, "fp16"),
        ("train.precision=fp16", 90, "fp16"),
        ("train.precision=fp32", 90, "fp32"),
    ],
)
def test_train_takes_the_cards_precision_and_predicts_in_fp32(
    tmp_path, setting, capability, precision
):
    project = Project(tmp_path)
    log = project.run("train", "--set", setting, **on_gpu(capability=capability)).stderr
    assert f"on simulated GPU in {precision}" in log

    folder = project.out / "model"
    texts = [row["text"] for row in read_csv(project.out / "predictions.csv")]
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(texts, return_tensors="pt")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    expected = np.diff(model(**inputs).logits.detach())
    stored = (h5py.File(file)["probabilities"] for file in project.out.glob("store/readings-*"))
    found = np.diff(np.log(max(stored, key=len)))
    temperature = np.linalg.norm(found) / np.linalg.norm(expected)
    np.testing.assert_allclose(found, temperature * expected, atol=2e-5)


def test_train_reuses_the_model_that_select_fine_tuned(tmp_path):
    project = Project(tmp_path)
    options = ["--method=margin", "--set=train.recipe=plain"]
    project.run("select", *options, **on_gpu())
    assert "1 reused" in project.run("train", *options, **on_gpu()).stderr


def test_a_gpu_that_fails_its_self_check_stores_nothing(study):
    failed = study.run("search", ranks=2, expect=1, **on_gpu(fault="wrong_gradient"))
    assert re.search(r"failed its self-check: the gradient of .* off the CPU's", failed.stderr)
    assert not study.stored()
    domsweep(*study.arguments("search", SHORT), "--device=cpu", **on_gpu(fault="wrong_gradient"))


@pytest.mark.parametrize(
    ("fault", "path"),
    [("failed_capture", "CUDA graphs"), ("wrong_second_stream", "several trials")],
)
def test_a_job_goes_on_without_a_path_that_fails_and_says_so(study, fault, path):
    log = study.run("search", *SHORT, **on_gpu(fault=fault)).stderr
    assert ("3 tasks at a time" in log) == (fault != "wrong_second_stream")
    assert f"goes on without {path}" in (study.out / "logs" / "search.log").read_text()
    assert len(study.stored("trial")) == 6


@pytest.mark.parametrize("fault", ["lost_card", "failed_launch", "failed_capture"])
def test_a_gpu_that_fails_later_ends_the_rank_and_fails_no_task(study, fault):
    steps = STEPS_OF_SELF_CHECK + (0 if fault == "failed_capture" else 10)
    failing = on_gpu(fault=fault, steps_before_fault=steps)
    crashed = study.run("search", *SHORT, "train.trials_per_gpu=1", expect=70, **failing)
    assert re.search(r"Giving up: the simulated GPU in bf16 on \S+ failed", crashed.stderr)
    assert len(study.stored("trial")) == (fault != "failed_capture")

    if fault == "failed_capture":
        assert "set train.cuda_graphs = false" in crashed.stderr
        study.run("search", *SHORT, "train.cuda_graphs=false", **failing)
    else:
        assert "1 reused" in study.run("search", *SHORT, **on_gpu()).stderr


def test_under_slurm_a_lost_card_costs_one_restart(slurm, study):
    options = on_gpu(fault="lost_card", steps_before_fault=STEPS_OF_SELF_CHECK + 3)
    (token := study.folder / "token").touch()
    settings = [*SHORT, "slurm.nodes=2", "slurm.gpus=1"]
    script = domsweep("submit", *study.arguments("search", settings), "--dry-run", **options).stdout
    (study.folder / "job.sbatch").write_text(script.replace("#SBATCH --gres=gpu:1\n", ""))
    (study.out / "slurm").mkdir(parents=True)
    faults = ",".join(f"{k}={v}" for k, v in options["env"].items() if k.startswith("GPU_"))
    exported = f"--export=ALL,{faults},GPU_FAULT_TOKEN={token}"
    job = slurm.run("sbatch", "--parsable", exported, study.folder / "job.sbatch").strip()

    slurm.wait_for(job, "COMPLETED")
    log = (study.out / "slurm" / f"{job}.log").read_text()
    assert log.count("A rank died") == 1
    assert "illegal memory access" in log
    assert len(study.rows("search")) == 6


def test_a_task_that_keeps_killing_its_rank_takes_no_neighbour_with_it(study):
    records = study.folder / "records"
    study.run("search", *SHORT, **on_gpu())
    names = sorted(name.removesuffix(".h5") for name, _ in study.stored("trial"))
    (records / "crashes").mkdir(parents=True)
    for death, name in enumerate([names[0], names[0], *names[1:3]]):
        (records / "crashes" / f"{name}.{death}.crash").touch()

    study.out = study.folder / "after the crashes"
    domsweep(*study.arguments("search", SHORT), "--slurm-records", records, **on_gpu())
    assert sorted(name.removesuffix(".h5") for name, _ in study.stored("trial")) == names[1:]


def test_what_diverged_on_a_gpu_is_not_taken_for_the_cpus_result(study):
    fp32 = [*SHORT, "train.precision=fp32"]
    study.run(
        "search", *fp32, expect=1, **on_gpu(fault="nan", steps_before_fault=STEPS_OF_SELF_CHECK)
    )
    assert "6 of 6 tasks done" in study.run("plan", *fp32).stdout
    assert study.newly_run("search", *fp32) == ["trial"] * 6


def test_cards_before_the_v100_and_fp16_on_a_cpu_are_refused(study):
    assert "compute capability 6.1" in study.run("search", expect=2, **on_gpu(capability=61)).stderr
    assert "is for GPUs" in study.run("search", "train.precision=fp16", expect=2).stderr
    assert not study.out.exists()


def test_sharing_trials_is_advised_against_only_when_there_are_enough(study):
    advice = "train.ranks_per_trial = 2 is likely slower than 1"
    shared = [*SHORT, "train.ranks_per_trial=2"]
    assert advice in study.run("plan", *shared).stdout
    assert advice in study.run("search", *shared, ranks=2, **on_gpu()).stderr
    one_trial = [*shared, "seeds=[5]", "search.increment=30", "domains={a='a.csv',b='b.csv'}"]
    assert advice not in study.run("search", *one_trial, ranks=2).stderr


def test_the_doctor_reports_on_the_machine():
    report = domsweep("doctor").stdout
    for line in (
        "libtorch",
        "None: this build has no CUDA",
        "Slurm",
        "a sum over 2 ranks is right",
    ):
        assert line in report


def test_the_doctor_finds_a_bad_gpu_and_still_checks_the_rest():
    report = domsweep("doctor", expect=1, **on_gpu(fault="nan")).stdout
    assert "FAILED: GPU 0: the simulated GPU in bf16 failed its self-check" in report
    assert "a sum over 2 ranks is right" in report


def test_the_doctor_checks_slurm_and_runs_under_it(slurm):
    prefix = [*slurm.enter, "srun", "--mpi=pmix", "--ntasks=2"]
    report = domsweep("doctor", prefix=prefix, env=slurm.environment).stdout
    assert report.count("srun has PMIx") == 1
    assert "a sum over 2 ranks is right" in report
