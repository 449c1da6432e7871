"""`window`: keeping a stretch of an axis, by its coordinate or else by its index."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from gaugeblock.contract.window import LAST, Window
from gaugeblock.errors import JobError
from gaugeblock.formats.dataset import Dataset
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import agree
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.array.others import as_text
from gaugeblock.kinds.array.slabs import Pair
from gaugeblock.kinds.window import last_step, lasts_pair, within
from gaugeblock.names import find_name, listing
from gaugeblock.vectors import Array, are_integers


class _Run(NamedTuple):
    """Consecutive indices of an axis: where they start on each side, and how many they are."""

    reference: int
    actual: int
    length: int


class AxisWindow:
    def __init__(self, window: Window, reference: Dataset, parts: list[Dataset], ledger: Ledger) -> None:
        """The parts of a restart are cut where the reference is."""
        self._window, self._reference, self._ledger = window, reference, ledger
        self._actual = parts[0] if len(parts) == 1 else reference
        self._runs: dict[tuple[str, str | None, int, int], list[_Run]] = {}
        self._axes_seen: dict[str, None] = {}

    def cuts(self, name: str, shape: tuple[int, ...]) -> dict[int, list[_Run]]:
        """What is kept of each windowed axis of a variable, whose actual has this shape."""
        variable = self._reference.variables[name]
        if not self._window or len(shape) != len(variable.shape):
            return {}
        cuts = {}
        for axis, axis_name in enumerate(variable.axes or (f"axis{n}" for n in range(len(shape)))):
            labels = [each for each in self._reference.labels_of(axis_name, name) if self._is_a_line(each)]
            coordinates = {axis_name: next(iter(labels), None)} | {each.rpartition("/")[2]: each for each in labels}
            self._axes_seen |= dict.fromkeys(coordinates)
            found = {key: spelled for key in self._window if (spelled := find_name(key, list(coordinates)))}
            if len(found) > 1:
                raise JobError("schema-mismatch", f"'window' names one axis twice: {listing(list(found))}")
            for key, spelled in found.items():
                known = key, coordinates[spelled], variable.shape[axis], shape[axis]
                if known not in self._runs:
                    self._runs[known] = self._kept(*known)
                cuts[axis] = self._runs[known]
        return cuts

    def settle(self) -> None:
        for key in self._window.keys() - {known[0] for known in self._runs}:
            problem = f"'window' names {key!r}, but the compared variables' axes are: {listing(list(self._axes_seen))}"
            self._ledger.fail("schema-mismatch", problem)

    def _is_a_line(self, name: str) -> bool:
        return len(self._reference.variables[name].shape) == 1

    def _kept(self, key: str, coordinate: str | None, our_size: int, their_size: int) -> list[_Run]:
        ledger, stretch = self._ledger, self._window[key]
        ours = _coordinate(self._reference, coordinate, our_size, "reference")
        theirs = _coordinate(self._actual, coordinate, their_size, "actual")
        if stretch == LAST:
            first, second = np.arange(our_size)[-1:], np.arange(their_size)[-1:]
            if len(first) and len(second) and not self._lasts_pair(coordinate, ours, theirs):
                values = as_text(ours[first])[0], as_text(theirs[second])[0]
                ledger.fail("id-mismatch", f"the two sides end at another {key}", f"last {key}", None, *values)
                return []
        elif ours.dtype.kind not in "iuf" or theirs.dtype.kind not in "iuf":
            raise JobError(
                "schema-mismatch", f"{coordinate} holds no plain numbers, so its 'window' can only be 'last'"
            )
        else:
            first, second = (np.flatnonzero(within(stretch, values)) for values in (ours, theirs))
            # Round-off may put one of a pair just outside the window.
            lone = np.setxor1d(first, second)
            if len(lone) and lone[-1] < min(our_size, their_size) and self._pair(coordinate, ours[lone], theirs[lone]):
                first = second = np.union1d(first, second)
        ledger.saw_content()
        if len(first) != len(second):
            problem = f"the window holds {len(first)} of the reference's {key} and {len(second)} of the actual's"
            ledger.fail("id-mismatch", problem)
            return []
        if not len(first):
            ledger.fail("nothing-compared", f"no {key} is within 'window'")
            return []
        if len(first) < max(our_size, their_size):
            cut = f"{our_size - len(first)} of the reference's {key} and {their_size - len(first)} of the actual's"
            ledger.leave_out(cut, "outside the window")
        starts = [0, *(np.flatnonzero((np.diff(first) > 1) | (np.diff(second) > 1)) + 1).tolist()]
        ends = [*starts[1:], len(first)]
        return [_Run(int(first[n]), int(second[n]), end - n) for n, end in zip(starts, ends, strict=True)]

    def _lasts_pair(self, coordinate: str | None, ours: Array, theirs: Array) -> bool:
        if coordinate is None or ours.dtype.kind not in "iuf" or theirs.dtype.kind not in "iuf":
            return self._pair(coordinate, ours[-1:], theirs[-1:])
        rule = self._ledger.rules.of(Term(coordinate))
        tolerance = self._ledger.rules.tolerance(rule, are_integers(ours, theirs))
        return lasts_pair(
            ours.item(-1), theirs.item(-1), tolerance, np.inf if rule.named else last_step(ours, ours[-1])
        )

    def _pair(self, coordinate: str | None, ours: Array, theirs: Array) -> bool:
        if coordinate is None or ours.dtype.kind not in "iuf" or theirs.dtype.kind not in "iuf":
            return bool((as_text(ours) == as_text(theirs)).all())
        rules = self._ledger.rules
        return bool(agree(ours, theirs, rules.tolerance(rules.of(Term(coordinate)), are_integers(ours, theirs))).all())


def _coordinate(dataset: Dataset, name: str | None, size: int, side: str) -> Array:
    if name is None:
        return np.arange(size)
    variable = dataset.variables.get(name)
    if variable is None or variable.shape != (size,):
        raise JobError("schema-mismatch", f"'window' needs the coordinate {name!r} along that axis of the {side}")
    values, missing = variable.read((slice(0, size),))
    if (missing is not None and missing.any()) or (values.dtype.kind == "f" and not np.isfinite(values).all()):
        raise JobError("nonfinite-result", f"'window' needs the {side}'s {name!r} to be finite throughout")
    return values


def kept_pairs(pair: Pair, cuts: dict[int, list[_Run]]) -> Iterator[Pair]:
    """The boxes of a pair that lie within the window. The reference stays whole, so places keep their indices."""
    for runs in product(*cuts.values()):
        actual = pair.actual
        origin = list(pair.origin or [0] * len(actual.shape))
        for axis, run in zip(cuts, runs, strict=True):
            start = max(run.actual - origin[axis], 0)
            stop = max(start, min(run.actual + run.length - origin[axis], actual.shape[axis]))
            actual = actual.records(axis, start, stop)
            origin[axis] += start + run.reference - run.actual
        yield pair._replace(actual=actual, origin=tuple(origin))
