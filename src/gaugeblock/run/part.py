"""One contract's share of a run: its jobs, its commands, and the results about it as a whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gaugeblock.contract.base import Run
from gaugeblock.contract.load import Bundle
from gaugeblock.placeholders import hide
from gaugeblock.provenance.check import check_bundle, left_unchecked
from gaugeblock.result import Classification, Finding, Result
from gaugeblock.run.execute.typos import TypoCheck
from gaugeblock.run.options import Options
from gaugeblock.run.plan import AnyJob, plan, roots, secrets_of
from gaugeblock.run.selection import Selection
from gaugeblock.storage.source import join

_UNMATCHED = (
    "the glob matches this output, which has no reference; if it needs none, "
    "add it to 'exclude' or set 'unmatched_actuals: ignore'"
)


@dataclass(eq=False, repr=False)
class Check:
    """A result about a whole bundle. Every shard has it, and it may have nothing to say."""

    quantity: str
    make: Callable[[], Result | None]

    @classmethod
    def of(cls, result: Result) -> "Check":
        return cls(result.quantity, lambda: result)

    @classmethod
    def failing(cls, quantity: str, classification: Classification, message: str) -> "Check":
        return cls.of(Result.failure(quantity, None, Finding(classification, message)))


@dataclass(eq=False, repr=False)
class Part:
    """One bundle's share of the plan."""

    bundle: Bundle
    options: Options
    has_globs: bool = True
    selection: Selection = field(default_factory=Selection)
    everything: list[AnyJob] = field(default_factory=list)
    selected: list[AnyJob] = field(default_factory=list)
    commands: list[Check] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.replan()

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self.selected = [job for job in self.everything if selection.is_everything or selection.picks(job.answers_to())]

    def replan(self) -> None:
        self.everything, self.left_out = plan(self.bundle, self.options, self.has_globs)
        self.select(self.selection)
        self.typos = TypoCheck(self.everything)
        self.secrets = secrets_of(self.everything)

    def named(self, name: str) -> str:
        return join(self.bundle.prefix, name)

    def _asks_for(self, *names: str) -> bool:
        return not self.selection.is_everything and self.selection.asks_for([*names, *map(self.named, names)])

    def unchecked(self) -> list[str]:
        """What the run leaves out of this bundle, beyond what each result says."""
        compared = dict.fromkeys(job.comparison for job in self.selected)
        notes = [f"{self.named(name)}: {note}" for name in compared for note in self.left_out[name].notes()]
        return [*notes, *left_unchecked(self.bundle, self.options)]

    def answers_to(self) -> set[str]:
        others = [*self.bundle.contract.not_validated, *(name for name, _, _ in self.runs(self.everything))]
        return {*others, *map(self.named, others), *(name for job in self.everything for name in job.answers_to())}

    def runs(self, jobs: list[AnyJob]) -> Iterator[tuple[str, Run, str | None]]:
        """The commands that these jobs need: each one's name, and the comparison that it serves if not all."""
        live = {job.comparison for job in jobs if not job.settled or job.settled.result != "not-validated"}
        if self.bundle.contract.run and (live or not self.everything):
            yield "run", self.bundle.contract.run, None
        for name, spec in self.bundle.comparisons.items():
            if spec.run and name in live:
                yield f"{name}:run", spec.run, name

    def run_commands(self, refusal: str | None) -> None:
        asked_for = [job for job in self.everything if self._asks_for("run", f"{job.comparison}:run")]
        runs = list(self.runs(self.selected + asked_for))
        if refusal or not runs:
            self.commands = [
                Check.of(Result(self.named(n), "run", "not-validated", message=refusal)) for n, _, _ in runs
            ]
            return
        from gaugeblock.run.execute.command import fail_if_stale, file_states, run_command

        actual_root = roots(self.bundle, self.options)[1]
        untouched = {}
        for name, run, comparison in runs:
            before = file_states(actual_root)
            self.commands += map(Check.of, run_command(run, self.named(name), actual_root, str(self.bundle.folder)))
            untouched[comparison] = {
                file for file, state in file_states(actual_root).items() if before.get(file) == state
            }
        self.replan()
        for job in self.selected:
            if (stale := untouched.get(job.comparison, untouched.get(None))) is not None:
                fail_if_stale(job, stale)

    def result(self, entry: AnyJob | Check) -> Result | None:
        """A job's must have been given to `typos` first."""
        result = entry.make() if isinstance(entry, Check) else self.typos.result(entry)
        if result and not isinstance(entry, Check) and entry.is_unmatched and result.result == "fail":
            result.hints = [_UNMATCHED]
        if result and self.secrets:
            hide(result, self.secrets)
        return result

    def entries(self) -> Iterator[AnyJob | Check]:
        contract = self.bundle.contract
        yield from self.selected
        yield from self.commands
        for name, reason in contract.not_validated.items():
            if self.selection.picks([name, self.named(name)]):
                yield Check.of(Result(self.named(name), None, "not-validated", message=reason))
        if not self.bundle.comparisons:
            problem = f"{self.bundle.document.path} has nothing to compare, so nothing can pass; add 'comparisons'"
            yield Check.failing(self.named("contract"), "nothing-compared", problem)
        is_picked = self.selected or self.selection.is_everything
        if is_picked and self.options.validate_artifacts and (contract.provenance or contract.requires):
            yield Check(self.named("provenance"), lambda: check_bundle(self.bundle, self.options))


Entry = tuple[Part, AnyJob | Check] | tuple[None, Check]
