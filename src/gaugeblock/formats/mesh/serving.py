"""What a reader's process does: it answers one call after another."""

import faulthandler
import gc
import os
import signal
import sys
import tempfile
from contextlib import suppress
from typing import IO, Any

from gaugeblock.errors import JobError, describe
from gaugeblock.formats.piping import receive, send
from gaugeblock.loading import loaded

OPEN_FILES = "/proc/self/fd"

_prefix = "gaugeblock-"


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """If the reader crashes, its parent finds this by its name and removes it."""
    return tempfile.TemporaryDirectory(prefix=_prefix, ignore_cleanup_errors=True)


def serve(prefix: str) -> None:
    global _prefix
    _prefix = prefix
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # It may outlive the folder that it was started in. The paths that it is given are absolute.
    sys.path[:] = map(os.path.abspath, sys.path)
    os.chdir(os.sep)
    with open(0, "rb") as requests, open(os.dup(1), "wb") as answers, suppress(EOFError, BrokenPipeError):
        os.dup2(2, 1)  # the libraries print
        while True:
            send(answers, [_answer(*receive(requests))])


def serve_in_a_fork(prefix: str, *standard_streams: IO[bytes]) -> None:
    """It keeps none of its parent's files, as it would hold on to their locks."""
    assert sys.platform == "linux"
    import fcntl

    gc.freeze()  # collecting one of the parent's objects would close a file that is now another
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for number, copy in enumerate([fcntl.fcntl(each, fcntl.F_DUPFD, 3) for each in standard_streams]):
        os.dup2(copy, number)
    os.closerange(3, max(map(int, os.listdir(OPEN_FILES))) + 1)
    serve(prefix)


def _end_after(seconds: float) -> None:
    """Both ways end a library that is going round in a circle, even if the parent is gone. Zero calls it off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)  # processor time, so a slow disk or a busy machine costs nothing
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _answer(function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
    _end_after(seconds)
    try:
        return loaded(function)(*arguments)
    except JobError as error:
        return error
    except Exception as error:
        return ValueError(str(error) if type(error) is ValueError else describe(error))
    finally:
        _end_after(0)
