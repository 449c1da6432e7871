"""Calling a reader in a process of its own, so that a file which crashes its library takes nothing else down.

These processes are started on first use, serve one call after another, and leave when their pipe closes.
"""

import atexit
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from gaugeblock import environment
from gaugeblock.errors import JobError, describe, unreadable
from gaugeblock.formats.forking import Fork, can_fork
from gaugeblock.formats.mesh import serving
from gaugeblock.formats.piping import receive, send, widen
from gaugeblock.limits import MIB
from gaugeblock.processes import Child
from gaugeblock.settings import amount_from
from gaugeblock.storage.source import Source

_START = f"import sys; sys.path[:] = sys.argv[2:]; import {serving.__name__} as module; module.serve(sys.argv[1])"
_PATIENCE = "GAUGEBLOCK_READER_SECONDS"  # for one call, which gets a second more for each MiB
_LIBRARIES = {"h5py", "netCDF4", "vtkmodules"}


def _may_fork() -> bool:
    """That spares a reader the imports that we have made. Its libraries must not inherit a state, nor it a user's."""
    is_fresh = environment.is_the_command and _LIBRARIES.isdisjoint(sys.modules)
    return is_fresh and can_fork() and os.path.isdir(serving.OPEN_FILES)


class _Reader:
    def __init__(self) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._prefix = f"gaugeblock-{os.urandom(8).hex()}-"  # of its temporary folders
        (its_requests, self._requests), (self._answers, its_answers) = _pipe(), _pipe()
        widen(self._answers)
        with its_requests, its_answers:
            if _may_fork():
                fork = Fork(lambda: serving.serve_in_a_fork(self._prefix, its_requests, its_answers, self._output))
                self.process = cast("subprocess.Popen[bytes]", fork)
            else:
                self.process = subprocess.Popen(
                    [sys.executable, "-c", _START, self._prefix, *sys.path],
                    stdin=its_requests,
                    stdout=its_answers,
                    stderr=self._output,
                    env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                )

    def ask(self, function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        """The function's value or its exception. If the process ends instead, that is raised."""
        start = time.monotonic()
        try:
            send(self._requests, [(function, arguments, seconds)])
            return receive(self._answers)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
            raise ChildProcessError(self._why_it_ended(seconds, time.monotonic() - start)) from error

    def _why_it_ended(self, allowed: float, elapsed: float) -> str:
        child = Child(self.process, self._output)
        if elapsed >= allowed if sys.platform == "win32" else self.process.returncode == -signal.SIGPROF:
            return f"the reader was stopped at its limit of {allowed:.0f} s; if the file is sound, raise {_PATIENCE}"
        if "bad_alloc" in child.last_words():
            return describe(MemoryError("is one of its sizes damaged?"))
        ending = "stopped answering" if self.process.returncode is None else child.ending()
        return f"the reader crashed: it {ending}{child.last_words()}"

    def let_go(self) -> None:
        for stream in (self._requests, self._answers, self._output):
            with suppress(OSError):
                stream.close()

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.let_go()
        for folder in Path(tempfile.gettempdir()).glob(f"{self._prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")


_idle: list[_Reader] = []


def have_readers(count: int) -> None:
    """For a caller that is about to start threads, after which nothing may be forked."""
    while len(_idle) < count and _may_fork():
        _idle.append(_Reader())


def _free_reader() -> _Reader:
    with suppress(IndexError):
        while (reader := _idle.pop()).process.poll() is not None:
            reader.let_go()
        return reader
    return _Reader()


def read_apart(label: object, function: str, *arguments: Any, more_bytes: int = 0) -> Any:
    """What `module:function` in `formats` returns. `label` is the file, and `more_bytes` what it reads of others."""
    size = more_bytes + (label.size() if isinstance(label, Source) else 0)
    seconds = max(1.0, amount_from(_PATIENCE, 30)) + size / MIB
    reader = _free_reader()
    try:
        answer = reader.ask(f"gaugeblock.formats.{function}", arguments, seconds)
    except ChildProcessError as error:
        reader.end()
        raise unreadable(label, f"cannot be read as a mesh ({error})") from error
    except BaseException:
        reader.end()
        raise
    if not isinstance(answer, Exception):
        _idle.append(reader)
        return answer
    reader.end()  # its library may have been left in any state
    if isinstance(answer, JobError):
        raise answer
    raise unreadable(label, f"cannot be read as a mesh ({answer})") from answer


@atexit.register
def _end_readers() -> None:
    while _idle:
        _idle.pop().end()


def _leave_readers_to_the_parent() -> None:
    while _idle:
        reader = _idle.pop()
        reader.process.poll()  # finds that it is no child of this process, and so will not wait for it
        reader.let_go()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_readers_to_the_parent)
