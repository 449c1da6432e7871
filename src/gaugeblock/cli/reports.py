"""Delivering a report: the files that were asked for, then the text."""

import os
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from gaugeblock.cli.arguments import REPORT_FORMATS
from gaugeblock.cli.console import complain, wants_colour, write
from gaugeblock.errors import GaugeblockError
from gaugeblock.render.text import render_text
from gaugeblock.result import Report
from gaugeblock.storage.atomic import write_atomically


def clear_the_way(arguments: Namespace, is_input: Callable[[str], bool]) -> dict[str, str]:
    """Before any work is done: refuse a path that is an input, and remove what an earlier run left at the others."""
    paths = {form: path for form in REPORT_FORMATS if (path := getattr(arguments, f"report_{form}"))}
    inputs = {form: path for form, path in paths.items() if is_input(path)}
    arguments.inputs_are_known = True
    if earlier := [path for form, path in paths.items() if form not in inputs and os.path.exists(path)]:
        from gaugeblock.cli.stale import remove_reports

        remove_reports(earlier)
    if len({os.path.realpath(path) for path in paths.values()}) < len(paths):
        raise GaugeblockError("two reports would be written to one file; give each its own")
    for form, path in inputs.items():
        problem = "would write over an input of this run, or another file among the references"
        raise GaugeblockError(f"--report-{form} {path} {problem}; choose another path")
    return paths


def deliver(report: Report, paths: dict[str, str], quiet: bool) -> int:
    """The exit code. A report that cannot be written makes it 2, and does not stop the others."""
    failures = []
    for form, path in paths.items():
        module = import_module(f"gaugeblock.render.{'as_json' if form == 'json' else form}")
        try:
            write_atomically(Path(path), getattr(module, f"render_{form}")(report))
        except GaugeblockError as error:
            failures.append(str(error))
    write(render_text(report, wants_colour(), quiet))
    for failure in failures:
        complain(failure)
    return 2 if failures else report.exit_code
