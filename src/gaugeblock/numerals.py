"""The one grammar of numbers, and of their absence, in solver output. Python and Arrow both read these patterns."""

import math
import re
import struct

DIGITS = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
CHARACTERS = frozenset("0123456789.+-eEdD")  # that a finite number may hold
INTEGER = r"[-+]?[0-9]+"
PLAIN = rf"[-+]?{DIGITS}(?:[eE][-+]?[0-9]+)?"
_LETTERED = rf"[-+]?{DIGITS}(?:[eEdD][-+]?[0-9]+)?"
_POINTED = r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+)"
# Fortran drops the exponent's letter when it needs three digits, and ENDF always does. After a minus they could be a
# range, as in 0.5-100, so there they need a leading zero or a mantissa as Fortran writes it, of four digits or more.
BARE_EXPONENT = (
    rf"{_POINTED}[-+]0[0-9]{{2}}|{_POINTED}\+[0-9]{{3}}|[-+]?0\.0+\+00?"
    r"|[-+]?(?:[1-9][0-9]*\.[0-9]*|0?\.0*[1-9][0-9]*)\+[0-9]{1,2}"
    r"|[-+]?(?:0?\.[1-9]|[1-9]\.)[0-9]{3,}-[1-3][0-9]{2}"
)
# With a shorter mantissa, only a neighbour that has a lettered exponent and as many decimals bears it out.
DOUBTFUL_EXPONENT = r"[-+]?[0-9]?\.([0-9]{1,3})-[1-3][0-9]{2}"
FINITE = rf"{_LETTERED}|{BARE_EXPONENT}"
WITH_COMMA = r"[-+]?(?:[0-9]+,[0-9]+|,[0-9]+)(?:[eEdD][-+]?[0-9]+)?"
WITH_POINT = r"[-+]?[0-9]*\.[0-9]+(?:[eEdD][-+]?[0-9]+)?"
THOUSANDS_WITH = r"[-+]?[1-9][0-9]{{0,2}}(?:[{0}][0-9]{{3}})+"
_SPREADSHEET_ERROR = r"#(?:(?:div/0|value|num|ref|null)!|name\?)"
# Both are to be matched in any letter case.
NAN = rf"[-+]?(?:nan[qs]?(?:\([a-z0-9_]*\))?|1\.#(?:qnan|snan|ind)0*|{_SPREADSHEET_ERROR})"
INFINITY = r"[-+]?(?:inf|infinity|1\.#inf0*)"
STARS = r"\*\*+"
NONFINITE = rf"(?i:{NAN}|{INFINITY})|{STARS}"
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL")

_UNSIGNED = rf"(?:{DIGITS}(?:[eE][-+]?[0-9]+)?|(?i:nan|inf))"
# With no real part, a whole number before an `i` is more often a label.
COMPLEX = rf"\(?(?:[-+]?{_UNSIGNED} ?(?:\+-|[-+]) ?{_UNSIGNED}(?:im|[ij])|[-+]?{_UNSIGNED}j|{_POINTED}i)\)?"
# Fixed-width fields that run into each other: 1.5-2.5. For Python alone.
TOUCHING = r"(?=[^.]*+\.)[-+]?[0-9.]++(?:[eEdD][-+]?[0-9]++)?(?:[-+][0-9.]++(?:[eEdD][-+]?[0-9]++)?)++"

# A number that overflowed, be it Fortran's field or a double, travels among floats as a NaN with these bits.
STARS_BITS = 0x7FF8_0000_0000_2A2A
STARS_VALUE: float = struct.unpack("d", struct.pack("Q", STARS_BITS))[0]
_LONGEST_INTEGER = 4000  # digits; Python refuses to read more

_NUMBER = re.compile(rf"(?P<integer>{INTEGER})|(?P<float>{FINITE})|(?P<nonfinite>{NONFINITE})")


def is_number(text: str) -> bool:
    """True also for what stands in a number's place when it goes wrong: NaN, infinity and stars."""
    return _NUMBER.fullmatch(text) is not None


def is_nonfinite_word(text: str) -> bool:
    return re.fullmatch(f"{NAN}|{INFINITY}", text, re.IGNORECASE) is not None


def with_lettered_exponent(decimals: int) -> str:
    """The pattern of the neighbour that bears out a doubtful exponent."""
    return rf"\.[0-9]{{{decimals}}}[eEdD][-+][0-9]{{2}}"


def to_number(text: str) -> int | float | None:
    """One token as a number. Columns and whole logs are converted in bulk elsewhere, by the same patterns."""
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    if match.lastgroup == "integer":
        return int(text) if len(text) < _LONGEST_INTEGER else None
    if match.lastgroup == "float":
        return fortran_float(text)
    if text.startswith("*"):
        return STARS_VALUE
    if re.fullmatch(NAN, text, re.IGNORECASE):
        return math.nan
    return -math.inf if text.startswith("-") else math.inf


def fortran_float(text: str) -> float:
    """Digits with any exponent: after an E, after a D, or after no letter."""
    try:
        value = float(text)
    except ValueError:
        value = float(re.sub(r"(?<=[0-9.])(?=[-+])|[dD]", "e", text))
    return value if math.isfinite(value) else STARS_VALUE


def to_complex(text: str) -> complex | None:
    if not re.fullmatch(COMPLEX, text) or text.startswith("(") != text.endswith(")"):
        return None
    value = complex(re.sub("im?$", "j", text.strip("()").replace(" ", "").replace("+-", "-")))
    has_overflowed = (math.isinf(value.real) or math.isinf(value.imag)) and "inf" not in text.lower()
    return None if has_overflowed else value
