"""The lines of a table's file that are not rows: the preamble, later comments, and whatever follows the table."""

from collections import Counter
from collections.abc import Sequence

from gaugeblock.formats.batch import Aside, Table
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.text.edits import edited, note_edits
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.terms import Blocks
from gaugeblock.run.job import Job


def compare_surroundings(
    job: Job[TableSpec], reference: Table, actual: Table, asides: list[Aside], ledger: Ledger
) -> None:
    spec = job.spec
    if spec.compare_preamble:
        compare_asides(job, reference.preamble, actual.preamble, ledger)
    elif [line.text for line in reference.preamble] != [line.text for line in actual.preamble]:
        ledger.leave_out("the preamble", "it differs between the two sides; 'compare_preamble: true' checks it")
    if spec.tolerances and reference.trailer_line:
        why = "it is compared as text, under the default tolerance"
        ledger.leave_out(f"'tolerances' from line {reference.trailer_line} on", why)
    # Rows that pair by key may come in any order, so only for the others does a comment's place count.
    by_place = not (spec.key_columns or spec.interpolate or ledger.has_unpaired_rows)
    compare_asides(job, reference.asides, _needed(asides, reference.asides), ledger, by_place)


def _needed(actual: list[Aside], reference: list[Aside]) -> list[Aside]:
    """The head of a restart's later part counts only as far as the full run has comments at that place."""
    wanted = Counter(aside.rows_before for aside in reference)
    wanted.subtract(aside.rows_before for aside in actual if not aside.optional)
    kept = []
    for aside in reversed(actual):
        wanted[aside.rows_before] -= aside.optional
        if not aside.optional or wanted[aside.rows_before] >= 0:
            kept.append(aside)
    return kept[::-1]


def compare_asides(
    job: Job[TableSpec], reference: Sequence[Aside], actual: Sequence[Aside], ledger: Ledger, by_place: bool = False
) -> None:
    if not reference and not actual:
        return
    comparison = LineComparison(job.spec, ledger, "other line", has_terms=False)
    first, second = (
        comparison.lexed(
            edited(
                Lines.of([aside.text for aside in side], range(len(side))), job.spec, job.replacements, side is actual
            ),
            Blocks((), comparison.headings),
        )
        for side in (reference, actual)
    )
    kept = [[side[n] for n in lexed.line_numbers.tolist()] for side, lexed in ((reference, first), (actual, second))]
    first.line_numbers[:], second.line_numbers[:] = ([aside.line for aside in side] for side in kept)
    with ledger.uncounted():
        comparison.whole(first, second)
    note_edits(job.spec, ledger)
    if by_place and first.skeletons.equals(second.skeletons):
        for ours, theirs in zip(*kept, strict=True):
            if ours.rows_before != theirs.rows_before:
                problem = f"this line follows row {ours.rows_before}, but row {theirs.rows_before} in the actual"
                ledger.fail("content-mismatch", problem, f"line {ours.line}", None, ours.text, theirs.text)
                return
