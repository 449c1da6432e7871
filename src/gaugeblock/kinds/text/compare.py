"""Comparing two texts."""

from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from gaugeblock.formats import Shape
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.lexed import Lexed
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.restart import Restart
from gaugeblock.kinds.text.edits import note_edits, with_decimal_points, with_placeholders, without_excused
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.results import SparingResults
from gaugeblock.kinds.text.spec import TextSpec
from gaugeblock.kinds.text.streams import in_lockstep, in_windows
from gaugeblock.kinds.text.terms import Blocks
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array

_BLOCK_BYTES = 1 << 19
_WORTH_A_THREAD = 1 << 18


class Assumed(NamedTuple):
    in_step: bool = True  # the two sides have the same lines but for their numbers


class _Side:
    """One file's lines, edited and lexed, on a thread of their own if there are many."""

    def __init__(self, text: Text, is_actual: bool, job: Job[TextSpec], comparison: LineComparison) -> None:
        self._text, self._spec, self._comparison = text, job.spec, comparison
        self._placeholders = SparingResults(job) if is_actual else Placeholders({})
        self.label, self.has_content, self.dropped = str(text.source), False, 0
        # The reference tells the blocks. At a restart's joint, the earlier part stands for it.
        is_needed = not is_actual or len(job.actuals) > 1
        self._blocks = Blocks(job.spec.headings, comparison.headings) if is_needed else None

    def blocks(self) -> Generator[Lexed, None, None]:
        lexed = (self._lexed(block) for block in self._text.blocks(_BLOCK_BYTES))
        return ahead(lexed) if self._text.source.size() > _WORTH_A_THREAD else lexed

    def count_lines(self) -> int:
        return sum(len(block.numbers) for block in self._text.blocks())

    def _lexed(self, block: Lines) -> Lexed:
        self.has_content = self.has_content or not block.data.isspace()
        kept = without_excused(with_placeholders(block, self._placeholders), self._spec)
        self.dropped += len(block.numbers) - len(kept.numbers)
        return self._comparison.lexed(with_decimal_points(kept, self._text.read.decimal), self._blocks)


def compare(job: Job[TextSpec], ledger: Ledger) -> None:
    comparison = LineComparison(job.spec, ledger, "line", has_terms=True)
    reference = _Side(ledger.accounts.open_reference(job, Shape.LINES), False, job, comparison)
    parts = [_Side(text, True, job, comparison) for text in ledger.accounts.open_actuals(job, Shape.LINES)]
    actual = parts[0].blocks() if len(parts) == 1 else _Restart(comparison).blocks(parts)
    with closing(reference.blocks()) as first, closing(actual) as second:
        if not ledger.assumptions.of(Assumed).in_step:
            surplus = reference.count_lines() - sum(part.count_lines() for part in parts)
            in_windows(first, second, surplus, comparison)
        elif not in_lockstep(first, second, comparison):
            raise WrongAssumptionError(Assumed(in_step=False))
    if any(side.has_content for side in (reference, *parts)):
        ledger.saw_content()
    ledger.accounts.compared("line", reference=reference.dropped, actual=sum(part.dropped for part in parts))
    ledger.rules.note_matches("headings", comparison.headings.matched)
    note_edits(job.spec, ledger)


class _Restart(Restart[Lexed]):
    def __init__(self, comparison: LineComparison) -> None:
        super().__init__(comparison.ledger)
        self._comparison = comparison

    def blocks(self, parts: list[_Side]) -> Generator[Lexed, None, None]:
        for part, repeats in self.joined((part.label, Lexed.joined(list(part.blocks()))) for part in parts):
            yield part.slice(repeats, part.lines)

    def length(self, part: Lexed) -> int:
        return part.lines

    def agree(self, earlier: Lexed, later: Lexed, first: Array, second: Array) -> Array:
        return self._comparison.agree(earlier.take(first), later.take(second))

    def judge_joint(self, earlier: Lexed, later: Lexed, count: int, prefix: str) -> None:
        self._comparison.whole(earlier.slice(earlier.lines - count, earlier.lines), later.slice(0, count), prefix)
