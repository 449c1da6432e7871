"""Finding a module's entry points, and making inputs from each parameter's position and type."""

import inspect
import re
from collections.abc import Iterator
from itertools import count
from types import ModuleType
from typing import Any

Parameters = list[tuple[str, str]]  # name, and type as text

_LENGTH = 3
_DEEPEST_STRUCT = 3
_F2PY_PARAMETER = re.compile(r"^(\w+) : (?:input|in/output) (.*)$", re.MULTILINE)
_SEQUENCE = re.compile(r"\b(?:list|sequence|tuple|iterable|ndarray|arraylike|array)\b", re.IGNORECASE)
_INTEGER = re.compile(r"\b(?:int|long|u?int\d+|supportsint|supportsindex)\b|array\('[bhilq]'\)", re.IGNORECASE)
_FLOAT = re.compile(r"\b(?:float\d*|supportsfloat)\b|array\('[df]'\)", re.IGNORECASE)
_OTHER_CONTAINER = re.compile(r"dict|mapping|set\b|complex", re.IGNORECASE)


class CannotCallError(Exception):
    pass


def entry_points(module: ModuleType) -> dict[str, Any]:
    """The calls that can be made, by key, and the reason for each that cannot."""
    entries, skipped = {}, {}
    for kind, owner, name, function in _callables(module):
        key = f"{owner.__name__}.{name}" if owner else name
        try:
            built_with = _inputs(_parameters(owner), module) if kind == "method" else []
            arguments = _inputs(_parameters(function, kind == "method"), module, first=len(built_with))
        except CannotCallError as reason:
            skipped[key] = str(reason)
            continue
        entries[key] = {
            "kind": kind,
            "class": owner and owner.__name__,
            "name": name,
            "constructor_arguments": built_with,
            "arguments": arguments,
        }
    return {"entries": entries, "skipped": skipped}


def is_f2py(value: Any) -> bool:
    return type(value).__name__ == "fortran"


def _callables(module: ModuleType) -> Iterator[tuple[str, Any, str, Any]]:
    """For each: its kind in a golden file, its class if it has one, its name, and the function."""
    exported = getattr(module, "__all__", None)
    for name, value in list(vars(module).items()):
        if name.startswith("_") or (exported is not None and name not in exported):
            continue
        if is_f2py(value):
            # A routine, or else a Fortran module or COMMON block, whose data is no entry point.
            members = [(f"{name}.{inner}", each) for inner, each in sorted(vars(value).items()) if is_f2py(each)]
            is_routine = "Wrapper for" in (value.__doc__ or "") and not members
            yield from (("function", None, *each) for each in ([(name, value)] if is_routine else members))
            continue
        if exported is None and _package_of(str(getattr(value, "__module__", ""))) != _package_of(module.__name__):
            continue  # imported from elsewhere
        if inspect.isclass(value):
            for inner, member in vars(value).items():
                if not inner.startswith("_") and inspect.isroutine(function := getattr(value, inner)):
                    kind = "static" if isinstance(member, staticmethod | classmethod) else "method"
                    yield kind, value, inner, function
        elif callable(value):
            yield "function", None, name, value


def _parameters(function: Any, has_self: bool = False) -> Parameters:
    """Those without a default."""
    doc = (function.__init__ if inspect.isclass(function) else function).__doc__ or ""
    if is_f2py(function):
        if "call-back" in doc:
            raise CannotCallError("takes a callback")
        return _F2PY_PARAMETER.findall(doc.partition("Other Parameters")[0].partition("Returns\n")[0])
    is_python = inspect.isfunction(function.__init__ if inspect.isclass(function) else function)
    if not is_python and (match := re.search(r"^(?:1\. )?\w+\((?!\*args)(.*)\) -> ", doc, re.MULTILINE)):
        return _in_pybind11(match[1])
    try:
        parameters = list(inspect.signature(function).parameters.values())[has_self:]
    except (TypeError, ValueError):
        raise CannotCallError("has no signature to read") from None
    needed = [each for each in parameters if each.default is each.empty]
    if odd := [each.name for each in needed if each.kind not in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]:
        raise CannotCallError(f"parameter {odd[0]} is not a plain positional one")
    return [(each.name, "" if each.annotation is each.empty else _type_text(each.annotation)) for each in needed]


def _type_text(annotation: Any) -> str:
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


def _in_pybind11(signature: str) -> Parameters:
    parts = re.split(r", (?=\w+: )", signature) if signature else []
    named = [part.partition(": ") for part in parts if " = " not in part]
    return [(name, kind) for name, _, kind in named if name != "self"]


def _inputs(parameters: Parameters, module: ModuleType, first: int = 0) -> list[Any]:
    # An integer that gives an array's size must agree with the array.
    sizes = {word for _, kind in parameters for word in re.findall(r"\w+", kind.partition("with bounds")[2])}
    return [
        _LENGTH if name in sizes and _INTEGER.search(kind) else _input(name, kind, first + position, module)
        for position, (name, kind) in enumerate(parameters)
    ]


def _input(name: str, kind: str, position: int, module: ModuleType, depth: int = 0) -> Any:
    """The same everywhere, different at each position, and never 0 or 1, which hide too many mistakes."""
    if re.search("callable", kind, re.IGNORECASE):
        raise CannotCallError("takes a callback")
    own = [word for word in re.findall(r"\w+", kind) if _is_own_class(getattr(module, word, None), module)]
    is_sequence, is_float = bool(_SEQUENCE.search(kind)), bool(_FLOAT.search(kind))
    is_integer = bool(_INTEGER.search(kind)) and not is_float
    if own and not is_sequence and depth < _DEEPEST_STRUCT:
        fields = enumerate(_fields(getattr(module, own[0])))
        made = {field: _input(field, of, 8 * position + n, module, depth + 1) for n, (field, of) in fields}
        return {"__struct__": own[0], "fields": made}
    if not own and is_sequence and (is_integer or is_float or "ndarray" in kind.lower()):
        return _array(_shape(kind), count(), position, is_integer)
    if re.fullmatch(r"bool(?:ean)?", kind):
        return position % 2 == 0
    if re.match(r"str(?:ing)?\b", kind):
        return chr(ord("a") + position % 26) * 3
    if not own and (is_integer or is_float) and not _OTHER_CONTAINER.search(kind):
        return _number(position, 0, is_integer)
    if not kind:
        raise CannotCallError(f"parameter {name} has no type")
    raise CannotCallError(f"parameter {name} has the type {kind}, for which no input is made")


def _number(position: int, index: int, is_integer: bool) -> int | float:
    """For the parameter at this position, or for the item at this index of its array."""
    return position + 2 + 2 * index if is_integer else 0.75 + 0.625 * position + 0.5 * index


def _is_own_class(value: Any, module: ModuleType) -> bool:
    return inspect.isclass(value) and _package_of(value.__module__).startswith(_package_of(module.__name__))


def _package_of(module_name: str) -> str:
    """A package's compiled half is often named like it, after an underscore."""
    return module_name.partition(".")[0].lstrip("_")


def _shape(kind: str) -> list[int]:
    if bounds := re.search(r"with bounds \((.*?)\)", kind):
        return [int(bound) if bound.strip().isdigit() else _LENGTH for bound in bounds[1].split(",")]
    return [_LENGTH] * max(1, len(re.findall(r"\b(?:list|sequence)\[", kind, re.IGNORECASE)))


def _array(shape: list[int], counter: Iterator[int], position: int, is_integer: bool) -> Any:
    if shape:
        return [_array(shape[1:], counter, position, is_integer) for _ in range(shape[0])]
    return _number(position, next(counter), is_integer)


def _fields(struct: Any) -> Parameters:
    if annotated := getattr(struct, "__annotations__", None):
        return [(name, _type_text(annotation)) for name, annotation in annotated.items() if not name.startswith("_")]
    writable = {name: member for name, member in vars(struct).items() if isinstance(member, property) and member.fset}
    if not writable:
        raise CannotCallError(f"the type {struct.__name__} has no fields to fill")
    return [(name, (member.fget.__doc__ or "").partition(" -> ")[2].strip()) for name, member in writable.items()]
