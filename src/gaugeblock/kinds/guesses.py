"""Comparing without a sketch, which reads the whole reference, mostly for allowances that a pass does not need."""

from collections.abc import Iterable
from typing import NamedTuple

from gaugeblock.errors import JobError
from gaugeblock.formats import format_of
from gaugeblock.kinds.choice import unread_sketch
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.result import Result
from gaugeblock.storage.source import Root, Source

_SMALL_BYTES = 1 << 16


class Guess(NamedTuple):
    sketch: Sketch
    is_kind_sure: bool

    def stands(self, result: Result) -> bool:
        """Whether the real sketch could not have changed this verdict."""
        if self.is_kind_sure:
            return all(finding.classification == "tolerance-failure" for finding in result.findings)
        return result.result == "pass" and not result.unchecked


def guesses_for(names: Iterable[str], root: Root, wishes: Wishes) -> dict[str, Guess]:
    """Only for files whose name tells their format."""
    guesses, read = {}, wishes.reading()
    for name in names:
        form = format_of(root / name, read)
        if form is None:
            continue
        is_kind_sure = "delimiter" not in form.read_keys
        if is_kind_sure or _is_small_and_numeric(root / name):
            guesses[name] = Guess(unread_sketch(root / name, wishes), is_kind_sure)
    return guesses


def _is_small_and_numeric(source: Source) -> bool:
    """With words below its first line, a delimited file may be better compared as text."""
    try:
        with source.open() as stream:
            content = stream.read(_SMALL_BYTES)
    except (JobError, OSError):
        return False
    rows = content.partition(b"\n")[2]
    return len(content) < _SMALL_BYTES and not rows.translate(None, b"0123456789+-.eE,;\t\r\n ")
