"""What a recogniser proposes: where a table's names are, and what else it knows of the lines around the rows."""

from typing import NamedTuple


class Header(NamedTuple):
    names: list[str]
    name_lines: tuple[int, ...]
    rows_from: int
    units: list[str] | None = None
    unit_lines: tuple[int, ...] = ()
    are_units_labels: bool = False  # taken from an axis label, which other formats have no place for
    records: str | None = None  # a pattern, for Python and Arrow, of lines that may stand among the rows
    banner: frozenset[int] = frozenset()  # lines in which the program introduces itself

    @classmethod
    def none(cls, rows_from: int) -> "Header":
        return cls([], (), rows_from)

    @property
    def lines(self) -> tuple[int, ...]:
        return self.name_lines + self.unit_lines
