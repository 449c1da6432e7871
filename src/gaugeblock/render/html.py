"""The report as one page that needs nothing else."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from gaugeblock.render import cells, charts, courses, maps, meshes, tubes, wording
from gaugeblock.result import Report, Result

# With the page's frame, these keep it under 2 MB whatever the run.
_DETAIL_BYTES = 1_000_000
_PAGE_BYTES = 1_850_000
_LARGE_DETAIL = 150_000
_MOST_NOTES = 100
_LONGEST_TEXT = 600


def _as_text(value: Any) -> Any:
    if isinstance(value, Markup) or not isinstance(value, str):
        return "" if value is None else value
    return wording.printable(value if len(value) <= _LONGEST_TEXT else value[:_LONGEST_TEXT] + "...")


@cache
def _macros() -> Any:
    environment = Environment(
        loader=FunctionLoader(lambda name: files(__package__).joinpath("page", name).read_text("utf-8")),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["worth_drawing"] = charts.is_worth_drawing
    environment.globals.update(wording=wording, cells=cells, most_notes=_MOST_NOTES)
    environment.globals.update(charts=charts, courses=courses, maps=maps, meshes=meshes, tubes=tubes)
    return environment.get_template("report.html.j2").module


def _rank(result: Result) -> tuple[int, float]:
    """Failures keep their order, and the passes that came closest to failing follow them."""
    return wording.ORDER[result.result], -(result.tolerance_used or 0) if result.result == "pass" else 0


def render_html(report: Report) -> str:
    parts = _macros()
    results = sorted(report.quantities, key=_rank)
    # Where the rows need the room, going by a sample of them, the details get half as much.
    row_bytes = sum(len(parts.row(result, 0, True).encode()) for result in results[:20_000:20]) * 20
    detail_room = min(_DETAIL_BYTES, max(_PAGE_BYTES - row_bytes - _LARGE_DETAIL, _DETAIL_BYTES // 2))
    details: list[Markup] = []
    rows: list[Markup] = []
    detail_bytes = row_bytes = 0
    for n, result in enumerate(results):
        has_detail = (result.result == "fail" or bool(result.courses)) and detail_bytes < detail_room
        if has_detail:
            details.append(parts.detail(report, result, n))
            detail_bytes += len(details[-1].encode())
        rows.append(parts.row(result, n, has_detail))
        row_bytes += len(rows[-1].encode())
        if row_bytes + detail_bytes > _PAGE_BYTES:
            break
    return str(parts.page(report, rows, details))
