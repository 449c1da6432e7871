"""`validate`: all that can be checked with no actual output."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gaugeblock.contract.load import Bundle
from gaugeblock.contract.suite import Suite, undeclared
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.kinds import find_kind
from gaugeblock.names import counted
from gaugeblock.provenance.check import bundle_findings
from gaugeblock.provenance.digests import References
from gaugeblock.provenance.recovery import recover
from gaugeblock.run.options import Options
from gaugeblock.run.plan import plan


def validate(paths: Sequence[Path], variant: str | None = None) -> tuple[list[str], list[str]]:
    """What there is to say, and the problems of all the contracts, under every variant that they declare."""
    notes: list[str] = []
    problems: list[str] = []
    contracts: dict[Path, Suite] = {}
    for suite in map(Suite, paths):
        try:
            contracts |= {path: suite for path, _ in suite.contracts if path not in contracts}
        except (GaugeblockError, OSError) as error:
            problems.append(describe(error))
    declared: list[str] = []
    are_valid = []
    for path, suite in contracts.items():
        try:
            notes += recover(path.parent)
            if (bundle := suite.load(path, Options())) is None:
                continue
            declared += bundle.variants
            stored = References(bundle)
            found = [f"{path}: {problem}" for problem in _problems(bundle, stored)]
            notes += (f"{path}: {note}" for note in stored.for_want_of_a_library())
        except (GaugeblockError, OSError) as error:
            found = describe(error).split("\n")
        problems += found
        are_valid.append(not found)
    if not problems and (problem := undeclared(variant, declared)):
        problems.append(problem)
    notes.append(f"{sum(are_valid)} of {counted(len(are_valid), 'contract')} valid")
    return notes, list(dict.fromkeys(problems))  # a fault in a shared file is told once


def _problems(bundle: Bundle, stored: References) -> Iterator[str]:
    findings = bundle_findings(bundle, stored, with_references=True)
    yield from (f"{finding.classification}: {finding.message}" for finding in findings)
    requires = bundle.contract.requires
    is_sealed = bundle.provenance.artifacts or bundle.provenance.artifact_sets
    has_comparisons = any(bundle.by_variant.values())
    if not (has_comparisons or is_sealed or (requires and (requires.files or requires.sources or requires.about))):
        yield "there is nothing to check: no comparisons, no digests and no required files"
    for variant in bundle.by_variant:
        yield from _faults_of_the_plan(bundle.under(variant))


def _faults_of_the_plan(bundle: Bundle) -> Iterator[str]:
    specs = [spec for spec in bundle.comparisons.values() if spec.reference_names()]
    if any(spec.overrides or spec.exclude or (spec.reference and find_kind(spec.kind).split) for spec in specs):
        for job in plan(bundle, Options()).jobs:
            if job.settled and job.settled.classification in ("upstream-contract", "nothing-compared"):
                yield f"{job.settled.classification}: {job.comparison}: {job.settled.message}"
