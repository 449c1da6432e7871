"""What the lines and cells at the head of a file look like."""

import re
from collections.abc import Sequence

from gaugeblock import numerals
from gaugeblock.names import UNIT_SYMBOL

COMMENT_MARKS = ("#", "%", "@", "!", "//")
RULER = r"[-=_+|: ]*[-=_]{3}[-=_+|: ]*"

MISSING, INTEGER, FLOAT, NONFINITE, TEXT = "missing", "integer", "float", "nonfinite", "text"
NUMBERS = (INTEGER, FLOAT, NONFINITE)

_CELL = re.compile(
    rf"(?P<integer>{numerals.INTEGER})|(?P<nonfinite>{numerals.NONFINITE})"
    rf"|(?P<float>{numerals.FINITE}|{numerals.WITH_COMMA})"
)
_USUAL_FLOAT = re.compile(r"-?[0-9]++\.[0-9]++(?:[eE][-+][0-9][0-9])?")
_WORD = re.compile(r'[^\s,;|()\[\]"]+')
_BRACKETED_UNIT = r"\(.*\)|\[.*\]"
# Each symbol is matched once and for all: `C` is a unit in two ways, and a chain of them would be tried in every mix.
_SYMBOL = rf"(?>{UNIT_SYMBOL}(?=[/*.·)-]|$))"
_UNIT = rf"-|{_SYMBOL}(?:[/*.·-]\(?{_SYMBOL}\)?)*+"


def cell_type(cell: str) -> str:
    if _USUAL_FLOAT.fullmatch(cell):
        return FLOAT
    if match := _CELL.fullmatch(cell):
        return str(match.lastgroup)
    if cell in numerals.MISSING:
        return MISSING
    return FLOAT if cell[-1] in "ijm)" and numerals.to_complex(cell) is not None else TEXT


def is_blank(line: str) -> bool:
    """A spreadsheet saves an empty row as bare delimiters."""
    return not line.strip(" \t,;\x0c")


def is_ruler(line: str) -> bool:
    return line.lstrip()[:1] in "-=_+|:" and not line.strip("-=_+|: \t") and bool(re.search("[-=_]{3}", line))


def is_mostly_numbers(line: str) -> bool:
    words = [word for word in _WORD.findall(line) if word not in numerals.MISSING]
    numbers = sum(map(_is_figure, words))
    return 2 * numbers > len(words)


def _is_figure(word: str) -> bool:
    """Stars are more often a banner's than a number's."""
    if word[0] == "*":
        return False
    if _USUAL_FLOAT.fullmatch(word) or _CELL.fullmatch(word):
        return True
    return word[-1].isdigit() and re.fullmatch(numerals.TOUCHING, word) is not None


def holds_number(line: str) -> bool:
    return any(map(_is_figure, _WORD.findall(line)))


def shape(line: str) -> tuple[str, ...]:
    """Equal for a title and its repeat on a later page."""
    return tuple(re.sub(numerals.PLAIN, " # ", line).split())


def has_vector(line: str) -> bool:
    groups = (re.split("[ ,]+", inside.strip()) for inside in re.findall(r"[(\[]([^()\[\]]*+)[)\]]", line))
    return any(len(members) > 1 and all(map(numerals.is_number, members)) for members in groups)


def filled(cells: Sequence[str]) -> int:
    """How many cells there are without the empty ones at the end."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count


def are_bracketed(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell and cell != "-"]
    return bool(given) and all(re.fullmatch(_BRACKETED_UNIT, cell) for cell in given)


def is_unit(text: str) -> bool:
    return re.fullmatch(_UNIT, text) is not None


def unit_share(cells: Sequence[str]) -> float:
    """The share of the cells that look like units."""
    given = [cell for cell in cells if cell]
    if are_bracketed(given):
        return 1.0
    return sum(map(is_unit, given)) / max(1, len(given))


def bare_unit(cell: str) -> str:
    return cell[1:-1].strip() if re.fullmatch(_BRACKETED_UNIT, cell) else cell
