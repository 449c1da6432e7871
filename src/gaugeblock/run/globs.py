"""The files that a comparison's glob stands for, on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.formats.members import matches
from gaugeblock.kinds import find_kind
from gaugeblock.names import fill, fixed_folder, is_glob, listing, path_matches
from gaugeblock.storage.source import Root, join

_MOST_NAMED = 20


class Match(NamedTuple):
    name: str  # under the glob's own root
    actuals: tuple[str, ...]
    is_excluded: bool


@dataclass(eq=False, repr=False)
class LeftOut:
    """The files that a glob matches and the contract excuses."""

    excluded: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)

    def notes(self) -> Iterator[str]:
        if self.excluded:
            yield f"{listing(self.excluded, _MOST_NAMED)}: exclude"
        if self.unmatched:
            yield f"{listing(self.unmatched, _MOST_NAMED)}, with no reference: unmatched_actuals: ignore"


class Glob:
    """`pattern` is the comparison's `reference`, or where it has none, its `actual`."""

    def __init__(self, spec: Comparison, pattern: str) -> None:
        self._spec, self._pattern, self._shape = spec, pattern, find_kind(spec.kind).reads
        below = pattern[len(fixed_folder(pattern)) :].lstrip("/")
        self._actuals = [path if is_glob(path) else join(path, below) for path in spec.actual_names()]

    def matches(self, root: Root) -> list[Match]:
        return [self._match(name, groups) for name, groups in matches(root, self._pattern, self._shape)]

    def outputs(self, actual_root: Root, but: str) -> list[Match]:
        """What the glob would match if each of these outputs, bar one, had a reference."""
        made = (each for actual in self._actuals for each in matches(actual_root, actual, self._shape))
        return [self._match(fill(self._pattern, groups), groups) for name, groups in made if name != but]

    def _match(self, name: str, groups: tuple[str, ...]) -> Match:
        actuals = tuple(name if actual == self._pattern else fill(actual, groups) for actual in self._actuals)
        names = (name, *actuals) if len(actuals) == 1 else (name,)  # one part does not speak for a whole restart
        return Match(name, actuals, any(path_matches(glob, each) for glob in self._spec.exclude for each in names))
