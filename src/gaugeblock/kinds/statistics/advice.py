"""The contract for a table that agrees at first and then diverges exponentially, as a chaotic run does."""

import json
from collections.abc import Iterator
from contextlib import suppress
from statistics import median
from typing import Any

from gaugeblock.contract.window import LAST
from gaugeblock.errors import JobError
from gaugeblock.formats.batch import Table
from gaugeblock.judge.growth import follows, tenfold_rows
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.trace import Series
from gaugeblock.kinds.statistics.spec import StatisticsSpec, unsuited_keys
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.names import listing
from gaugeblock.vectors import Array

_MOST_TERMS = 40
_LEAST_AGREEING_ROWS = 4
_SHARE_KEPT = 0.75  # of the rows that agree; another good run may part from the reference a little sooner
_FIRST_COLUMNS = 3  # among which a clock is looked for


def advise_on_chaos(columns: Columns, reference: Table, ledger: Ledger) -> None:
    """Only where nothing else is wrong, and every failing column shows it: the advice must hide no other change."""
    if LAST in columns.window.values() or not (found := ledger.failing_series(_MOST_TERMS, _LEAST_AGREEING_ROWS)):
        return
    failing, by_term = found
    names, samples = [term.name for term in by_term], list(by_term.values())
    first = min(int(series.position[0]) for series in samples)
    if failing - first < _LEAST_AGREEING_ROWS or any(name not in columns.numbers for name in names):
        return
    if (rows := _common_tenfold(samples)) is None or not (clock := _clock(columns, reference, names)):
        return
    axis, times = clock
    last_kept = first + int(_SHARE_KEPT * (failing - first - 1))
    tenfold = rows * float(times[failing] - times[first]) / (failing - first)
    names = [name for name in reference.names if name in names]
    ledger.hint(
        f"{listing(names)}: the runs agree at first and then diverge exponentially from round-off "
        f"(tenfold every {tenfold:.3g} in {axis}), as chaotic runs do"
    )
    for hint in _contract(columns, names, axis, times.item(last_kept)):
        ledger.hint(hint)


def _contract(columns: Columns, names: list[str], axis: str, parting: float) -> Iterator[str]:
    spec = columns.spec
    bounds = columns.window.get(axis)
    low, high = bounds if isinstance(bounds, tuple) else (None, None)
    start, rest = {**columns.window, axis: [low, parting]}, {**columns.window, axis: [parting, high]}
    yield f"for the first steps, give this comparison window: {_flow(start)}"
    yield f"for the rest, add a comparison: {_flow(_statistics_keys(spec, names, rest))}"
    if others := [name for name in (*columns.numbers, *columns.texts) if name not in (*names, axis)]:
        key = f"value_columns: {_flow(others)}"
        if spec.values is None:
            key = f"ignore_columns: {_flow([*spec.ignore_columns, *names])}"
        yield f"for {listing(others)}, where the runs agree throughout, keep a copy of this comparison with {key}"


def _common_tenfold(samples: list[Series]) -> float | None:
    tenfolds = [tenfold_rows(series) for series in samples]
    leaders = [series for series, rows in zip(samples, tenfolds, strict=True) if rows]
    others = [series for series, rows in zip(samples, tenfolds, strict=True) if not rows]
    if leaders and all(any(follows(series, leader) for leader in leaders) for series in others):
        return median(filter(None, tenfolds))
    return None


def _clock(columns: Columns, reference: Table, failing: list[str]) -> tuple[str, Array] | None:
    """A column that rises from each row to the next. A table of several series, one below another, has none."""
    if len(columns.keys) > 1 or columns.interpolated:  # uneven steps would weight a mean wrongly
        return None
    for name in columns.keys or [*columns.window, *reference.names[:_FIRST_COLUMNS]]:
        if name not in failing and name not in reference.known_text:
            with suppress(JobError):
                values = reference.whole({name: False}).columns[name].values
                if values.dtype.kind in "iuf" and (values[1:] > values[:-1]).all():
                    return name, values
    return None


def _statistics_keys(spec: TableSpec, names: list[str], window: dict[str, Any]) -> dict[str, Any]:
    """Those of the table's keys that the other kind has too."""
    kept = StatisticsSpec.model_fields.keys() - {"kind", "about", "run", "ignore_columns", "value_columns", "window"}
    if any(unsuited_keys(each) for each in (spec.tolerance, *spec.tolerances.values()) if each):
        kept -= {"tolerance", "tolerances"}
    keys = spec.model_dump(mode="json", include=kept, exclude_unset=True, exclude_defaults=True)
    return {"kind": "statistics", **keys, "value_columns": names, "window": window}


def _flow(keys: Any) -> str:
    """One line that a contract takes, be it YAML or JSON."""
    return json.dumps(keys, ensure_ascii=False)
