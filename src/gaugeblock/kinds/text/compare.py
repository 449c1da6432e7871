"""Comparing two texts."""

from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gaugeblock.formats import Shape
from gaugeblock.formats.lexed import Lexed
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.formats.window import note_starts
from gaugeblock.formats.workers import Workers
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.boundaries import check_boundaries
from gaugeblock.kinds.restart import Restart
from gaugeblock.kinds.text.edits import as_compared, note_edits, with_decimal_points
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.results import SparingResults
from gaugeblock.kinds.text.spec import TextSpec
from gaugeblock.kinds.text.streams import in_lockstep, in_windows
from gaugeblock.kinds.text.terms import Blocks
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array

_BLOCK_BYTES = 1_000_000
_WORTH_A_THREAD = 1 << 19
_MOST_BYTES_BESIDE = 1 << 22  # a longer line is lexed alone, for the memory that it takes


class Assumed(NamedTuple):
    in_step: bool = True  # the two sides have the same lines but for their numbers


class _Side:
    """One file's lines, edited and lexed. With workers, a block that both sides have is lexed once."""

    def __init__(self, text: Text, is_actual: bool, job: Job[TextSpec], comparison: LineComparison) -> None:
        self._text, self._spec, self._comparison = text, job.spec, comparison
        self._placeholders = (SparingResults(job) or None) if is_actual else None
        self.label, self.has_content, self.dropped = str(text.source), False, 0
        self.part_starts: list[int] = []  # how many of the compared lines come before each part of `read.start`
        self._kept = 0
        # The reference tells the blocks. At a restart's joint, the earlier part stands for it.
        is_needed = not is_actual or len(job.actuals) > 1
        self._blocks = Blocks(job.spec.headings, comparison.headings) if is_needed else None

    def blocks(self, workers: Workers | None) -> Iterator[Lexed]:
        started = (self._started(n, block, workers) for n, block in enumerate(self._text.blocks(_BLOCK_BYTES)))
        for numbers, result in workers.in_hand(started) if workers else started:
            lexed = result()
            self.dropped += len(numbers) - lexed.lines
            own = replace(lexed, line_numbers=numbers[lexed.line_numbers], blocks=lexed.blocks.copy())
            note_starts(self.part_starts, self._text.inventory.frame_lines, self._kept, own.line_numbers)
            self._kept += own.lines
            yield self._comparison.in_blocks(own, self._blocks)

    def count_lines(self) -> int:
        return sum(len(block.numbers) for block in self._text.blocks())

    def _started(self, number: int, block: Lines, workers: Workers | None) -> tuple[Array, Callable[[], Lexed]]:
        self.has_content = self.has_content or not block.data.isspace()
        lines = Lines(block.data, range(len(block.numbers)))
        arguments = lines, self._placeholders, self._spec, self._text.read.decimal, self._comparison
        if workers is None or len(block.data) > _MOST_BYTES_BESIDE:
            return block.number_array(), partial(_lexed, *arguments)
        return block.number_array(), workers.start_once(number, _lexed, *arguments)


def _lexed(
    lines: Lines, placeholders: Placeholders | None, spec: TextSpec, decimal: str | None, comparison: LineComparison
) -> Lexed:
    return comparison.lexed(with_decimal_points(as_compared(lines, spec, placeholders), decimal))


def compare(job: Job[TextSpec], ledger: Ledger) -> None:
    comparison = LineComparison(job.spec, ledger, "line", has_terms=True)
    reference = _Side(ledger.accounts.open_reference(job, Shape.LINES), False, job, comparison)
    parts = [_Side(text, True, job, comparison) for text in ledger.accounts.open_actuals(job, Shape.LINES)]
    with closing(Workers()) if job.reference.size() > _WORTH_A_THREAD else nullcontext() as workers:
        if workers:
            workers.expect_one_reader()
        first = reference.blocks(workers)
        second = parts[0].blocks(workers) if len(parts) == 1 else _Restart(comparison).blocks(parts, workers)
        if not ledger.assumptions.of(Assumed).in_step:
            surplus = reference.count_lines() - sum(part.count_lines() for part in parts)
            in_windows(first, second, surplus, comparison)
        elif not in_lockstep(first, second, comparison):
            raise WrongAssumptionError(Assumed(in_step=False))
    if len(parts) == 1:
        check_boundaries(reference.part_starts, parts[0].part_starts, "line", ledger)
    if any(side.has_content for side in (reference, *parts)):
        ledger.saw_content()
    ledger.accounts.compared("line", reference=reference.dropped, actual=sum(part.dropped for part in parts))
    ledger.rules.note_matches("headings", comparison.headings.matched)
    note_edits(job.spec, ledger)


class _Restart(Restart[Lexed]):
    def __init__(self, comparison: LineComparison) -> None:
        super().__init__(comparison.ledger)
        self._comparison = comparison

    def blocks(self, parts: list[_Side], workers: Workers | None) -> Iterator[Lexed]:
        for part, repeats in self.joined((part.label, Lexed.joined(list(part.blocks(workers)))) for part in parts):
            yield part.slice(repeats, part.lines)

    def length(self, part: Lexed) -> int:
        return part.lines

    def agree(self, earlier: Lexed, later: Lexed, first: Array, second: Array) -> Array:
        return self._comparison.agree(earlier.take(first), later.take(second))

    def judge_joint(self, earlier: Lexed, later: Lexed, count: int, prefix: str) -> None:
        self._comparison.whole(earlier.slice(earlier.lines - count, earlier.lines), later.slice(0, count), prefix)
