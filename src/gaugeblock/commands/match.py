"""One comparison asked for in Python: the keywords, and two sides that are each a path or a value."""

import json
import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from gaugeblock.commands.diff import diff_session
from gaugeblock.contract.base import Model, Read
from gaugeblock.contract.document import Document
from gaugeblock.contract.load import Bundle, load_document
from gaugeblock.errors import ContractError, GaugeblockError, JobError
from gaugeblock.formats import Shape, format_by_content, format_of
from gaugeblock.formats.opening import read_whole
from gaugeblock.kinds import find_kind, kind_reading
from gaugeblock.kinds.choice import kind_for_keys
from gaugeblock.kinds.sketch import Wishes
from gaugeblock.result import Finding, Result
from gaugeblock.run.execute.batches import can_fork
from gaugeblock.run.options import Options
from gaugeblock.run.session import Session
from gaugeblock.storage.memory import Value
from gaugeblock.storage.source import Root, Source

Side = Path | Value
_NAME = "value"
_OTHER_HABITS = {
    **dict.fromkeys(("rtol", "rel"), "'relative'"),
    **dict.fromkeys(("atol", "abs"), "'absolute'"),
    **dict.fromkeys(("equal_nan", "nan_ok"), "nonfinite='match'"),
    "default_tolerance": "'relative' and 'absolute'",
    "basename": "'name'",
}
_SETTING = re.compile(r"(?<=set )'(nonfinite|integers|allow_empty|duplicate_keys): ([a-z-]+)'")
_PLAINLY = Read.model_construct()
_ABOUT_FILES = ("reference", "actual", "reference_csv", "actual_csv", "reference_in", "overrides", "run")


def wishes_of(
    *,
    relative: float | None = None,
    absolute: float | None = None,
    key: Sequence[str] = (),
    ignore: Sequence[str] = (),
    encoding: str | None = None,
    **keys: Any,
) -> Wishes:
    key, ignore = _as_names(key), _as_names(ignore)
    for keyword, is_given in (
        ("tolerance", (relative, absolute) != (None, None)),
        ("key_columns", key),
        ("ignore_columns", ignore),
    ):
        if is_given and keyword in keys:
            raise GaugeblockError(f"{keyword!r} would override a shorter keyword that is given too; give one")
    _explain_other_habits(keys)
    if keys and (kind := kind_for_keys(keys)):
        keys.setdefault("kind", kind)
    return Wishes(_as_data(relative), _as_data(absolute), encoding, key, ignore, allowances=False, keys=_as_data(keys))


def _as_names(given: Any) -> list[str]:
    if isinstance(given, str | int):
        return [str(given)]
    return [] if given is None else list(map(str, given))


def _explain_other_habits(keys: Mapping[str, Any]) -> None:
    """Those of numpy.testing, pytest.approx and pytest-regressions."""
    given = set(keys)
    tolerances = keys.get("tolerances")
    for name, tolerance in tolerances.items() if isinstance(tolerances, Mapping) else ():
        if isinstance(tolerance, int | float):
            raise GaugeblockError(
                f"say which tolerance is meant: {{{name!r}: {{'relative': {tolerance}}}}}, or 'absolute'"
            )
        given.update(tolerance if isinstance(tolerance, Mapping) else ())
    for theirs, ours in _OTHER_HABITS.items():
        if theirs in given:
            raise GaugeblockError(f"unknown keyword {theirs!r}; use {ours}")


def in_python(text: str) -> str:
    """A report's advice, with the keys of a contract written as keywords."""
    return _SETTING.sub(lambda found: f"{found[1]}={'True' if found[2] == 'true' else repr(found[2])}", text)


def _as_data(value: Any) -> Any:
    """What a Python caller might pass where a contract has plain data."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise GaugeblockError("a keyword takes no number beyond the largest float")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Model):
        return _as_data(value.model_dump(exclude_unset=True))
    if isinstance(value, Mapping):
        return {str(_as_data(name)): _as_data(item) for name, item in value.items()}
    if isinstance(value, Collection):
        return [_as_data(item) for item in (sorted(value) if isinstance(value, Set) else value)]
    if isinstance(value, re.Pattern):
        return value.pattern
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise GaugeblockError(f"a keyword takes numbers, text, lists and dicts, and not {repr(value)[:60]}")


def side_of(given: Any, name: str) -> Side:
    """A value of a type that cannot be compared is refused here, as a fault of the call and not as a difference."""
    if isinstance(given, str | os.PathLike):
        return Path(given)
    value = Value.named(name, given)
    read_whole(_shapes(value, Wishes())[0], value, _PLAINLY)
    return value


def source_of(side: Side) -> Source:
    return side if isinstance(side, Value) else Root.at(side.parent) / side.name


def session_for(reference: Side, actual: Side, wishes: Wishes) -> Session:
    if isinstance(reference, Path) and isinstance(actual, Path):
        return diff_session(reference, actual, wishes, Options(jobs=0 if can_fork() else 1))
    ours, theirs = source_of(reference), source_of(actual)
    shapes = _shapes(ours, wishes), _shapes(theirs, wishes)
    shared = [shape for shape in shapes[0] if shape in shapes[1]]
    kind = wishes.keys.get("kind") or kind_reading(Shape.ROWS if wishes.key_columns else (shared or shapes[1])[0])
    options = Options(actual_root=os.curdir)
    session = Session("(values)", options, [_bundle(json.dumps(_keys(kind, wishes)))])
    [job] = session.parts[0].everything
    job.reference_root, job.reference_name = ours.root, ours.name
    job.actual_root, job.actual_names = theirs.root, (theirs.name,)

    wanted = find_kind(kind).reads
    if wanted is None or wanted in shared or job.settled:
        return session
    if isinstance(theirs, Value) and wanted not in shapes[1]:
        raise GaugeblockError(f"these keywords are for {wanted.value}, and {theirs} is {_told(shapes[1])}")
    if ours.exists() and theirs.exists():
        problem = f"{ours} is {_told(shapes[0])}, and {theirs} is {_told(shapes[1])}"
        job.settled = Result.failure(job.quantity, kind, Finding("schema-mismatch", problem))
        job.settled.lost.append("all that the reference holds")
    return session


def verdict_on(reference: Side, actual: Side, wishes: Wishes) -> Result:
    """The one result of two files or values. Should a kind give several, the first of those that are worst."""
    results = session_for(reference, actual, wishes).verify().quantities
    return min(results, key=lambda result: ("fail", "not-validated", "pass").index(result.result))


def _told(shapes: Sequence[Shape]) -> str:
    return {Shape.TREE: "plain data", Shape.ARRAYS: "made of arrays"}.get(shapes[0], shapes[0].value)


def _shapes(source: Source, wishes: Wishes) -> list[Shape]:
    """Those in which it can be read, the usual one first. A file that nothing tells is tried as a table."""
    form = None
    with suppress(JobError, OSError):  # the comparison will say what is wrong with it
        read = wishes.reading() if wishes.read or "reference_read" in wishes.keys else _PLAINLY
        form = format_of(source, read) or format_by_content(source)
    if form is not None:
        return list(form.readers)
    return [find_kind(wishes.keys.get("kind", "table")).reads or Shape.ROWS]


def _keys(kind: str, wishes: Wishes) -> dict[str, Any]:
    if misplaced := [key for key in _ABOUT_FILES if key in wishes.keys]:
        raise GaugeblockError(f"{misplaced[0]!r} is a key for the files of a contract, and not for a value")
    keys = {**wishes.keys, "kind": kind, "reference": _NAME}
    if wishes.tolerance:
        keys["tolerance"] = wishes.tolerance
    if wishes.key_columns:
        keys["key_columns"] = wishes.key_columns
    if wishes.ignore:
        keys[find_kind(kind).model.ignore_key or "ignore"] = wishes.ignore
    if wishes.read:
        keys["read"] = wishes.read
    return keys


@lru_cache(maxsize=256)
def _bundle(keys: str) -> Bundle:
    """A suite gives the same few keywords to a great many checks."""
    path = Path("keywords.json")
    try:
        return load_document(Document(path, f'{{"comparisons": {{"{_NAME}": {keys}}}}}'.encode()), Options())
    except ContractError as error:
        raise GaugeblockError(re.sub(rf"{path}:1: (comparisons\.{_NAME}(\.|: ))?", "", str(error))) from None
