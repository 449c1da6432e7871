"""Comparing without a sketch, which reads the whole reference, mostly for allowances that a pass does not need."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gaugeblock.formats import format_of
from gaugeblock.kinds import find_kind
from gaugeblock.kinds.choice import unread_sketch
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.result import Result
from gaugeblock.storage.source import Root

_EXAMPLES = 8


class Guess(NamedTuple):
    sketch: Sketch
    is_kind_sure: bool

    def stands(self, result: Result) -> bool:
        """Whether the real sketch could not have changed this verdict."""
        if self.is_kind_sure:
            return all(finding.classification == "tolerance-failure" for finding in result.findings)
        return result.result == "pass" and not result.unchecked


def guesses_for(names: Iterable[str], root: Root, wishes: Wishes, sketch: Callable[[str], Sketch]) -> dict[str, Guess]:
    """A format may settle the kind. Else a file takes after the first few with its suffix, if those agree."""
    guesses, read = {}, wishes.reading()
    by_suffix: dict[str, list[str]] = {}
    for name in names:
        form = format_of(root / name, read)
        if form and "delimiter" not in form.read_keys:
            guesses[name] = Guess(unread_sketch(root / name, wishes), is_kind_sure=True)
        else:
            by_suffix.setdefault((root / name).suffix, []).append(name)
    for alike in by_suffix.values():
        if len(alike) > _EXAMPLES:
            first, *others = map(sketch, alike[:_EXAMPLES])
            if find_kind(first.keys["kind"]).reads and all(each.keys == first.keys for each in others):
                guesses |= dict.fromkeys(alike[_EXAMPLES:], Guess(Sketch(first.keys), is_kind_sure=False))
    return guesses
