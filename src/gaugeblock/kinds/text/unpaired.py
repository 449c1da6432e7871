"""Reporting lines that found no partner."""

import re
from itertools import zip_longest
from typing import NamedTuple

from gaugeblock.formats.lexed import NUMBER_MARK, Lexed
from gaugeblock.judge.ledger import Ledger
from gaugeblock.names import counted
from gaugeblock.result import Classification

_STARS_OR_NUMBERS = re.compile(rf"(?: ?+(?:\*\*++|{NUMBER_MARK}))++ ?")


class Stretch(NamedTuple):
    """Lines of one side. Of a long rest of a file, only the first are kept and the others counted."""

    kept: Lexed
    lines: int
    numbers: int

    @classmethod
    def of(cls, side: Lexed, lines: range) -> "Stretch":
        kept = side.slice(lines.start, lines.stop)
        return cls(kept, kept.lines, len(kept.values))


def report(removed: Stretch, added: Stretch, prefix: str, is_tolerant: bool, ledger: Ledger) -> None:
    reference, actual, count = removed.kept, added.kept, max(removed.lines, added.lines)
    ledger.count(count)
    if added.numbers < removed.numbers and added.lines >= removed.lines:
        ledger.lose(f"numbers from line {reference.line_numbers[0]} on")
    has_stars = removed.lines == added.lines and "**" in "".join(actual.skeletons.to_pylist())
    listed = min(count if has_stars else ledger.has_room("content-mismatch"), max(reference.lines, actual.lines))
    for old, new in zip_longest(range(reference.lines)[:listed], range(actual.lines)[:listed]):
        before = None if old is None else reference.written[old].as_py()[:-1]
        after = None if new is None else actual.written[new].as_py()[:-1]
        place = prefix + line_place(
            None if old is None else int(reference.line_numbers[old]),
            None if new is None else int(actual.line_numbers[new]),
        )
        fault: Classification = "content-mismatch"
        if before is None:
            problem = f"{counted(added.lines - removed.lines, 'line')} only in the actual"
        elif after is None:
            problem = f"{counted(removed.lines - added.lines, 'line')} missing from the actual"
        elif _is_overflow(reference.skeletons[old].as_py(), actual.skeletons[new].as_py()):
            fault, problem = "nonfinite-result", "stars stand in place of a number"
        else:
            how = "" if is_tolerant else " (with no tolerance, numbers too are compared as text)"
            problem, (before, after) = f"the text differs{how}", _from_difference(before, after)
        ledger.fail(fault, problem, place, None, before, after, 1)
    if count > listed:
        ledger.fail("content-mismatch", "more lines differ", values=count - listed)


def line_place(reference: int | None, actual: int | None) -> str:
    if reference is None:
        return f"actual line {actual}"
    return f"line {reference}" if actual in (None, reference) else f"line {reference} (actual line {actual})"


def _is_overflow(reference: str, actual: str) -> bool:
    differ_in_stars = reference.count("**") != actual.count("**") and reference.count("\0") != actual.count("\0")
    return differ_in_stars and _STARS_OR_NUMBERS.sub("#", reference) == _STARS_OR_NUMBERS.sub("#", actual)


def _from_difference(before: str, after: str, context: int = 100) -> tuple[str, str]:
    """Long lines are shown from shortly before the place where they part."""
    start = next((n for n, pair in enumerate(zip_longest(before, after)) if pair[0] != pair[1]), 0) - context
    return (before, after) if start <= context else (f"...{before[start:]}", f"...{after[start:]}")
