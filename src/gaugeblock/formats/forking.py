"""A second core for a library that allows no second thread."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, TypeVar

from gaugeblock.formats.workers import cores

Item = TypeVar("Item")
Made = TypeVar("Made")


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


class Fork:
    """A function that runs in a copy of this process. It is polled, awaited and killed as a `subprocess.Popen` is."""

    def __init__(self, work: Callable[[], object]) -> None:
        assert sys.platform == "linux"
        self.returncode: int | None = None
        self.pid = os.fork()
        if not self.pid:
            try:
                work()
            finally:
                os._exit(0)  # the parent's files and temporary folders are not the fork's to close

    def poll(self) -> int | None:
        assert sys.platform == "linux"
        return self._reaped(os.WNOHANG)

    def wait(self, timeout: float | None = None) -> int | None:
        if timeout is None:
            return self._reaped(0)
        deadline = time.monotonic() + timeout
        while self.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)
        return self.returncode

    def kill(self) -> None:
        assert sys.platform == "linux"
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def _reaped(self, options: int) -> int | None:
        if self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, options)
            except ChildProcessError:
                ended, status = self.pid, 0
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode


@contextmanager
def made_beside(make: Callable[[Item], Made], items: Sequence[Item], is_worth_it: bool) -> Iterator[Iterator[Made]]:
    """`map(make, items)`, worked ahead in a fork. Whatever the fork fails to deliver is made here, errors included."""
    with ExitStack() as stack:
        pipe = None
        if is_worth_it and can_fork() and cores() > 1:
            with suppress(OSError):
                pipe = _start(make, items, stack)
        yield _delivered(make, items, pipe)


def _start(make: Callable[[Item], Made], items: Sequence[Item], stack: ExitStack) -> IO[bytes]:
    from gaugeblock.formats.piping import send, widen  # planning asks `can_fork`, and needs no numpy

    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    widen(pipe)

    def work() -> None:
        pipe.close()
        for item in items:
            send(answers, [make(item)])

    with open(writing, "wb") as answers:
        fork = Fork(work)
    stack.callback(fork.wait)
    stack.callback(fork.kill)
    return pipe


def _delivered(make: Callable[[Item], Made], items: Sequence[Item], pipe: IO[bytes] | None) -> Iterator[Made]:
    from gaugeblock.formats.piping import receive

    done = 0
    with suppress(EOFError, pickle.UnpicklingError):
        while pipe and done < len(items):
            yield receive(pipe)
            done += 1
    yield from map(make, items[done:])
