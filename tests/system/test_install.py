"""The installed program, and a project of someone else's on the installed libraries."""

import os
import re
import shutil
import subprocess
import sys

from support.public_data import ROOT
from support.study import PROGRAM, domsweep, read_csv

FIND_PROGRAM = "import domsweep; print(domsweep._program.find_program())"


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_an_installed_copy_needs_no_checkout_and_takes_a_method_of_your_own(study, monkeypatch):
    monkeypatch.delenv("DOMSWEEP_NO_REPORT")
    monkeypatch.setenv("DOMSWEEP_ENV", "cpu")
    prefix = study.folder / "my tools"
    call(ROOT / "run", "install", "--prefix", prefix)
    for file in [*prefix.rglob("*.cmake"), *prefix.rglob("*.hpp")]:
        assert str(ROOT) not in file.read_text()
    assert str(ROOT) not in call("ldd", prefix / "bin" / "domsweep")
    assert (prefix / "share" / "domsweep" / "configs" / "laptop.toml").exists()
    bare = {"PATH": os.defpath, "HOME": str(study.folder)}
    call(prefix / "bin" / "domsweep", *study.arguments("search", [], 2), env=bare)
    assert "Which sources?" in (study.out / "report.html").read_text()
    (packages,) = prefix.glob("lib/python*/site-packages")
    found = call(
        sys.executable, "-c", FIND_PROGRAM, env=bare | {"PYTHONPATH": packages}, cwd=prefix
    )
    assert found.strip() == str(prefix / "bin" / "domsweep")

    project = shutil.copytree(ROOT / "examples" / "own_method", study.folder / "my project")
    for step in (["-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", "."], ["--build", "."]):
        call(ROOT / "run", "exec", "cmake", *step, cwd=project)
    methods = ["grid.methods=['shortest', 'even/shortest']"]
    call(project / "my_domsweep", *study.arguments("grid", methods, 2), "--no-report")
    assert [row["method"] for row in study.rows("grid")] == ["even/shortest", "none", "shortest"]

    options = ["--target", "a.csv", "--source", "b.csv", "--budget", 10, "--model", "builtin:tiny"]
    options += ["--method", "shortest", "--no-report"]
    call(project / "my_domsweep", "select", *options, cwd=study.folder)
    rows = read_csv(study.folder / "out" / "a" / "selection.csv")
    assert {len(row["text"]) for row in rows} <= {10, 11}

    source = project / "main.cpp"
    source.write_text(source.read_text().replace("First::lowest", "First::highest"))
    call(ROOT / "run", "exec", "cmake", "--build", ".", cwd=project)
    call(project / "my_domsweep", "select", *options, cwd=study.folder)
    rows = read_csv(study.folder / "out" / "a" / "selection.csv")
    assert {len(row["text"]) for row in rows} == {13}


def test_pip_installs_the_package_which_says_how_to_get_the_program(tmp_path):
    source = shutil.copytree(ROOT / "python", tmp_path / "source" / "python").parent
    shutil.copy(ROOT / "pyproject.toml", source)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "packages"]
    call(sys.executable, "-m", "pip", "install", *options, source)
    assert (tmp_path / "packages" / "domsweep" / "py.typed").exists()
    command = [sys.executable, "-c", FIND_PROGRAM]
    bare = {"PATH": str(tmp_path), "PYTHONPATH": tmp_path / "packages"}
    said = subprocess.run(command, env=bare, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "./run install --prefix" in said
    (tmp_path / "domsweep").symlink_to(PROGRAM)
    assert call(*command, env=bare, cwd=source).strip() == str(tmp_path / "domsweep")


def test_no_library_is_loaded_from_the_working_directory(tmp_path):
    (tmp_path / "libc.so.6").write_text("not a library")
    assert call(PROGRAM, "--version", cwd=tmp_path).startswith("domsweep")


def test_the_version_names_the_commit_and_the_libraries():
    shown = domsweep("--version").stdout
    assert re.match(r"domsweep [\d.]+, commit ([0-9a-f]{12}|unknown)", shown)
    for library in ("arrow", "hdf5", "icu", "libtorch", "xgboost"):
        assert re.search(rf"{library} +\d+\.\d+", shown)
    assert "Open MPI v5" in shown


def test_the_recipe_pins_what_the_environment_pins():
    pins = re.findall(r"- ([\w-]+)=([\d.]+)", (ROOT / "env" / "cpu.yml").read_text())
    recipe = re.findall(r"- ([\w-]+) ([\d.]+)\.\*", (ROOT / "env" / "recipe.yaml").read_text())
    assert set(recipe) - set(pins) == {("gcc_linux-64", "15")}


def test_each_command_has_an_example():
    commands = re.findall(r"^  (\w+)  ", domsweep("--help").stdout, re.M)
    assert {"demo", "order", "report"} <= set(commands)
    for command in commands:
        assert f"Example: domsweep {command} " in domsweep(command, "--help").stdout
