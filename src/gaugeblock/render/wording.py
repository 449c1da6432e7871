"""The phrases that every format shares."""

import re
from collections.abc import Iterable, Iterator

from gaugeblock.formats import Shape
from gaugeblock.kinds import BUILT_IN
from gaugeblock.names import counted, listing
from gaugeblock.result import Finding, Report, Result, Shown
from gaugeblock.shell import command_line

LABELS = {"pass": "PASS", "fail": "FAIL", "not-validated": "NOT VALIDATED"}
ORDER = {"fail": 0, "not-validated": 1, "pass": 2}  # in which a report lists its results
FIGURES = ("max_abs_error", "max_rel_error", "rms_error")
_WITHOUT_ROWS = (Shape.ARRAYS, Shape.TREE, Shape.MESH)
_LISTED_FINDINGS = 5
_LONGEST_LEFT_OUT = 300
_SHORTEST_NOTE = 70
# Control characters, line separators, direction overrides, surrogates, and what XML forbids.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: object) -> str:
    """Users' text with nothing in it that a terminal, a page or a parser would act on."""
    shown = str(text)
    if shown.isprintable():
        return shown
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), shown)


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"


def quoted(value: Shown) -> str:
    return repr(value) if value not in ("nan", "inf", "-inf", "missing", "*****") else str(value)


def totals(report: Report) -> str:
    counts = report.counts
    return f"{counts['pass']} passed, {counts['fail']} failed, {counts['not-validated']} not validated"


def headline(result: Result) -> str:
    """What follows the label on a result's line."""
    if result.result == "not-validated":
        return f"{result.quantity} reason={result.message}"
    words = [result.quantity]
    if result.result == "fail":
        words.append(f"classification={result.classification}")
    kind = BUILT_IN.get(result.kind or "")
    is_without_rows = bool(result.compared_values) or (kind is not None and kind.reads in _WITHOUT_ROWS)
    if is_without_rows and not result.compared_rows:
        words.append(f"values={result.compared_values}")
    else:
        words.append(f"rows={result.compared_rows}")
    words += [f"{name}={figure(getattr(result, name))}" for name in FIGURES if getattr(result, name) is not None]
    if (key := worst_key(result)) is not None:
        words.append(f"worst_key={key}")
    return " ".join(words)


def worst_key(result: Result) -> str | None:
    """Where every number is equal, none is the worst."""
    is_at_fault = any(finding.place == result.worst_key for finding in result.findings)
    return result.worst_key if result.max_abs_error != 0 or is_at_fault else None


def first_failure(result: Result) -> str | None:
    return result.first_failing_where or result.first_failing_key


def left_out(result: Result) -> str | None:
    """One short line on what a pass did not look at."""
    if result.result != "pass" or not result.unchecked:
        return None
    line = "; ".join(result.unchecked)
    if len(line) > _LONGEST_LEFT_OUT:
        # Every note keeps its start and its reason, however many names it lists.
        share = max(_LONGEST_LEFT_OUT // len(result.unchecked), _SHORTEST_NOTE)
        line = listing([shortened(note, share) for note in result.unchecked])
    return printable(f"unchecked: {line}")


def smallest_shifts(result: Result) -> str | None:
    """What a comparison of statistics would have caught."""
    by_term: dict[str, list[str]] = {}
    for each in result.estimates:
        by_term.setdefault(each.term, []).append(f"{each.measure} {each.smallest_shift:.2g}")
    terms = [f"{term} ({', '.join(shifts)})" for term, shifts in by_term.items()]
    return printable(f"smallest shift caught, 19 times in 20: {listing(terms)}") if terms else None


def pass_notes(result: Result) -> list[str]:
    """The lines under a pass."""
    return list(filter(None, [smallest_shifts(result), left_out(result)]))


def shortened(note: str, width: int) -> str:
    return note if len(note) <= width else f"{note[: width // 2]}...{note[-width // 2 :]}"


def where(finding: Finding) -> str:
    place, component = finding.place or "", finding.component
    is_told = not component or place.startswith(component) or component in (*place.split("|"), "text")
    place = finding.where or place
    return place if is_told else f"{place}, {component}".removeprefix(", ")


def _finding_lines(finding: Finding, result: Result) -> Iterator[str]:
    reference, actual = finding.reference, finding.actual
    message = "" if finding.message in (result.message, "out of tolerance") else finding.message
    if finding.classification == "content-mismatch" and re.search(r"\bline \d", finding.place or ""):
        yield f"at {where(finding)}" + (f": {message}" if message else "")
        yield from (f"  {mark} {line}" for mark, line in (("-", reference), ("+", actual)) if line is not None)
        return
    sides = [
        f"{side} {quoted(value)}" for side, value in (("reference", reference), ("actual", actual)) if value is not None
    ]
    if finding.classification == "tolerance-failure" and finding.allowed is not None:
        sides.append(f"allowed error {figure(finding.allowed)}")
    if finding is _first_out_of_tolerance(result) and message:  # it sums them all up, and is not about this place
        yield message
        message = ""
    told = ": ".join(filter(None, [message, ", ".join(sides)]))
    is_told_again = any(other.place == finding.place and other is not finding for other in result.findings)
    adds_nothing = not sides and ((finding.place or "") in finding.message or (not told and is_told_again))
    if finding.place is not None and not adds_nothing:
        yield f"at {where(finding)}" + (f": {told}" if told else "")
    elif told:
        yield told


def _first_out_of_tolerance(result: Result) -> Finding | None:
    return next((finding for finding in result.findings if finding.classification == "tolerance-failure"), None)


def rerun(report: Report, result: Result) -> str | None:
    is_selectable = result.kind not in (None, "provenance")
    return command_line([*report.rerun, f"--quantity={result.quantity}"]) if report.rerun and is_selectable else None


def detail(report: Report, result: Result) -> list[str]:
    """The lines under a failure."""
    lines = [result.message or ""]
    shown: dict[str, int] = {}
    for finding in result.findings:
        shown[finding.classification] = count = shown.get(finding.classification, 0) + 1
        if count <= (_LISTED_FINDINGS if finding.classification == result.classification else 2):
            lines += _finding_lines(finding, result)
    if result.failed_values > _LISTED_FINDINGS and result.classification != "tolerance-failure":
        lines.append(f"{counted(result.failed_values, 'value')} failed in all")
    if result.first_failing_key is not None and result.failed_values > 1:
        lines.append(f"first diverges at {first_failure(result)}")
    if result.drawing and result.drawing.differences:
        lines.append(f"differences: {result.drawing.differences}")
    if shifts := smallest_shifts(result):
        lines.append(shifts)
    lines += [f"hint: {hint}" for hint in result.hints]
    lines += [f"unchecked: {note}" for note in result.unchecked]
    if command := rerun(report, result):
        lines.append(f"rerun: {command}")
    return [printable(line) for line in lines]


def closing(report: Report, with_passes: bool = True) -> list[str]:
    """The lines about the run as a whole."""
    notes = [f"variant: {report.variant}"] if report.variant else []
    if with_passes:
        notes += [f"unchecked: {note}" for note in gathered(report.unchecked, report)]
    notes += [f"provenance: {note}" for note in gathered(report.provenance, report)]
    passed = (result for result in report.quantities if with_passes and result.result == "pass")
    notes += [f"hint: {result.quantity}: {hint}" for result in passed for hint in result.hints]
    return [printable(line) for line in [*notes, *report.remedies]]


def gathered(notes: list[str], report: Report) -> list[str]:
    """A note that starts with a contract's folder is told once for all the contracts that have it."""
    if len(notes) < 2:
        return notes
    names = [result.quantity for result in report.quantities]
    folders = {name[: slash.start()] for name in names for slash in re.finditer("/", name)}
    owners: dict[tuple[bool, str], list[str]] = {}
    for note in notes:
        folder, _, rest = note.partition(": ")
        owners.setdefault((True, rest) if folder in folders else (False, note), []).append(folder)
    return [f"{listing(each)}: {text}" if is_owned else text for (is_owned, text), each in owners.items()]


def distinct(names: Iterable[str]) -> list[str]:
    """The first of equal names stays as it is, and each later one gets a number that makes it like no other."""
    names = list(names)
    taken, last_number, found = set(names), dict[str, int](), []
    for name in names:
        numbered = name
        while name in last_number and numbered in taken:
            last_number[name] += 1
            numbered = f"{name} ({last_number[name]})"
        last_number.setdefault(name, 1)
        taken.add(numbered)
        found.append(numbered)
    return found
