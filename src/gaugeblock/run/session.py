"""One run of `verify`: load, plan, select, run commands, execute, check provenance, report."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gaugeblock.contract.base import Run
from gaugeblock.contract.discover import discover
from gaugeblock.contract.load import Bundle, load
from gaugeblock.errors import ContractError, GaugeblockError
from gaugeblock.names import listing, suggestion
from gaugeblock.placeholders import hide
from gaugeblock.provenance.check import check_bundle, left_unchecked
from gaugeblock.provenance.recovery import recover
from gaugeblock.result import Classification, Finding, Report, Result, Shard
from gaugeblock.run.execute import Progress, execute
from gaugeblock.run.execute.typos import TypoCheck
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.run.plan import AnyJob, plan, roots, secrets_of
from gaugeblock.storage.source import join


@dataclass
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


@dataclass
class Part:
    """One bundle's share of the plan."""

    bundle: Bundle
    options: Options
    has_globs: bool = True
    everything: list[AnyJob] = field(default_factory=list)
    selected: list[AnyJob] = field(default_factory=list)
    commands: list[Check] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.replan()

    def replan(self) -> None:
        wanted = set(self.options.quantities)
        self.everything = plan(self.bundle, self.options, self.has_globs)
        self.selected = [job for job in self.everything if not wanted or wanted & job.answers_to()]
        self.typos = TypoCheck(self.everything)
        self.secrets = secrets_of(self.everything)

    def named(self, name: str) -> str:
        return join(self.bundle.prefix, name)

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
        wanted = set(self.options.quantities)
        asked_for = [job for job in self.everything if wanted & {"run", f"{job.comparison}:run", self.named("run")}]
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
        if result and self.secrets:
            hide(result, self.secrets)
        return result

    def entries(self) -> Iterator[AnyJob | Check]:
        wanted, contract = set(self.options.quantities), self.bundle.contract
        yield from self.selected
        yield from self.commands
        for name, reason in contract.not_validated.items():
            if not wanted or wanted & {name, self.named(name)}:
                yield Check.of(Result(self.named(name), None, "not-validated", message=reason))
        if not contract.comparisons:
            problem = "there is nothing to compare, so nothing can pass"
            yield Check.failing(self.named("contract"), "nothing-compared", problem)
        if (
            (self.selected or not wanted)
            and self.options.validate_artifacts
            and (contract.provenance or contract.requires)
        ):
            yield Check(self.named("provenance"), lambda: check_bundle(self.bundle, self.options))


Entry = tuple[Part, AnyJob | Check] | tuple[None, Check]
_DRIFT = ("schema-mismatch", "id-mismatch", "unit-or-coordinate-mismatch", "content-mismatch", "tolerance-failure")


class Session:
    def __init__(
        self, metadata: str, options: Options, bundles: Sequence[Bundle] | None = None, has_globs: bool = True
    ) -> None:
        """`bundles` stands in for the contracts at `metadata`. Without `has_globs`, each path in them is literal."""
        self.metadata, self.options = metadata, options
        self.remarks: list[str] = []
        self.notes: list[str] = []
        self.problems: list[Check] = []
        self._invalid: list[Path] = []
        self.parts = [Part(bundle, options, has_globs) for bundle in (self._load() if bundles is None else bundles)]
        self._check_options()
        self._check_names()

    def _load(self) -> Iterator[Bundle]:
        is_folder = os.path.isdir(self.metadata)
        for path, prefix in discover(Path(self.metadata)):
            self.notes += recover(path.parent)
            try:
                yield load(path, self.options, prefix)
            except ContractError as error:
                if not is_folder:
                    raise
                self._invalid.append(path)
                findings = (Finding("upstream-contract", line) for line in str(error).splitlines())
                self.problems.append(Check.of(Result.failure(join(prefix, path.name), None, *findings)))

    def _check_options(self) -> None:
        options, dialects = self.options, [part.bundle.dialect for part in self.parts]
        if options.jobs < 0 or (options.shard and not 1 <= options.shard[0] <= options.shard[1]):
            raise GaugeblockError("jobs cannot be negative, and a shard is I of N with I from 1 to N")
        if "" in options.replace:
            raise GaugeblockError("replace: the real string cannot be empty")
        if (options.relative, options.absolute) != (None, None) and not any(
            d.takes_tolerance_options for d in dialects
        ):
            raise GaugeblockError("--relative and --absolute are for files that store no tolerance; edit the contract")
        if options.producer is not None and not any(dialect.takes_producer for dialect in dialects):
            raise GaugeblockError("--producer is for parser fixtures; in a contract, use 'run'")

    def _check_names(self) -> None:
        if self.options.quantities:
            known = {name for part in self.parts for name in part.answers_to()}
            planned = dict.fromkeys(job.quantity for part in self.parts for job in part.everything)
            for name in dict.fromkeys(self.options.quantities):
                if name not in known:
                    problem = f"no quantity is named {name!r} (there are: {listing(planned)}){suggestion(name, known)}"
                    self.problems.append(Check.failing(name, "upstream-contract", problem))
        uses = Counter(job.quantity for part in self.parts for job in part.selected)
        for name in (name for name, count in uses.items() if count > 1):
            self.problems.append(Check.failing(name, "upstream-contract", f"two quantities are named {name!r}"))

    def run_commands(self, refusal: str | None = None) -> None:
        """Commands run one at a time and before any comparison, so that nothing disturbs their timing."""
        for part in self.parts:
            part.run_commands(refusal or (None if self.options.run else "its command is executed only with --run"))

    def entries(self) -> list[Entry]:
        planned: list[Entry] = [(part, entry) for part in self.parts for entry in part.entries()]
        return [*planned, *((None, problem) for problem in self.problems)]

    def results(self, entries: Sequence[Entry], progress: Progress | None = None) -> list[Result | None]:
        jobs = [(part, entry) for part, entry in entries if part and not isinstance(entry, Check)]
        for (part, job), verdict in zip(jobs, execute([job for _, job in jobs], self.options, progress), strict=True):
            part.typos.remember(job, verdict)
        return [entry[0].result(entry[1]) if entry[0] is not None else entry[1].make() for entry in entries]

    def verify(self, progress: Progress | None = None) -> Report:
        self.run_commands()
        entries = self.entries()
        positions = self._positions(entries)
        try:
            made = zip(positions, self.results([entries[position] for position in positions], progress), strict=True)
        except GaugeblockError as error:
            check = Check.failing("scheduler", "environment", str(error))
            return self.report([((None, check), check.make())])
        results = {position: result for position, result in made if result}
        report = self.report([(entries[position], result) for position, result in results.items()])
        if self.options.shard:
            report.shard = Shard(*self.options.shard, self._fingerprint(entries), list(results))
        return report

    def report(self, results: Sequence[tuple[Entry, Result | None]]) -> Report:
        report = Report(self.metadata, self.options.actual_root, [result for _, result in results if result])
        report.strict, report.provenance = self.options.strict, [*self.notes]
        report.unchecked += self.remarks
        if os.path.exists(self.metadata):  # a contract drafted in memory has no command to offer
            self._advise(report, [(entry, result) for entry, result in results if result and result.result == "fail"])
        return report

    def _advise(self, report: Report, failures: list[tuple[Entry, Result]]) -> None:
        report.unchecked += [note for part in self.parts for note in left_unchecked(part.bundle, self.options)]
        report.rerun = ["verify", *self.options.as_arguments(self.metadata)]
        if not failures:
            return
        from gaugeblock.provenance.explain import how_to_accept, what_moved

        for part in {id(part): part for (part, _), _ in failures if part}.values():
            report.provenance += what_moved(part.bundle, self.options)
        drifted = {
            id(part): part.bundle
            for (part, entry), result in failures
            if part and isinstance(entry, Job) and result.classification in _DRIFT and not result.lost
            if part.bundle.dialect.changed_by or not entry.spec.not_a_copy()
        }
        advice = (how_to_accept(bundle, self.metadata, self.options) for bundle in drifted.values())
        report.remedies += dict.fromkeys(filter(None, advice))

    def _positions(self, entries: Sequence[Entry]) -> list[int]:
        """Jobs are dealt to the shards in turn."""
        index, count = self.options.shard or (1, 1)
        turns = iter(range(len(entries)))
        return [
            n for n, (_, entry) in enumerate(entries) if isinstance(entry, Check) or next(turns) % count == index - 1
        ]

    def _fingerprint(self, entries: Sequence[Entry]) -> str:
        """Equal for shards of one plan, wherever each machine keeps the files. The references' comes second."""
        from gaugeblock.provenance.fingerprint import fingerprint, reference_digests

        options = self.options
        settings = (options.relative, options.absolute, options.strict, options.validate_artifacts, options.run)
        contracts = [part.bundle.document.data for part in self.parts]
        described = (contracts, [entry.quantity for _, entry in entries], settings, options.reference_root is None)
        references = [
            reference_digests(part.bundle, options, {job.comparison for job in part.selected}) for part in self.parts
        ]
        return f"{fingerprint(described)}-{fingerprint(references)}"

    def reads(self, path: str) -> bool:
        """Whether a path is one of this run's inputs, would become one, or may be one."""
        from gaugeblock.run.inputs import is_input, is_someones_file, may_be_named

        target = os.path.realpath(path)
        given = list(filter(None, (self.options.actual_root, self.options.reference_root)))
        folders = [str(contract.parent) for contract in self._invalid]
        for part in self.parts:
            reference_root, actual_root = roots(part.bundle, self.options)
            folders.append(str(part.bundle.folder))
            if part.has_globs:  # else the root may be just the folder of one file
                folders.append(reference_root.path)
            if any(not job.actual_names for job in part.everything):  # such a job may read anything there
                folders.append(actual_root.path)
        if is_someones_file(target, folders):
            return True
        if os.path.exists(target) and any(may_be_named(target, contract, given) for contract in self._invalid):
            return True
        return any(is_input(target, part.bundle, self.options, part.everything) for part in self.parts)
