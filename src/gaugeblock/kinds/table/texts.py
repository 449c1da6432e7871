"""Cells of text. Dates are equal as instants, however they are spelled."""

import re
from collections.abc import Callable

import numpy as np

from gaugeblock import numerals
from gaugeblock.formats import arrow, dates, instants
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.arrow_cells import spelled
from gaugeblock.formats.cells import Column
from gaugeblock.vectors import Array

DATES_REMEDY = (
    "whether a day or a month comes first is never guessed: 'read.dates' takes a strptime format such as '%d/%m/%Y'"
)


def rewritten(strings: Strings, rewrite: Callable[[str], str]) -> Strings:
    codes, texts = arrow.encode(strings)
    return arrow.take(arrow.from_texts([rewrite(text) for text in texts]), codes)


def with_dates_alike(strings: Strings, stated: str | None = None) -> Strings:
    # The usual spellings need no Python for each cell.
    usual = instants.dates_in_bulk(strings, stated)
    is_usual = arrow.lengths(usual) > 0
    if is_usual.all():
        return usual
    others = arrow.where(is_usual, arrow.scalar(""), strings)
    return arrow.where(is_usual, usual, rewritten(others, lambda text: dates.one_spelling(text, stated) or text))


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
