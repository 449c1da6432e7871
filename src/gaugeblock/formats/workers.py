"""Threads that parse and judge the blocks of one large table.

Their work is pure, and its results are taken up in the order of the file, so no result depends on how many there are.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

Item = TypeVar("Item")
_MOST_THREADS = 8  # more would hold more blocks, only to wait for the interpreter's lock
_MOST_DRIFT = 8  # blocks that one side's reader may be ahead of the other's, beyond those in the workers' hands
_LARGER_THAN_A_BLOCK = 12 << 20

_processes = 1  # that share the cores with this one


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_cores_among(processes: int) -> None:
    global _processes
    _processes = processes


def keep_freed_blocks() -> None:
    """glibc hands freed blocks back to the system, to be faulted in again, until it has seen a larger one freed."""
    bytes(_LARGER_THAN_A_BLOCK)


class Workers:
    """`start` gives a function that waits for the result. Closing ends the threads, so that a fork stays safe."""

    def __init__(self) -> None:
        from concurrent.futures import ThreadPoolExecutor  # a small table never pays for it

        keep_freed_blocks()
        self.count = max(1, min(cores() // _processes, _MOST_THREADS))
        self.have_cores = self.count > 2  # that the two sides' readers would leave idle
        self._pool = ThreadPoolExecutor(self.count, "gaugeblock")
        self._unmatched: dict[int, tuple[tuple[Any, ...], Callable[[], Any]]] = {}
        self._callers_parse = False
        self._lock = threading.Lock()

    def expect_one_reader(self) -> None:
        """From here on the sides are read one after the other, as in a join."""
        with self._lock:
            self.have_cores, self._callers_parse = self.count > 1, False

    def start(self, work: Callable[..., Item], *arguments: Any) -> Callable[[], Item]:
        return self._pool.submit(work, *arguments).result

    def start_once(self, block: int, work: Callable[..., Item], *arguments: Any) -> Callable[[], Item]:
        """Where both sides ask for the same work on their block of this number, they share one result."""
        call = (work, *arguments)
        with self._lock:
            self._unmatched.pop(block - self.count - _MOST_DRIFT, None)
            twin = self._unmatched.pop(block, None)
            if twin is not None:
                is_shared = twin[0] == call
                # Two readers that each have blocks of their own fill two cores, and handing those over would only cost.
                self._callers_parse = not (is_shared or self.have_cores)
                if is_shared:
                    return twin[1]
            result = partial(work, *arguments) if self._callers_parse else self.start(work, *arguments)
            if twin is None:
                self._unmatched[block] = call, result
            return result

    def in_hand(self, items: Iterable[Item]) -> Iterator[Item]:
        """The same items, with as many in the making as there are threads. An error keeps its place among them."""
        made: deque[Item] = deque()
        try:
            for item in items:
                made.append(item)
                while len(made) >= (1 if self._callers_parse else self.count):
                    yield made.popleft()
        except Exception:
            yield from made
            raise
        yield from made

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._unmatched.clear()
