"""Dates and durations as they are written. Whether a day or a month comes first is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
MONTH = "(?i:sept|" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + ")"
WEEKDAY = "(?i:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _WEEKDAYS) + ")"
EITHER_WAY = r"[0-9]{1,2}([-/.])(?:[0-9]{1,2}|[A-Za-z]{3})\1(?:[0-9]{4}|[0-9]{2})\b"

_YEAR, _DAY = r"(?P<year>[0-9]{4})", r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_NAMED = rf"(?P<month>{MONTH})\.?"
_FRACTION = r"(?:[.,](?P<fraction>[0-9]++))?"
_ZONE = r"(?: ?(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+][0-9]{2}(?::?[0-9]{2})?))?"
_CLOCK = (
    rf"(?P<hour>[0-9]{{1,2}}):(?P<minute>[0-9]{{2}})(?::(?P<second>[0-9]{{2}}){_FRACTION})?"
    rf"(?: ?(?P<half>[AaPp][Mm]))?{_ZONE}"
)
_THEN_CLOCK = rf"(?:(?:T|_|,? ++(?:at )?){_CLOCK})?"
_LEAD = rf"(?:(?P<weekday>{WEEKDAY}),? ++)?"
_SPELLINGS = (
    rf"{_YEAR}(?P<mark>[-/.])(?P<month>[0-9]{{1,2}})(?P=mark){_DAY}{_THEN_CLOCK}",
    rf"{_YEAR}-?(?P<month>[0-9]{{2}})-?(?P<day>[0-9]{{2}})T(?P<hour>[0-9]{{2}})"
    rf"(?:(?P<minute>[0-9]{{2}})(?:(?P<second>[0-9]{{2}}){_FRACTION})?)?{_ZONE}",
    rf"{_YEAR}-W(?P<week>[0-9]{{2}})-(?P<day>[1-7]){_THEN_CLOCK}",
    rf"{_YEAR}[-/ ]{_NAMED}[-/ ]{_DAY}{_THEN_CLOCK}",
    rf"{_LEAD}{_DAY}\.?[-/ ]?{_NAMED},?[-/ ]?{_YEAR}{_THEN_CLOCK}",
    rf"{_LEAD}{_NAMED}[-/ ]++{_DAY}(?:, ?|[-/ ]){_YEAR}{_THEN_CLOCK}",
    rf"{_LEAD}{_NAMED} ++{_DAY} {_CLOCK} {_YEAR}",
)

_AMOUNT = r"[0-9]++(?:\.[0-9]++)?"
_SECONDS_IN = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_SECONDS_IN_A_UNIT: dict[str, int | Fraction] = {
    **_SECONDS_IN,
    "day": 86_400,
    "days": 86_400,
    "min": 60,
    "sec": 1,
    "ms": Fraction("1e-3"),
    "us": Fraction("1e-6"),
    "µs": Fraction("1e-6"),
    "ns": Fraction("1e-9"),
}
_ON_A_CLOCK = (
    r"(?:(?P<days>-?[0-9]++)(?: days?,? \+?|-))?"
    r"(?P<sign>-?)(?P<h>[0-9]++):(?P<m>[0-5][0-9]):(?P<s>[0-5][0-9](?:\.[0-9]++)?)"
)
_ISO_DURATION = (
    rf"(?P<sign>-?)P(?=.*[0-9])(?:(?P<w>{_AMOUNT})W)?(?:(?P<d>{_AMOUNT})D)?"
    rf"(?:T(?:(?P<h>{_AMOUNT})H)?(?:(?P<m>{_AMOUNT})M)?(?:(?P<s>{_AMOUNT})S)?)?"
)
# Alone, `m` is more often a metre and `d` a label; before seconds they are what they seem.
_WITH_UNIT = rf"({_AMOUNT}) ?(days?|min|sec|ms|us|µs|ns|h|s|[dm](?= ?[0-9])|(?<=h[0-9])m|(?<=h[0-9][0-9])m) ?"
_LONGEST = 100  # characters; nothing longer is a date or a duration


@cache
def _spellings() -> list[re.Pattern[str]]:
    return [re.compile(spelling) for spelling in _SPELLINGS]


def one_spelling(text: str, stated: str | None = None) -> str | None:
    """The same text for all the ways to write one instant; None if this is no date. `stated` is a strptime format.

    A time with a zone is given in UTC, and is never the same as one without.
    """
    if len(text) > _LONGEST:
        return None
    if stated:
        with suppress(ValueError, OverflowError):
            moment = datetime.strptime(text, stated)
            return _spelled(moment, f"{moment.microsecond:06}")
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _spellings())), None)
    try:
        return match and _spelled(_moment(match.groupdict()), match["fraction"] or "")
    except (ValueError, OverflowError):
        return None


def _moment(parts: dict[str, str | None]) -> datetime:
    def number(name: str) -> int:
        return int(parts.get(name) or 0)

    month = parts.get("month")
    if month is None:
        day = date.fromisocalendar(number("year"), number("week"), number("day"))
    else:
        index = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3].lower()) + 1
        day = date(number("year"), index, number("day"))
    weekday, half, hour = parts.get("weekday"), parts.get("half"), number("hour")
    if weekday and not _WEEKDAYS[day.weekday()].startswith(weekday.lower()):
        raise ValueError("another weekday")
    if half and not 1 <= hour <= 12:
        raise ValueError("no hour of a half day")
    if half:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    is_end_of_day = (hour, number("minute"), number("second")) == (24, 0, 0)
    moment = datetime(day.year, day.month, day.day, 0 if is_end_of_day else hour, number("minute"), number("second"))
    moment += timedelta(days=int(is_end_of_day))
    zone = parts.get("zone")
    if zone is None:
        return moment
    offset = zone.lstrip("ZUTCGM").replace(":", "")
    ahead = timedelta(hours=int(offset[1:3] or 0), minutes=int(offset[3:] or 0))
    return (moment + ahead if offset.startswith("-") else moment - ahead).replace(tzinfo=UTC)


def _spelled(moment: datetime, fraction: str) -> str:
    zone = "Z" if moment.tzinfo else ""
    plain = (moment.astimezone(UTC) if zone else moment).replace(tzinfo=None).isoformat(" ", "seconds")
    return plain + f".{fraction}".rstrip("0").rstrip(".") + zone


def seconds(text: str) -> float | Decimal | None:
    """A duration: `1:02:03.5`, `1 day, 0:00:01`, `PT1M30S`, `1.5 s` or `1h30m`. None if this is none."""
    if len(text) > _LONGEST:
        return None
    if match := re.fullmatch(_ON_A_CLOCK, text) or re.fullmatch(_ISO_DURATION, text):
        parts = match.groupdict()
        total = sum(Fraction(parts.get(unit) or 0) * size for unit, size in _SECONDS_IN.items())
        return _with_every_digit(int(parts.get("days") or 0) * _SECONDS_IN["d"] + (-total if parts["sign"] else total))
    if re.fullmatch(f"-?(?:{_WITH_UNIT})++", text):
        total = sum(Fraction(amount) * _SECONDS_IN_A_UNIT[unit] for amount, unit in re.findall(_WITH_UNIT, text))
        return _with_every_digit(-total if text.startswith("-") else total)
    return None


def _with_every_digit(exact: Fraction | int) -> float | Decimal:
    """Nanoseconds over many days are more than a double holds."""
    rounded = float(exact)
    return rounded if Fraction(repr(rounded)) == exact else Decimal(exact.numerator) / Decimal(exact.denominator)
