"""Document-parser fixtures: `NAME.expected.json` beside `NAME.input.EXT`."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from gaugeblock.contract.base import Count, Model, Names, Number, Positive
from gaugeblock.contract.document import Document
from gaugeblock.errors import GaugeblockError
from gaugeblock.harnesses import FIXTURE_SUFFIX
from gaugeblock.run.options import Options
from gaugeblock.shell import words_of

_ENFORCE = "ZSGDP_REGRESSION_PERF"
_METRICS = "$.quality_report.metrics"
_RULES = {
    "quality_score_min": ("$.quality_report.score", "min"),
    "quality_score_max": ("$.quality_report.score", "max"),
    **{
        f"{thing}_count{form}": (f"$.{thing}s", "count")
        for thing in ("element", "table", "figure")
        for form in ("", "_range")
    },
    "chunk_count_min": ("$.chunks", "count"),
    "chunk_count_max": ("$.chunks", "count"),
    "blocking_failures": ("$.quality_report.has_blocking_failures", "equals"),
    "must_contain_markdown": ("$.markdown", "contains"),
    "must_not_contain_markdown": ("$.markdown", "not_contains"),
    "must_contain_quality_metrics": (_METRICS, "has_keys"),
    "parser_disagreement_rate_max": (f"{_METRICS}.parser_disagreement_rate", "max"),
    "repair_resolution_rate_min": (f"{_METRICS}.repair_resolution_rate", "min"),
}


class Expectations(Model):
    quality_score_min: Number | None = None
    quality_score_max: Number | None = None
    element_count: Count | None = None
    element_count_range: tuple[Count, Count] | None = None
    table_count: Count | None = None
    table_count_range: tuple[Count, Count] | None = None
    figure_count: Count | None = None
    figure_count_range: tuple[Count, Count] | None = None
    chunk_count_min: Count | None = None
    chunk_count_max: Count | None = None
    blocking_failures: bool | None = None
    must_contain_markdown: Names = []
    must_not_contain_markdown: Names = []
    must_contain_quality_metrics: Names = []
    parser_disagreement_rate_max: Number | None = None
    repair_resolution_rate_min: Number | None = None


class Performance(Model):
    repeats: Annotated[Count, Field(ge=1)] = 2
    max_elapsed_seconds: Positive | None = None
    min_pages_per_second: Positive | None = None
    always_enforce: bool = False


class Fixture(Model):
    name: str
    config: Any = None
    selected_parsers: Names | None = None
    tolerances: Expectations | None = None
    performance: Performance | None = None


def translate(document: Document, options: Options, prefix: str) -> dict[str, Any]:
    fixture = document.require(Fixture)
    stem = document.path.name.removesuffix(FIXTURE_SUFFIX)
    output = f"{stem}.json"
    comparison: dict[str, Any] = {
        "kind": "assert",
        "actual": output,
        "checks": list(_checks(fixture.tolerances or Expectations())),
    }
    if fixture.performance and not comparison["checks"]:
        comparison["checks"] = [{"select": "$.pages", "type": "list"}]
    contract: dict[str, Any] = {"about": {"name": fixture.name}, "comparisons": {stem: comparison}}
    if options.producer is not None:
        command = _command(options.producer, document, fixture, stem)
        comparison["run"] = {"command": command, **_floors(fixture.performance, output)}
    elif fixture.performance:
        contract["not_validated"] = {f"{stem}:performance": "timing needs --run and --producer"}
    return contract


def _checks(expectations: Expectations) -> Iterator[dict[str, Any]]:
    for key, value in expectations.model_dump(mode="json", exclude_defaults=True).items():
        select, rule = _RULES[key]
        bound = {"chunk_count_min": [value, None], "chunk_count_max": [0, value]}.get(key, value)
        check = {"select": select, rule: bound, "reason": key}
        if rule == "count":
            check["type"] = "list"
        elif select == "$.markdown":
            check["type"] = "string"
        yield check


def _command(producer: str, document: Document, fixture: Fixture, stem: str) -> list[str]:
    folder = document.path.parent
    inputs = [path for path in folder.iterdir() if path.name.startswith(f"{stem}.input.")]
    if len(inputs) != 1:
        document.complain([], f"the producer needs exactly one {stem}.input.* beside this file, not {len(inputs)}")
        document.raise_problems()
    config = fixture.config
    values = {
        "input": str(inputs[0].resolve()),
        "output": f"${{ACTUAL_ROOT}}/{stem}.json",
        "config": _as_found(config, folder) if isinstance(config, str) else json.dumps(config or {}),
        "parsers": ",".join(fixture.selected_parsers or []),
    }
    try:
        words = words_of(producer)
    except ValueError as error:
        raise GaugeblockError(f"--producer: {error}") from error
    # Placeholders are filled after the split, so a name with blanks or quotes stays one argument.
    placeholder = re.compile(r"\{(input|output|config|parsers)\}")
    return [placeholder.sub(lambda match: values[match[1]], _as_found(word, Path())) for word in words]


def _as_found(word: str, folder: Path) -> str:
    """The command runs in the actual root, so a file named from elsewhere gets its full path."""
    return os.path.abspath(folder / word) if os.path.isfile(folder / word) else word


def _floors(performance: Performance | None, output: str) -> dict[str, Any]:
    if performance is None:
        return {}
    skip = {"reason": f"performance floors need always_enforce or {_ENFORCE}=1", "unless_env": {_ENFORCE: "1"}}
    return {
        "repeats": performance.repeats,
        "warm_ups": 1,
        "max_seconds": performance.max_elapsed_seconds,
        "min_rate": performance.min_pages_per_second,
        "work_from": {"count": "$.pages", "actual": output},
        "skip_floors": None if performance.always_enforce else skip,
    }
