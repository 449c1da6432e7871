"""What good reruns teach about a text: what to mask, and which of its rows are better compared as tables."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from gaugeblock.errors import JobError
from gaugeblock.formats.batch import read_table
from gaugeblock.formats.lines import Text
from gaugeblock.kinds.choice import sketch
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.kinds.table.learn import learn as learn_table
from gaugeblock.kinds.text.inner_tables import InnerTable, inner_tables, row_pattern
from gaugeblock.kinds.text.masks import add_masks
from gaugeblock.storage.source import Source

_BLANK = r"^\s*$"


def learn(made: Sketch, source: Source, others: Sequence[Source], wishes: Wishes) -> None:
    lines = list(_lines(source, wishes))
    add_masks(made, lines, (_lines(other, wishes) for other in others))
    if "unavailable_terms" in made.allowances:
        return  # these name the text's own blocks
    by_width: dict[int, list[Sketch | None]] = {}
    for table in inner_tables(lines):
        by_width.setdefault(len(table.names), []).append(_as_table(table, source, others, wishes))
    for width, tables in by_width.items():
        if None not in tables:
            made.inner += filter(None, tables)
            # Masked and not ignored, so that a row anywhere else is still a line too many.
            made.keys.setdefault("mask", []).append(row_pattern(width))
            made.reasons[row_pattern(width)] = f"rows of {width} numbers, which are compared by column below"
    if made.inner:
        made.keys["ignore_lines"] = [*made.keys.get("ignore_lines", ()), _BLANK]
        made.reasons[_BLANK] = "blank lines, so that none stands in for a masked row"


def _lines(source: Source, wishes: Wishes) -> Iterator[str]:
    for block in Text(source, wishes.reading()).blocks():
        yield from block.texts()


def _as_table(table: InnerTable, source: Source, others: Sequence[Source], wishes: Wishes) -> Sketch | None:
    """None unless its `read` keys give just the rows and the names that were found."""
    wishes = wishes._replace(keys={"kind": "table", "read": table.read}, ignore_lines=table.interruptions)
    with suppress(JobError):
        found = read_table(source, wishes.reading(), ())
        found.ignorable = table.interruptions
        if found.names == table.names and sum(map(len, found.batches({}))) == table.rows:
            made = sketch(source, wishes)
            made.keys["read"] = wishes.read
            made.reasons |= dict.fromkeys(table.interruptions, "a line among the rows, which is compared as text above")
            learn_table(made, source, others, wishes)
            return made
    return None
