"""Contracts as pytest tests, one for each quantity."""

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from gaugeblock.contract.discover import discover, is_contract
from gaugeblock.contract.load import load
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.harnesses import could_be_contract
from gaugeblock.provenance.recovery import recover
from gaugeblock.pytest.journal import Journal, is_worker
from gaugeblock.render.text import render_text
from gaugeblock.run.options import Options
from gaugeblock.run.session import Entry, Session


class Contracts:
    """Like `verify --metadata FOLDER`, where FOLDER is the one that pytest was given."""

    def __init__(self, actual_root: Path, journal: Journal) -> None:
        self._actual_root, self._journal = actual_root, journal
        self._discovered: dict[Path, dict[Path, list[Path]]] = {}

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
                for path, _ in discover(base):
                    for folder in path.parent.parents:
                        found.setdefault(folder, []).append(path)
        return self._discovered[base]

    def _node(self, path: Path, parent: pytest.Collector) -> "ContractFile | None":
        base = _given_path(path, parent.config) or path
        # A run may have copied its contract among its outputs; that copy is not a test.
        if self._actual_root in path.parents and base in self._actual_root.parents:
            return None
        return ContractFile.from_parent(
            parent, path=path, base=base, actual_root=self._actual_root, journal=self._journal
        )


def _absolute(word: str, config: pytest.Config) -> Path:
    return Path(os.path.abspath(config.invocation_params.dir / word))


def _given_path(path: Path, config: pytest.Config) -> Path | None:
    """The argument of pytest's that covers this path."""
    given = (_absolute(word.partition("::")[0], config) for word in config.args)
    return next((each for each in given if path.is_relative_to(each)), None)


def _is_ignored(path: Path, config: pytest.Config) -> bool:
    """Whether the user asked for that, with `--ignore` or `--ignore-glob`."""
    if any(path.is_relative_to(_absolute(word, config)) for word in config.getoption("ignore") or ()):
        return True
    globs = [str(_absolute(word, config)) for word in config.getoption("ignore_glob") or ()]
    return any(fnmatch(str(each), glob) for each in (path, *path.parents) for glob in globs)


class ContractFile(pytest.File):
    def __init__(self, *, base: Path, actual_root: Path, journal: Journal, **others: Any) -> None:
        super().__init__(**others)
        self._base, self._actual_root, self._journal = base, actual_root, journal

    def collect(self) -> Iterator[pytest.Item]:
        config = self.config
        prefix = "" if self._base == self.path else "/".join(self.path.parent.relative_to(self._base).parts)
        options = Options(os.fspath(self._actual_root), run=config.getoption("gaugeblock_run"))
        try:
            recover(self.path.parent)
            session = Session(os.fspath(self._base), options, [load(self.path, options, prefix)])
        except GaugeblockError as error:
            raise self.CollectError(str(error)) from error
        # Commands make the outputs that globs will match, so they run now. Every xdist worker would run them at once.
        is_quiet = config.getoption("collectonly") or is_worker(config)
        session.run_commands("commands are not executed under xdist or --collect-only" if is_quiet else None)
        for entry in session.entries():
            name = entry[1].quantity.removeprefix(f"{prefix}/" if prefix else "")
            yield Quantity.from_parent(self, name=name, run=session, entry=entry, journal=self._journal)


class Quantity(pytest.Item):
    def __init__(self, *, run: Session, entry: Entry, journal: Journal, **others: Any) -> None:
        super().__init__(**others)
        self._run, self._entry, self._journal = run, entry, journal

    def runtest(self) -> None:
        result = self._run.results([self._entry])[0]
        if result is None:
            return
        self._journal.record(self, result)
        if result.result == "pass":
            return
        if result.result == "not-validated" and not self.config.getoption("gaugeblock_strict"):
            pytest.skip(f"not validated: {result.message}")
        pytest.fail(render_text(self._run.report([(self._entry, result)])), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
