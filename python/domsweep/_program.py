"""Finds the program, runs it, and relays what it says."""

import codecs
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ._errors import Error, InputError, Stopped

ERRORS = {2: InputError, 70: Stopped, 75: Stopped}
TERMINAL_CODES = re.compile(r"\x1b\[\??\d*[A-Za-z]")

HOW_TO_INSTALL = (
    "this package needs the domsweep program. In a clone of domsweep, run "
    "`./run install --prefix ~/.local` and put ~/.local/bin on PATH, "
    "or set DOMSWEEP_PROGRAM to the program or to the clone's `run`"
)


def find_program() -> str:
    if named := os.environ.get("DOMSWEEP_PROGRAM"):
        if not shutil.which(named):
            raise Error(f"DOMSWEEP_PROGRAM is {named}, which is no program")
        return named
    library = Path(__file__).resolve().parents[1]
    in_clone = [library.parent / "run"] if library.name == "python" else []
    in_prefix = [prefix / "bin" / "domsweep" for prefix in library.parents[2:3]]
    for candidate in map(str, [*in_clone, *in_prefix, "domsweep"]):
        if found := shutil.which(candidate):
            return found
    raise Error(HOW_TO_INSTALL)


def output_of(process: subprocess.Popen[bytes]) -> Iterator[str]:
    assert process.stdout is not None
    descriptor = process.stdout.fileno()
    return codecs.iterdecode(iter(lambda: os.read(descriptor, 1 << 16), b""), "utf-8", "replace")


def for_notebook(text: str) -> str:
    """A notebook knows the carriage return but cannot erase a line, so spaces cover the old bar."""
    text = text.replace("\r\x1b[K", "\r" + " " * 120 + "\r").replace("\x1b[K", " " * 40)
    return TERMINAL_CODES.sub("", text)


def error_from(said: str, code: int) -> Error:
    lines = [line.rpartition("\r")[2] for line in TERMINAL_CODES.sub("", said).split("\n")]
    text = "\n".join(lines).strip()
    if stated := re.search(r"^domsweep: (.*)", text, re.MULTILINE | re.DOTALL):
        return ERRORS.get(code, Error)(stated[1])
    failures = re.findall(r"^[\d:]+ Failed: (.*)", text, re.MULTILINE)
    last_lines = text.splitlines()[-5:] or [f"the program ended with the code {code}"]
    return ERRORS.get(code, Error)("\n".join(failures or last_lines))


def run(arguments: Sequence[str], quiet: bool) -> None:
    in_notebook = "ipykernel" in sys.modules
    shows_bar = not quiet and (in_notebook or sys.stderr.isatty())
    said: list[str] = []

    def relay() -> None:
        for text in output_of(process):
            said.append(text)
            if in_notebook and not quiet:
                print(for_notebook(text), end="", flush=True)
            elif not quiet:
                print(text, end="", file=sys.stderr, flush=True)

    # In a session of its own it hears of Ctrl-C only from us, and so only once.
    with subprocess.Popen(
        [find_program(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, **({"DOMSWEEP_TERMINAL": "1"} if shows_bar else {})},
        start_new_session=True,
    ) as process:
        try:
            relay()
            process.wait()
        finally:
            # The first interrupt lets it save its work, and a second ends it at once.
            while process.poll() is None:
                os.killpg(process.pid, signal.SIGINT)
                with contextlib.suppress(KeyboardInterrupt):
                    relay()
                    process.wait()
    if process.returncode != 0:
        raise error_from("".join(said), process.returncode)
