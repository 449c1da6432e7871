"""Telling the stars of a number that overflowed its field from those of a banner."""

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.lexed import Lexed
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Lines
from gaugeblock.vectors import Array

# These are patterns of skeletons, which have \x00 for each number and no blank beside one.
_ROW = r"^(?:[ ,;|]*(?:\x00|\*\*+))+[ ,;|]*$"
_BETWEEN_NUMBERS = r"\x00[ ,;|]*\*\*\*[* ,;|]*\x00"
_AFTER_NUMBERS = r"\x00[ ,;|]*\x00[ ,;|]*\*\*\*\*"  # statisticians mark a result with up to three
_ASSIGNED = r"[\w)\]] ?= ?\*\*\*"


def overflowed_lines(lines: Lexed) -> Array:
    if not (arrow.parts(lines.skeletons)[1] == ord("*")).any():
        return np.empty(0, int)
    rows = np.flatnonzero(arrow.matches(lines.skeletons, r"\*\*"))
    starred = lex(Lines(arrow.parts(arrow.take(lines.written, rows))[1].tobytes(), rows))

    def has(pattern: str) -> Array:
        return arrow.matches(arrow.trim(starred.skeletons), pattern)

    has_a_fraction = starred.fractions_in_each_line() > 0
    is_banner = has(r"^\*.*\*$") & ~(has_a_fraction & has(r"\*{4}"))  # ***** 3 ***** and *** 0.5 ***
    in_a_row = has(_ROW) & has(r"\x00") & ~is_banner
    among_words = has(f"{_BETWEEN_NUMBERS}|{_AFTER_NUMBERS}|{_ASSIGNED}") & ~has(r"^\*")
    return rows[in_a_row | among_words]
