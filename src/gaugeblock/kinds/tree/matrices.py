"""Lists of lists as matrices, for `up_to_sign: rows` and `columns`."""

from collections import defaultdict

from gaugeblock.formats.trees import Location


class Matrices:
    """Numbers the rows and the columns of each term, from 0."""

    def __init__(self) -> None:
        self._rows: dict[Location, dict[Location, int]] = defaultdict(dict)
        self._columns: dict[Location, dict[Location, int]] = defaultdict(dict)

    def cell(self, owner: Location, location: Location) -> tuple[int, int]:
        """A flat list is one vector either way. Lists nested more deeply are a stack of matrices."""
        indices = location[len(owner) :]
        row, column = (indices[:-1], (*indices[:-2], indices[-1])) if len(indices) > 1 else ((), ())
        rows, columns = self._rows[owner], self._columns[owner]
        return rows.setdefault(row, len(rows)), columns.setdefault(column, len(columns))
