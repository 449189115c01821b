"""Saves a function as a file, so that other processes and other nodes can run it."""

import inspect
import re
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import cloudpickle

from ._rows import write_atomically

Function: TypeAlias = Callable[..., Any]

TEMPLATE = """import pickle
import sys


def score({parameters}):
    given = {{name: value for name, value in locals().items() if value is not ...}}
    sys.path += {path!r}
    return pickle.loads({pickled!r})(**given)
"""


def own_modules(function: Function) -> list[ModuleType]:
    """The function's, and those that lie beside it or in the working directory."""
    homes = {Path.cwd(), Path(sys.path[0]).resolve()}
    libraries = [Path(path) for path in sysconfig.get_paths().values() if "lib" in path]

    def is_own(name: str, module: ModuleType) -> bool:
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        if file.suffix != ".py" or name != module.__name__ or name.startswith("domsweep"):
            return False
        if "site-packages" in file.parts or any(map(file.is_relative_to, libraries)):
            return False
        return name == function.__module__ or any(map(file.is_relative_to, homes))

    return [module for name, module in list(sys.modules.items()) if is_own(name, module)]


def pickle_with_code(function: Function) -> bytes:
    """A mere reference to the user's code would hide an edit, and old results would be reused."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [each for each in own_modules(function) if each.__name__ not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def name_of(function: Function) -> str:
    return re.sub(r"[^\w-]", "", getattr(function, "__name__", "python"), flags=re.ASCII)


def save_method(function: Function, folder: Path) -> dict[str, str]:
    """Returns its entry in the config's [methods]."""
    parameters = [
        each.name if each.default is each.empty else f"{each.name}=..."
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    source = TEMPLATE.format(
        parameters=", ".join(["*", *parameters] if parameters else []),
        path=[str(Path(entry).absolute()) for entry in sys.path],
        pickled=pickle_with_code(function),
    )
    file = write_atomically(folder / f"method_{name_of(function)}.py", source.encode())
    return {"function": f"{file.absolute()}:score", "python": sys.executable}
