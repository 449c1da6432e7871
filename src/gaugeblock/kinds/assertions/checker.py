"""The rules of one check."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.trees import leaves
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import agree
from gaugeblock.judge.rules import Rule
from gaugeblock.kinds.assertions.schemas import violations
from gaugeblock.kinds.assertions.spec import OF_SEQUENCES, ON_NUMBERS, Check
from gaugeblock.numerals import to_number
from gaugeblock.result import Classification
from gaugeblock.storage.source import Root
from gaugeblock.vectors import Array, are_integers, as_float

_TYPES = {"number": (int, float), "string": (str,), "boolean": (bool,), "list": (list,), "mapping": (dict,)}


class Subject(NamedTuple):
    """What a check looks at: a JSON value, or a column's cells as a numpy vector."""

    value: Any
    place: str
    item_place: Callable[[int], str] | None = None

    def place_of(self, index: int) -> str:
        return self.item_place(index) if self.item_place else f"{self.place}[{index}]"


def _as_one_sequence(numbers: list[Subject]) -> Subject:
    return Subject([each.value for each in numbers], "", lambda index: numbers[index].place)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_nonfinite(value: Any) -> bool:
    return type(value) is float and not math.isfinite(value)


def _has_nonfinite_member(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return not np.isfinite(value).all()
    return isinstance(value, list | np.ndarray) and any(map(_is_nonfinite, value))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_cell(value: Any) -> Any:
    """A truth value as a table would spell it."""
    return str(value).lower() if isinstance(value, bool) else value


class Checker:
    def __init__(self, check: Check, reference_root: Root, ledger: Ledger) -> None:
        self._check, self._root, self._ledger = check, reference_root, ledger
        name = str(check.select or check.column)
        named = ledger.rules.matching("tolerances", list(ledger.spec.tolerances), name)
        self._rule = Rule(next(iter(named), None))

    def run(self, subjects_by_rule: Mapping[str, list[Subject]]) -> None:
        check = self._check
        if not any(subjects_by_rule.values()):
            where = f" where {check.where}" if check.where else ""
            self._fail(f"{check.select or check.column}{where} selects nothing", None)
        for rule, wanted in check.rules.items():
            subjects = subjects_by_rule[rule]
            if rule in OF_SEQUENCES and len(subjects) > 1 and not isinstance(subjects[0].value, list):
                subjects = [_as_one_sequence(subjects)]
            for subject in subjects:
                self._apply(rule, wanted, subject)

    def _apply(self, rule: str, wanted: Any, subject: Subject) -> None:
        if rule in ON_NUMBERS:
            self._numbers(rule, wanted, subject)
        elif rule == "equals":
            self._among([wanted], subject)
        elif rule == "one_of":
            self._among(wanted, subject)
        else:
            problems_with = {
                "count": self._count,
                "contains": self._contains,
                "not_contains": self._not_contains,
                "type": self._type,
                "has_keys": self._has_keys,
                "schema_file": self._schema_file,
            }[rule]
            self._ledger.count()
            for n, problem in enumerate(problems_with(wanted, subject)):
                self._fail(problem, subject.place, values=int(n == 0))

    def _fail(
        self,
        problem: str,
        place: str | None,
        found: Any = None,
        values: int = 0,
        fault: Classification = "assertion-failure",
    ) -> None:
        self._ledger.fail(fault, self._explained(problem), place, self._check.column, None, found, values)

    def _fail_each(
        self, broken: Array, problem: str, subject: Subject, fault: Classification = "assertion-failure"
    ) -> None:
        def cells(row: int) -> tuple[str, None, Any]:
            return subject.place_of(row), None, subject.value[row]

        self._ledger.fail_each(fault, self._explained(problem), self._check.column, np.flatnonzero(broken), cells)

    def _explained(self, problem: str) -> str:
        return f"{problem} ({self._check.reason})" if self._check.reason else problem

    def _numbers(self, rule: str, bound: Any, subject: Subject) -> None:
        is_sequence = isinstance(subject.value, list | np.ndarray)
        if rule == "constant" and (not is_sequence or len(subject.value) < 2):
            self._fail("'constant' needs at least two numbers", subject.place)
            return
        if (is_sequence and not len(subject.value)) or (rule == "increasing" and not is_sequence):
            self._fail(f"'{rule}' has no numbers to look at", subject.place)
            return
        if not is_sequence:
            place = subject.place
            subject = Subject([subject.value], place, lambda _: place)
        values = subject.value
        self._ledger.count(len(values))
        if isinstance(values, list) or values.dtype == object:
            if (is_other := ~np.array([*map(_is_number, values)])).any():
                self._fail_each(is_other, f"'{rule}' needs a number", subject)
                return
            is_gap, values = np.array([*map(_is_nonfinite, values)]), np.array(values, object)  # keeps integers exact
        elif values.dtype.kind == "c" and rule != "constant":
            self._fail(f"'{rule}' needs real numbers, and these are complex", subject.place)
            return
        else:
            is_gap = ~np.isfinite(values)
        self._fail_each(is_gap, f"'{rule}' needs a finite number", subject, "nonfinite-result")
        with np.errstate(invalid="ignore"):
            if rule == "increasing":
                self._fail_each(np.append(False, values[1:] <= values[:-1]), "not above the value before it", subject)
            elif rule == "constant":
                self._hold_to_first(values, is_gap, subject)
            elif rule == "min":
                self._fail_each((values < bound) & ~is_gap, f"below the min of {bound}", subject)
            else:
                self._fail_each((values > bound) & ~is_gap, f"above the max of {bound}", subject)

    def _hold_to_first(self, values: Array, is_gap: Array, subject: Subject) -> None:
        if is_gap[0]:
            return
        if values.dtype == object and not all(type(value) is int for value in values):
            values = as_float(values)
        has_moved = ~self._close(values[:1].repeat(len(values)), values) & ~is_gap
        self._fail_each(has_moved, f"beyond the tolerance from the first value, {values[0]}", subject)

    def _among(self, allowed: list[Any], subject: Subject) -> None:
        problem = f"should be {allowed[0]!r}" if len(allowed) == 1 else f"should be one of {allowed!r}"
        if isinstance(subject.value, np.ndarray):
            self._ledger.count(len(subject.value))
            self._fail_each(~self._cells_among(allowed, subject.value), problem, subject)
            return
        self._ledger.count()
        if not any(self._equal(option, subject.value) for option in allowed):
            self._fail(problem, subject.place, "null" if subject.value is None else subject.value, 1)

    def _cells_among(self, allowed: list[Any], cells: Array) -> Array:
        if cells.dtype == object:
            verdicts = {cell: any(self._is_cell(option, cell) for option in allowed) for cell in set(cells)}
            return np.array([verdicts[cell] for cell in cells], bool)
        found = np.zeros(len(cells), bool)
        for option in filter(_is_number, allowed):
            found |= self._close(np.full(len(cells), option), cells)
        return found

    def _is_cell(self, wanted: Any, cell: Any) -> bool:
        if isinstance(wanted, bool):
            return str(cell).lower() == str(wanted).lower()
        return self._equal(wanted, to_number(cell) if _is_number(wanted) and isinstance(cell, str) else cell)

    def _close(self, wanted: Array, found: Array) -> Array:
        tolerance = self._ledger.rules.tolerance(self._rule, are_integers(wanted, found))
        peak = float(np.abs(as_float(wanted)).max())
        return np.asarray(agree(wanted, found, tolerance, peak) & np.isfinite(as_float(found)))

    def _equal(self, wanted: Any, found: Any) -> bool:
        if _is_number(wanted) and _is_number(found):
            return bool(self._close(np.array([wanted]), np.array([found]))[0])
        if type(wanted) is not type(found):
            return False
        if isinstance(wanted, dict):
            return wanted.keys() == found.keys() and all(self._equal(wanted[key], found[key]) for key in wanted)
        if isinstance(wanted, list):
            return len(wanted) == len(found) and all(map(self._equal, wanted, found))
        return bool(wanted == found)

    def _count(self, bounds: tuple[int, int | None], subject: Subject) -> Iterator[str]:
        (least, most), value = bounds, subject.value
        if not isinstance(value, list | dict | np.ndarray):
            yield "'count' needs a list or a mapping"
        elif len(value) < least or (most is not None and len(value) > most):
            yield f"has {len(value)} items, not {_described_range(least, most)}"

    def _holds(self, value: Any, item: Any) -> bool | None:
        """None for a value that can hold nothing, such as a number."""
        if isinstance(value, np.ndarray):
            return bool(self._cells_among([item], value).any())
        if isinstance(value, str):
            return str(as_cell(item)) in value
        return any(self._equal(item, member) for member in value) if isinstance(value, list | dict) else None

    def _contains(self, items: Any, subject: Subject) -> Iterator[str]:
        return (f"does not contain {item!r}" for item in listed(items) if not self._holds(subject.value, item))

    def _not_contains(self, items: Any, subject: Subject) -> Iterator[str]:
        if any(map(_is_number, listed(items))) and _has_nonfinite_member(subject.value):
            self._fail("holds an item that is not a finite number", subject.place, fault="nonfinite-result")
        for item in listed(items):
            holds = self._holds(subject.value, item)
            if holds is None:
                yield "'not_contains' needs a string, a list or a mapping"
            elif holds:
                yield f"contains {item!r}"

    def _type(self, wanted: str, subject: Subject) -> Iterator[str]:
        if type(subject.value) not in _TYPES[wanted]:
            yield f"should be a {wanted}"
        elif _is_nonfinite(subject.value):
            self._fail("'type: number' needs a finite number", subject.place, subject.value, 1, "nonfinite-result")

    def _has_keys(self, keys: list[str], subject: Subject) -> Iterator[str]:
        held = subject.value if isinstance(subject.value, dict) else {}
        return (f"has no key {key!r}" for key in keys if key not in held)

    def _schema_file(self, name: str, subject: Subject) -> Iterator[str]:
        value = subject.value.tolist() if isinstance(subject.value, np.ndarray) else subject.value
        if any(map(_is_nonfinite, leaves(value))):
            problem = "holds a NaN or an infinity, which a JSON Schema cannot judge"
            self._fail(problem, self._check.select, fault="nonfinite-result")
        yield from violations(self._root / name, value)


def _described_range(least: int, most: int | None) -> str:
    if most is None:
        return f"at least {least}"
    return str(most) if least == most else f"{least} to {most}"
