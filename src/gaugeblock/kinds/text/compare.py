"""The `text` kind: logs and reports."""

from collections.abc import Generator, Iterator
from contextlib import closing

from gaugeblock.contract.base import Read
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.lexer import Lexed
from gaugeblock.formats.lines import read_lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.restart import repeated
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.spec import TextSpec
from gaugeblock.kinds.window import note_window
from gaugeblock.run.job import Job
from gaugeblock.storage.source import Source

_BLOCK_BYTES = 1 << 19
_WORTH_A_THREAD = 1 << 18


def compare(job: Job[TextSpec], ledger: Ledger) -> None:
    comparison = LineComparison(job.spec, job.replacements, ledger)

    def blocks(source: Source, read: Read, is_actual: bool) -> Generator[Lexed, None, None]:
        lexed = (comparison.prepare(block, is_actual) for block in read_lines(source, read, _BLOCK_BYTES))
        return ahead(lexed) if source.size() > _WORTH_A_THREAD else lexed

    def reference() -> Generator[Lexed, None, None]:
        return blocks(job.reference, job.spec.reference_reading, is_actual=False)

    def actual() -> Generator[Lexed, None, None]:
        if len(job.actuals) == 1:
            yield from blocks(job.actual, job.spec.read, is_actual=True)
            return
        previous = Lexed.joined([])
        for source in job.actuals:
            part = Lexed.joined(list(blocks(source, job.spec.read, is_actual=True)))
            yield part.slice(_joint(previous, part, str(source), job.spec, comparison), part.lines)
            previous = part if part.lines else previous

    with closing(reference()) as first, closing(actual()) as second:
        in_step = _in_lockstep(first, second, comparison)
    if not in_step:
        ledger.reset()
        comparison.whole(Lexed.joined(list(reference())), Lexed.joined(list(actual())))
    comparison.finish()
    note_window(job, ledger)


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


def _joint(previous: Lexed, part: Lexed, label: str, spec: TextSpec, comparison: LineComparison) -> int:
    count = repeated(
        spec.overlap, previous.lines, part.lines, lambda i, j: comparison.agree(previous.take(i), part.take(j)), label
    )
    with comparison.ledger.uncounted():
        comparison.whole(
            previous.slice(previous.lines - count, previous.lines), part.slice(0, count), f"joint of {label}, "
        )
    return count
