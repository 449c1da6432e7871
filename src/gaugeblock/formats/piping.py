"""Handing arrays from one of our own processes to another."""

import pickle
import sys
from contextlib import suppress
from typing import IO, Any

import numpy as np

_LARGE_PIPE = 1 << 20
_WORTH_A_WRITE = 1 << 12


def widen(pipe: IO[bytes]) -> None:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _LARGE_PIPE)


def send(stream: IO[bytes], box: list[Any]) -> None:
    """The box is emptied and each array freed once it is written, so that a mesh is never whole on both sides."""
    buffers: list[pickle.PickleBuffer] = []

    def goes_in_the_head(buffer: pickle.PickleBuffer) -> bool:
        if not (is_small := buffer.raw().nbytes < _WORTH_A_WRITE):
            buffers.append(buffer)
        return is_small

    head = pickle.dumps(box.pop(), protocol=5, buffer_callback=goes_in_the_head)
    pickle.dump((head, [buffer.raw().nbytes for buffer in buffers]), stream)
    buffers.reverse()
    while buffers:
        stream.write(buffers.pop().raw())
    stream.flush()


def receive(stream: Any) -> Any:
    head, sizes = pickle.load(stream)
    buffers = [np.empty(size, np.uint8) for size in sizes]
    for buffer in buffers:
        if stream.readinto(buffer) != len(buffer):
            raise EOFError
    return pickle.loads(head, buffers=buffers)
