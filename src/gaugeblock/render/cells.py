"""What goes into the cells of the HTML page's tables."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from gaugeblock.figures import PairedLines
from gaugeblock.render import wording
from gaugeblock.result import Finding, Result

_LISTED_FINDINGS = 40
_TAB = 8


class Findings(NamedTuple):
    remarks: list[str]  # of those that have no values
    headings: list[str]
    rows: list[list[str]]


def findings(result: Result) -> Findings:
    """With no column that is empty, and no row that only repeats the result's message."""
    remarks, rows = [], []
    for each in result.findings[:_LISTED_FINDINGS]:
        what = _what(each, result)
        if each.reference is not None or each.actual is not None:
            sides = ("" if side is None else str(side) for side in (each.reference, each.actual))
            rows.append([wording.where(each), *sides, wording.figure(each.allowed), what])
        elif each.place and each.place not in each.message:
            remarks.append(f"at {wording.where(each)}: {what or each.message}")
        elif what:
            remarks.append(what)
    headings = ["Place", "Reference", "Actual", "Allowed error", "What"]
    used = [n for n in range(len(headings)) if any(row[n] for row in rows)]
    return Findings(list(dict.fromkeys(remarks)), [headings[n] for n in used], [[row[n] for n in used] for row in rows])


def _what(finding: Finding, result: Result) -> str:
    if finding.classification != result.classification:
        return f"{finding.classification}: {finding.message}"
    return "" if finding.message in (result.message, "out of tolerance") else finding.message


def worst(result: Result) -> str | None:
    """The worst place, with its keys' names."""
    return next((wording.where(each) for each in result.findings if each.place == result.worst_key), result.worst_key)


def marked(lines: PairedLines) -> list[list[tuple[str, bool]]]:
    """Each side in pieces, with whether each piece differs from the other side's."""
    ours, theirs = (
        re.findall(r"\s+|[^\s,;=|]+|.", (text or "").expandtabs(_TAB)) for text in (lines.reference, lines.actual)
    )
    if lines.reference is None or lines.actual is None:
        return [[("".join(ours), False)], [("".join(theirs), False)]]
    sides: list[list[tuple[str, bool]]] = [[], []]
    for change, start, stop, their_start, their_stop in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        sides[0].append(("".join(ours[start:stop]), change != "equal"))
        sides[1].append(("".join(theirs[their_start:their_stop]), change != "equal"))
    return sides
