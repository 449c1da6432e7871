"""Rewriting the strings of an actual that differ from run to run."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence

from gaugeblock import numerals
from gaugeblock.result import Result

Span = tuple[int, int]
# Not a part of a word, of a time of day, or of a dotted version or file name.
_NUMBER = re.compile(
    r"(?<![\w.])(?<![0-9]:[0-9]{2}:)[-+]?"
    r"(?:[0-9]++(?:\.[0-9]++|\.(?=[eEdD][-+]?[0-9]))?|\.[0-9]++)(?:[eEdD][-+]?[0-9]++)?+(?!\.\w)"
)


class Placeholders:
    """Literal strings first, longest first and in one pass, so that no placeholder is rewritten; then patterns."""

    def __init__(self, literals: Mapping[str, str], patterns: Mapping[str, str] | None = None) -> None:
        self._steps: list[tuple[re.Pattern[str], Callable[[str], str]]] = []
        if literals:
            literals = _with_either_separator(literals)
            self._steps.append((_any_of(literals), literals.__getitem__))
        self._steps += [(re.compile(regex), _always(name)) for regex, name in (patterns or {}).items()]

    def __bool__(self) -> bool:
        return bool(self._steps)

    def apply(self, text: str, kept: Sequence[Span] = ()) -> str:
        """A match that begins or ends within a number stays as it is, and so do the spans in `kept`."""
        if kept:
            pieces: list[str] = []
            done = 0
            for start, end in kept:
                pieces += self.apply(text[done:start]), text[start:end]
                done = end
            return "".join([*pieces, self.apply(text[done:])])
        for pattern, placeholder in self._steps:
            if pattern.search(text):
                text = _replaced(pattern, placeholder, text)
        return text

    def whole_numbers(self, text: str) -> list[Span]:
        """Where `apply` would replace something that is a number and no more."""
        matches = {match.span() for pattern, _ in self._steps for match in pattern.finditer(text)}
        return [number.span() for number in _NUMBER.finditer(text) if number.span() in matches] if matches else []


def _with_either_separator(literals: Mapping[str, str]) -> Mapping[str, str]:
    """On Windows `C:\\run` is also written `C:/run`, as a `Path` in a checked value always is."""
    if os.name != "nt":
        return literals
    return {real.replace("\\", "/"): name for real, name in literals.items() if os.path.isabs(real)} | dict(literals)


def _any_of(literals: Mapping[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(literals, key=len, reverse=True))))


def _always(placeholder: str) -> Callable[[str], str]:
    return lambda _: placeholder


def _replaced(pattern: re.Pattern[str], placeholder: Callable[[str], str], text: str) -> str:
    within_numbers: set[int] | None = None

    def replacement(match: re.Match[str]) -> str:
        nonlocal within_numbers
        edges = [n for n in match.span() if 0 < n < len(text) and {text[n - 1], text[n]} <= numerals.CHARACTERS]
        if edges and within_numbers is None:
            within_numbers = {n for number in _NUMBER.finditer(text) for n in range(number.start() + 1, number.end())}
        cuts_a_number = within_numbers is not None and not within_numbers.isdisjoint(edges)
        return match[0] if cuts_a_number else placeholder(match[0])

    return pattern.sub(replacement, text)


def path_spellings(path: str) -> list[str]:
    """How programs print a folder: as given and with links resolved; on Windows also as `C:/run` and `c:\\run`."""
    spellings = [os.path.realpath(path), os.path.abspath(path)]
    if os.name == "nt":
        spellings += [each[0].swapcase() + each[1:] for each in spellings]
        spellings += [each.replace("\\", separator) for each in spellings for separator in ("/", "\\\\")]
    return list(dict.fromkeys(spellings))


def hide(result: Result, secrets: Mapping[str, str]) -> None:
    """Real strings may come from the environment or the command line, so no result shows one, however it got there."""
    secrets = _with_either_separator(secrets)
    spellings = {
        spelled: name for real, name in secrets.items() for spelled in (real, repr(real)[1:-1], json.dumps(real)[1:-1])
    }
    pattern = _any_of(spellings)

    def apply(text: str) -> str:
        return pattern.sub(lambda match: spellings[match[0]], text) if spellings else text

    axes = (axis for plot in result.plots for axis in plot.axes)
    lines = (each for excerpt in result.excerpts for each in excerpt)
    for holder in (result, *result.findings, *result.plots, *axes, *lines):
        for key, value in vars(holder).items():
            if key in ("reference", "actual") and str(value) in secrets:
                setattr(holder, key, secrets[str(value)])
            elif isinstance(value, str) and key not in ("kind", "result", "classification"):
                setattr(holder, key, apply(value))
    result.unchecked, result.hints, result.lost = (
        [*map(apply, lines)] for lines in (result.unchecked, result.hints, result.lost)
    )
