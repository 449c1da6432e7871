"""Saved JSON reports: their schema, reading them, and merging shards."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from gaugeblock.contract.base import Model
from gaugeblock.contract.document import problems_in
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.names import listing
from gaugeblock.result import PRECEDENCE, REPORT_VERSION, Outcome, Report, Result, Shard
from gaugeblock.storage.source import Root

_REMEDY = "give a file that --report-json wrote"


class SavedReport(Model):
    """The results of one run, in the order of its plan."""

    report_version: Literal[1]
    metadata: str
    actual_root: str
    variant: str | None = None
    overall_result: Outcome
    strict: bool
    unchecked: list[str]
    provenance: list[str]
    rerun: list[str] | None
    remedies: list[str]
    shard: Shard | None
    quantities: list[Result]


def read_report(path: Path) -> Report:
    if not path.exists():
        raise GaugeblockError(f"{path} does not exist; {_REMEDY}")
    try:
        data = json.loads((Root(str(path.parent)) / path.name).read_bytes(), parse_constant=int)
        version = data.get("report_version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > REPORT_VERSION:
            raise GaugeblockError(f"{path}: report_version {version} is newer than this gaugeblock reads; upgrade it")
        saved = dict(SavedReport.model_validate(data))
    except ValidationError as error:
        location, problem = problems_in(SavedReport, error)[0]
        told = ": ".join(filter(None, [".".join(map(str, location)), problem]))
        raise GaugeblockError(f"{path} is not a gaugeblock report ({told}); {_REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise GaugeblockError(f"{path} is not a JSON report ({describe(error)}); {_REMEDY}") from error
    stated, _ = saved.pop("overall_result"), saved.pop("report_version")
    report = Report(**saved)
    is_sound = all((result.result == "fail") == (result.classification != "N/A") for result in report.quantities)
    is_sound &= report.shard is None or len(report.shard.positions) == len(report.quantities)
    if not is_sound or stated != report.overall_result:
        raise GaugeblockError(f"{path} contradicts itself; was it edited?")
    return report


def merge(paths: Sequence[Path]) -> Report:
    """The shards of one plan, in the plan's order; or whole reports, one after another."""
    reports = [read_report(path) for path in paths]
    first, variants = reports[0], {report.variant for report in reports}
    if any(report.shard for report in reports):
        results = _in_plan_order(reports, paths)
    else:
        for report in reports if len(variants) > 1 else ():
            _name_the_variant(report)
        results = [result for report in reports for result in report.quantities]
        _refuse_repeats(reports)
    if first.shard and len(roots := {report.actual_root for report in reports}) > 1:
        first.unchecked.append(f"that the shards saw the same outputs: their actual roots are {listing(sorted(roots))}")
    is_one_run = first.shard is not None or all(report.rerun == first.rerun for report in reports)

    def gathered(field: str) -> list[str]:
        return list(dict.fromkeys(line for report in reports for line in getattr(report, field)))

    return Report(
        first.metadata,
        first.actual_root,
        results,
        any(report.strict for report in reports),
        gathered("unchecked"),
        gathered("provenance"),
        first.rerun if is_one_run else None,
        gathered("remedies"),
        variant=first.variant if len(variants) == 1 else None,
    )


def _refuse_repeats(reports: list[Report]) -> None:
    """A result with no kind is about a whole bundle, and each report of that bundle may have it."""
    quantities = [
        (report.metadata, report.actual_root, result.quantity)
        for report in reports
        for result in report.quantities
        if result.kind
    ]
    if len(set(quantities)) < len(quantities):
        raise GaugeblockError("these reports repeat a quantity of one run; give each report once")


def _name_the_variant(report: Report) -> None:
    """Among the results of other variants, each of its own says whose it is."""
    if report.variant:
        for result in report.quantities:
            result.quantity += f" [{report.variant}]"
        report.provenance = [f"[{report.variant}] {line}" for line in report.provenance]
        report.unchecked = [f"[{report.variant}] {line}" for line in report.unchecked]


def _without_references(shard: Shard) -> str:
    """A plan's fingerprint is that of its contracts and options, a dash, and that of its references."""
    return shard.plan.partition("-")[0]


def _in_plan_order(reports: list[Report], paths: Sequence[Path]) -> list[Result]:
    lead, lead_path, variant = next(
        (report.shard, path, report.variant) for report, path in zip(reports, paths, strict=True) if report.shard
    )
    seen: dict[int, Path] = {}
    placed: dict[int, Result] = {}
    for report, path in zip(reports, paths, strict=True):
        shard = report.shard
        if report.variant != variant:
            problem = f"{path} is of the variant {report.variant or '(none)'}, and {lead_path} of {variant or '(none)'}"
            raise GaugeblockError(f"{problem}; merge each variant's shards first, and then the merged reports")
        if shard is None or (_without_references(shard), shard.count) != (_without_references(lead), lead.count):
            raise GaugeblockError(f"{path} is not a shard of the same plan as {lead_path}")
        if shard.plan != lead.plan:
            raise GaugeblockError(f"{path} and {lead_path} were made against different references; run them again")
        if shard.index in seen:
            raise GaugeblockError(f"shard {shard.index}/{shard.count} is repeated: {seen[shard.index]} and {path}")
        seen[shard.index] = path
        for position, result in zip(shard.positions, report.quantities, strict=True):
            # Every shard checks the bundle as a whole; the worst of what they found stands.
            placed[position] = min(
                placed.get(position, result), result, key=lambda each: PRECEDENCE[each.classification]
            )
    if missing := [f"{index}/{lead.count}" for index in range(1, min(lead.count, 100_000) + 1) if index not in seen]:
        raise GaugeblockError(f"shard {listing(missing)} is missing; a part of the plan has no result")
    return [placed[position] for position in sorted(placed)]
