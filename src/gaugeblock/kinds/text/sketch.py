"""What a text needs."""

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Text
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.gaps import Gaps
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source


def sketch(source: Source, wishes: Wishes) -> Sketch:
    """A log has no columns, so each place for a number in lines of one shape is taken as a term."""
    text, made = Text(source, wishes.reading()), Sketch({})
    has_words = has_content = False
    for block in text.blocks():
        has_content = has_content or not block.data.isspace()
        has_words = has_words or len(lex(block, with_numbers=False).values) > 0
    made.allowances |= {} if has_content else {"allow_empty": True}
    if not has_words:
        return made
    gaps = Gaps()
    for lexed in map(lex, text.blocks()):
        codes, shapes = arrow.encode(lexed.skeletons)
        order = np.argsort(codes, kind="stable")
        for lines in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            shape = shapes[codes[lines[0]]].replace("\0", " _ ").replace("  ", " ").strip()
            for slot in range(lexed.first[lines[0] + 1] - lexed.first[lines[0]]):
                chosen = lexed.first[lines] + slot
                values = lexed.values[chosen]
                # INF beside a few plain numbers is a setting echoed from an input deck, and no result.
                is_computed = np.count_nonzero(np.isfinite(values) & ~lexed.is_integer[chosen]) > 1
                is_setting = None if is_computed or np.isnan(values).any() else np.isfinite(values)
                gaps.note(f"number {slot + 1} of the lines like {shape!r}", Side.of(values, is_setting))
    gaps.allow(made)
    made.allowances.pop("unavailable_terms", None)
    made.allowances["nonfinite"] = (
        "match-all" if made.remarks and not made.remarks[0].startswith("no allow") else "fail"
    )
    return made
