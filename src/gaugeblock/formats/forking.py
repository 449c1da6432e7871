"""A second core for a library that allows no second thread."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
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


def in_halves(
    make: Callable[[Sequence[Item]], Made], items: Sequence[Item], is_worth_it: bool
) -> list[tuple[Sequence[Item], Made]]:
    """Each half, and what is made of it. What a fork fails to deliver of the second is made here, errors included."""
    from gaugeblock.formats.piping import receive  # planning asks `can_fork`, and needs no numpy

    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    with ExitStack() as stack:
        pipe = None
        if is_worth_it and can_fork() and cores() > 1:
            with suppress(OSError):
                pipe = _start(partial(make, second), stack)
        made = [(first, make(first))]
        with suppress(EOFError, pickle.UnpicklingError):
            if pipe:
                return [*made, (second, receive(pipe))]
    return [*made, (second, make(second))]


def _start(make: Callable[[], object], stack: ExitStack) -> IO[bytes]:
    from gaugeblock.formats.piping import send, widen

    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    widen(pipe)

    def work() -> None:
        pipe.close()
        send(answers, [make()])

    with open(writing, "wb") as answers:
        fork = Fork(work)
    stack.callback(fork.wait)
    stack.callback(fork.kill)
    return pipe
