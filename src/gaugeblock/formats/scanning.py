"""Searches through blocks of bytes. Python's own are several times slower than numpy's, and keep other threads out."""

import numpy as np

from gaugeblock.vectors import Array

_SHORT = 16_000  # bytes, below which calling numpy costs more than it saves


def count(data: bytes, wanted: bytes) -> int:
    """How often one byte occurs, or a pair of different ones."""
    if wanted[0] not in data or wanted[-1] not in data:
        return 0
    if len(data) < _SHORT:
        return data.count(wanted)
    size, word = len(wanted), int.from_bytes(wanted, "little")
    views = (np.frombuffer(data, f"<u{size}", (len(data) - start) // size, start) for start in range(size))
    return sum(int(np.count_nonzero(view == word)) for view in views)


def with_line_feeds(data: bytes) -> bytes:
    """Every kind of line end as a line feed."""
    if b"\r" not in data:
        return data
    stripped = data.replace(b"\r", b"")
    if len(data) - len(stripped) == count(data, b"\r\n"):
        return stripped
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def replaced(data: bytes | Array, old: int, new: int) -> Array:
    """With one byte in the place of another."""
    text = np.frombuffer(data, np.uint8)
    changes = (text == old).view(np.uint8)
    changes *= np.uint8((new - old) % 256)
    changes += text
    return np.asarray(changes)
