"""Whether a file reads cleanly as one table, and what that table needs."""

import re
from collections.abc import Sequence

import numpy as np

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow, fingerprints, format_of
from gaugeblock.formats.batch import Table, read_table
from gaugeblock.formats.cells import AmbiguousNumbersError, TextInNumbersError
from gaugeblock.formats.text_table.table import TextTable
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.gaps import Gaps
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.names import find_name, term_matches
from gaugeblock.storage.source import Source
from gaugeblock.vectors import Array, are_integers

_TITLE_LINES = 12
_MOST_KEYS = 10
# A number that is set to something, or has many digits, is a result; `version 2.0` in a title is not.
_RESULT = re.compile(r"[=:]\s*[-+]?\d*\.\d+(?![\d.])|(?<![\w.])\d*\.(?:\d{3,}|\d+[eEdD][-+]?\d+)(?![\w.])")
_FRACTION = rf"^(?:{numerals.WITH_POINT}|(?i:{numerals.NAN}))$"


class Survey:
    """One pass over a table's columns."""

    def __init__(self, table: Table, skipped: Sequence[str] = (), component: str | None = None) -> None:
        self.text = {name for name in table.names if name in table.known_text or name in skipped}
        try:
            self._read(table, skipped, component)
        except TextInNumbersError:
            self.text.update(table.find_text([name for name in table.names if name not in self.text]))
            self._read(table, skipped, component)

    def _read(self, table: Table, skipped: Sequence[str], component: str | None) -> None:
        self.gaps, self.rows, self.fractional, self.is_mixed = Gaps(), 0, set[str](), False
        for batch in table.batches(
            {name: name in self.text for name in table.names if name == component or name not in skipped}
        ):
            self.rows += len(batch)
            codes, components = arrow.encode(batch.columns[component]) if component else (None, [])
            for name, column in batch.columns.items():
                if name in self.text:
                    cells = column[:1] if fingerprints.constant(column) else column
                    self.is_mixed |= name != component and bool(arrow.matches(cells, _FRACTION).any())
                    continue
                if not are_integers(column.values):
                    self.fractional.add(name)
                side = Side.of(*column)
                self.gaps.note(name, side)
                for code, each in enumerate(components):
                    self.gaps.note(each, Side(*(array[codes == code] for array in side)))


def sketch(source: Source, wishes: Wishes) -> Sketch | None:
    """None if the file is better compared as text. An ambiguous table stays one, so that its error is seen."""
    read, sketch = wishes.reading(), Sketch({})
    form = format_of(source, read)
    must_be_table = wishes.keys.get("kind") == "table" or (form is not None and "delimiter" not in form.read_keys)
    try:
        table = read_table(source, read, wishes.key_columns)
        keys = [found for key in wishes.key_columns if (found := find_name(key, table.names))]
        must_be_table |= len(keys) == len(wishes.key_columns) > 0
        if len(set(table.names)) < len(table.names):
            return sketch if must_be_table else None
        ignored = _apply_wishes(sketch, table, keys, wishes)
        survey = Survey(table, [*keys, *ignored], find_name("component", keys))
        if not must_be_table and not _is_clean(table, survey, form and form.name):
            return None
        if (
            wishes.propose_keys
            and survey.gaps.has_numbers(survey.fractional)
            and (keys := _unique_prefix(table, survey))
        ):
            sketch.keys["key_columns"] = keys
            survey = Survey(table, keys, find_name("component", keys))
    except AmbiguousNumbersError:
        return sketch if must_be_table or form is not None else None
    except JobError:
        return sketch if must_be_table else None
    survey.gaps.allow(sketch)
    sketch.allowances |= {"allow_empty": True} if not survey.rows else {}
    return sketch


def _apply_wishes(sketch: Sketch, table: Table, keys: list[str], wishes: Wishes) -> list[str]:
    if keys and len(keys) == len(wishes.key_columns):
        sketch.keys["key_columns"] = keys
        sketch.names.update(wishes.key_columns)
    ignored = []
    for wish in wishes.ignore:
        if found := [name for name in table.names if term_matches(find_name(wish, table.names) or wish, name)]:
            sketch.keys.setdefault("ignore_columns", []).append(wish)
            sketch.names.add(wish)
            ignored += found
    return ignored


def _is_clean(table: Table, survey: Survey, form: str | None) -> bool:
    """A log may end in a few lines of one shape; taking those for its table would leave the rest unchecked."""
    assert isinstance(table, TextTable)
    if table.trailer_line or survey.is_mixed or not table.names:
        return False
    titles = [line.text for line in table.preamble if not line.text.startswith(("#", "%", "@", "!", "//"))]
    if len(titles) > _TITLE_LINES or any(map(_RESULT.search, titles)):
        return False
    if form == "csv" or table.has_frames:
        return True
    has_numbers = len(survey.text) < len(table.names) and survey.rows > 0
    if table.has_names:
        return has_numbers and (survey.rows > 1 or not titles)
    return has_numbers and not survey.text and not titles


def _unique_prefix(table: Table, survey: Survey) -> list[str]:
    """The fewest leading columns of labels and integers that tell all the rows apart."""
    leading = next((n for n, name in enumerate(table.names) if name in survey.fractional), 0)
    candidates = table.names[: min(leading, _MOST_KEYS)]
    if not candidates or not table.has_names or table.asides or survey.rows < 2:
        return []
    columns: list[list[Array]] = [[] for _ in candidates]
    for batch in table.batches(dict.fromkeys(candidates, True)):
        for n, name in enumerate(candidates):
            columns[n].append(np.broadcast_to(fingerprints.of_strings(batch.columns[name], n), len(batch)))
    hashes = np.zeros(survey.rows, np.uint64)
    for n, parts in enumerate(columns):
        hashes += np.concatenate(parts)
        if np.diff(np.sort(hashes)).all():
            return candidates[: n + 1]
    return []
