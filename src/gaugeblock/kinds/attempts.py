"""The one driver of a comparator: attempts, each with a fresh ledger, until one has assumed nothing wrong."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import JobError
from gaugeblock.judge.assumptions import Assumptions, WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds import find_kind
from gaugeblock.result import Result
from gaugeblock.run.job import Job

AnyLedger = TypeVar("AnyLedger", bound=Ledger)
_MOST_ATTEMPTS = 10  # each assumption is corrected once, bar a salt, which two would have to collide under


def compare(job: Job[Comparison], new_ledger: Callable[[Comparison, Assumptions], AnyLedger]) -> tuple[AnyLedger, bool]:
    """The last attempt's ledger, and whether the comparator got to the end."""
    comparator, assumptions = find_kind(job.spec.kind).function("compare"), Assumptions()
    for _ in range(_MOST_ATTEMPTS):
        ledger = new_ledger(job.spec, assumptions)
        try:
            with ledger.accounts.open_files:
                comparator(job, ledger)
            ledger.assessor.confirm_assumptions()
        except WrongAssumptionError as error:
            assumptions = assumptions.revised(error)
        except JobError as error:
            ledger.fail(error.finding.classification, error.finding.message)
            return ledger, False
        else:
            return ledger, True
    raise JobError(
        "environment", f"the files read differently in each of {_MOST_ATTEMPTS} attempts; are they changing?"
    )


def illustrate(job: Job[Comparison], result: Result) -> None:
    """Add to a failure what only its report needs. The verdict stands even if the files cannot be read again."""
    kind = find_kind(job.spec.kind)
    if kind.illustrate and job.options.illustrate:
        with suppress(JobError, OSError):
            kind.function("illustrate")(job, result)
