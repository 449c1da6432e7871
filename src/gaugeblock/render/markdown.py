"""The report for a pull request or a job summary, short enough to be posted."""

import re

from gaugeblock.render.wording import LABELS, closing, detail, figure, pass_notes, printable, totals
from gaugeblock.result import Report, Result

_MOST_ROWS = 100
_MOST_DETAILS = 15
_ORDER = {"fail": 0, "not-validated": 1, "pass": 2}


def _text(text: object) -> str:
    """Entities mean nothing to Markdown or HTML. The break after `@` and `#` keeps them from pinging anyone."""
    plain = re.sub(r"[^\w ,=+-]|_", lambda match: f"&#{ord(match[0])};", printable(text))
    return re.sub(r"(&#64;|&#35;|&#58;(?=&#47;)|www)", r"\1<!---->", plain)


def _block(lines: list[str]) -> list[str]:
    fence = "`" * max(3, 1 + max((len(run) for line in lines for run in re.findall("`+", line)), default=0))
    return [f"{fence}text", *lines, fence, ""] if lines else []


def _row(result: Result) -> str:
    verdict = (
        result.classification if result.result == "fail" else _text(result.message or "; ".join(pass_notes(result)))
    )
    figures = [figure(value) for value in (result.max_abs_error, result.max_rel_error, result.tolerance_used)]
    cells = [LABELS[result.result], _text(result.quantity), verdict, str(result.compared_values), *figures]
    return f"| {' | '.join([*cells, _text(result.worst_key or '')])} |"


def render_markdown(report: Report) -> str:
    results = sorted(report.quantities, key=lambda result: _ORDER[result.result])
    lines = [
        f"## gaugeblock: {LABELS[report.overall_result]}",
        "",
        totals(report),
        "",
        "| Result | Quantity | Why | Values | Max abs error | Max rel error | Tolerance used | Worst |",
        "|---|---|---|--:|--:|--:|--:|---|",
        *map(_row, results[:_MOST_ROWS]),
        "",
    ]
    if len(results) > _MOST_ROWS:
        lines += [f"{len(results) - _MOST_ROWS} more results are in the JSON report.", ""]
    for result in (result for result in results[:_MOST_DETAILS] if result.result == "fail"):
        lines += [f"### {_text(result.quantity)}", "", *_block(detail(report, result))]
    return "\n".join([*lines, *_block(closing(report)[:_MOST_ROWS])])
