"""Comparing two tables. It streams on what the heads suggest; if the rest proves that wrong, it starts again."""

import re
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from gaugeblock.formats import Shape
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.batch import OTHER_LINE, Batch, Table
from gaugeblock.formats.cells import TextInNumbersError
from gaugeblock.formats.workers import Workers
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.boundaries import check_boundaries
from gaugeblock.kinds.table.columns import Columns, expected_names
from gaugeblock.kinds.table.keys import CollisionError, Keys
from gaugeblock.kinds.table.lockstep import align
from gaugeblock.kinds.table.parts import Parts
from gaugeblock.kinds.table.pieces import Pieces
from gaugeblock.kinds.table.rows import RowJudge
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.table.window import RowWindow, settle_window
from gaugeblock.run.job import Job

if TYPE_CHECKING:
    from gaugeblock.kinds.table.surroundings import Surroundings

Batches = Generator[Batch, None, None]
RowComparator = Callable[[Batches, Batches, RowJudge], None]
_NAMES_AS_CLUES = 20


class Assumed(NamedTuple):
    text: Mapping[str, str] = {}  # columns that hold text past the head, each with such a cell
    fractional: frozenset[str] = frozenset()  # columns that are not integers throughout
    salt: int = 0  # of the keys' fingerprints


def compare(job: Job[TableSpec], ledger: Ledger, instead_of_pairing: RowComparator | None = None) -> None:
    assumed = ledger.assumptions.of(Assumed)
    reference, parts = _open(job, ledger)
    columns = Columns(job.spec, reference, parts, {**reference.known_text, **assumed.text}, ledger)
    pieces = Pieces(columns, assumed.fractional)
    judge = RowJudge(columns, pieces, job.replacements, ledger)
    judge.frame_starts = reference.frame_starts
    if reference.is_typed and len(parts) == 1 and not (instead_of_pairing or columns.interpolated):
        columns.leave_as_stored(parts[0], judge.rewrites)
    if reference.is_large:
        _lend_workers(reference, parts, judge)
    try:
        _compare_rows(job, reference, parts, Keys(columns, reference, assumed.salt, ledger), judge, instead_of_pairing)
    except TextInNumbersError as error:
        if not assumed.text and (found := reference.find_text(columns.numeric_by_content)):
            raise WrongAssumptionError(assumed._replace(text=found)) from error
        ledger.lose(f"the numbers of column {error.column}")
        raise
    except CollisionError as error:
        raise WrongAssumptionError(assumed._replace(salt=assumed.salt + 1)) from error
    if pieces.judged_fractions_as_integers():
        raise WrongAssumptionError(assumed._replace(fractional=frozenset(pieces.fractional)))
    if ledger.failed_values and not instead_of_pairing:
        from gaugeblock.kinds.statistics.advice import advise_on_chaos  # a pass does not pay for loading it

        advise_on_chaos(columns, reference, ledger)


def _open(job: Job[TableSpec], ledger: Ledger) -> tuple[Table, list[Table]]:
    spec = job.spec
    expected = expected_names(spec)
    reference: Table = ledger.accounts.open_reference(job, Shape.ROWS, expected)
    if not expected and reference.has_names:
        expected = reference.names[:_NAMES_AS_CLUES]
    their_names = {ours: theirs for theirs, ours in spec.rename.items()}
    parts = ledger.accounts.open_actuals(job, Shape.ROWS, [their_names.get(name, name) for name in expected])
    for table in (reference, *parts):
        table.ignorable = spec.ignore_lines
        table.is_verbatim = reference.is_typed and all(part.is_typed for part in parts)
    return reference, parts


def _lend_workers(reference: Table, parts: list[Table], judge: RowJudge) -> None:
    workers = judge.ledger.accounts.open_files.enter_context(closing(Workers()))
    for table in (reference, *parts):
        table.workers = workers
    if len(parts) == 1:  # the joints of several parts are judged as they are read
        judge.workers = workers


def _compare_rows(
    job: Job[TableSpec],
    reference: Table,
    parts: list[Table],
    keys: Keys,
    judge: RowJudge,
    instead_of_pairing: RowComparator | None,
) -> None:
    columns = judge.columns

    def reference_rows() -> Batches:
        batches = (keys.stamped(judge.prepared(batch, is_actual=False)) for batch in reference.batches(columns.wanted))
        return ahead(batches, depth=1) if reference.is_large else batches

    def part_rows(part: Table) -> Batches:
        batches = (judge.prepared(batch, is_actual=True) for batch in columns.batches_of(part))
        return ahead(batches, depth=1) if part.is_large else batches

    def surroundings() -> "Surroundings":
        from gaugeblock.kinds.table.surroundings import Surroundings  # a bare table does not load the text kind

        return Surroundings(job, reference, parts[0], judge.ledger, rows_pair=not instead_of_pairing)

    actual = Parts(parts, part_rows, judge, surroundings)
    tolerances = columns.key_tolerances | (
        {columns.interpolated: columns.tube} if columns.interpolated and columns.tube else {}
    )
    unordered = bool(columns.keys) and not columns.interpolated
    ours = RowWindow(columns.window, reference_rows, reference, tolerances, unordered)
    theirs = RowWindow(columns.window, actual.batches, parts[0], tolerances, unordered)
    with closing(ours.batches(columns.interpolated)) as first, closing(theirs.batches(columns.interpolated)) as second:
        if instead_of_pairing:
            instead_of_pairing(first, second, judge)
        elif columns.interpolated:
            from gaugeblock.kinds.table.curves.compare import compare_curves  # only curves pay for loading it

            wholes = [Batch.joined(batches, columns.wanted) for batches in _side_by_side(first, second)]
            pa.default_memory_pool().release_unused()
            compare_curves(wholes, [ours, theirs], keys, judge)
        else:
            try:
                align(first, second, keys, judge)
            finally:
                judge.finish()  # the rows above a fault in a file count too
    if not columns.interpolated:
        keys.refuse_repeats(ours.batches, theirs.batches, reference.label, parts[0].label)
    settle_window(columns.window, ours, theirs, tolerances, judge.ledger)
    if len(parts) == 1 and not (instead_of_pairing or columns.interpolated):
        check_boundaries(reference.frame_starts, parts[0].frame_starts, "row", judge.ledger)
    columns.settle()
    _hint_at_other_steps(columns, judge.ledger)
    our_lines, their_lines = ours.lines_within(reference.asides), theirs.lines_within(actual.asides)
    cut_lines = len(reference.asides) - len(our_lines), len(actual.asides) - len(their_lines)
    judge.ledger.accounts.compared(OTHER_LINE, reference=cut_lines[0], actual=cut_lines[1])
    if our_lines or their_lines or actual.later_heads or reference.preamble or parts[0].preamble:
        surroundings().compare(our_lines, their_lines, actual.later_heads)


def _side_by_side(first: Batches, second: Batches) -> list[list[Batch]]:
    """Taking from each in turn keeps both readers' threads busy."""
    pairs = list(zip_longest(first, second))
    return [[pair[side] for pair in pairs if pair[side] is not None] for side in (0, 1)]


def _hint_at_other_steps(columns: Columns, ledger: Ledger) -> None:
    if columns.keys or columns.interpolated or not ledger.has_unpaired_rows:
        return
    for name in columns.numbers:
        if re.match(r"(?:t|time)\s*(?:$|[\[(])", name.lower()) and ledger.is_out_of_tolerance(Term(name)):
            remedy = f"if the solver chooses its own, 'interpolate: {name}' in a contract compares the curves"
            ledger.hint(f"the two sides take other steps of {name}; {remedy}")
