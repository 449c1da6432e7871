"""What may differ in the lines around a table without the contract saying so."""

import re
from functools import cache

from gaugeblock import numerals
from gaugeblock.formats.dates import MONTH, WEEKDAY
from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Lines
from gaugeblock.formats.text_table import head

_DAY, _MONTH_NUMBER, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20|21)\d\d"
_ZONE = r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?(?: ?[-+][01]\d:?[03][05](?!\.?\d))?"
_HOUR_AND_MINUTE, _HALF = r"(?:2[0-4]|[01]?\d):[0-5]\d", r" ?[AaPp]\.?[Mm]\b"
_SECONDS = r":[0-6]\d(?:[.,]\d++)?"
_CLOCK = rf"{_HOUR_AND_MINUTE}(?:{_SECONDS})?(?:{_HALF})?{_ZONE}"
_SHORT_DATE = r"(?:0[1-9]|1[0-2])/(?:0[1-9]|[12]\d|3[01])/\d\d|[0-3]\d/(?:0[1-9]|1[0-2])/\d\d"
_DATE = "|".join(
    (
        rf"{_YEAR}(?:-{_MONTH_NUMBER}-|/{_MONTH_NUMBER}/|\.{_MONTH_NUMBER}\.|[-/ ]{MONTH}[-/ ]){_DAY}",
        rf"{_YEAR}[01]\d[0-3]\d[T_]\d{{4}}(?:\d\d)?Z?",
        rf"{_DAY}(?:-{_DAY}-|/ ?{_DAY}/ ?|\.{_DAY}\.){_YEAR}|{_SHORT_DATE}|{_DAY}-{MONTH}-\d\d(?!\d)",
        rf"{MONTH} {{1,2}}{_DAY} {_CLOCK} {_YEAR}",
        rf"{_DAY}(?:st|nd|rd|th|\.)?[-/ ]?{MONTH}[.,]?[-/ ]?{_YEAR}",
        rf"{MONTH}\.?[-/ ]{{1,2}}(?:{_DAY}(?:st|nd|rd|th)?(?:, ?|[-/ ]))?{_YEAR}",
        rf"(?:{_DAY}(?:st|nd|rd|th)? (?=[A-Z][a-z]){MONTH}|(?=[A-Z][a-z]){MONTH} {{1,2}}{_DAY}(?:st|nd|rd|th)?)\b",
    )
)
_STEP = r"[\w.+@~%-]++"
_NOT_IN_A_NUMBER = r"(?![.,:]?\d|[eEdD][-+]?\d)"
_PATTERNS = {
    Excuse.PATHS: (
        rf"(?<![\w.+@~%/\\)\]-])(?:(?:[A-Za-z]:|~|\.\.?|\\)?(?:[/\\]{_STEP})++[/\\]?|{_STEP}(?:[/\\]{_STEP})++)"
    ),
    Excuse.DATES: (
        rf"(?<![\w.])(?:{WEEKDAY},? ++)?(?:{_DATE})(?:(?:T|_|,? {{1,3}}(?:at )?){_CLOCK})?{_NOT_IN_A_NUMBER}"
    ),
    # Without seconds, 1:50 may be a scale.
    Excuse.TIMES: (
        rf"(?<![\w.:])(?:{_HOUR_AND_MINUTE}(?:{_SECONDS}(?:{_HALF})?|{_HALF}){_ZONE}"
        rf"|(?:(?<=\bat )|(?<=[Tt]ime: )){_CLOCK}){_NOT_IN_A_NUMBER}"
    ),
    Excuse.VERSIONS: (
        r"(?<![\w.])(?:(?i:version|ver\.|revision|commit)[ :=]{1,12}+v?(?=[\w.+-]{0,40}\d)\w++(?:[.+-]\w++)*+"
        r"|(?:v|V(?=\d++\.\d++\.\d))\d++(?:\.\d++)++(?![eEdD][-+]?\d)(?:[-+.]?[A-Za-z]\w*+)*+"
        r"|\d{1,4}\.\d{1,2}(?:\.\d{1,5})++(?![eEdD][-+]?\d|\d)(?:[-+.]?[A-Za-z]\w*+)*+)"
    ),
}
_COULD_HOLD_ONE = re.compile(r"[/\\:]|\d[-.]\d++[-.]\d|\d{4}|(?i:ver|revision|commit|v\d)|\d-[A-Za-z]|" + MONTH)
_ALARM = re.compile(
    r"(?<![a-z])(?:error|fatal|fail|diverg|abort|warning|exception|crash|killed|terminat|traceback|panic|singular"
    r"|invalid|illegal|overflow|unstable|segmentation|segfault|(?:non|un)?converg)",
    re.IGNORECASE,
)


@cache
def _compiled() -> dict[Excuse, re.Pattern[str]]:
    return {excuse: re.compile(pattern) for excuse, pattern in _PATTERNS.items()}


class Masking:
    """Blanks the dates, times, versions and paths in one side's lines, and remembers them."""

    def __init__(self) -> None:
        self.masked: dict[Excuse, list[str]] = {excuse: [] for excuse in _PATTERNS}

    def apply(self, line: str) -> str:
        if _COULD_HOLD_ONE.search(line):
            for excuse, pattern in _compiled().items():
                line = pattern.sub(lambda found, excuse=excuse: self._mask(excuse, found[0]), line)  # type: ignore[misc]
        return line

    def _mask(self, excuse: Excuse, text: str) -> str:
        if excuse is Excuse.PATHS and not _is_path(text):
            return text
        self.masked[excuse].append(text)
        return f"<{excuse.name.lower()}>"


def _is_path(text: str) -> bool:
    """Not `kJ/mol`, `1/3`, `pass/fail`, or a namelist's `/1.5/`."""
    steps = [step for step in re.split(r"[/\\]", text) if step]
    if all(head.is_unit(step) or not re.search(r"[^\W\deE]", step) for step in steps):
        return False
    has_suffix = re.search(r"\w\.[A-Za-z][A-Za-z0-9]{0,7}\.?$", steps[-1]) is not None
    if re.match(r"[A-Za-z]:|~|\.\.?[/\\]|\\\\", text):
        return True
    if text[0] in "/\\":
        return (has_suffix or (text[0] == "/" and len(steps) > 1)) and not numerals.is_number(steps[0])
    return has_suffix and not head.is_unit(steps[0]) and not head.holds_number(steps[0])


def is_harmless(title: str) -> bool:
    """Whether a title tells of no result and no trouble, so that one side may lack it."""
    if _ALARM.search(title) or re.search(r"\d[,/]\d", title) or head.is_mostly_numbers(title):
        return False
    return bool(lex(Lines.of([title], range(1))).is_integer.all())
