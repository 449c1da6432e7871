"""What a run's checks found, gathered from every xdist worker and told when the run ends."""

import json
from pathlib import Path
from typing import Any

import pytest

from gaugeblock.names import listing
from gaugeblock.render.wording import left_out, printable
from gaugeblock.result import Result
from gaugeblock.run.options import chosen_variant

_TESTS_NAMED = 3


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


class Journal:
    """Lists of JSON data by topic. A worker sends its own once, so that no hook has to run for every test."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._topics: dict[str, list[Any]] = {}
        self.variant = chosen_variant(config.getoption("gaugeblock_variant")) or None
        self._keeps_results = bool(config.getoption("gaugeblock_report_html"))

    def __getitem__(self, topic: str) -> list[Any]:
        return self._topics.setdefault(topic, [])

    def record(self, item: pytest.Item, result: Result, name: str | None = None) -> None:
        """`name` tells one check of a test from its others."""
        label = f"{item.nodeid} ({name})" if name else item.nodeid
        if note := left_out(result):
            self["left out"].append([label, note])
            item.user_properties.append(("gaugeblock", printable(f"{name}: {note}") if name else note))
        if self._keeps_results:
            self["results"].append(result.to_dict() | {"quantity": label})

    def shown(self, path: Path) -> str:
        """As the user would type it, wherever a test has gone since."""
        start = self._config.invocation_params.dir
        return (path.relative_to(start) if path.is_relative_to(start) else path).as_posix()

    def receive(self, sent: str) -> None:
        for topic, entries in json.loads(sent).items():
            self[topic].extend(entries)

    def pytest_sessionfinish(self) -> None:
        if is_worker(self._config):
            vars(self._config)["workeroutput"]["gaugeblock"] = json.dumps(self._topics)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        labels_by_note: dict[str, list[str]] = {}
        for label, note in sorted(self["left out"]):
            labels_by_note.setdefault(note, []).append(printable(label))
        if self.variant:
            terminalreporter.write_sep("-", printable(f"gaugeblock: variant {self.variant}"))
        if labels_by_note:
            terminalreporter.section("gaugeblock: what passes left out")
        for note, labels in labels_by_note.items():
            terminalreporter.line(f"{listing(labels, _TESTS_NAMED)}: {note}")
