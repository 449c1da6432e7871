"""`--gaugeblock-report-html`: a run's checks on one page."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from pydantic import TypeAdapter

from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.pytest.journal import Journal, is_worker
from gaugeblock.result import Finding, Report, Result
from gaugeblock.storage.atomic import write_atomically
from gaugeblock.storage.reports import is_report


class Page:
    def __init__(self, config: pytest.Config, journal: Journal) -> None:
        self._journal = journal
        self._path: Path = config.invocation_params.dir / config.getoption("gaugeblock_report_html")
        self._outcome: str | None = None
        self._results_before = 0

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """The last run's page goes now, so that it cannot pass for this run's if this one is killed."""
        if is_worker(session.config) or not self._path.is_file():
            return
        try:
            if self._path.stat().st_size and not is_report(str(self._path)):
                raise pytest.UsageError(f"{self._path} is not a report, so it is not written over; choose another path")
            self._path.resolve().unlink()
        except OSError as error:
            raise pytest.UsageError(f"--gaugeblock-report-html: {describe(error)}") from error

    def pytest_runtest_logstart(self) -> None:
        self._results_before = len(self._journal["results"])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """A test that broke before it reached a check must not leave the page all green."""
        report = yield
        own_results = self._journal["results"][self._results_before :]
        is_explained = any(result["result"] == "fail" for result in own_results)
        if report.failed and not is_explained and "gauge" in getattr(item, "fixturenames", ()):
            problem = Finding("run-failure", f"the test failed outside its checks, in its {report.when}")
            self._journal.record(item, Result.failure(item.nodeid, None, problem))
        return report

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if is_worker(session.config):
            return
        from gaugeblock.render.html import render_html

        results = TypeAdapter(list[Result]).validate_python(self._journal["results"])
        results.sort(key=lambda result: result.quantity)
        report = Report("pytest", str(session.config.rootpath), results, variant=self._journal.variant)
        if exitstatus != pytest.ExitCode.OK and report.overall_result != "fail":
            problem = f"pytest exited with {int(exitstatus)}, so some checks may not have run; see its output"
            results.append(Result.failure("pytest", None, Finding("run-failure", problem)))
        try:
            write_atomically(self._path, render_html(report))
            self._outcome = f"wrote {self._path}"
        except GaugeblockError as error:
            self._outcome = str(error)
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._outcome:
            terminalreporter.write_sep("-", f"gaugeblock: {self._outcome}")
