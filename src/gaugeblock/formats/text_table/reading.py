"""One way to read the head of a file as a table: a splitter, a run of rows, and the names above it."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.body import Body, Runs
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers import recognise
from gaugeblock.formats.text_table.recognisers.search import Search
from gaugeblock.formats.text_table.splitters import BLANKS, VECTORS, Delimited
from gaugeblock.names import find_name

LONG_RUN = 20  # rows; no preamble has so many lines of one shape
_MOST_RUNS = 30


class Head(NamedTuple):
    lines: Sequence[str]
    content: list[int]  # the lines that are neither blank, comments nor rulers
    is_whole: bool  # the content goes on to the end of the lines
    marks: tuple[str, ...]
    expected: Collection[str]
    rows_start: int

    def line_with_expected(self, splitter: Delimited) -> int | None:
        for index in self.content if self.expected else ():
            for names in splitter.split_names(self.lines[index]):
                if all(find_name(name, names) for name in self.expected):
                    return index
            if index >= self.rows_start and head.is_mostly_numbers(self.lines[index]):
                break
        return None


class Reading(NamedTuple):
    splitter: Delimited
    header: Header
    body: Body
    has_expected: bool
    is_convincing: bool  # these rows are the table, and not some lines of its preamble
    is_named: bool
    share_of_numbers: float

    @property
    def all_numeric(self) -> bool:
        return self.share_of_numbers == 1

    @property
    def is_one_column_with_commas(self) -> bool:
        return self.splitter is BLANKS and self.body.width == 1 and "," in self.body.rows[0][0]

    @property
    def looks_like_settings(self) -> bool:
        """Lines of words with a number or two, under no names of their own."""
        has_names = head.filled(self.header.names) >= self.body.width
        return not has_names and not self.body.is_mostly_numbers

    def rank(self) -> tuple[bool, bool, bool, float]:
        return self.has_expected, self.is_convincing, self.is_named, self.share_of_numbers

    def is_beyond_doubt(self) -> bool:
        return self.has_expected and self.is_convincing and self.is_named and self.all_numeric and self.body.width > 1


def read_with(splitter: Delimited, top: Head) -> Reading | None:
    """The first run of rows, unless that is a preamble's: a longer run below it is then the table."""
    known = top.line_with_expected(splitter)
    start = max(top.rows_start, 0 if known is None else known + 1)
    runs = Runs(top.lines, top.content, splitter)
    best, lines_passed, last_passed = None, 0, -1
    for place, body in islice(runs.starting_from(sum(index < start for index in top.content)), _MOST_RUNS):
        reading = None
        if body is not None and (splitter is not VECTORS or head.has_vector(top.lines[body.start])):
            reading = _reading(Search(top.lines, top.content[:place], top.marks, splitter, body, top.expected, known))
            if not lines_passed and _is_convincing(reading, len(body.rows), known is not None):
                return reading._replace(is_convincing=True)  # its sample is enough to tell
        length = 1 if body is None else runs.length(place, LONG_RUN + lines_passed)
        if reading is not None:
            ends_the_file = top.is_whole and place + length == len(top.content)
            reading = reading._replace(
                is_convincing=ends_the_file or _is_convincing(reading, length, known is not None)
            )
            if not lines_passed or _is_the_table(reading, best, length > lines_passed, last_passed):
                best = reading
            if reading.is_convincing:
                break
        lines_passed, last_passed = lines_passed + length, top.content[place + length - 1]
    return best


def _is_the_table(later: Reading, earlier: Reading | None, is_longer: bool, last_passed: int) -> bool:
    """If not, the later rows continue the earlier ones, follow the table, or are a fault in it."""
    has_own_names = later.is_named and min(later.header.lines, default=-1) > last_passed
    if earlier is None:
        return has_own_names and is_longer
    is_same_width = earlier.body.width == later.body.width
    if earlier.looks_like_settings:
        return has_own_names or (later.body.is_mostly_numbers and not is_same_width and later.is_convincing)
    if earlier.is_named and earlier.body.is_mostly_numbers and is_same_width:
        return False
    return has_own_names and is_longer and later.header.names != earlier.header.names


def _reading(search: Search) -> Reading:
    header, body = recognise(search), search.body
    names = header.names
    is_named = len(names) > 1 or (len(names) == body.width == 1 and not ("," in names[0] and "," in body.rows[0][0]))
    is_named = is_named and not _has_padding_tabs(search.splitter, body)
    share = _share_of_numbers(header, body)
    return Reading(search.splitter, header, body, search.has_expected(names), False, is_named, share)


def _is_convincing(reading: Reading, length: int, is_under_expected_names: bool) -> bool:
    is_long = length >= LONG_RUN and not reading.looks_like_settings
    is_clear = reading.is_named and length > 1 and reading.body.is_mostly_numbers
    return is_long or is_clear or is_under_expected_names


def _share_of_numbers(header: Header, body: Body) -> float:
    types: list[str] = []
    for place, column in enumerate(body.types[: body.width]):
        # An empty cell under a name is a gap. Without a name, it is more likely a sign of the wrong delimiter.
        has_gaps = any(header.names[place : place + 1]) or {*column} != {head.MISSING}
        rows = column[1:] if header.rows_from > body.start else column
        types += [each for each in rows if each != head.MISSING or not has_gaps]
    return sum(each in head.NUMBERS for each in types) / max(1, len(types))


def _has_padding_tabs(splitter: Delimited, body: Body) -> bool:
    """Tabs that merely pad blank-separated numbers do not make columns."""
    cells = [cell for cell in body.rows[-1] if " " in cell and head.is_mostly_numbers(cell)]
    has_several = any(all(head.cell_type(word) in head.NUMBERS for word in VECTORS.split(cell)) for cell in cells)
    return splitter.delimiter == "\t" and has_several
