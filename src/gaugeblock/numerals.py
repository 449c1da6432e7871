"""How numbers, and the absence of one, are written in solver output."""

import re
import struct

DIGITS = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
# Fortran drops the exponent's letter when it needs three digits: 1.0-100.
BARE_EXPONENT = r"([-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+))([-+][0-9]{3})"
FINITE = rf"[-+]?{DIGITS}(?:[eEdD][-+]?[0-9]+)?|{BARE_EXPONENT}"
INTEGER = r"[-+]?[0-9]+"
WITH_COMMA = r"[-+]?(?:[0-9]+,[0-9]+|,[0-9]+)(?:[eEdD][-+]?[0-9]+)?"
THOUSANDS_WITH = r"[-+]?[1-9][0-9]{{0,2}}(?:[{0}][0-9]{{3}})+"
NAN = r"[-+]?(?:nan[qs]?(?:\([a-z0-9_]*\))?|1\.#(?:qnan|snan|ind)0*)"  # both to be matched in any letter case
INFINITY = r"[-+]?(?:inf|infinity|1\.#inf0*)"
STARS = r"\*\*+"
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL")

# Fortran's stars travel among floats as a NaN with these bits.
STARS_BITS = 0x7FF8_0000_0000_2A2A
STARS_VALUE: float = struct.unpack("d", struct.pack("Q", STARS_BITS))[0]

_NUMBER = re.compile(rf"{FINITE}|(?i:{NAN}|{INFINITY})|{STARS}")


def is_number(text: str) -> bool:
    """True also for what stands in a number's place when it goes wrong: NaN, infinity and stars."""
    return _NUMBER.fullmatch(text) is not None


def is_nonfinite_word(text: str) -> bool:
    return re.fullmatch(f"{NAN}|{INFINITY}", text, re.IGNORECASE) is not None


def to_number(text: str) -> int | float | None:
    """One token as a number. Columns and whole logs are converted in bulk elsewhere, by the same patterns."""
    if not is_number(text):
        return None
    if re.fullmatch(INTEGER, text):
        return int(text) if len(text) < 4000 else None
    if text.startswith("*"):
        return STARS_VALUE
    if re.fullmatch(NAN, text, re.IGNORECASE):
        return float("nan")
    if re.fullmatch(INFINITY, text, re.IGNORECASE):
        return float("-inf" if text.startswith("-") else "inf")
    return float(re.sub(f"^{BARE_EXPONENT}$", r"\1e\2", text).lower().replace("d", "e"))
