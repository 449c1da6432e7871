"""What a file holds. The engine fails a job where any of it was neither compared nor excused."""

from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

_BY_DEFAULT = "excused by default"


class Part(NamedTuple):
    sort: str  # such as "column", "row", "line", "variable" or "attribute"
    name: str = ""  # empty where parts of this sort are only counted


part_of = lru_cache(maxsize=256)(Part)  # thousands of small files name the same few


class Excuse(Enum):
    """What may differ without the contract saying so. The manual lists these, and there are no others."""

    DATES = "dates around the table", _BY_DEFAULT
    TIMES = "times of day around the table", _BY_DEFAULT
    VERSIONS = "version numbers around the table", _BY_DEFAULT
    PATHS = "paths around the table", _BY_DEFAULT
    BANNER = "GROMACS's banner", _BY_DEFAULT
    TITLE = "a title on one side only", _BY_DEFAULT
    EMPTY_ROWS = "empty rows", _BY_DEFAULT
    REPEATS = "repeats of the names", _BY_DEFAULT
    COMMENTS = "comments in a document", _BY_DEFAULT
    DESCRIPTIONS = "descriptive attributes", "'attributes' compares them"
    STORAGE = "storage attributes", "the values are compared as they read"
    MASKED = "values marked as missing", "both sides have the same gaps"
    UNITS_ROW = "the units row", "the other side's format has none"
    NUMBERING = "numbering and partition arrays", "'variables' compares them"
    GHOSTS = "ghost cells", _BY_DEFAULT
    MESH_RECORDS = "a mesh file's title and records", _BY_DEFAULT
    MESH_LABELS = "labels of a mesh", "the other side has none"

    def __init__(self, what: str, why: str) -> None:
        self.what, self.why = what, why


class Inventory:
    """A format that streams fills it in as it reads, and reading again replaces the counts."""

    def __init__(self, label: object) -> None:
        self.label = str(label)
        self.parts: dict[Part, int] = {}
        self.excused: dict[tuple[Excuse, str], object] = {}
        self.left_out: dict[str, str] = {}
        self.outline: dict[str, str] = {}
        self.frame_lines: list[int] = []  # where each frame starts, in a text that is read as several

    def holds(self, sort: str, names: Iterable[str] = ("",), count: int = 1) -> None:
        for name in names:
            self.parts[part_of(sort, name)] = count

    def is_read(self, to_the_end: bool) -> None:
        """No comparator can settle what a stream has yet to give."""
        self.holds("rest", ["of the file"], 0 if to_the_end else 1)

    def excuses(self, excuse: Excuse, name: str, content: object) -> None:
        """A default excuse covers this content. A pass says so if the other side's is not equal to it."""
        self.excused[excuse, name] = content

    def leaves_out(self, what: str, key: str) -> None:
        """A key of the contract told the format to pass over this."""
        self.left_out[what] = key

    def must_be_alike(self, problem: str, fact: str) -> None:
        """A fact about how the file is laid out, and what it means if the other side's differs."""
        self.outline[problem] = fact
