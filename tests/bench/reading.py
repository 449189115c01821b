"""Peak memory and CPU time of `check` on a CSV file of 1 GB, with short and with long rows."""

import os
import subprocess
import tempfile
from pathlib import Path

from support.study import PROGRAM, Study

SIZE = 10**9
MODELS = ["--model", "builtin:tiny", "--embedding", "builtin:hashed"]


def write(file, row_bytes):
    words = ("it works, and " * row_bytes)[: row_bytes - 22]
    with file.open("w") as lines:
        lines.write("id,text,label\n")
        lines.writelines(f'{n:08},"{words}{n:08}",{n % 2}\n' for n in range(SIZE // row_bytes))


def measure(folder, *arguments):
    command = [PROGRAM, "check", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_maxrss * 1024 / 1e6:.0f} MB, {usage.ru_utime + usage.ru_stime:.0f} s"


with tempfile.TemporaryDirectory() as name:
    study = Study(Path(name))
    source = ["--target", "a.csv", "--budget", "10", *MODELS, "--source"]
    print("a small source:", measure(name, *source, "b.csv"))
    for row_bytes in (50, 500):
        write(study.folder / "big.csv", row_bytes)
        print(f"{row_bytes} bytes a row, a source:", measure(name, *source, "big.csv"))
        domain = ["study.toml", "--set", "domains.b=big.csv", "--set", "split.pool=50000"]
        print(f"{row_bytes} bytes a row, in a study:", measure(name, *domain), flush=True)
