"""The report as one page that needs nothing else."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from gaugeblock.render import charts, courses, meshes, tubes, wording
from gaugeblock.result import Report

# With the page's frame, these keep it under 2 MB whatever the run.
_DETAIL_BYTES = 1_000_000
_SUMMARY_BYTES = 800_000
_MOST_NOTES = 100
_LONGEST_TEXT = 600
_ORDER = {"fail": 0, "not-validated": 1, "pass": 2}


def _as_text(value: Any) -> Any:
    if isinstance(value, Markup) or not isinstance(value, str):
        return "" if value is None else value
    return wording.printable(value if len(value) <= _LONGEST_TEXT else value[:_LONGEST_TEXT] + "...")


@cache
def _macros() -> Any:
    environment = Environment(
        autoescape=True, finalize=_as_text, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(
        wording=wording, charts=charts, courses=courses, meshes=meshes, tubes=tubes, most_notes=_MOST_NOTES
    )
    return environment.from_string(files(__package__).joinpath("report.html.j2").read_text("utf-8")).module


def render_html(report: Report) -> str:
    parts = _macros()
    results = sorted(report.quantities, key=lambda result: _ORDER[result.result])
    details: list[Markup] = []
    rows: list[Markup] = []
    detail_bytes = row_bytes = 0
    for n, result in enumerate(results):
        has_detail = (result.result == "fail" or bool(result.courses)) and detail_bytes < _DETAIL_BYTES
        if has_detail:
            details.append(parts.detail(report, result, n))
            detail_bytes += len(details[-1].encode())
        rows.append(parts.row(result, n, has_detail))
        row_bytes += len(rows[-1].encode())
        if row_bytes > _SUMMARY_BYTES - max(0, detail_bytes - _DETAIL_BYTES):
            break
    return str(parts.page(report, rows, details))
