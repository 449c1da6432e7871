"""What a text needs."""

from collections.abc import Callable, Iterable

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.lexed import NUMBER_MARK
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.gaps import Gaps, compare_with_itself, declare_unavailable
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source


def sketch(source: Source, wishes: Wishes) -> Sketch:
    text, made, gaps = Text(source, wishes.reading()), Sketch({}), Gaps()
    if all(block.data.isspace() for block in text.blocks()):
        made.allowances["allow_empty"] = True
    note_gaps(text.blocks, gaps)
    gaps.allow(made)
    if "nonfinite" in made.allowances:
        keys = {"kind": "text", "nonfinite": "match", "ignore_lines": list(wishes.ignore_lines)}
        ledger, _ = compare_with_itself(source, wishes, keys, Ledger)
        declare_unavailable(made, ledger.terms_without_numbers())
    return made


def note_gaps(blocks: Callable[[], Iterable[Lines]], gaps: Gaps) -> None:
    """To tell a diverged run, each place for a number in lines of one shape is followed as a column would be."""
    if not any(len(lex(block, with_numbers=False).values) for block in blocks()):
        return
    for lexed in map(lex, blocks()):
        codes, shapes = arrow.encode(lexed.skeletons)
        order = np.argsort(codes, kind="stable")
        for lines in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            shape = " ".join(shapes[codes[lines[0]]].replace(NUMBER_MARK, " # ").split())
            for slot in range(lexed.first[lines[0] + 1] - lexed.first[lines[0]]):
                chosen = lexed.first[lines] + slot
                values = lexed.values[chosen]
                # INF beside a few plain numbers is a setting echoed from an input deck, and no result.
                is_computed = np.count_nonzero(np.isfinite(values) & ~lexed.is_integer[chosen]) > 1
                is_setting = None if is_computed or np.isnan(values).any() else np.isfinite(values)
                name = f"number {slot + 1} of the lines like {shape!r}"
                gaps.note(name, Side.of(values, is_setting), is_a_term=False)
