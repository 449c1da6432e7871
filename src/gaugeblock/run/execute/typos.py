"""A name in the contract that matches nothing in any of its comparison's files is an error, never a weaker check."""

from collections.abc import Sequence

from gaugeblock.names import suggestion
from gaugeblock.result import Finding, Result
from gaugeblock.run.execute.one import Verdict, run_job
from gaugeblock.run.plan import AnyJob


class TypoCheck:
    """Knows one bundle's whole plan, so that a shard or a single quantity gets the verdict that a full run would."""

    def __init__(self, plan: Sequence[AnyJob]) -> None:
        self._siblings: dict[str, list[AnyJob]] = {}
        for job in plan:
            self._siblings.setdefault(job.comparison, []).append(job)
        self._verdicts: dict[int, Verdict] = {}
        self._is_typo: dict[tuple[str, str, str], bool] = {}

    def remember(self, job: AnyJob, verdict: Verdict) -> None:
        self._verdicts[id(job)] = verdict

    def result(self, job: AnyJob) -> Result:
        result, unmatched, names = self._verdicts[id(job)]
        for key, name in sorted(unmatched):
            if (job.comparison, key, name) not in self._is_typo:
                siblings = self._siblings[job.comparison]
                self._is_typo[job.comparison, key, name] = not any(self._matches(each, key, name) for each in siblings)
            if self._is_typo[job.comparison, key, name]:
                result.add(Finding("upstream-contract", _problem(key, name, names)))
        return result

    def _matches(self, job: AnyJob, key: str, name: str) -> bool:
        """A job that failed before it could look is given the benefit of the doubt."""
        if (key, name) not in job.spec.must_match():
            return False
        if id(job) not in self._verdicts:
            has_no_actual = job.reference_name is not None and not job.options.actual_root
            self.remember(job, run_job(job.on_its_reference() if has_no_actual else job))
        result, unmatched, _ = self._verdicts[id(job)]
        return (key, name) not in unmatched and result.result != "not-validated"


def _problem(key: str, name: str, names: Sequence[str]) -> str:
    if key in ("read", "reference_read"):
        return f"{key}: the format of these files takes no {name!r} under this kind; remove it"
    return f"{key}: {name!r} matches nothing{suggestion(name, names) or '; correct or remove it'}"
