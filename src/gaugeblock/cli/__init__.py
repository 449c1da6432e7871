"""The commands `gaugeblock` and `verify`. Each imports only what it needs, since start-up is most of a small run."""

import gc
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from gaugeblock.cli.arguments import parse
from gaugeblock.environment import set_for_quick_start

_INTERRUPTED = 130


def main(arguments: Sequence[str], command: str | None = None) -> int:
    """Run a command line, and return its exit code."""
    parsed = None
    try:
        parsed = parse(arguments, command)
        code = _exit_code(parsed)
    except SystemExit as ending:
        if ending.code:
            _leave_no_earlier_report(arguments, command)
        raise
    except KeyboardInterrupt:
        from gaugeblock.cli.console import complain

        complain("interrupted")
        code = _INTERRUPTED
    if code and not getattr(parsed, "inputs_are_known", False):
        _leave_no_earlier_report(arguments, command)
    return code


def _leave_no_earlier_report(arguments: Sequence[str], command: str | None) -> None:
    if any(word.startswith("--report-") for word in arguments):
        from gaugeblock.cli.stale import remove_reports_asked_for

        remove_reports_asked_for([command, *arguments] if command else arguments)


def _exit_code(parsed: Namespace) -> int:
    from gaugeblock.cli import commands
    from gaugeblock.cli.console import complain
    from gaugeblock.errors import GaugeblockError, describe

    try:
        return int(getattr(commands, parsed.command)(parsed))
    except Exception as error:
        is_foreseen = isinstance(error, GaugeblockError | OSError | MemoryError)
        if not is_foreseen and os.environ.get("GAUGEBLOCK_TRACEBACK"):
            raise
        complain(
            describe(error) if is_foreseen else f"unexpected {describe(error)}; GAUGEBLOCK_TRACEBACK=1 shows where"
        )
        return 2


def _run(command: str | None) -> NoReturn:
    set_for_quick_start()
    gc.set_threshold(500_000, 50, 100)  # imports and parsers make many objects and next to no cycles
    # Unwinding, unlike the default action, ends the programs that we started and removes temporary files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = main(sys.argv[1:], command)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # everything is written; unloading numpy and pyarrow would take a tenth of a small run


def gaugeblock() -> NoReturn:
    _run(None)


def verify() -> NoReturn:
    _run("verify")
