"""The child process, which alone imports the user's module. It reads one request and answers in JSON lines."""

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from gaugeblock.kinds.calls.signatures import entry_points, is_f2py
from gaugeblock.limits import NESTING


def plain(value: Any, depth: int = 0) -> Any:
    """Arrays, tuples and structs as JSON data."""
    if depth > NESTING // 2:
        raise ValueError("the result is nested too deeply to be data")
    if isinstance(value, np.ndarray | np.generic):
        is_extended = value.dtype.char in "gG"  # tolist() leaves those as they are
        value = (value.astype(complex if value.dtype.kind == "c" else float) if is_extended else value).tolist()
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if type(value) is int and value.bit_length() > 64:
        json.dumps(value)  # raises here, within the call, if it has too many digits to be written
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if hasattr(value, "items"):
        return _plain_mapping(value, depth)
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple | Iterator) or (hasattr(value, "__len__") and hasattr(value, "__getitem__")):
        return [plain(item, depth + 1) for item in value]
    if hasattr(type(value), "__members__"):
        return value.name  # an enumeration
    if hasattr(value, "as_integer_ratio"):
        return float(value)  # a Decimal or a Fraction
    public = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
    if not (fields := {name: plain(item, depth + 1) for name, item in public.items() if not callable(item)}):
        raise TypeError(f"a {type(value).__name__} has no public data to compare")
    return fields


def _plain_mapping(mapping: Any, depth: int) -> dict[str, Any] | list[Any]:
    """As pairs where two keys read alike, such as the repeated labels of a pandas index, so that none is dropped."""
    pairs = [[str(key), plain(item, depth + 1)] for key, item in mapping.items()]
    by_key = dict(pairs)
    return by_key if len(by_key) == len(pairs) else pairs


def _find(module: ModuleType, dotted: str) -> Any:
    return reduce(getattr, dotted.split("."), module)


def _number_types(value: Any) -> set[type]:
    return set().union(*map(_number_types, value)) if isinstance(value, list) else {type(value)}


def _argument(value: Any, module: ModuleType, for_fortran: bool) -> Any:
    if isinstance(value, dict) and "__struct__" in value:
        build = _find(module, value["__struct__"])
        fields = {name: _argument(item, module, False) for name, item in value.get("fields", {}).items()}
        try:
            struct = build()
        except TypeError:
            return build(**fields)
        for name, item in fields.items():
            getattr(struct, name)  # a field that has gone must not be made up
            setattr(struct, name, item)
        return struct
    if isinstance(value, list) and (types := _number_types(value)) and types <= {int, float}:
        try:
            return np.array(value, np.int64 if types == {int} else np.float64, order="F" if for_fortran else "C")
        except ValueError:
            pass  # ragged
    if isinstance(value, dict):
        return {key: _argument(item, module, False) for key, item in value.items()}
    return [_argument(item, module, False) for item in value] if isinstance(value, list) else value


def _call(entry: dict[str, Any], module: ModuleType) -> dict[str, Any]:
    owner: Any = _find(module, entry["class"]) if entry["class"] else module
    if entry["kind"] == "method":
        owner = owner(*(_argument(value, module, False) for value in entry["constructor_arguments"] or ()))
    function = _find(owner, entry["name"])
    arguments = [_argument(value, module, is_f2py(function)) for value in entry["arguments"]]
    before = [plain(value) for value in arguments]
    result = plain(function(*arguments))
    after = [plain(value) for value in arguments]
    return {"result": result, "before": before, "after": after}


def _import(request: dict[str, Any]) -> ModuleType:
    name, root = request["module"], Path(request["root"])
    sys.path.insert(0, str(root))
    sys.pycache_prefix = os.getcwd()  # bytecode from before an edit in the same second must not answer for the source
    spec = importlib.util.find_spec(name.partition(".")[0])
    places = [spec.origin] if spec and spec.origin else list(spec.submodule_search_locations or ()) if spec else []
    # A virtual environment may well lie below the root.
    is_ours = any(Path(place).parent in (root, root / name.partition(".")[0]) for place in places)
    if not places or not (is_ours or request["installed"]):
        installed = "; the installed one is used only with --installed" if places else ""
        raise FileNotFoundError(f"there is no module {name} in {root}{installed}")
    return importlib.import_module(name)


def _answers(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    try:
        module = _import(request)
    except BaseException as error:
        is_absent = isinstance(error, FileNotFoundError) and str(error).startswith("there is no module")
        yield {"absent": str(error)} if is_absent else {"error": f"importing it raised {type(error).__name__}: {error}"}
        return
    yield entry_points(module) if request["discover"] else {}
    for entry in request["entries"]:
        try:
            yield _call(entry, module)
        except BaseException as error:
            yield {"error": f"it raised {type(error).__name__}: {error}"}


def main() -> None:
    request = json.loads(Path(sys.argv[1]).read_bytes())
    # Whatever the module prints, from Fortran too, goes to standard error and cannot be taken for an answer.
    with os.fdopen(os.dup(1), "w", encoding="ascii") as answers:
        os.dup2(2, 1)
        for answer in _answers(request):
            print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
