"""A second core for a library that allows no second thread."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, TypeVar

from gaugeblock.formats.workers import cores

Item = TypeVar("Item")
Made = TypeVar("Made")


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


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
    assert sys.platform == "linux"
    from gaugeblock.formats.piping import send, widen  # planning asks `can_fork`, and needs no numpy

    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    widen(pipe)
    with open(writing, "wb") as answers:
        if not (child := os.fork()):
            try:
                pipe.close()
                for item in items:
                    send(answers, [make(item)])
            finally:
                os._exit(0)  # the parent's files and temporary folders are not the fork's to close
    stack.callback(_end, child)
    return pipe


def _end(child: int) -> None:
    assert sys.platform == "linux"
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _delivered(make: Callable[[Item], Made], items: Sequence[Item], pipe: IO[bytes] | None) -> Iterator[Made]:
    from gaugeblock.formats.piping import receive

    done = 0
    with suppress(EOFError, pickle.UnpicklingError):
        while pipe and done < len(items):
            yield receive(pipe)
            done += 1
    yield from map(make, items[done:])
