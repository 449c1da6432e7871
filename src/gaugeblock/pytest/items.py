"""Contracts as pytest tests, one for each quantity."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from gaugeblock.contract.discover import is_contract
from gaugeblock.contract.load import load
from gaugeblock.errors import GaugeblockError
from gaugeblock.harnesses import could_be_contract
from gaugeblock.provenance.recovery import recover
from gaugeblock.render.text import render_text
from gaugeblock.run.options import Options
from gaugeblock.run.session import Entry, Session


class Contracts:
    """Like `verify --metadata FOLDER`, where FOLDER is the one that pytest was given."""

    def __init__(self, actual_root: Path) -> None:
        self._actual_root = actual_root

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "ContractFile | None":
        if not could_be_contract(file_path.name) or not is_contract(file_path):
            return None
        config = parent.config
        given = [Path(os.path.abspath(config.invocation_params.dir / word.partition("::")[0])) for word in config.args]
        base = next((path for path in given if path == file_path or path in file_path.parents), file_path)
        # A run may have copied its contract among its outputs; that copy is not a test.
        if self._actual_root in file_path.parents and base in self._actual_root.parents:
            return None
        return ContractFile.from_parent(parent, path=file_path, base=base, actual_root=self._actual_root)


class ContractFile(pytest.File):
    def __init__(self, *, base: Path, actual_root: Path, **others: Any) -> None:
        super().__init__(**others)
        self._base, self._actual_root = base, actual_root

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
        is_quiet = config.getoption("collectonly") or hasattr(config, "workerinput")
        session.run_commands("commands are not executed under xdist or --collect-only" if is_quiet else None)
        for entry in session.entries():
            name = entry[1].quantity.removeprefix(f"{prefix}/" if prefix else "")
            yield Quantity.from_parent(self, name=name, run=session, entry=entry)


class Quantity(pytest.Item):
    def __init__(self, *, run: Session, entry: Entry, **others: Any) -> None:
        super().__init__(**others)
        self._run, self._entry = run, entry

    def runtest(self) -> None:
        result = self._run.results([self._entry])[0]
        if result is None or result.result == "pass":
            return
        if result.result == "not-validated" and not self.config.getoption("gaugeblock_strict"):
            pytest.skip(f"not validated: {result.message}")
        pytest.fail(render_text(self._run.report([(self._entry, result)])), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
