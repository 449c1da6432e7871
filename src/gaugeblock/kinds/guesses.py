"""Comparing without a sketch, which reads the whole reference, mostly for allowances that a pass does not need."""

from collections.abc import Iterable
from typing import NamedTuple

from gaugeblock.formats import format_of
from gaugeblock.kinds.choice import unread_sketch
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.result import Result
from gaugeblock.storage.source import Root


class Guess(NamedTuple):
    sketch: Sketch
    is_kind_sure: bool

    def stands(self, result: Result) -> bool:
        """Whether the real sketch could not have changed this verdict."""
        if self.is_kind_sure:
            return all(finding.classification == "tolerance-failure" for finding in result.findings)
        return result.result == "pass" and not result.unchecked


def guesses_for(names: Iterable[str], root: Root, wishes: Wishes) -> dict[str, Guess]:
    """Only for files whose name tells their format. A CSV file may still prove to be better compared as text."""
    guesses, read = {}, wishes.reading()
    for name in names:
        if form := format_of(root / name, read):
            guesses[name] = Guess(unread_sketch(root / name, wishes), is_kind_sure="delimiter" not in form.read_keys)
    return guesses
