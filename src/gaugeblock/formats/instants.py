"""A column of dates in a usual spelling, respelled in bulk. Each comes out as `dates.one_spelling` gives it."""

import re

import numpy as np
import pyarrow as pa

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings

_IN_EVERY_YEAR = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_HOUR = "(?:[01][0-9]|2[0-3])"
_LOCAL = rf"^[1-8][0-9]{{3}}-(?:{_IN_EVERY_YEAR})[T ]{_HOUR}(?::[0-5][0-9]){{2}}(?:\.[0-9]{{1,18}})?"
_UP_TO_THE_SECOND, _OFFSET = len("2000-01-01 00:00:00"), len("+01:00")
_TWO_DIGITS = "([0-9]{2})"
_DIRECTIVES = {"%Y": "([0-9]{4})", "%f": "([0-9]{1,6})", **dict.fromkeys(["%m", "%d", "%H", "%M", "%S"], _TWO_DIGITS)}


def dates_in_bulk(cells: Strings, stated: str | None) -> Strings:
    """Empty where a cell is unusual, or no date. `stated` is a strptime format."""
    iso = _rearranged(cells, stated) if stated else _in_utc(cells)
    usual = arrow.replaced(_only(iso, f"{_LOCAL}Z?$"), "T", " ")
    if arrow.count(usual, ".").any():
        return arrow.substitute(usual, r"(?:\.0+|(\.[0-9]*[1-9])0*)(Z?)$", r"\1\2")
    return usual


def _only(cells: Strings, pattern: str) -> Strings:
    is_match = arrow.matches(cells, pattern)
    return cells if is_match.all() else arrow.where(is_match, cells, arrow.scalar(""))


def _rearranged(cells: Strings, stated: str) -> Strings:
    """As ISO writes them, if the format has only numbers and a cell pads those with zeros."""
    tokens = re.findall("%?.", stated, re.DOTALL)
    directives = [token for token in tokens if token.startswith("%")]
    is_whole_date = {"%Y", "%m", "%d"} <= set(directives) <= set(_DIRECTIVES)
    has_plain_marks = all(token in _DIRECTIVES or token in "-/.,:_ TZ" for token in tokens)
    if not (is_whole_date and has_plain_marks) or len(set(directives)) < len(directives) or "%f" in tokens[:-1]:
        return arrow.from_offsets(np.zeros(len(cells) + 1), b"")
    pattern = "^" + "".join(_DIRECTIVES.get(token, f"[{token}]") for token in tokens) + "$"
    groups = {directive: f"\\{n}" for n, directive in enumerate(directives, 1)}
    iso = "%Y-%m-%d %H:%M:%S.%f" if "%f" in groups else "%Y-%m-%d %H:%M:%S"
    return arrow.substitute(_only(cells, pattern), pattern, re.sub("%.", lambda found: groups.get(found[0], "00"), iso))


def _in_utc(cells: Strings) -> Strings:
    """With a Z in the place of an offset such as +01:00."""
    has_offset = arrow.matches(cells, f"{_LOCAL}[-+]{_HOUR}:[0-5][0-9]$")
    if not has_offset.any():
        return cells
    zoned = arrow.where(has_offset, cells, arrow.scalar("2000-01-01 00:00:00+00:00"))
    whole = arrow.joined([arrow.cut(zoned, 0, _UP_TO_THE_SECOND), arrow.cut(zoned, -_OFFSET, 1 << 30)], "")
    instants = arrow.cast(whole, pa.timestamp("s", "UTC")).view(pa.timestamp("s"))
    parts = [arrow.cast(instants, pa.string()), arrow.cut(zoned, _UP_TO_THE_SECOND, -_OFFSET), arrow.scalar("Z")]
    return arrow.where(has_offset, arrow.joined(parts, ""), cells)
