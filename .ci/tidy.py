"""Runs clang-tidy on each source file of a finished build, unless it has passed as it stands."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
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
    for file in sorted(read | {Path(entry["file"]), ROOT / ".clang-tidy"}):
        if file.is_relative_to(ROOT):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def passes(entry: dict[str, str], tool: Path, cache: Path) -> bool:
    verdict = cache / fingerprint(entry, tool)
    if not verdict.exists():
        command = [str(tool), "--quiet", "-p", entry["directory"], entry["file"]]
        # Warnings are the compiler's to give, and clang's differ.
        done = subprocess.run([*command, "--extra-arg=-w"], capture_output=True, text=True)
        if done.returncode != 0:
            print(done.stdout + done.stderr, flush=True)
            return False
        verdict.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tool", "build", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", default="*", help="a pattern for the files")
    options = parser.parse_args()

    options.cache.mkdir(parents=True, exist_ok=True)
    entries = json.loads((options.build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if Path(entry["file"]).match(options.only)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda entry: passes(entry, options.tool, options.cache), entries))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
