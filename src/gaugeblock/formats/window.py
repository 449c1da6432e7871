"""The parts of a text between `read.start` and `read.end`, after `read.skip_rows`."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats.inventory import Inventory
from gaugeblock.names import counted

if TYPE_CHECKING:
    from gaugeblock.formats.lines import Lines
    from gaugeblock.vectors import Array

_OTHER_PARTS = (
    "read.start and read.end mark out other parts in the actual than in the reference: was a run appended to an old "
    "one, or cut short? If not, set 'read.occurrence' to 'all', 'last' or a part's number"
)


class _Parts:
    """One pass over a file's blocks."""

    def __init__(self, read: Read) -> None:
        self._read = read
        # Where one of several parts is wanted and no end is given, each ends where the next starts.
        self._end = read.end or (read.start if read.occurrence else None)
        self.is_inside = read.start is None
        self.begun = int(self.is_inside)

    def lines(self, blocks: Iterable["Lines"], most: int | None = None) -> Iterator[tuple[int, "Lines"]]:
        """Stretches of lines, each with its part's number, until `most` parts have ended."""
        read = self._read
        to_skip = read.skip_rows or 0
        for block in blocks:
            texts = block.texts() if read.start or read.end else []
            offsets, line = block.offsets(), 0
            while line < len(block.numbers):
                if not self.is_inside:
                    start = _first_match(read.start, texts, line)
                    if start is None:
                        break
                    self.is_inside, self.begun = True, self.begun + 1
                    line, to_skip = start + 1, read.skip_rows or 0
                skipped = min(to_skip, len(block.numbers) - line)
                line, to_skip = line + skipped, to_skip - skipped
                end = _first_match(self._end, texts, line)
                stop = len(block.numbers) if end is None else end
                if stop > line:
                    yield self.begun, block.between(line, stop, offsets)
                line = stop  # the line that ends one part may start the next
                if end is not None:
                    self.is_inside = False
                    if self.begun == most:
                        return

    @property
    def is_unended(self) -> bool:
        return self.is_inside and self._read.end is not None


def within_window(blocks: Callable[[], Iterable["Lines"]], read: Read, inventory: Inventory) -> Iterator["Lines"]:
    if not (read.skip_rows or read.start or read.end):
        yield from blocks()
        return
    wanted = _wanted_part(blocks, read)
    parts = _Parts(read)
    for number, lines in parts.lines(blocks(), wanted):
        if wanted is None:
            inventory.frame_lines += [int(lines.numbers[0])] * (number - len(inventory.frame_lines))
        if wanted in (None, number):
            yield lines
    if parts.begun < (wanted or 1):
        raise _no_line(inventory.label, "start", read.start, parts.begun > 0)
    # The last of several parts may end with the file, as the last frame of a dump does.
    may_be_unended = parts.begun > 1 and not isinstance(read.occurrence, int)
    if parts.is_unended and not may_be_unended:
        raise _no_line(inventory.label, "end", read.end, parts.begun > 1)
    if read.occurrence != "all":
        count = counted(parts.begun, "part") if read.occurrence is None else "the chosen part"
        inventory.must_be_alike(_OTHER_PARTS, f"{count}, ending with the file" if parts.is_unended else count)


def note_starts(starts: list[int], first_lines: list[int], rows_before: int, lines: "Sequence[int] | Array") -> None:
    """Extends `starts`, the first row of each part, from each part's first line and the lines of the next rows."""
    for line in first_lines[len(starts) :]:
        if len(lines) and line <= lines[-1]:
            starts.append(rows_before + bisect_left(lines, line))


def count_parts(blocks: Iterable["Lines"], read: Read) -> int:
    parts = _Parts(read)
    deque(parts.lines(blocks), maxlen=0)
    return parts.begun


def _wanted_part(blocks: Callable[[], Iterable["Lines"]], read: Read) -> int | None:
    """None for all of them."""
    if read.start is None:
        return 1
    if read.occurrence == "last":
        return max(1, count_parts(blocks(), read))
    return read.occurrence if isinstance(read.occurrence, int) else None


def _no_line(label: str, key: str, pattern: str | None, is_later: bool) -> JobError:
    again = " again" if is_later else ""
    return JobError("schema-mismatch", f"{label}: no line matches read.{key} {pattern!r}{again}; is the file whole?")


def _first_match(pattern: str | None, texts: list[str], start: int) -> int | None:
    if pattern is None:
        return None
    search = re.compile(pattern).search
    return next((index for index in range(start, len(texts)) if search(texts[index])), None)
