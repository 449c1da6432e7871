"""Finding the lines that a contract's pattern matches."""

import re

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.vectors import Array

_FIRST_WORDS = re.compile(r"(?:\^|\\b|(?:\\s| |\.)[*+])*+([A-Za-z0-9_ :=,#%!/<>-]+)(?![*?{])")
_FEWEST_LINES = 200  # for which it is worth looking for those first


def matching_lines(pattern: str, lines: Strings) -> Array:
    """Their indices. Python tries the pattern only on lines that hold the plain words that it starts with."""
    words = "|" not in pattern and len(lines) >= _FEWEST_LINES and _FIRST_WORDS.match(pattern)
    rows = np.flatnonzero(arrow.matches(lines, words[1])) if words else np.arange(len(lines))
    texts = arrow.parts(arrow.take(lines, rows))[1].tobytes().decode().split("\n")[:-1]
    return rows.compress(np.fromiter(map(bool, map(re.compile(pattern).search, texts)), bool, len(texts)))
