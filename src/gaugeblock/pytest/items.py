"""Contracts as pytest tests, one for each quantity."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from gaugeblock.contract.discover import is_contract
from gaugeblock.contract.suite import Suite, undeclared
from gaugeblock.errors import ContractError, GaugeblockError, describe
from gaugeblock.harnesses import could_be_contract
from gaugeblock.provenance.recovery import recover
from gaugeblock.pytest.journal import Journal, is_worker
from gaugeblock.render.text import render_text
from gaugeblock.render.wording import distinct
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.run.part import Entry
from gaugeblock.run.session import Session


class Contracts:
    """Like `verify --metadata FOLDER`, where FOLDER is the root of the contracts, or else what pytest was given."""

    def __init__(self, actual_root: Path, metadata: Path | None, journal: Journal) -> None:
        self._actual_root, self._journal = actual_root, journal
        self._metadata = metadata and Path(os.path.abspath(metadata))
        self._discovered: dict[Path, dict[Path, list[Path]]] = {}
        self._suite = cache(Suite)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if self._metadata and not self._metadata.exists():
            raise pytest.UsageError(
                f"gaugeblock_metadata: there is no {self._metadata}; name the root of the contracts"
            )
        if self._journal.variant and not is_worker(session.config):
            self._check_variant(self._journal.variant, session.config)

    def _check_variant(self, variant: str, config: pytest.Config) -> None:
        """Any contract under the root may declare it, so that one test can be run again alone."""
        given = _given_paths(config)
        holders = [path for path in given if path.is_dir() or (could_be_contract(path.name) and is_contract(path))]
        declared: list[str] = []
        has_contracts = False
        for base in dict.fromkeys(self._base(path, path) for path in holders):
            try:
                declared += self._suite(base).variants(until=variant)
                has_contracts = True
            except ContractError:
                return  # collecting that contract tells its errors
            except (GaugeblockError, OSError):
                continue  # it holds none, or collecting it will say why not
        if has_contracts and (problem := undeclared(variant, declared)):
            raise pytest.UsageError(problem)

    def _base(self, path: Path, given: Path) -> Path:
        return self._metadata if self._metadata and path.is_relative_to(self._metadata) else given

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "ContractFile | None":
        if not could_be_contract(file_path.name) or not is_contract(file_path):
            return None
        return self._node(file_path, parent)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """pytest stays out of `build`, `dist` and their like. Their contracts are added, and nothing else of theirs."""
        report = yield
        base = _given_path(collector.path, collector.config)
        if not isinstance(collector, pytest.Directory) or not report.passed or base is None:
            return report
        try:
            below = self._contracts_in_subfolders(base).get(collector.path, [])
        except OSError as error:
            return pytest.CollectReport(collector.nodeid, "failed", describe(error), [])
        entered = {node.path.name for node in report.result}
        for path in below:
            is_entered = path.relative_to(collector.path).parts[0] in entered
            if not is_entered and not _is_ignored(path, collector.config) and (node := self._node(path, collector)):
                report.result.append(node)
        return report

    def _contracts_in_subfolders(self, base: Path) -> dict[Path, list[Path]]:
        """Of each folder, as `verify` finds them."""
        if base not in self._discovered:
            found = self._discovered[base] = {}
            with suppress(GaugeblockError):  # there are none
                for path, _ in self._suite(base).contracts:
                    for folder in path.parent.parents:
                        found.setdefault(folder, []).append(path)
        return self._discovered[base]

    def _node(self, path: Path, parent: pytest.Collector) -> "ContractFile | None":
        base = self._base(path, _given_path(path, parent.config) or path)
        # A run may have copied its contract among its outputs; that copy is not a test.
        if self._actual_root in path.parents and base in self._actual_root.parents:
            return None
        return ContractFile.from_parent(
            parent, path=path, suite=self._suite(base), actual_root=self._actual_root, journal=self._journal
        )


def _absolute(word: str, config: pytest.Config) -> Path:
    return Path(os.path.abspath(config.invocation_params.dir / word))


def _given_paths(config: pytest.Config) -> list[Path]:
    return [_absolute(word.partition("::")[0], config) for word in config.args]


def _given_path(path: Path, config: pytest.Config) -> Path | None:
    """The argument of pytest's that covers this path."""
    return next((each for each in _given_paths(config) if path.is_relative_to(each)), None)


def _is_ignored(path: Path, config: pytest.Config) -> bool:
    """Whether the user asked for that, with `--ignore` or `--ignore-glob`."""
    if any(path.is_relative_to(_absolute(word, config)) for word in config.getoption("ignore") or ()):
        return True
    globs = [str(_absolute(word, config)) for word in config.getoption("ignore_glob") or ()]
    return any(fnmatch(str(each), glob) for each in (path, *path.parents) for glob in globs)


class ContractFile(pytest.File):
    def __init__(self, *, suite: Suite, actual_root: Path, journal: Journal, **others: Any) -> None:
        super().__init__(**others)
        self._suite, self._actual_root, self._journal = suite, actual_root, journal

    def collect(self) -> Iterator[pytest.Item]:
        config, base = self.config, self._suite.metadata
        prefix = "" if base == self.path else "/".join(self.path.parent.relative_to(base).parts)
        may_run = config.getoption("gaugeblock_run")
        options = Options(os.fspath(self._actual_root), run=may_run, variant=self._journal.variant)
        try:
            recover(self.path.parent)
            if (bundle := self._suite.load(self.path, options, prefix)) is None:
                return
            session = Session(os.fspath(base), options, [bundle])
        except GaugeblockError as error:
            raise self.CollectError(str(error)) from error
        # Commands make the outputs that globs will match, so they run now. Every xdist worker would run them at once.
        is_quiet = config.getoption("collectonly") or is_worker(config)
        session.run_commands("commands are not executed under xdist or --collect-only" if is_quiet else None)
        entries = session.entries()
        names = (entry.quantity.removeprefix(f"{prefix}/" if prefix else "") for _, entry in entries)
        # In a node id, `::` parts one name from the next.
        for name, entry in zip(distinct(re.sub(":(?=:)", ": ", name) for name in names), entries, strict=True):
            yield Quantity.from_parent(self, name=name, run=session, entry=entry, journal=self._journal)


class Quantity(pytest.Item):
    def __init__(self, *, run: Session, entry: Entry, journal: Journal, **others: Any) -> None:
        super().__init__(**others)
        self._run, self._entry, self._journal = run, entry, journal

    def runtest(self) -> None:
        result = self._run.results([self._entry])[0]
        if result is None:
            return
        part, job = self._entry
        notes = list(part.left_out[job.comparison].notes()) if part and isinstance(job, Job) else []
        self._journal.record(self, replace(result, unchecked=[*result.unchecked, *notes]))
        if result.result == "pass":
            return
        if result.result == "not-validated" and not self.config.getoption("gaugeblock_strict"):
            pytest.skip(f"not validated: {result.message}")
        pytest.fail(render_text(self._run.report([(self._entry, result)])), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
