"""Starting other programs: argument lists, no shell, and an end that takes their children too."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

from gaugeblock import windows
from gaugeblock.environment import as_given

_TAIL_BYTES = 2000
_WINDOWS_CRASH = 0xC0000000


class Child(NamedTuple):
    process: "subprocess.Popen[bytes]"
    output: IO[bytes]

    def last_words(self) -> str:
        """The end of what it printed, ready to append to a message."""
        self.output.seek(max(0, self.output.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = [line.strip() for line in self.output.read().decode(errors="replace").splitlines() if line.strip()]
        return f"; it last printed: {' | '.join(lines[-5:])}" if lines else ""

    def ending(self) -> str:
        code = self.process.returncode
        with suppress(ValueError):
            return f"was killed by {signal.Signals(-code).name}"
        if code & 0xFFFF0000 == _WINDOWS_CRASH:
            return f"crashed with status 0x{code:X}"
        return f"exited with code {code}"


@contextmanager
def started(command: Sequence[str], folder: str, pipe: bool = False) -> Iterator[Child]:
    """On leaving the block, the program and all that it started are ended."""
    # Output goes to a file: a pipe would block on a grandchild that outlives the program.
    with tempfile.TemporaryFile() as output, ExitStack() as ending:
        environment, is_windows = as_given(), sys.platform == "win32"
        process = subprocess.Popen(
            windows.launch_line(command, folder, environment) if is_windows else command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if pipe else output,
            stderr=output,
            start_new_session=True,
            creationflags=windows.START_SUSPENDED if is_windows else 0,
            env=environment,
        )
        ending.callback(_end, process)
        if is_windows:
            ending.enter_context(windows.resumed_in_a_job(process.pid))
        yield Child(process, output)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def finishes(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """Wait without polling, so that the time measured around this call is the program's own."""
    import threading

    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    waiter.join(min(seconds, threading.TIMEOUT_MAX))
    return not waiter.is_alive()
