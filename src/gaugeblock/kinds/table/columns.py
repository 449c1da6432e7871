"""Which column is which: pairing the two sides' names, and giving each column its role."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa

from gaugeblock.errors import JobError
from gaugeblock.formats.arrow_cells import holds_plain_numbers, is_a_count
from gaugeblock.formats.batch import Batch, Table
from gaugeblock.formats.inventory import Excuse
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.table import inner
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.names import find_name, listing, suggestion


def expected_names(spec: TableSpec) -> list[str]:
    single = (spec.unit_column, spec.coordinate_system_column, spec.interpolate)
    return [*spec.required_columns, *spec.key_columns, *(spec.values or ()), *filter(None, single), *spec.window]


class Columns:
    """All names here are the reference's. Faults of the schema go to the ledger, and what both sides have is judged."""

    def __init__(
        self, spec: TableSpec, reference: Table, parts: Sequence[Table], text: dict[str, str], ledger: Ledger
    ) -> None:
        self.spec, self._reference, self._ledger = spec, reference, ledger
        parts = [part for part in parts if part.names] or parts[:1]
        for table in (reference, *parts):
            _refuse_repeated(table.names, table)
        self._names_in = {id(part): self._paired(part) for part in parts}
        self._shared = {name: None for name in reference.names if all(name in each for each in self._names_in.values())}
        if spec.tolerances or spec.unavailable_terms or spec.ignore_columns:
            self._meet_names(parts)
        self._require(parts)

        self.keys = self._resolved(spec.key_columns)
        self.key_tolerances = {
            key: spec.key_tolerances[name] for name in spec.key_tolerances for key in self._resolved([name])
        }
        self.interpolated = next(iter(self._resolved([spec.interpolate])), None)
        self.tube = self.key_tolerances.pop(self.interpolated or "", None)
        self.window = {key: stretch for name, stretch in spec.window.items() for key in self._resolved([name])}
        self.keys = [key for key in self.keys if key != self.interpolated]
        self.labels = self._resolved([spec.unit_column, spec.coordinate_system_column])
        self.component = find_name("component", [key for key in self.keys if key not in self.key_tolerances])
        self.declared = self._resolved(spec.values or ())
        judged = self._judged(parts)
        self.unavailable = [name for name in self._shared if self._is_unavailable(name)]
        self.unavailable_text = [name for name in self.unavailable if name in text and name not in self.declared]
        texts = {name: text[name] for name in judged if name in text and name not in self.unavailable}
        self.with_inner_numbers = {name for name, example in texts.items() if inner.holds_numbers(example)}
        self.texts = {
            name: texts[name] for name in texts if name in self.with_inner_numbers or name not in self.declared
        }
        self.numbers = sorted({*judged, *self.unavailable} - {*self.texts, *self.unavailable_text})
        self.numeric_by_content = [name for name in self.numbers if name not in self.declared]
        self.wanted = {
            **dict.fromkeys(self.window, True),
            **dict.fromkeys([*self.labels, *self.texts, *self.unavailable_text], True),
            **dict.fromkeys(self.numbers, False),
            **{name: name not in self.key_tolerances for name in self.keys},
            **({self.interpolated: False} if self.interpolated else {}),
        }
        self.index = [name for name in reference.index if name in self.wanted]
        for part in parts:
            self._compare_units(part)

    def batches_of(self, part: Table) -> Iterator[Batch]:
        if not part.names:
            yield from part.batches({})  # a part with no table in it still has to be read
            return
        theirs = self._names_in[id(part)]
        for batch in part.batches({theirs[name]: is_text for name, is_text in self.wanted.items()}):
            batch.columns = {name: batch.columns[theirs[name]] for name in self.wanted}
            yield batch

    def leave_as_stored(self, actual: Table, rewrites: Callable[[str], bool]) -> None:
        """Cells of one type on both sides are compared as they are stored, and spelled only where they differ."""
        names, theirs = [], self._names_in[id(actual)]
        for name in (*self.keys, *self.texts):
            kind = self._reference.stored_types.get(name)
            if kind is None or name in self.window or name in self.labels or name == self.component or rewrites(name):
                continue
            is_alike = actual.stored_types.get(theirs[name]) == kind
            suits_a_value = name not in self.keys and (pa.types.is_boolean(kind) or holds_plain_numbers(kind))
            if is_alike and (is_a_count(kind) or suits_a_value):
                names.append(name)
        self._reference.left_as_stored = names
        actual.left_as_stored = [theirs[name] for name in names]

    def _paired(self, part: Table) -> dict[str, str]:
        """For each reference name that the part has, the part's own spelling."""
        renames = {find_name(old, part.names): new for old, new in self.spec.rename.items()}
        own = {renames.get(name, name): name for name in part.names}
        _refuse_repeated([renames.get(name, name) for name in part.names], part)
        paired = {name: own.pop(name) for name in self._reference.names if name in own}
        unpaired = [name for name in self._reference.names if name not in paired]
        alike: dict[str, tuple[list[str], list[str]]] = {}
        for side, names in enumerate((unpaired, own)):
            for name in names:
                alike.setdefault(name.strip().casefold(), ([], []))[side].append(name)
        for ours, theirs in alike.values():
            if len(ours) == 1 and (spelled := find_name(ours[0], theirs)):
                paired[ours[0]] = own[spelled]
        for name in unpaired:
            if name not in paired:
                self._ledger.lose(f"column {name}")
        return paired

    def _meet_names(self, parts: Sequence[Table]) -> None:
        names = list(dict.fromkeys([*self._reference.names, *(name for part in parts for name in self._extra(part))]))
        self._ledger.rules.meet(names)
        for name in names:
            self._ledger.rules.of(Term(name))
            self._is_ignored(name)

    def _extra(self, part: Table) -> list[str]:
        paired = set(self._names_in[id(part)].values())
        return [name for name in part.names if name not in paired]

    def _is_ignored(self, name: str) -> bool:
        return bool(
            self.spec.ignore_columns and self._ledger.rules.matching("ignore_columns", self.spec.ignore_columns, name)
        )

    def _is_unavailable(self, name: str) -> bool:
        return bool(self.spec.unavailable_terms) and self._ledger.rules.of(Term(name)).unavailable

    def _resolved(self, names: Sequence[str | None]) -> list[str]:
        found = (find_name(name, self._reference.names) for name in names if name)
        return list(dict.fromkeys(name for name in found if name is not None and name in self._shared))

    def _require(self, parts: Sequence[Table]) -> None:
        """Without its keys a table cannot be aligned, so that fault ends the comparison."""
        reference, spec = self._reference, self.spec
        if not reference.names and not parts[0].names and not spec.required_columns:
            return
        for table in (reference, parts[0]):
            if not table.names:
                raise JobError("schema-mismatch", f"{table.label} is empty: it has no columns and no rows")
        unavailable = [name for name in reference.names if self._is_unavailable(name)]
        for name in dict.fromkeys([*expected_names(spec), *unavailable]):
            ours = find_name(name, reference.names)
            lacking = [reference] if ours is None else [part for part in parts if ours not in self._names_in[id(part)]]
            if lacking:
                problem = _no_column(lacking[0], name)
                if name in (*spec.key_columns, spec.interpolate, *spec.window):
                    raise JobError("schema-mismatch", problem)
                self._ledger.fail("schema-mismatch", problem)

    def _judged(self, parts: Sequence[Table]) -> list[str]:
        roles = {*self.keys, *self.labels, self.interpolated}
        extra = {name: part for part in parts for name in self._extra(part)}
        others = [name for name in [*self._reference.names, *extra] if name not in roles]
        if self.spec.values is not None:
            if unjudged := [name for name in others if name not in self.declared and not self._is_unavailable(name)]:
                self._excuse(unjudged, "not among the value columns")
            return self.declared
        if ignored := dict.fromkeys(filter(self._is_ignored, others)):
            self._excuse(list(ignored), "ignore_columns")
        judged = [name for name in others if name not in ignored]
        for name in [name for name in judged if name not in self._shared][: self._ledger.has_room("schema-mismatch")]:
            if name in extra:
                self._ledger.fail(
                    "schema-mismatch", f"{extra[name].label} has a column {name!r} that the reference lacks"
                )
            else:
                part = next(part for part in parts if name not in self._names_in[id(part)])
                self._ledger.fail("schema-mismatch", _no_column(part, name))
        return [name for name in judged if name in self._shared]

    def _excuse(self, names: list[str], why: str) -> None:
        self._ledger.accounts.excuse("column", names, why)
        self._settle_in_actual(names)

    def settle(self) -> None:
        """The rows have been compared in all the wanted columns."""
        self._ledger.accounts.compared("column", self.wanted, actual=0)
        self._settle_in_actual(list(self.wanted))

    def _settle_in_actual(self, names: list[str]) -> None:
        for theirs in self._names_in.values():
            self._ledger.accounts.compared("column", [theirs[name] for name in names if name in theirs], reference=0)

    def _compare_units(self, part: Table) -> None:
        ours, theirs = self._reference.units, part.units
        if not ours and not theirs:
            return
        if ours is None or theirs is None or self._reference.are_units_labels != part.are_units_labels:
            self._ledger.accounts.note_default(Excuse.UNITS_ROW)
            return
        for name in self.wanted:
            expected, found = ours.get(name, ""), theirs.get(self._names_in[id(part)][name], "")
            if expected != found:
                problem = f"the units row differs for {name}" if ours and theirs else "only one side has a units row"
                self._ledger.fail("unit-or-coordinate-mismatch", problem, "units row", name, expected, found)


def _refuse_repeated(names: list[str], table: Table) -> None:
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise JobError(
            "schema-mismatch", f"{table.label}: the column name {name!r} is repeated; name them with 'read.names'"
        )


def _no_column(table: Table, name: str) -> str:
    if not table.has_names:
        return f"{table.label} has no column {name!r}, and no line of names was found; set 'read.names' or 'read.start'"
    return f"{table.label} has no column {name!r} (it has: {listing(table.names)}){suggestion(name, table.names)}"
