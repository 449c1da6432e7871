"""A failing text's lines beside the reference's, with those around them. They are read again, as they were compared."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaugeblock.figures import PairedLines
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.kinds.text.edits import as_compared
from gaugeblock.kinds.text.results import SparingResults
from gaugeblock.kinds.text.spec import TextSpec
from gaugeblock.limits import MIB
from gaugeblock.placeholders import Placeholders
from gaugeblock.result import Result
from gaugeblock.run.job import Job

_CONTEXT = 3
_SPARE_LINES = 50  # after the last that a finding names; the other side may be so far ahead
_MOST_EXCERPTS = 4
_LONGEST_LINE = 400
_MOST_BYTES = 32 * MIB  # of each side; a failure further on has its findings alone
_PLACE = re.compile(r"(?:line (\d+))?(?: ?\(?actual line (\d+))?")

_Pair = tuple[int | None, int | None]  # the indices of two lines, among those that were compared


class _Failure(NamedTuple):
    """Line numbers. The side that lacks the line has none."""

    reference: int | None
    actual: int | None


class _Side:
    def __init__(self, text: Text, placeholders: Placeholders, spec: TextSpec, last: int) -> None:
        blocks, size, beyond = [], 0, 0
        for block in text.blocks():
            blocks.append(as_compared(block, spec, placeholders))
            size, beyond = size + len(block.data), beyond + int((blocks[-1].number_array() > last).sum())
            if size > _MOST_BYTES or beyond > _SPARE_LINES:
                break
        self._lines = Lines.joined(blocks)
        self._numbers, self._offsets = self._lines.number_array(), self._lines.offsets()

    def __len__(self) -> int:
        return len(self._numbers)

    def index(self, number: int | None) -> int | None:
        index = int(np.searchsorted(self._numbers, number or 0))
        return index if index < len(self) and self._numbers[index] == number else None

    def line(self, index: int | None) -> tuple[int | None, str | None]:
        if index is None:
            return None, None
        start, stop = self._offsets[index], self._offsets[index + 1] - 1
        text = self._lines.data[start : min(stop, start + 4 * _LONGEST_LINE)].decode(errors="ignore")
        # A line is cut at a blank, so that no part of a replaced string is left of it.
        return int(self._numbers[index]), text if len(text) <= _LONGEST_LINE else _cut(text)


def illustrate(job: Job[TextSpec], result: Result) -> None:
    failures = list(dict.fromkeys(_failures(result)))
    if not failures or len(job.actuals) != 1:
        return
    spec, last = job.spec, max(number or 0 for failure in failures for number in failure)
    ours = _Side(Text(job.reference, spec.reference_reading), Placeholders({}), spec, last)
    theirs = _Side(Text(job.actual, spec.read), SparingResults(job), spec, last)
    found = [(ours.index(each.reference), theirs.index(each.actual)) for each in failures]
    failing = [pair for pair, each in zip(found, failures, strict=True) if _lacks(pair) == _lacks(each)]
    walk = _Walk(failing, len(ours), len(theirs))
    runs: list[list[_Pair]] = []
    for pair in failing:
        if len(runs) < _MOST_EXCERPTS and not any(pair in run for run in runs):
            runs.append(walk.around(pair))
    for excerpt in _merged(runs):
        result.excerpts.append([PairedLines(*ours.line(a), *theirs.line(b), (a, b) in failing) for a, b in excerpt])


def _failures(result: Result) -> Iterator[_Failure]:
    """The leading finding, then the first number that fails, and then the rest."""
    places = [
        (each.place, each.actual is None and each.classification == "content-mismatch") for each in result.findings
    ]
    places.insert(1, (result.first_failing_key, False))
    for text, is_missing in places:
        if (place := _PLACE.match(text or "")) and any(place.groups()):
            reference, actual = (int(number) if number else None for number in place.groups())
            yield _Failure(reference, None if is_missing else actual or reference)


def _merged(runs: list[list[_Pair]]) -> list[list[_Pair]]:
    """In the order of the files, with those that overlap as one."""
    merged: list[list[_Pair]] = []
    for run in sorted(runs, key=lambda pairs: min((a for a, _ in pairs if a is not None), default=0)):
        if merged and set(run) & set(merged[-1]):
            merged[-1] += [pair for pair in run if pair not in merged[-1]]
        else:
            merged.append(run)
    return merged


def _lacks(pair: _Pair) -> tuple[bool, bool]:
    return pair[0] is None, pair[1] is None


def _cut(text: str) -> str:
    return text[:_LONGEST_LINE].rpartition(" ")[0] + " ..."


class _Walk:
    """Both sides go on line by line, except past a line that a finding gives to one side alone."""

    def __init__(self, failing: list[_Pair], ours: int, theirs: int) -> None:
        self._failing, self._lengths = failing, (ours, theirs)
        self._missing = sorted(a for a, b in failing if b is None and a is not None)
        self._added = sorted(b for a, b in failing if a is None and b is not None)

    def around(self, pair: _Pair) -> list[_Pair]:
        ours, theirs = pair
        if ours is not None and theirs is not None:
            start = ours, theirs
        elif ours is not None:
            start = ours, _counterpart(ours, self._missing, self._added)
        else:
            start = _counterpart(theirs or 0, self._added, self._missing), theirs or 0
        before = list(self._steps(start[0] - 1, start[1] - 1, -1))
        return [*reversed(before), *self._steps(*start, 1)]

    def _steps(self, ours: int, theirs: int, step: int) -> Iterator[_Pair]:
        """Until a few lines in a row have passed."""
        passed = 0
        while passed < _CONTEXT:
            pair: _Pair
            if ours in self._missing:
                pair, ours = (ours, None), ours + step
            elif theirs in self._added:
                pair, theirs = (None, theirs), theirs + step
            elif 0 <= ours < self._lengths[0] and 0 <= theirs < self._lengths[1]:
                pair, ours, theirs = (ours, theirs), ours + step, theirs + step
            else:
                return
            passed = 0 if pair in self._failing else passed + 1
            yield pair


def _counterpart(index: int, own_lone: list[int], other_lone: list[int]) -> int:
    """Where the other side stands when this one has come to a line that it alone has."""
    counterpart = index - sum(each < index for each in own_lone)
    for each in other_lone:
        counterpart += each < counterpart
    return counterpart
