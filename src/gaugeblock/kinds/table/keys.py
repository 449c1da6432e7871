"""The keys of rows: fingerprints, equality, and the check that none repeats."""

from collections.abc import Callable, Iterator

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.formats import fingerprints
from gaugeblock.formats.arrow_cells import is_text
from gaugeblock.formats.batch import Batch, Table
from gaugeblock.formats.cells import Numbers
from gaugeblock.judge.forms import Tolerance
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import agree
from gaugeblock.kinds.table.columns import Columns
from gaugeblock.kinds.table.rows import differing
from gaugeblock.names import counted
from gaugeblock.result import Place
from gaugeblock.vectors import Array, as_float

_SUSPECTS = 1000


class CollisionError(Exception):
    """Two different keys got one fingerprint. The comparison starts again with another salt."""


class Clusters:
    """A numeric key's distinct values in the reference. Neighbours within the tolerance are one key."""

    def __init__(self, values: Array, tolerance: Tolerance) -> None:
        self._values, self._tolerance = values, tolerance
        self._cluster = np.concatenate([[0], np.cumsum(~agree(values[:-1], values[1:], tolerance))])

    def of(self, values: Array) -> Array:
        """Each value's cluster, or its own bits if it is near none."""
        values = as_float(values)
        own = values.view(np.uint64) | np.uint64(1 << 62)
        if not len(self._values):
            return own
        above = np.searchsorted(self._values, values).clip(0, len(self._values) - 1)
        below = (above - 1).clip(0)
        nearest = np.where(np.abs(self._values[below] - values) <= np.abs(self._values[above] - values), below, above)
        is_near = agree(self._values[nearest], values, self._tolerance)
        return np.where(is_near, self._cluster[nearest].astype(np.uint64), own)


class Keys:
    def __init__(self, columns: Columns, reference: Table, salt: int, ledger: Ledger) -> None:
        self.names, self._columns, self._salt, self._ledger = columns.keys, columns, salt, ledger
        self._clusters = self._find_clusters(reference) if columns.key_tolerances else {}
        self._must_be_unique = bool(self.names) and columns.spec.duplicate_keys == "fail"
        self._seen = bytearray()  # the reference's fingerprints; grows in place
        self.unpaired_actual: list[Array] = []

    def _find_clusters(self, reference: Table) -> dict[str, Clusters]:
        tolerances = self._columns.key_tolerances
        found: dict[str, list[Array]] = {name: [np.empty(0)] for name in tolerances}
        for batch in reference.batches(dict.fromkeys(tolerances, False)):
            for name, distinct in found.items():
                distinct.append(np.unique(self._finite(batch, name)))
        return {name: Clusters(np.unique(np.concatenate(found[name])), tolerances[name]) for name in tolerances}

    def _finite(self, batch: Batch, name: str) -> Array:
        """A numeric key's values. A blank is a key like any other, and stands apart from every number."""
        column: Numbers = batch.columns[name]
        if column.values.dtype.kind == "c":
            raise JobError(
                "schema-mismatch", f"the key {name!r} holds a complex number, which 'key_tolerances' cannot pair"
            )
        values = as_float(column.values).astype(np.float64, copy=False)
        if not (np.isfinite(values) | column.missing_mask()).all():
            raise JobError("nonfinite-result", f"the numeric key {name!r} holds a NaN or an infinity")
        return values if column.missing is None else np.where(column.missing, np.finfo(np.float64).min, values)

    def stamped(self, batch: Batch) -> Batch:
        if self.names and batch.fingerprints is None:
            batch.fingerprints = np.zeros(len(batch), np.uint64)
            for n, name in enumerate(self.names):
                salt = self._salt * len(self.names) + n
                if name in self._clusters:
                    batch.fingerprints += fingerprints.mix(self._clusters[name].of(self._finite(batch, name)), salt)
                elif not is_text(batch.columns[name]):
                    batch.fingerprints += fingerprints.of_counts(batch.columns[name], salt)
                elif len(batch):
                    batch.fingerprints += fingerprints.of_strings(batch.columns[name], salt)
        return batch

    def note(self, reference: Batch) -> None:
        if self._must_be_unique and reference.fingerprints is not None:
            self._seen += reference.fingerprints.data

    def unequal(self, reference: Batch, actual: Batch) -> Array | None:
        """Per row, whether the keys differ; None if none does."""
        differs = None
        for name in self.names:
            first, second = reference.columns[name], actual.columns[name]
            if name in self._clusters:
                values = self._finite(reference, name), self._finite(actual, name)
                if np.array_equal(*values):
                    continue
                differs_here = ~agree(*values, self._columns.key_tolerances[name])
                differs_here |= self._clusters[name].of(values[0]) != self._clusters[name].of(values[1])
            elif first.equals(second):
                continue
            else:
                differs_here = differing(first, second)
            differs = differs_here if differs is None else differs | differs_here
        return differs if differs is not None and differs.any() else None

    def identity(self, batch: Batch, row: int) -> tuple[object, ...]:
        one = batch.slice(row, row + 1)
        return tuple(
            int(self._clusters[name].of(self._finite(one, name))[0]) if name in self._clusters else one.cell(name, 0)
            for name in self.names
        )

    def refuse_repeats(
        self, reference: Callable[[], Iterator[Batch]], actual: Callable[[], Iterator[Batch]], *labels: str
    ) -> None:
        """Paired rows have the reference's keys, so the actual can repeat one only among its unpaired rows."""
        if not self._must_be_unique:
            return
        seen = np.frombuffer(self._seen, np.uint64)
        seen.sort()
        suspects = [seen[1:][seen[1:] == seen[:-1]], np.empty(0, np.uint64)]
        if self.unpaired_actual:
            extra = np.sort(np.concatenate(self.unpaired_actual))
            also_paired = (
                extra[seen[np.searchsorted(seen, extra).clip(0, len(seen) - 1)] == extra] if len(seen) else extra[:0]
            )
            suspects[1] = np.concatenate([extra[1:][extra[1:] == extra[:-1]], also_paired])
        for batches, label, repeats in zip((reference, actual), labels, suspects, strict=True):
            if len(repeats):
                self._confirm(batches(), repeats, label)

    def _confirm(self, batches: Iterator[Batch], repeats: Array, label: str) -> None:
        first_rows: dict[tuple[object, ...], int] = {}
        for batch in map(self.stamped, batches):
            assert batch.fingerprints is not None
            for row in np.flatnonzero(np.isin(batch.fingerprints, repeats[:_SUSPECTS], kind="sort")).tolist():
                position = int(batch.positions[row])
                if (first := first_rows.setdefault(self.identity(batch, row), position)) != position:
                    cells = {name: str(batch.cell(name, row)) for name in self.names}
                    key = Place.of("|".join(cells.values()), ", ".join(map("=".join, cells.items())))
                    problem = f"{label}: rows {first + 1} and {position + 1} have the same key"
                    problem += f" ({counted(len(repeats), 'repeat')} in all)"
                    problem += "; add a key column, or set 'duplicate_keys: in-order'"
                    self._ledger.fail("schema-mismatch", problem, key)
                    return
        if len(repeats) > _SUSPECTS:
            raise CollisionError
