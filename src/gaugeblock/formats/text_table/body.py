"""Finding the runs of rows in the head of a file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.splitters import Delimited

SAMPLE = 5  # rows


class Body(NamedTuple):
    """A sample of the rows."""

    start: int  # index of the line where it begins
    rows: list[list[str]]
    types: list[list[str]]  # by column, of each cell
    numeric: list[bool]

    @property
    def width(self) -> int:
        return max(map(head.filled, self.rows))

    @property
    def is_mostly_numbers(self) -> bool:
        return 2 * sum(self.numeric) > self.width

    def has_text_for_numbers(self, cells: Sequence[str]) -> bool:
        return any(
            is_numeric and head.cell_type(cell) == head.TEXT
            for is_numeric, cell in zip(self.numeric, cells, strict=False)
        )


class Runs:
    """`content` holds the indices of the lines that are neither blank, comments nor rulers."""

    def __init__(self, lines: Sequence[str], content: list[int], splitter: Delimited) -> None:
        self._lines, self._content, self._splitter = lines, content, splitter

    def _cells(self, place: int) -> list[str]:
        return self._splitter.split(self._lines[self._content[place]])

    def starting_from(self, after: int) -> Iterator[tuple[int, Body | None]]:
        """Each run's place in the content and its sample. None is a line of numbers that this splitter cannot part."""
        previous_length = len(self._cells(after - 1)) if after else 0
        place = after
        while place < len(self._content):
            cells, line = self._cells(place), self._lines[self._content[place]]
            # Stars above the first row are a banner's.
            numbers = [n for n, cell in enumerate(cells) if head.cell_type(cell) in head.NUMBERS and cell[0] != "*"]
            is_split = len(cells) > 1 or self._splitter.is_blank_separated or len(numbers) == len(cells)
            length = 1
            if numbers and is_split:
                follows_names = len(cells) == previous_length and (
                    not self._splitter.is_blank_separated or place == after
                )
                is_numeric = 2 * len(numbers) > head.filled(cells) or head.is_mostly_numbers(line)
                if follows_names or is_numeric or self._continues(place, cells, numbers):
                    yield place, self._sample(place)
                    length = self.length(place, len(self._content))
            elif head.is_mostly_numbers(line):
                yield place, None
            previous_length, place = len(cells), place + length

    def _continues(self, place: int, cells: list[str], numbers: list[int]) -> bool:
        following = self._cells(place + 1) if place + 1 < len(self._content) else cells
        return len(following) == len(cells) and any(head.cell_type(following[n]) in head.NUMBERS for n in numbers)

    def length(self, place: int, most: int) -> int:
        """How many lines from here on have one width and a number each."""
        width, stop = len(self._cells(place)), min(place + most, len(self._content))
        for later in range(place + 1, stop):
            cells = self._cells(later)
            if len(cells) != width or not any(head.cell_type(cell) in head.NUMBERS for cell in cells):
                return later - place
        return stop - place

    def _sample(self, place: int) -> Body:
        start = self._content[place]
        rows: list[list[str]] = []
        row_types: list[list[str]] = []
        for offset, index in enumerate(self._content[place : place + SAMPLE]):
            cells = self._splitter.split(self._lines[index])
            types = [head.cell_type(cell) for cell in cells]
            if rows and (index != start + offset or len(cells) != len(rows[0]) or not {*types} & {*head.NUMBERS}):
                break
            if rows and types != row_types[0] and head.TEXT in types and self._repeats_a_title(index, place):
                break
            rows.append(cells)
            row_types.append(types)
        by_column = [list(column) for column in zip(*row_types, strict=True)]
        numeric = [sum(map(column.count, head.NUMBERS)) >= max(1, column.count(head.TEXT)) for column in by_column]
        return Body(start, rows, by_column, numeric)

    def _repeats_a_title(self, index: int, first_row: int) -> bool:
        shape = head.shape(self._lines[index])
        return any(head.shape(self._lines[above]) == shape for above in self._content[:first_row])
