"""Whether a file reads cleanly as one table, and what that table needs."""

import re
from collections.abc import Sequence

import numpy as np

from gaugeblock import numerals
from gaugeblock.errors import JobError
from gaugeblock.formats import arrow, fingerprints, format_of, named
from gaugeblock.formats.batch import Table, read_table
from gaugeblock.formats.cells import AmbiguousNumbersError, TextInNumbersError
from gaugeblock.formats.lines import Lines
from gaugeblock.formats.text_table import head
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.gaps import Gaps
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.kinds.table.excuses import Masking
from gaugeblock.kinds.table.inner import InnerNumbers, holds_numbers
from gaugeblock.kinds.text.sketch import note_gaps
from gaugeblock.names import find_name, term_matches
from gaugeblock.storage.source import Source
from gaugeblock.vectors import Array, are_integers

_MOST_TITLES = 40  # distinct lines of words around a table; a log has more
_MOST_KEYS = 10
_FRACTION = rf"^(?:{numerals.WITH_POINT}|(?i:{numerals.NAN}))$"


class Survey:
    """One pass over a table's columns."""

    def __init__(self, table: Table, skipped: Sequence[str] = (), component: str | None = None) -> None:
        examples = dict(table.known_text)
        try:
            self._read(table, examples, skipped, component)
        except TextInNumbersError:
            examples |= table.find_text([name for name in table.names if name not in skipped])
            self._read(table, examples, skipped, component)

    def _read(self, table: Table, examples: dict[str, str], skipped: Sequence[str], component: str | None) -> None:
        self.text = {name for name in table.names if name in examples or name in skipped}
        with_inner_numbers = {name for name, example in examples.items() if holds_numbers(example)}
        self.gaps, self.rows, self.fractional, self.is_mixed = Gaps(), 0, set[str](), False
        for batch in table.batches(
            {name: name in self.text for name in table.names if name == component or name not in skipped}
        ):
            self.rows += len(batch)
            codes, components = arrow.encode(batch.columns[component]) if component else (None, [])
            for name, column in batch.columns.items():
                if name in with_inner_numbers:
                    self.fractional.add(name)
                    for piece in InnerNumbers(name, column, column).pieces(batch.position_array(), str):
                        for term, part in piece.by(lambda term: term.name):
                            self.gaps.note(term, Side.of(part.reference, part.reference_missing))
                    continue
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
        table.ignorable = wishes.ignore_lines
        keys = [found for key in wishes.key_columns if (found := find_name(key, table.names))]
        must_be_table |= len(keys) == len(wishes.key_columns) > 0
        if len(set(table.names)) < len(table.names):
            return sketch if must_be_table else None
        ignored = _apply_wishes(sketch, table, keys, wishes)
        survey = Survey(table, [*keys, *ignored], find_name("component", keys))
        if not must_be_table and not _rows_are_its_content(table, survey, form is named("csv")):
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
    masking = Masking()
    around = [masking.apply(line.text) for line in (*table.preamble, *table.asides) if not line.is_banner]
    note_gaps(lambda: [Lines.of(around, range(len(around)))] if around else [], survey.gaps)
    survey.gaps.allow(sketch)
    if not survey.rows:
        sketch.allowances["allow_empty"] = True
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


def _rows_are_its_content(table: Table, survey: Survey, is_csv: bool) -> bool:
    """Either kind compares every line. `text` suits a log or a report better than a table with all that around it."""
    if survey.is_mixed or not table.names:
        return False
    if table.has_frames or (is_csv and not table.trailer_line):
        return True
    has_numbers = survey.rows > 0 and any(name not in survey.text for name in table.names)
    if not has_numbers or (survey.text and not table.has_names):
        return False
    others = [line.text for line in (*table.preamble, *table.asides) if not line.text.startswith(head.COMMENT_MARKS)]
    below = [line.text for line in table.asides if not line.text.startswith(head.COMMENT_MARKS)]
    if sum(head.is_mostly_numbers(line) and not re.search(r"[^\W\deEdD]", line) for line in below) > 1:
        return False  # the rows of another table
    is_preamble_alone = not table.trailer_line and survey.rows >= len(others)
    return (survey.rows > 1 or not others) and (is_preamble_alone or len(set(map(head.shape, others))) <= _MOST_TITLES)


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
