"""The report for a pull request or a job summary, short enough to be posted."""

import re
from collections.abc import Iterable

from gaugeblock.names import counted
from gaugeblock.render.wording import (
    LABELS,
    ORDER,
    closing,
    detail,
    figure,
    pass_notes,
    printable,
    shortened,
    totals,
    worst_key,
)
from gaugeblock.result import Report, Result

_MOST_ROWS = 100
_MOST_DETAILS = 15
_LONGEST_CELL = 400
_LONGEST_LINE = 2000
_PART_BYTES = 250_000  # of the table, the details and the closing lines each; GitHub drops a summary of over 1 MiB


def _text(text: object) -> str:
    """Entities mean nothing to Markdown or HTML. The break after `@` and `#` keeps them from pinging anyone."""
    plain = re.sub(r"[^\w ,=+-]|_", lambda match: f"&#{ord(match[0])};", shortened(printable(text), _LONGEST_CELL))
    return re.sub(r"(&#64;|&#35;|&#58;(?=&#47;)|www)", r"\1<!---->", plain)


def _fitting(texts: Iterable[str], budget: int = _PART_BYTES) -> list[str]:
    fitting = []
    for text in texts:
        budget -= len(text.encode()) + 1
        if budget < 0:
            break
        fitting.append(text)
    return fitting


def _block(whole: list[str], budget: int = _PART_BYTES) -> list[str]:
    lines = _fitting((shortened(line, _LONGEST_LINE) for line in whole[:_MOST_ROWS]), budget)
    if len(lines) < len(whole):
        lines.append(f"and {counted(len(whole) - len(lines), 'more line')}; see the JSON report")
    fence = "`" * max(3, 1 + max((len(run) for line in lines for run in re.findall("`+", line)), default=0))
    return [f"{fence}text", *lines, fence, ""] if lines else []


def _row(result: Result) -> str:
    verdict = (
        result.classification if result.result == "fail" else _text(result.message or "; ".join(pass_notes(result)))
    )
    figures = [figure(value) for value in (result.max_abs_error, result.max_rel_error, result.tolerance_used)]
    cells = [LABELS[result.result], _text(result.quantity), verdict, str(result.compared_values), *figures]
    return f"| {' | '.join([*cells, _text(worst_key(result) or '')])} |"


def render_markdown(report: Report) -> str:
    results = sorted(report.quantities, key=lambda result: ORDER[result.result])
    rows = _fitting(map(_row, results[:_MOST_ROWS]))
    variant = f", variant {_text(report.variant)}" if report.variant else ""
    lines = [
        f"## gaugeblock: {LABELS[report.overall_result]}{variant}",
        "",
        totals(report),
        "",
        "| Result | Quantity | Why | Values | Max abs error | Max rel error | Tolerance used | Worst |",
        "|---|---|---|--:|--:|--:|--:|---|",
        *rows,
        "",
    ]
    if len(results) > len(rows):
        lines += [f"{len(results) - len(rows)} more results are in the JSON report.", ""]
    for result in (result for result in results[:_MOST_DETAILS] if result.result == "fail"):
        lines += [f"### {_text(result.quantity)}", "", *_block(detail(report, result), _PART_BYTES // _MOST_DETAILS)]
    return "\n".join([*lines, *_block(closing(report))])
