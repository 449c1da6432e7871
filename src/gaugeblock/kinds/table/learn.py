"""What good reruns teach about the lines around a table."""

from collections import deque
from collections.abc import Sequence

from gaugeblock.formats.batch import read_table
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.kinds.text.masks import add_masks
from gaugeblock.storage.source import Source


def learn(made: Sketch, source: Source, others: Sequence[Source], wishes: Wishes) -> None:
    add_masks(made, _other_lines(source, wishes), (_other_lines(other, wishes) for other in others))


def _other_lines(source: Source, wishes: Wishes) -> list[str]:
    table = read_table(source, wishes.reading(), ())
    table.ignorable = wishes.ignore_lines
    deque(table.batches({}), maxlen=0)
    lines, previous = [], 0
    for aside in (*table.preamble, *table.asides):
        if aside.line > previous + 1:
            lines.append("")  # rows or blank lines came between, so a new paragraph starts
        lines.append(aside.text)
        previous = aside.line
    return lines
