"""The report for a terminal or a log."""

from gaugeblock.render.wording import LABELS, closing, detail, headline, pass_notes, printable, totals
from gaugeblock.result import Report, Result

_COLOURS = {"pass": "32", "fail": "1;31", "not-validated": "33"}
_FEW_RESULTS = 5  # so many are still on the screen when the run ends


def render_text(report: Report, colour: bool = False, quiet: bool = False) -> str:
    """`quiet` leaves out all but the failures, what is said about them, and the totals."""
    failures = [result for result in report.quantities if _fails_the_run(result, report)]
    shown = failures if quiet else report.quantities
    lines = []
    for result in shown:
        label = f"\x1b[{_COLOURS[result.result]}m{LABELS[result.result]}\x1b[0m" if colour else LABELS[result.result]
        lines.append(f"{label} {printable(headline(result))}")
        if result.result == "fail":
            lines += [f"    {line}" for line in detail(report, result)]
        else:
            lines += [f"    {note}" for note in pass_notes(result)]
    lines += closing(report, with_passes=not quiet)
    if len(shown) > _FEW_RESULTS:
        lines += [printable(f"failed: {result.quantity} ({_why(result)})") for result in failures]
    return "\n".join([*lines, totals(report), ""])


def _fails_the_run(result: Result, report: Report) -> bool:
    return result.result == "fail" or (report.strict and result.result == "not-validated")


def _why(result: Result) -> str:
    return result.classification if result.result == "fail" else "not validated, under --strict"
