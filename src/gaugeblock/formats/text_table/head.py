"""What the lines and cells at the head of a file look like."""

import re
from collections.abc import Sequence

from gaugeblock import numerals
from gaugeblock.names import UNIT_SYMBOL

COMMENT_MARKS = ("#", "%", "@", "!", "//")
RULER = r"[-=_+|: ]*[-=_]{3}[-=_+|: ]*"

MISSING, INTEGER, FLOAT, TEXT = "missing", "integer", "float", "text"
NUMBERS = (INTEGER, FLOAT)

_CELL = re.compile(
    rf"(?P<integer>{numerals.INTEGER})"
    rf"|(?P<float>{numerals.FINITE}|{numerals.WITH_COMMA}|(?i:{numerals.NAN}|{numerals.INFINITY})|{numerals.STARS})"
)
_WORD = re.compile(r'[^\s,;|()\[\]"]+')
_TOUCHING = re.compile(r"(?=.*\.)[-+]?[0-9.]++(?:[eEdD][-+]?[0-9]++)?(?:[-+][0-9.]++(?:[eEdD][-+]?[0-9]++)?)++")
_BRACKETED_UNIT = r"\(.*\)|\[.*\]"
_UNIT = rf"-|{UNIT_SYMBOL}(?:[/*.·-]\(?{UNIT_SYMBOL}\)?)*"


def cell_type(cell: str) -> str:
    if match := _CELL.fullmatch(cell):
        return str(match.lastgroup)
    return MISSING if cell in numerals.MISSING else TEXT


def is_blank(line: str) -> bool:
    """A spreadsheet saves an empty row as bare delimiters."""
    return not line.strip(" \t,;\x0c")


def is_ruler(line: str) -> bool:
    return line.lstrip()[:1] in "-=_+|:" and not line.strip("-=_+|: \t") and bool(re.search("[-=_]{3}", line))


def is_mostly_numbers(line: str) -> bool:
    words = [word for word in _WORD.findall(line) if word not in numerals.MISSING]
    numbers = sum((_CELL.fullmatch(word) or _TOUCHING.fullmatch(word)) is not None and word[0] != "*" for word in words)
    return 2 * numbers > len(words)


def holds_number(line: str, also_whole: bool) -> bool:
    return any(
        cell_type(word) in (NUMBERS if also_whole else (FLOAT,)) and word[0] != "*" for word in _WORD.findall(line)
    )


def has_vector(line: str) -> bool:
    number = f"(?:{numerals.FINITE}|(?i:nan|-?inf))"
    return ("(" in line or "[" in line) and bool(re.search(rf"[(\[] *{number}(?:[ ,]+{number})+ *[)\]]", line))


def filled(cells: Sequence[str]) -> int:
    """How many cells there are without the empty ones at the end."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count


def are_bracketed(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell and cell != "-"]
    return bool(given) and all(re.fullmatch(_BRACKETED_UNIT, cell) for cell in given)


def unit_share(cells: Sequence[str]) -> float:
    """The share of the cells that look like units."""
    given = [cell for cell in cells if cell]
    if are_bracketed(given):
        return 1.0
    return sum(re.fullmatch(_UNIT, cell) is not None for cell in given) / max(1, len(given))


def bare_unit(cell: str) -> str:
    return cell[1:-1].strip() if re.fullmatch(_BRACKETED_UNIT, cell) else cell
