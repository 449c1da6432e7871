"""Names with their columns' numbers: on a line above them, as MESA writes, or beside each."""

from collections.abc import Sequence

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search

_LINES_ABOVE = 50  # of run constants


def _counts_columns(lines: Sequence[str], index: int) -> bool:
    """Whether this line is 1, 2, 3 and so on, and the next has as many names."""
    numbers = lines[index].split()
    if len(numbers) < 2 or any(number != str(n) for n, number in enumerate(numbers, 1)):
        return False
    names = lines[index + 1].split()
    return len(names) == len(numbers) and all(head.cell_type(name) == head.TEXT for name in names)


def rows_start(lines: Sequence[str]) -> int | None:
    """Constants may have numbered names of their own, with a single row, so the table's are the next."""
    start = None
    if not any(line.split(maxsplit=2)[:2] == ["1", "2"] for line in lines[:_LINES_ABOVE]):
        return None
    for index in range(min(_LINES_ABOVE, len(lines) - 1)):
        if (
            start is not None
            and index > start
            and not head.is_blank(lines[index])
            and not _counts_columns(lines, index)
        ):
            break
        if lines[index].lstrip().startswith("1") and _counts_columns(lines, index):
            start = index + 2
        elif start is None and head.is_mostly_numbers(lines[index]):
            break
    return start


def under_numbers(search: Search) -> Header | None:
    if len(search.content) < 2 or not _counts_columns(search.lines, search.content[-2]):
        return None
    numbers = search.content[-2]
    names = search.lines[numbers + 1].split()
    return Header(names, (numbers + 1,), search.body.start) if len(names) == search.width else None


def with_numbers(search: Search) -> Header | None:
    """`V [m/s] 1   P [kW] 2`, or `1 time [s]   2 mass [kg]`."""
    if not search.splitter.is_blank_separated or search.width < 2:
        return None
    nearest = search.comments[:1] or [(index, search.lines[index]) for index in search.content[-1:]]
    for index, line in nearest:
        pieces = _around_numbers(line, search.width)
        if pieces and bool(pieces[0]) != bool(pieces[-1]):
            names = pieces[:-1] if pieces[0] else pieces[1:]
            # `Mode 1   Mode 2` are names that need their numbers.
            if all(names) and len(set(names)) == len(names):
                return Header(names, (index,), search.body.start)
    return None


def _around_numbers(line: str, count: int) -> list[str] | None:
    """The text before 1, between 1 and 2, and so on."""
    pieces: list[list[str]] = [[]]
    for word in line.split():
        if len(pieces) <= count and word.strip(".:()") == str(len(pieces)):
            pieces.append([])
        else:
            pieces[-1].append(word)
    return [" ".join(words) for words in pieces] if len(pieces) == count + 1 else None
