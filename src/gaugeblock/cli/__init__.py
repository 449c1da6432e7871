"""The commands `gaugeblock` and `verify`. Each imports only what it needs, since start-up is most of a small run."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from gaugeblock.cli.arguments import parse
from gaugeblock.environment import set_for_quick_start

_INTERRUPTED = 130


def main(arguments: Sequence[str], command: str | None = None) -> int:
    """Run a command line, and return its exit code."""
    parsed = parse(arguments, command)
    from gaugeblock.cli import commands
    from gaugeblock.cli.console import complain
    from gaugeblock.errors import GaugeblockError, describe

    try:
        return int(getattr(commands, parsed.command)(parsed))
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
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
