"""`calibrate`: from runs that are known to be good, the tightest tolerance for each term that passes them all."""

from collections.abc import Sequence

from gaugeblock.commands.proposals import WHEN_WIDE, WHEN_WITHHELD, Calibration
from gaugeblock.contract.rewrite import to_yaml
from gaugeblock.errors import GaugeblockError
from gaugeblock.names import counted
from gaugeblock.render.wording import printable
from gaugeblock.run.options import Options
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session

_Contracts = dict[str, dict[str, Calibration]]  # by the contract's path, and then by the comparison's name


def calibrate(metadata: str, options: Options, runs: Sequence[str], margin: float) -> tuple[list[str], int]:
    """Contract text, and the exit code: 1 if a tolerance is withheld."""
    contracts, remarks = _learned(metadata, options, runs)
    calibrations = [each for comparisons in contracts.values() for each in comparisons.values()]
    if not any(each.has_numbers for each in calibrations):
        raise GaugeblockError("there are no numbers to calibrate in these comparisons")
    for quantity, place in (item for each in calibrations for item in each.wide.items()):
        remarks.append(f"CHECK {quantity}: the runs differ at {place} by more than round-off. {WHEN_WIDE}")
    lines = _comments(
        f"The tightest tolerances that pass {counted(len(runs), 'run')} with a margin of {margin:g}.",
        "Put each in place of its comparison's own, then check the result with 'gaugeblock audit'.",
        *remarks,
    )
    code = 0
    for n, (path, comparisons) in enumerate(contracts.items()):
        proposals = {name: each.proposal(len(runs), margin) for name, each in comparisons.items()}
        if n:
            lines.append("---")
        lines += _comments(path)
        if withheld := [f"WITHHELD {name}: {why}." for name, each in proposals.items() for why in each.withheld]:
            lines, code = lines + _comments(*withheld, WHEN_WITHHELD), 1
        keys = {name: each.keys for name, each in proposals.items() if each.keys}
        proposed: dict[str, object] = {"comparisons": keys}
        if options.variant:  # these runs say nothing of the other platforms
            proposed = {"variants": {options.variant: proposed}}
        lines += to_yaml(proposed).split("\n")[:-1]
    return lines, code


def _comments(*texts: str) -> list[str]:
    return [f"# {printable(text)}" for text in texts]


def _learned(metadata: str, options: Options, runs: Sequence[str]) -> tuple[_Contracts, list[str]]:
    contracts: _Contracts = {}
    left_out: dict[str, None] = {}
    for run in runs:
        session = Session(metadata, options._replace(actual_root=run))
        for result in filter(None, (check.make() for check in session.problems)):
            raise GaugeblockError(str(result.message))
        for part, job in [(each, job) for each in session.parts for job in each.selected]:
            is_skipped = job.settled is not None and job.settled.result != "fail"
            if is_skipped or job.spec.reference is None or not job.spec.can_be_calibrated:
                left_out[f"{job.quantity} is left out: it is skipped, or has no tolerance to calibrate"] = None
                continue
            comparisons = contracts.setdefault(str(part.bundle.document.path), {})
            _learn(comparisons.setdefault(job.comparison, Calibration()), job, run)
    return contracts, list(left_out)


def _learn(calibration: Calibration, job: AnyJob, run: str) -> None:
    for finding in calibration.learn(job).result.findings:
        if finding.classification != "tolerance-failure":
            raise GaugeblockError(
                f"{run} passes under no tolerance: {job.quantity}: {finding.classification}: {finding.message}"
            )
