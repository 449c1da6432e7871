"""Closing the files that a job left open when an error cut it short.

An error that was kept, or that crossed from a thread, is in a cycle with its frames, and those hold half-read files.
Python would close them at some later time, and until then Windows could not replace them.
"""

import gc
from collections.abc import Collection
from typing import IO
from weakref import WeakKeyDictionary

_paths: WeakKeyDictionary[IO[bytes], str] = WeakKeyDictionary()


def noted(stream: IO[bytes], path: str) -> IO[bytes]:
    _paths[stream] = path
    return stream


def close_abandoned(paths: Collection[str]) -> None:
    """A stream that is still in use stays open. The young objects go first, since a full collection is slow."""
    for generation in (1, 2):
        if _is_any_open(paths):
            gc.collect(generation)


def _is_any_open(paths: Collection[str]) -> bool:
    streams = [reference() for reference in _paths.keyrefs()]  # a snapshot, as other threads may be opening files
    return any(stream is not None and not stream.closed and _paths[stream] in paths for stream in streams)
