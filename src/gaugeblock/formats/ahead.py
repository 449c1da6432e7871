"""Reading ahead on a thread, so that both sides are parsed while the last pieces are judged."""

import queue
import threading
from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import TypeVar

from gaugeblock.formats.workers import keep_freed_blocks

Item = TypeVar("Item")


def ahead(items: Iterable[Item], depth: int = 2) -> Generator[Item, None, None]:
    """The same items, and the same exception if making them raises one. Closing this generator stops the thread."""
    keep_freed_blocks()
    made: queue.Queue[tuple[Item] | BaseException | None] = queue.Queue(depth)
    stopped = threading.Event()

    def make() -> None:
        try:
            for item in items:
                made.put((item,))
                if stopped.is_set():
                    return
            made.put(None)
        except BaseException as error:
            made.put(error)
        finally:
            getattr(items, "close", bool)()

    thread = threading.Thread(target=make, daemon=True)
    thread.start()
    try:
        while (entry := made.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry[0]
    finally:
        stopped.set()
        while thread.is_alive():
            with suppress(queue.Empty):
                made.get_nowait()
            thread.join(0.001)
