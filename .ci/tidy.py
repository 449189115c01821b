"""Runs clang-tidy on each source file of a finished build, unless it has passed as it stands."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def fingerprint(entry: dict[str, str], tool: Path) -> str:
    """Of the command and of our files that it reads. An environment's path names its contents."""
    build = Path(entry["directory"])
    query = ["ninja", "-t", "deps", os.path.relpath(build / entry["output"], build)]
    listing = subprocess.check_output(query, cwd=build, text=True).splitlines()[1:]
    read = {Path(os.path.normpath(build / line.strip())) for line in listing if line}
    digest = hashlib.sha256(f"{tool} {entry['command']}".replace(str(ROOT), "").encode())
    read = {file for file in read if file.suffix not in (".cpp", ".cxx")}
    for file in sorted(read | {Path(entry["file"]), ROOT / ".clang-tidy"}):
        if file.is_relative_to(ROOT):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def one_by_one(entry: dict[str, str]) -> list[dict[str, str]]:
    """The files of a unity build go alone, which also shows that each has its own includes."""
    unity = Path(entry["file"])
    if unity.parent.name != "Unity":
        return [entry]
    command = entry["command"].rsplit(" -c ", 1)[0]
    files = re.findall(r'#include "(.*)"', unity.read_text())
    return [
        entry | {"file": file, "command": f"{command} -c {shlex.quote(file)}"} for file in files
    ]


def for_clang(entry: dict[str, str], entries: list[dict[str, str]]) -> dict[str, str]:
    """Clang cannot read nvcc's options, so a CUDA file borrows those of a C++ file beside it."""
    file = Path(entry["file"])
    if file.suffix != ".cu":
        return entry
    sibling = next(each for each in entries if Path(each["file"]).match(f"{file.parent}/*.cpp"))
    as_cuda = f"-x cuda --cuda-host-only -nocudalib --cuda-path={shlex.quote(sys.prefix)}"
    as_cuda += " -Xclang -target-sdk-version=12.9"  # Clang cannot tell in conda's layout.
    command = sibling["command"].rsplit(" -c ", 1)[0]
    return entry | {"command": f"{command} {as_cuda} -c {shlex.quote(str(file))}"}


def passes(entry: dict[str, str], tool: Path, cache: Path) -> bool:
    verdict = cache / fingerprint(entry, tool)
    if verdict.exists():
        return True
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "compile_commands.json").write_text(json.dumps([entry]))
        # Warnings are the compiler's to give, and clang's differ.
        command = [str(tool), "--quiet", "--extra-arg=-w", "-p", folder, entry["file"]]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        verdict.touch()
    else:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tool", "build", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", default="*", help="a pattern for the files")
    options = parser.parse_args()

    options.cache.mkdir(parents=True, exist_ok=True)
    entries = json.loads((options.build / "compile_commands.json").read_text())
    entries = [alone for each in entries for alone in one_by_one(each)]
    entries = [
        for_clang(each, entries) for each in entries if Path(each["file"]).match(options.only)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda entry: passes(entry, options.tool, options.cache), entries))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
