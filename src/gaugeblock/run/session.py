"""One run of `verify`: load, plan, select, run commands, execute, check provenance, report."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaugeblock.contract.load import Bundle
from gaugeblock.contract.suite import Suite, undeclared
from gaugeblock.errors import ContractError, GaugeblockError
from gaugeblock.names import listing, suggestion
from gaugeblock.provenance.recovery import recover
from gaugeblock.result import Finding, Report, Result, Shard
from gaugeblock.run.execute import Progress, execute
from gaugeblock.run.options import Options
from gaugeblock.run.part import Check, Entry, Part
from gaugeblock.run.selection import Selection
from gaugeblock.run.shards import plan_fingerprint, positions_in_shard
from gaugeblock.storage.source import join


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
        if bundles is None:
            self._check_variant()
        self._check_options()
        self._select()

    def _load(self) -> Iterator[Bundle]:
        is_folder, suite = os.path.isdir(self.metadata), Suite(Path(self.metadata))
        for path, prefix in suite.contracts:
            self.notes += recover(path.parent)
            try:
                if bundle := suite.load(path, self.options, prefix):
                    yield bundle
            except ContractError as error:
                if not is_folder:
                    raise
                self._invalid.append(path)
                findings = (Finding("upstream-contract", line) for line in str(error).splitlines())
                self.problems.append(Check.of(Result.failure(join(prefix, path.name), None, *findings)))

    def _check_variant(self) -> None:
        """An invalid contract may be the one that declares it, and then its own errors must be told too."""
        if problem := undeclared(self.options.variant, (name for part in self.parts for name in part.bundle.variants)):
            if not self._invalid:
                raise GaugeblockError(problem)
            self.problems.append(Check.failing("variant", "upstream-contract", problem))

    def _check_options(self) -> None:
        options, dialects = self.options, [part.bundle.dialect for part in self.parts]
        if options.jobs < 0 or (options.shard and not 1 <= options.shard[0] <= options.shard[1]):
            raise GaugeblockError("jobs cannot be negative, and a shard is I of N with I from 1 to N")
        if "" in options.replace:
            raise GaugeblockError("replace: the real string cannot be empty")
        if (options.relative, options.absolute) != (None, None) and not any(
            d.takes_tolerance_options for d in dialects
        ):
            problem = "--relative and --absolute do not override a contract"
            raise GaugeblockError(f"{problem}; write 'defaults: {{tolerance: {{relative: R, absolute: A}}}}' in it")
        if options.producer is not None and not any(dialect.takes_producer for dialect in dialects):
            raise GaugeblockError("--producer is for parser fixtures; in a contract, use 'run'")

    def _select(self) -> None:
        if self.options.quantities:
            known = {name for part in self.parts for name in part.answers_to()}
            planned = dict.fromkeys(job.quantity for part in self.parts for job in part.everything)
            selection = Selection(self.options.quantities, known)
            for part in self.parts:
                part.select(selection)
            for name in selection.in_vain:
                verb = "matches" if "*" in name or "?" in name else "is named"
                problem = f"no quantity {verb} {name!r} (there are: {listing(planned)}){suggestion(name, known)}"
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
        positions = positions_in_shard(entries, self.options.shard)
        try:
            made = zip(positions, self.results([entries[position] for position in positions], progress), strict=True)
        except GaugeblockError as error:
            check = Check.failing("scheduler", "environment", str(error))
            return self.report([((None, check), check.make())])
        results = {position: result for position, result in made if result}
        report = self.report([(entries[position], result) for position, result in results.items()])
        if self.options.shard:
            report.shard = Shard(
                *self.options.shard, plan_fingerprint(self.parts, entries, self.options), list(results)
            )
        return report

    def report(self, results: Sequence[tuple[Entry, Result | None]]) -> Report:
        report = Report(self.metadata, self.options.actual_root, [result for _, result in results if result])
        report.strict, report.provenance = self.options.strict, [*self.notes]
        report.variant = self.options.variant or None
        report.unchecked += self.remarks
        if not os.path.exists(self.metadata):  # a contract drafted in memory has no command to offer
            return report
        report.unchecked += [note for part in self.parts for note in part.unchecked()]
        report.rerun = ["verify", *self.options.as_arguments(self.metadata)]
        if failures := [(entry, result) for entry, result in results if result and result.result == "fail"]:
            from gaugeblock.run.advice import advise

            advise(report, self.options, failures)
        return report

    def reads(self, path: str) -> bool:
        """Whether a path is one of this run's inputs, would become one, or may be one."""
        from gaugeblock.run.inputs import is_read_by

        return is_read_by(path, self.parts, self._invalid, self.options)
