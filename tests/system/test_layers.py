import re
import shutil
import subprocess

from support.public_data import ROOT


def configure(folder):
    layers = re.findall(
        r"^domsweep_layer\((\w+(?: IN [\w/]+)?)", (ROOT / "CMakeLists.txt").read_text(), re.M
    )
    lines = [
        "cmake_minimum_required(VERSION 3.28)",
        "project(layers CXX)",
        "include(GNUInstallDirs)",
    ]
    lines += [
        f'include("{ROOT}/cmake/Layer.cmake")',
        *(f"domsweep_layer({each})" for each in layers),
    ]
    (folder / "CMakeLists.txt").write_text("\n".join(lines))
    return subprocess.run(
        ["cmake", "-GNinja", "-Bbuild"], cwd=folder, capture_output=True, text=True
    )


def test_no_layer_reaches_upwards(tmp_path):
    for folder in ("src", "include", "jobs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    assert configure(tmp_path).returncode == 0
    for file, header, above in [
        ("jobs/outputs/table.cpp", "jobs/job.hpp", "jobs"),
        ("jobs/operations/key.hpp", "jobs/planning/materials.hpp", "planning"),
        ("src/core/hash.cpp", "domsweep/nn/model.hpp", "nn"),
    ]:
        (tmp_path / file).write_text(f'#include "{header}"\n')
        assert f"includes from {above}," in " ".join(configure(tmp_path).stderr.split())
