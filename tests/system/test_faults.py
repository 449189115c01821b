"""Full disks, damaged files and failed tasks give no wrong number and lose nothing."""

import io
import os
import random
import resource
import subprocess
import tarfile

import pytest

from support.small_bert import random_tensors, write_bert
from support.study import domsweep, generate_rows

OWN_MOUNTS = ["unshare", "--mount", "--map-root-user"]
ON_A_SMALL_DISK = """
mount -t tmpfs -o size="$1" none "$0" || exit 9
"${@:2}"
code=$?
cp -a "$0" "$0.copy" && exit $code
"""


@pytest.mark.parametrize(("room", "ranks"), [("4k", 1), ("40k", 1), ("20m", 2), ("36m", 1)])
def test_a_full_disk(study, room, ranks):
    if subprocess.call([*OWN_MOUNTS, "true"]) != 0:
        pytest.skip("this user cannot mount a small disk")
    study.out.mkdir()
    prefix = [*OWN_MOUNTS, "bash", "-c", ON_A_SMALL_DISK, study.out, room]
    failed = study.run("grid", ranks=ranks, prefix=prefix, expect=1)
    assert "No space left on device" in failed.stderr

    study.out = study.out.with_suffix(".copy")
    assert list(study.out.rglob("*.domsweep-partial")) == []
    kept = study.stored()
    study.run("grid")
    assert kept <= study.stored()
    assert study.csv_bytes("grid") == study.fresh_bytes("grid")


@pytest.mark.parametrize("room", [1000, 8000, 100_000])
def test_a_limit_on_file_size(study, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    failed = study.run("grid", expect=1, preexec_fn=limit_files)
    assert "cannot write" in failed.stderr
    assert list(study.out.rglob("*.domsweep-partial")) == []
    study.run("grid")
    assert study.csv_bytes("grid") == study.fresh_bytes("grid")


@pytest.mark.parametrize("part", [".", "store"])
def test_a_read_only_output_folder_is_refused_before_any_work(study, part):
    study.run("search")
    before = study.stored(), study.csv_bytes("search")
    (study.out / part).chmod(0o555)
    as_anyone = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    prefix = as_anyone * (os.geteuid() == 0)
    assert "Permission denied" in study.run("search", "seeds=1", prefix=prefix, expect=2).stderr
    assert "search finished" in domsweep("status", study.out, prefix=prefix).stdout
    assert (study.stored(), study.csv_bytes("search")) == before


def test_an_archives_names_write_nothing(study):
    with tarfile.open(study.folder / "b.tar", "w") as tar:
        for number, (text, label) in enumerate(generate_rows("b")):
            folder = [study.folder, ".."][number % 2]
            member = tarfile.TarInfo(f"{folder}/escaped/pos/{number}_{label + 1}.txt")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    (study.folder / "here").mkdir()
    settings = ["domains.b.path=b.tar", "domains.b.label_map={1=0, 2=1}"]
    assert "b: 120 rows read" in study.run("search", *settings, cwd=study.folder / "here").stderr
    assert not list(study.folder.parent.glob("escaped")) + list(study.folder.rglob("escaped"))


def test_damaged_and_foreign_files_in_the_store(study):
    study.run("grid")
    clean = study.csv_bytes("grid")
    draw = random.Random(0)
    files = sorted(study.out.glob("store/*.h5"))
    contents = [file.read_bytes() for file in files]
    for number, (file, whole) in enumerate(zip(files, contents, strict=True)):
        at = draw.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]
        file.write_bytes([whole[:at], flipped, contents[number - 1], b"notes"][number % 4])
    (study.out / "store" / "mine.h5").write_text("mine")

    study.run("grid", ranks=2)
    assert study.csv_bytes("grid") == clean
    assert len(list(study.out.glob("store/*.set-aside"))) == len(files)
    assert (study.out / "store" / "mine.h5").read_text() == "mine"


def test_a_users_edits_to_the_outputs_are_kept(study):
    study.run("search")
    study.run("search", "seeds=[0,1]")
    assert list(study.out.glob("*.set-aside")) == []
    for name in ("search.csv", "results.h5"):
        (study.out / name).write_text(f"my {name}")
    study.run("search")
    kept = {file.read_text() for file in study.out.glob("*.set-aside")}
    assert kept == {"my search.csv", "my results.h5"}


def test_a_diverged_setting_is_reported_and_never_counted(study):
    failed = study.run("search", "train.learning_rate=[1e30,1e-3]", ranks=2, expect=1)
    assert "4 diverged" in failed.stderr
    assert "learning rate 1e+30" in domsweep("status", study.out).stdout
    assert study.csv_bytes("search") == study.fresh_bytes("search")


def test_a_diverged_first_setting_costs_only_the_methods_that_need_its_model(study):
    settings = ["grid.methods=['random','conf-asc']"]
    failed = study.run("grid", *settings, "train.learning_rate=[1e30,1e-3]", expect=1)
    assert "conf-asc at 20, seed 0" in domsweep("status", study.out).stdout
    assert "missing: 1 run" in failed.stdout
    assert study.csv_bytes("grid") == study.fresh_bytes("grid", "grid.methods=random")


def test_a_failed_task_stops_only_what_depends_on_it(study):
    tensors = random_tensors()
    tensors["embeddings.LayerNorm.bias"][0] = float("nan")
    broken = f"embedding.name={write_bert(study.folder / 'bert', tensors)}"
    failed = study.run("grid", broken, ranks=2, expect=1)
    assert "3 failed, 5 blocked by a failure" in failed.stderr
    assert "missing: 2 runs" in failed.stdout
    assert [row["method"] for row in study.rows("grid")] == ["conf-asc", "none", "random"]


def test_a_collapsed_run_is_flagged(study):
    for name in "abc":
        study.write(name, [[f"{name} {n}", int(n % 8 == 0)] for n in range(120)])
    assert "4 runs collapsed" in study.run("search", "train.learning_rate=1e-4").stdout
    assert {row["status"] for row in study.rows("search")} == {"collapsed"}


def test_dal_e_without_errors_is_undefined_and_no_failure(study):
    study.write("a", [[text, int("good" in text)] for text, _ in generate_rows("a")])
    done = study.run("grid", "grid.methods=dal-e", "train.epochs=20")
    assert "undefined: the method has no answer" in done.stdout
    row = study.rows("grid")[0]
    assert (row["method"], row["test"], row["status"]) == ("dal-e", "", "undefined")


def test_an_empty_file_that_openmp_left_under_this_process_id_is_no_crash(study):
    leave_it = 'touch "/dev/shm/__KMP_REGISTERED_LIB_$$_$(id -u)" && exec "$@"'
    study.run("grid", "grid.methods=random", prefix=["sh", "-c", leave_it, "sh"])
    assert [row["method"] for row in study.rows("grid")] == ["none", "random"]
