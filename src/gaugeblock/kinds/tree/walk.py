"""Walking two trees together."""

import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gaugeblock.formats.trees import COMPLEX, ORDER, KeyOrder, Location, json_path, leaves
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.tree.gather import VALUES_IN_A_PIECE, Gatherer, Path, as_vector, location_of
from gaugeblock.kinds.tree.marks import Marks, find_marks
from gaugeblock.kinds.tree.matrices import Matrices
from gaugeblock.kinds.tree.records import NotAlikeError, Records, Run
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.numerals import MISSING, STARS_VALUE
from gaugeblock.placeholders import Placeholders
from gaugeblock.result import Classification

_NUMBERS = {int, float}
_TYPE_NAMES = {
    int: "a number",
    float: "a number",
    str: "a string",
    bool: "a boolean",
    list: "a list",
    dict: "a mapping",
}
_Below = dict[str | int, Marks]
_SHORT_LIST = 32
FEWEST_RECORDS = 128  # that are worth taking apart into columns
_MOST_RECORDS = 2048  # at once, as more would not stay in the processor's cache
_OVERFLOWED = struct.pack("d", STARS_VALUE)
_PLACEHOLDER = re.compile("<[A-Z][A-Z_]*>")


class _Context(NamedTuple):
    """What holds for a whole subtree."""

    rank: int | None = None
    tolerance: str | None = None
    may_be_redacted: bool = False


def compare_trees(reference: Any, actual: Any, spec: TreeSpec, placeholders: Placeholders, ledger: Ledger) -> bool:
    """True if an infinity was among the numbers."""
    walk = _Walk(spec, placeholders, ledger)
    walk.visit(reference, actual, None, None, find_marks(spec, reference, actual, ledger), _Context())
    walk.finish()
    return walk.has_infinity


class _Walk:
    def __init__(self, spec: TreeSpec, placeholders: Placeholders, ledger: Ledger) -> None:
        self._ledger, self._tolerances = ledger, list(spec.tolerances)
        self._rewrite = placeholders.apply if placeholders else None
        self._redacted_under = set(spec.redacted.under) if spec.redacted else set()
        self._redactions = set(spec.redacted.fields.values()) if spec.redacted else set()
        matrices = Matrices()
        self._floats, self._integers = Gatherer(float, matrices, ledger), Gatherer(int, matrices, ledger)
        self._complex = Gatherer(complex, matrices, ledger)
        self._position = self._other_values = 0
        self.has_infinity = False

    def finish(self) -> None:
        for gatherer in (self._floats, self._integers, self._complex):
            gatherer.flush()
            self.has_infinity |= gatherer.has_infinity
        self._ledger.count(self._other_values)

    def visit(
        self, reference: Any, actual: Any, path: Path, owner: Path, marks: Marks | None, context: _Context
    ) -> None:
        if marks is not None:
            if marks.ignored:
                return
            if marks.unavailable:
                self._check_unavailable(reference, actual, path)
                return
            if marks.rank is not None and (context.rank is None or marks.rank < context.rank):
                context = context._replace(rank=marks.rank, tolerance=self._tolerances[marks.rank])
        kind, actual_kind = type(reference), type(actual)
        if kind in _NUMBERS and actual_kind in _NUMBERS:
            gatherer = self._integers if kind is actual_kind is int else self._floats
            gatherer.add(reference, actual, path, owner, context.tolerance, self._position)
            self._position += 1
        elif kind is KeyOrder and actual_kind is KeyOrder:
            return  # the mapping that holds them has compared them
        elif kind is not actual_kind:
            self._other_values += 1
            types = (_TYPE_NAMES.get(each, "null") for each in (kind, actual_kind))
            self._differ("schema-mismatch", "{} became {}".format(*types), path, reference, actual)
            if kind in (int, float, list, dict) or actual is None:
                self._lose(path)
        elif kind is dict and _is_complex(reference) and _is_complex(actual):
            ours, theirs = complex(*reference[COMPLEX]), complex(*actual[COMPLEX])
            self._complex.add(ours, theirs, path, owner, context.tolerance, self._position)
            self._position += 1
        elif kind is dict:
            self._mappings(reference, actual, path, marks, context)
        elif kind is list:
            self._lists(reference, actual, path, owner, marks, context)
        elif context.may_be_redacted and reference in self._redactions:
            self._ledger.leave_out("strings that the reference has redacted", "any string may stand there")
        else:
            self._other_values += 1
            if reference != (self._rewrite(actual) if self._rewrite and kind is str else actual):
                self._differ("content-mismatch", "the value differs", path, reference, actual)

    def _mappings(
        self, reference: dict[str, Any], actual: dict[str, Any], path: Path, marks: Marks | None, context: _Context
    ) -> None:
        if self._rewrite:
            actual = self._with_rewritten_keys(actual, path)
        below = marks.below if marks else {}
        if reference.keys() != actual.keys():
            for key in [*(k for k in reference if k not in actual), *(k for k in actual if k not in reference)]:
                if type(reference.get(key, actual.get(key))) is KeyOrder:
                    continue
                if not _is_ignored(key, below):
                    self._misfit(f"a key {'missing from' if key in reference else 'only in'} the actual", (path, key))
                if key in reference:
                    self._lose((path, key))
        if type(reference.get(ORDER)) is KeyOrder and type(actual.get(ORDER)) is KeyOrder:
            self._orders(reference, actual, path, below)
        keys: Iterable[Any] = reference
        if len(reference) >= FEWEST_RECORDS and not below and self._redacted_under.isdisjoint(reference):
            keys = self._left_by_records(reference, actual, [key for key in keys if key in actual], path, None, context)
        for key in keys:
            if key in actual:
                inner = context._replace(may_be_redacted=True) if key in self._redacted_under else context
                child = (path, key)
                self.visit(reference[key], actual[key], child, child, below.get(key), inner)

    def _orders(self, reference: dict[str, Any], actual: dict[str, Any], path: Path, below: _Below) -> None:
        shared = {key for key in reference.keys() & actual.keys() if not _is_ignored(key, below)}
        ours, theirs = ([key for key in side[ORDER] if key in shared] for side in (reference, actual))
        if ours != theirs and not _is_ignored(ORDER, below):
            problem = f"the elements differ in order or in number; 'ignore: [\"{ORDER}\"]' allows any order"
            self._differ("schema-mismatch", problem, path, " ".join(ours), " ".join(theirs))

    def _with_rewritten_keys(self, actual: dict[str, Any], path: Path) -> dict[str, Any]:
        assert self._rewrite is not None
        rewritten: dict[str, Any] = {}
        for key, value in actual.items():
            if (new := self._rewrite(key)) in rewritten:
                self._misfit("two keys of the actual collide after 'replace'", (path, new))
            rewritten[new] = value
        return rewritten

    def _lists(
        self, reference: list[Any], actual: list[Any], path: Path, owner: Path, marks: Marks | None, context: _Context
    ) -> None:
        below = marks.below if marks else {}
        if len(reference) != len(actual):
            shorter, longer = sorted((len(reference), len(actual)))
            if not all(_is_ignored(index, below) for index in range(shorter, longer)):
                self._misfit(f"a list of {len(reference)} items has {len(actual)} in the actual", path)
                if len(actual) < len(reference):
                    self._lose(path)
            reference, actual = reference[:shorter], actual[:shorter]
        if reference and not below and type(reference[0]) in _NUMBERS and (vectors := _numbers(reference, actual)):
            first, second, are_integers = vectors
            gatherer = self._integers if are_integers else self._floats
            gatherer.add(first, second, path, owner, context.tolerance, self._position)
            self._position += len(reference)
            return
        indices: Iterable[Any] = range(len(reference))
        if len(reference) >= FEWEST_RECORDS and not below:
            indices = self._left_by_records(reference, actual, range(len(reference)), path, location_of(owner), context)
        for index in indices:
            self.visit(reference[index], actual[index], (path, index), owner, below.get(index), context)

    def _left_by_records(
        self, reference: Any, actual: Any, keys: Sequence[Any], path: Path, owner: Location | None, context: _Context
    ) -> Iterator[Any]:
        """Judges each run of items that are built alike, and gives the keys of the others, all in their order."""
        if self._rewrite or context.may_be_redacted:
            yield from keys
            return
        start, count = 0, FEWEST_RECORDS
        while some := keys[start : start + count]:
            run = Run(location_of(path), some, owner, context.tolerance, self._position)
            ours, theirs = (list(map(side.__getitem__, some)) for side in (reference, actual))
            width = self._records(ours, theirs, run) if len(some) >= FEWEST_RECORDS else None
            if width is None:
                yield from some
            start += count
            count = max(FEWEST_RECORDS, min(_MOST_RECORDS, 2 * VALUES_IN_A_PIECE // (width or 1)))

    def _records(self, reference: list[Any], actual: list[Any], run: Run) -> int | None:
        """Judge items that are built alike, and return how many numbers each has. None, with nothing done, if not."""
        try:
            records = Records(reference, actual, lambda key: key != COMPLEX and key not in self._redacted_under)
        except NotAlikeError:
            return None
        for are_integers, gatherer in ((False, self._floats), (True, self._integers)):
            if gathered := records.numbers(are_integers, run):
                gatherer.flush()
                gatherer.judge(gathered)
        self._position += records.width * len(reference)
        self._other_values += records.other_values
        return records.width

    def _check_unavailable(self, reference: Any, actual: Any, path: Path) -> None:
        numbers = [leaf for leaf in leaves([reference, actual]) if type(leaf) in _NUMBERS]
        self.has_infinity |= math.inf in map(abs, numbers)
        if any(type(number) is int or math.isfinite(number) for number in numbers):
            self._misfit("declared unavailable, but it holds a number", path)
        elif any(struct.pack("d", number) == _OVERFLOWED for number in numbers):
            self._ledger.fail("nonfinite-result", "a number overflowed", json_path(location_of(path)))
        elif _texts(reference) != _texts(actual):
            self._misfit("declared unavailable, but its text differs", path)

    def _lose(self, path: Path, what: str = "") -> None:
        self._ledger.lose(what + json_path(location_of(path)))

    def _misfit(self, problem: str, path: Path) -> None:
        self._ledger.fail("schema-mismatch", problem, json_path(location_of(path)))

    def _differ(self, fault: Classification, problem: str, path: Path, reference: Any, actual: Any) -> None:
        actual = self._rewrite(actual) if self._rewrite and isinstance(actual, str) else actual
        if isinstance(reference, str) and any(name not in str(actual) for name in _PLACEHOLDER.findall(reference)):
            self._lose(path, "the placeholder at ")  # most likely a --replace was forgotten
        self._ledger.fail(
            fault, problem, json_path(location_of(path)), None, _shown(reference), _shown(actual), values=1
        )


def _is_ignored(key: str | int, below: _Below) -> bool:
    return key in below and below[key].ignored


def _is_complex(mapping: dict[str, Any]) -> bool:
    parts = mapping.get(COMPLEX)
    return len(mapping) == 1 and type(parts) is list and list(map(type, parts)) == [float, float]


def _numbers(reference: list[Any], actual: list[Any]) -> tuple[Any, Any, bool] | None:
    """Two lists that can be judged as one vector, and whether they are integers throughout."""
    if len(reference) > _SHORT_LIST:
        ours, theirs = as_vector(reference), as_vector(actual)
        if ours is not None and theirs is not None and ours.dtype == theirs.dtype:
            return ours, theirs, ours.dtype.kind == "i"
    first, second = set(map(type, reference)), set(map(type, actual))
    # Where both lists mix integers with floats, each pair decides for itself.
    if first | second <= _NUMBERS and (int not in first & second or float not in first | second):
        return reference, actual, float not in first | second
    return None


def _texts(tree: Any) -> set[str | bool]:
    return {leaf for leaf in leaves(tree) if isinstance(leaf, str | bool) and leaf not in MISSING}


def _shown(value: Any) -> Any:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    return "null" if value is None else value
