"""The report for a terminal or a log."""

from gaugeblock.render.wording import LABELS, closing, detail, headline, pass_notes, printable, totals
from gaugeblock.result import Report

_COLOURS = {"pass": "32", "fail": "1;31", "not-validated": "33"}


def render_text(report: Report, colour: bool = False) -> str:
    lines = []
    for result in report.quantities:
        label = f"\x1b[{_COLOURS[result.result]}m{LABELS[result.result]}\x1b[0m" if colour else LABELS[result.result]
        lines.append(f"{label} {printable(headline(result))}")
        if result.result == "fail":
            lines += [f"    {line}" for line in detail(report, result)]
        else:
            lines += [f"    {note}" for note in pass_notes(result)]
    return "\n".join([*lines, *closing(report), totals(report), ""])
