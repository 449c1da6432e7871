"""Standard output, standard error, and what only a terminal gets."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO

from gaugeblock.errors import GaugeblockError
from gaugeblock.render.wording import printable

_PATIENCE = 0.5  # seconds before a progress bar is worth drawing


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour() -> bool:
    return (
        _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR") and (os.name != "nt" or "WT_SESSION" in os.environ)
    )


def write(text: str) -> None:
    """A verdict that nobody could read must not pass for one that was given."""
    try:
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except (OSError, ValueError, AttributeError) as error:
        raise GaugeblockError(
            f"cannot write to standard output ({getattr(error, 'strerror', 'it is closed')})"
        ) from error


def say(lines: Iterable[str]) -> None:
    for line in lines:
        write(printable(line) + "\n")


def announce(message: str) -> None:
    if _is_terminal(sys.stderr):
        print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.write("".join(f"error: {printable(line)}\n" for line in message.split("\n")))


def confirm(question: str) -> bool:
    if sys.stdin is None or not sys.stdin.isatty():
        raise GaugeblockError("there is no terminal to ask on; review the drift above and add --yes")
    with suppress(EOFError):
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    return False


@contextmanager
def progress() -> Iterator[Callable[[int, int], None] | None]:
    if not _is_terminal(sys.stderr):
        yield None
        return
    start = time.monotonic()
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and done < total and time.monotonic() - start > _PATIENCE:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            bar.add_task("comparing", total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield advance
