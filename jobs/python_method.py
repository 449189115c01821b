"""Describes or runs a user's method. python_methods.cpp asks through the files beside this one."""

import ast
import hashlib
import importlib.util
import json
import modulefinder
import random
import sys
import traceback
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


class Refusal(Exception):
    """A mistake that needs no traceback."""


def code_in_use(tree: ast.Module, function: str) -> list[ast.stmt]:
    """Without the plain functions that nothing else in use mentions."""
    used: list[ast.stmt] = []
    wanted = {function}
    while more := [
        each
        for each in tree.body
        if each not in used
        and (not isinstance(each, ast.FunctionDef) or each.name in wanted or each.decorator_list)
    ]:
        used += more
        wanted |= {n.id for each in more for n in ast.walk(each) if isinstance(n, ast.Name)}
    return [each for each in tree.body if each in used]


def digest_of(file: Path, function: str) -> str:
    """Of the function's code, and of the modules that it imports from its own folder."""
    digest = hashlib.sha256(function.encode())
    for statement in code_in_use(ast.parse(file.read_bytes(), file), function):
        digest.update(ast.unparse(statement).encode())
    finder = modulefinder.ModuleFinder([str(file.parent)])
    finder.run_script(str(file))
    for name, module in sorted(finder.modules.items()):
        if name != "__main__" and (path := vars(module)["__file__"]):
            digest.update(Path(path).read_bytes())
    return digest.hexdigest()


def describe(request: dict[str, Any]) -> bytes:
    """Without running the file, whose imports may be slow."""
    file, name, known = Path(request["file"]), request["function"], request["known"]
    body = ast.parse(file.read_bytes(), file).body
    functions = {each.name: each.args for each in body if isinstance(each, ast.FunctionDef)}
    if name not in functions:
        raise Refusal(f"{file} has no `def {name}`; it has: {', '.join(functions) or 'none'}")
    given = functions[name]
    optional = given.args[len(given.args) - len(given.defaults) :]
    optional += [
        arg for arg, value in zip(given.kwonlyargs, given.kw_defaults, strict=True) if value
    ]
    parameters = [*given.args, *given.kwonlyargs]
    for each in parameters:
        if each.arg not in known and each not in optional:
            raise Refusal(f"{name} takes `{each.arg}`, but can be given only {', '.join(known)}")
    names = [each.arg for each in parameters if each.arg in known]
    return json.dumps({"parameters": names, "digest": digest_of(file, name)}).encode()


def as_argument(name: str, value: Any) -> Any:
    import numpy as np

    if isinstance(value, dict):
        return np.fromfile(FOLDER / name, np.float32).reshape(value["shape"])
    if isinstance(value, list):
        return np.array(value, dtype=object if name.endswith("texts") else None)
    return value


def score(request: dict[str, Any]) -> bytes:
    import numpy as np

    file, name, rows = Path(request["file"]), request["function"], request["rows"]
    if digest_of(file, name) != request["digest"]:
        raise Refusal(f"{file} has changed since the job started; run the job again")
    random.seed(request["seed"])
    np.random.seed(request["seed"] % 2**32)
    sys.path[0] = str(file.parent)
    spec = importlib.util.spec_from_file_location("domsweep_method", file)
    if spec is None or spec.loader is None:
        raise Refusal(f"{file} must end in .py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    arguments = {key: as_argument(key, value) for key, value in request["arguments"].items()}
    scores = np.asarray(getattr(module, name)(**arguments), dtype=np.float32)
    if scores.shape != (rows,):
        raise Refusal(f"{name} must return {rows} scores, but returned the shape {scores.shape}")
    if unknown := np.isnan(scores).sum():
        raise Refusal(f"{unknown} of the scores that {name} returned are NaN")
    return scores.tobytes()


if __name__ == "__main__":
    action = {"describe": describe, "score": score}[sys.argv[1]]
    try:
        (FOLDER / "answer").write_bytes(action(json.loads((FOLDER / "request.json").read_bytes())))
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:
        is_plain = isinstance(error, Refusal) or action is describe
        if not is_plain:
            traceback.print_exc()
        message = str(error) if is_plain else f"{type(error).__name__}: {error}"
        (FOLDER / "error").write_text(message, encoding="utf-8")
        sys.exit(1)
