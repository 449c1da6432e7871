"""Comparing two texts."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from gaugeblock.formats import Shape
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.lexer import Lexed
from gaugeblock.formats.lines import Text
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.restart import Restart
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.spec import TextSpec
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array

_BLOCK_BYTES = 1 << 19
_WORTH_A_THREAD = 1 << 18


class Assumed(NamedTuple):
    in_step: bool = True  # the two sides have the same lines but for their numbers, so they stream


def compare(job: Job[TextSpec], ledger: Ledger) -> None:
    comparison = LineComparison(job.spec, job.replacements, ledger)
    reference: Text = ledger.accounts.open_reference(job, Shape.LINES)
    parts: list[Text] = ledger.accounts.open_actuals(job, Shape.LINES)

    def blocks(text: Text) -> Generator[Lexed, None, None]:
        lexed = (comparison.prepare(block, is_actual=text is not reference) for block in text.blocks(_BLOCK_BYTES))
        return ahead(lexed) if text.source.size() > _WORTH_A_THREAD else lexed

    def joined_parts() -> Generator[Lexed, None, None]:
        wholes = ((str(part.source), Lexed.joined(list(blocks(part)))) for part in parts)
        for part, repeats in _Restart(comparison).joined(wholes):
            yield part.slice(repeats, part.lines)

    with (
        closing(blocks(reference)) as first,
        closing(blocks(parts[0]) if len(parts) == 1 else joined_parts()) as second,
    ):
        if not ledger.assumptions.of(Assumed).in_step:
            comparison.whole(Lexed.joined(list(first)), Lexed.joined(list(second)))
        elif not _in_lockstep(first, second, comparison):
            raise WrongAssumptionError(Assumed(in_step=False))
    comparison.finish()


def _in_lockstep(references: Iterator[Lexed], actuals: Iterator[Lexed], comparison: LineComparison) -> bool:
    """Judge the numbers while the lines have the same shape. False as soon as one has not."""
    references, actuals = (block for block in references if block.lines), (block for block in actuals if block.lines)
    reference, actual = next(references, None), next(actuals, None)
    while reference is not None and actual is not None:
        count = min(reference.lines, actual.lines)
        first, second = reference.slice(0, count), actual.slice(0, count)
        if not first.skeletons.equals(second.skeletons):
            return False
        comparison.paired(first, second)
        reference = reference.slice(count, reference.lines) if count < reference.lines else next(references, None)
        actual = actual.slice(count, actual.lines) if count < actual.lines else next(actuals, None)
    return reference is None and actual is None


class _Restart(Restart[Lexed]):
    def __init__(self, comparison: LineComparison) -> None:
        super().__init__(comparison.ledger)
        self._comparison = comparison

    def length(self, part: Lexed) -> int:
        return part.lines

    def agree(self, earlier: Lexed, later: Lexed, first: Array, second: Array) -> Array:
        return self._comparison.agree(earlier.take(first), later.take(second))

    def judge_joint(self, earlier: Lexed, later: Lexed, count: int, prefix: str) -> None:
        self._comparison.whole(earlier.slice(earlier.lines - count, earlier.lines), later.slice(0, count), prefix)
