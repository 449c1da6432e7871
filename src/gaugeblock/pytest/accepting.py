"""The end of a run with `--gaugeblock-accept`: what drifted, and which references no check used."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from gaugeblock.names import counted
from gaugeblock.pytest.journal import Journal
from gaugeblock.pytest.naming import folder_for, folder_of_variant, is_reference, names_in_file
from gaugeblock.render.wording import figure, printable

_HEADINGS = ["reference", "change", "values", "max_abs_error", "max_rel_error", "worst_key"]
_Address = tuple[str, ...]  # a file's path, then the names of classes and of a test


def _address(node: pytest.Item | pytest.Collector) -> list[str]:
    return [os.fspath(node.path), *names_in_file(node)]


class Accepting:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """All that a file or a class holds, before `-k`, `--lf` or a test's id picks among it."""
        report = yield
        if report.passed and any(isinstance(node, pytest.File) for node in collector.listchain()):
            self._journal["holds"].append([_address(collector), [_address(node) for node in report.result]])
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not report.passed:
            self._journal["cut short"].append(_address(item))
        elif report.when == "teardown" and not item.config.getoption("setuponly", False):
            self._journal["ended"].append(_address(item))
        return report

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        accepted, refused = sorted(self._journal["accepted"], key=lambda entry: entry[0]), self._journal["refused"]
        rows = [_row(reference, drift) for reference, drift in accepted]
        lines = list(_aligned([_HEADINGS, *rows])) if rows else []
        new = sum(drift is None for _, drift in accepted)
        lines.append(f"{counted(new, 'reference')} new, {len(accepted) - new} replaced, {len(refused)} refused")
        if unused := list(self._unused()):
            lines.append("no check used these references; delete those that are not needed:")
            lines += [f"  {name}" for name in unused]
        terminalreporter.section("gaugeblock: accept")
        for line in lines:
            terminalreporter.line(printable(line))

    def _unused(self) -> Iterator[str]:
        holds: dict[_Address, list[_Address]] = {
            tuple(parent): list(map(tuple, children)) for parent, children in self._journal["holds"]
        }
        passed = set(map(tuple, self._journal["ended"])) - set(map(tuple, self._journal["cut short"]))

        def has_run(address: _Address) -> bool:
            return address in passed or (address in holds and all(map(has_run, holds[address])))

        used = set(self._journal["used"])
        for address in sorted(holds):
            folder = folder_for(Path(address[0]))
            if len(address) == 1 and folder.is_dir() and has_run(address):
                folders = dict.fromkeys([folder, folder_of_variant(folder, self._journal.variant)])
                paths = sorted(path for each in folders if each.is_dir() for path in each.iterdir())
                references = (path for path in paths if is_reference(path.name))
                yield from (name for name in map(self._journal.shown, references) if name not in used)


def _row(reference: str, drift: dict[str, Any] | None) -> list[str]:
    if drift is None:
        return [reference, "new", "", "", "", ""]
    values = f"{drift['failed_values']} of {drift['compared_values']}" if drift["failed_values"] else ""
    errors = figure(drift["max_abs_error"]), figure(drift["max_rel_error"])
    return [reference, drift["classification"], values, *errors, drift["worst_key"] or drift["message"]]


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
