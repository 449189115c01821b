"""Turns a call's arguments into the program's."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import _program
from ._errors import InputError
from ._methods import Function, name_of, save_method
from ._rows import Location, Rows, as_file

OPTIONS = ("ranks", "threads", "device", "text", "label", "text_pair")


def as_toml(value: Any) -> str:
    """JSON's strings, numbers and lists are TOML too."""

    def plain(other: Any) -> Any:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        return other.tolist() if hasattr(other, "tolist") else list(other)

    return json.dumps(value, ensure_ascii=False, default=plain)


def assignments(keys: tuple[str, ...], value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from assignments((*keys, str(key)), inner)
    elif value is not None:
        dotted = ".".join(
            key if key.isascii() and key.isidentifier() else as_toml(key) for key in keys
        )
        yield f"--set={dotted}={as_toml(value)}"


class Job:
    """One run of a command. Rows and functions in memory are saved in the output folder."""

    def __init__(self, command: str, config: Location | None, out: Location) -> None:
        self.out = Path(out)
        self.inputs = self.out / "inputs"
        self.command = command
        self.config = [] if config is None else [os.fspath(Path(config).absolute())]
        self.arguments: list[str] = []
        self.functions: dict[str, Function] = {}

    def set(self, key: str, value: Any) -> None:
        self.arguments += assignments(tuple(key.split(".")), value)

    def save_rows(self, name: str, rows: Rows | Mapping[str, Any]) -> dict[str, Any]:
        """Returns a domain's table. A dict is such a table, but its `path` may be rows."""
        table = dict(rows) if isinstance(rows, Mapping) and "path" in rows else {"path": rows}
        file = as_file(table["path"], self.inputs / quote(name, safe=""))
        # The program takes a relative path as starting from the config's folder.
        return table | {"path": file.absolute() if self.config else file}

    def add_domains(self, domains: Mapping[str, Rows | Mapping[str, Any]]) -> None:
        if not isinstance(domains, Mapping):
            raise InputError('expected a name for each domain, as in {"reviews": rows}')
        self.set("domains", {n: self.save_rows(f"domain-{n}", rows) for n, rows in domains.items()})

    def add_method(self, method: str | Function) -> str:
        """Returns its name."""
        if isinstance(method, str):
            return method
        name = name_of(method)
        if self.functions.setdefault(name, method) is not method:
            raise InputError(f"two methods have the name {name}; give each its own __name__")
        self.set("methods", {name: save_method(method, self.inputs)})
        return name

    def add_settings(self, settings: Mapping[str, Any]) -> None:
        for key, value in settings.items():
            if key in OPTIONS:
                option = "--" + key.replace("_", "-")
                self.arguments += [] if value is None else [f"{option}={value}"]
            elif key in ("model", "embedding") and not isinstance(value, Mapping):
                self.set(f"{key}.name", value)
            else:
                self.set(key, value)

    def run(self, settings: Mapping[str, Any], quiet: bool) -> None:
        self.add_settings(settings)
        _program.run([self.command, *self.config, f"--out={self.out}", *self.arguments], quiet)
