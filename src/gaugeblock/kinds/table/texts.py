"""Cells of text. Dates are equal as instants, however they are spelled."""

import re
from collections.abc import Callable

import numpy as np

from gaugeblock import numerals
from gaugeblock.formats import arrow, dates
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import spelled
from gaugeblock.formats.cells import Column
from gaugeblock.vectors import Array

_IN_EVERY_YEAR = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_ISO_INSTANT = (
    rf"^[1-9][0-9]{{3}}-(?:{_IN_EVERY_YEAR})[T ](?:[01][0-9]|2[0-3])(?::[0-5][0-9]){{2}}(?:\.[0-9]{{1,18}})?Z?$"
)
DATES_REMEDY = (
    "whether a day or a month comes first is never guessed: 'read.dates' takes a strptime format such as '%d/%m/%Y'"
)


def rewritten(strings: Strings, rewrite: Callable[[str], str]) -> Strings:
    codes, texts = arrow.encode(strings)
    return arrow.take(arrow.from_texts([rewrite(text) for text in texts]), codes)


def with_dates_alike(strings: Strings, stated: str | None = None) -> Strings:
    def respelled(cells: Strings) -> Strings:
        return rewritten(cells, lambda text: dates.one_spelling(text, stated) or text)

    if stated or not (is_iso := arrow.matches(strings, _ISO_INSTANT)).any():
        return respelled(strings)
    # The usual spelling needs no Python for each cell.
    usual = arrow.replaced(strings, "T", " ")
    if arrow.count(usual, ".").any():
        usual = arrow.substitute(usual, r"(?:\.0+|(\.[0-9]*[1-9])0*)(Z?)$", r"\1\2")
    return arrow.where(is_iso, usual, respelled(arrow.where(is_iso, arrow.scalar(""), strings)))


def is_date(text: str) -> bool:
    return dates.one_spelling(text) is not None


def needs_a_date_format(text: str) -> bool:
    return re.match(dates.EITHER_WAY, text) is not None and not is_date(text)


def why_dates_differ(reference: str, actual: str) -> str | None:
    if needs_a_date_format(reference) or needs_a_date_format(actual):
        return DATES_REMEDY
    as_dates = [dates.one_spelling(cell) for cell in (reference, actual)]
    if any(as_dates) and (numerals.is_number(reference) or numerals.is_number(actual)):
        return "one side has dates and the other numbers, such as a spreadsheet's serial days; save those as dates"
    if all(as_dates) and str(as_dates[0]).endswith("Z") != str(as_dates[1]).endswith("Z"):
        return "only one side's dates have a time zone, and none is assumed for the other's"
    return None


def unlike(reference: Column, actual: Column) -> Array:
    """The rows whose cells differ, other than in how they spell a date."""
    reference, actual = spelled(reference), spelled(actual)
    rows = np.flatnonzero(~arrow.equal(reference, actual))
    maybe = rows[arrow.matches(arrow.take(reference, rows), "[0-9]{4}")]
    alike = arrow.equal(*(with_dates_alike(arrow.take(side, maybe)) for side in (reference, actual)))
    return np.setdiff1d(rows, maybe[alike], assume_unique=True)
