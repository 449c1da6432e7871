"""`validate`: all that can be checked with no actual output."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gaugeblock.contract.discover import discover
from gaugeblock.contract.load import Bundle, load
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.kinds import find_kind
from gaugeblock.names import counted
from gaugeblock.provenance.check import bundle_findings
from gaugeblock.provenance.digests import References
from gaugeblock.provenance.recovery import recover
from gaugeblock.run.options import Options
from gaugeblock.run.plan import plan


def validate(paths: Sequence[Path]) -> tuple[list[str], list[str]]:
    """What there is to say, and the problems of all the contracts."""
    notes: list[str] = []
    problems: list[str] = []
    contracts: dict[Path, None] = {}
    for path in paths:
        try:
            contracts.update(dict.fromkeys(contract for contract, _ in discover(path)))
        except (GaugeblockError, OSError) as error:
            problems.append(describe(error))
    valid = 0
    for path in contracts:
        try:
            notes += recover(path.parent)
            bundle = load(path)
            stored = References(bundle)
            found = [f"{path}: {problem}" for problem in _problems(bundle, stored)]
            notes += (f"{path}: {note}" for note in stored.for_want_of_a_library())
        except (GaugeblockError, OSError) as error:
            found = [describe(error)]
        problems += found
        valid += not found
    return [*notes, f"{valid} of {counted(len(contracts), 'contract')} valid"], problems


def _problems(bundle: Bundle, stored: References) -> Iterator[str]:
    findings = bundle_findings(bundle, stored, with_references=True)
    yield from (f"{finding.classification}: {finding.message}" for finding in findings)
    contract, requires = bundle.contract, bundle.contract.requires
    is_sealed = bundle.provenance.artifacts or bundle.provenance.artifact_sets
    if not (contract.comparisons or is_sealed or (requires and (requires.files or requires.sources or requires.about))):
        yield "there is nothing to check: no comparisons, no digests and no required files"
    specs = [spec for spec in bundle.comparisons.values() if spec.reference_names()]
    if any(spec.overrides or (spec.reference and find_kind(spec.kind).split) for spec in specs):
        for job in plan(bundle, Options()):
            if job.settled and job.settled.classification == "upstream-contract":
                yield f"upstream-contract: {job.comparison}: {job.settled.message}"
