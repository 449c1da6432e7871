"""A run that ends without a verdict must not leave an earlier run's report to be taken for its own."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gaugeblock.cli.arguments import REPORT_FORMATS
from gaugeblock.cli.console import complain
from gaugeblock.errors import GaugeblockError
from gaugeblock.storage.reports import is_report

_OPTIONS = {f"--report-{form}" for form in REPORT_FORMATS}
_COMMANDS = ("verify", "diff", "report")


def remove_reports(paths: Iterable[str]) -> None:
    """Any other file stays."""
    for path in filter(is_report, paths):
        try:
            os.unlink(os.path.realpath(path))
        except OSError as error:
            complain(f"{path} is an earlier run's report, and cannot be removed: {error.strerror}")


def remove_reports_asked_for(words: Sequence[str]) -> None:
    """For a command line that failed before its inputs were known. A report that might be one of them stays."""
    if not words or words[0] not in _COMMANDS:
        return
    targets, others = _split(words[1:])
    for target in filter(is_report, targets):
        if _may_be_an_input(os.path.realpath(target), others, is_diff=words[0] == "diff"):
            complain(f"{target} is an earlier run's report; it is left in place, since it may be an input")
        else:
            remove_reports([target])


def _split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The paths of the reports, and all other words that name something on the disk."""
    targets, others, option = [], [], ""
    for word in words:
        value = word
        if word.startswith("--") and "=" in word:
            option, _, value = word.partition("=")
        if option in _OPTIONS:
            targets.append(value)
        elif os.path.exists(value):
            others.append(value)
        option = word
    return targets, others


def _may_be_an_input(target: str, others: list[str], is_diff: bool) -> bool:
    from gaugeblock.run.inputs import may_be_named

    if any(os.path.samefile(target, other) for other in others):
        return True
    folders = list(filter(os.path.isdir, others))
    if is_diff:
        return any(Path(target).is_relative_to(os.path.realpath(folder)) for folder in folders)
    try:
        return any(may_be_named(target, contract, folders) for contract in _contracts(others))
    except OSError:
        return True


def _contracts(paths: list[str]) -> Iterator[Path]:
    from gaugeblock.contract.discover import discover

    for path in paths:
        if not is_report(path):
            with suppress(GaugeblockError):  # it holds none
                yield from (contract for contract, _ in discover(Path(path)))
