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
    rows = _holding(words[1].encode(), lines) if words else np.arange(len(lines))
    texts = arrow.parts(arrow.take(lines, rows))[1].tobytes().decode().split("\n")[:-1]
    return rows.compress(np.fromiter(map(bool, map(re.compile(pattern).search, texts)), bool, len(texts)))


def _holding(words: bytes, lines: Strings) -> Array:
    """One search through all their bytes is several times quicker than one for each line."""
    offsets, text = arrow.parts(lines)
    words = words.lstrip() or words  # blanks are too common to start with
    places = np.flatnonzero(text[: max(0, len(text) - len(words))] == words[0])
    for shift, byte in enumerate(words[1:], 1):
        places = places[text[shift:].take(places) == byte]
    rows = np.searchsorted(offsets, places, "right") - 1
    return np.asarray(rows[np.diff(rows, prepend=-1) > 0])
