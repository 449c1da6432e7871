"""JSON Lines: a table with an object for each row, or a list of any values."""

import json
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from gaugeblock import limits, numerals
from gaugeblock.documents import DocumentError, may_overflow, parse_json
from gaugeblock.errors import JobError, unreadable
from gaugeblock.formats import arrow, jsonl_flat
from gaugeblock.formats.batch import Table
from gaugeblock.formats.cells import Column, Converter, Numbers, Wanted, line_namer, written
from gaugeblock.formats.lines import Lines, Text
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import well_formed
from gaugeblock.names import listing

_FIRST_LINES = 50


def open_table(request: Request) -> Opened[Table]:
    return JsonLines(Text(request.source, request.read)).opened()


def open_tree(request: Request) -> Opened[Any]:
    text = Text(request.source, request.read)
    values = [value for block in text.blocks() for value in _values(block, text).values()]
    text.inventory.holds("line", count=0)
    text.inventory.holds("document")
    return Opened(values, text.inventory)


def _values(block: Lines, text: Text) -> dict[int, Any]:
    """By line. Arrow's JSON reader would turn 64-bit integers beside floats, and dates, into something else."""
    lines = zip(block.number_array().tolist(), block.data.split(b"\n"), strict=False)
    finds_overflow = may_overflow(block.data)
    with well_formed(text.source):
        return {number: _json_line(line, number, finds_overflow) for number, line in lines if line.strip()}


def _json_line(line: bytes, number: int, finds_overflow: bool) -> Any:
    try:
        return parse_json(line, finds_overflow)
    except DocumentError as error:
        raise DocumentError(number, error.problem.replace("line 1 ", ""), error.repeated_key) from error


def _is_word(value: Any) -> bool:
    """Strict JSON has no other way than a string to write NaN or infinity."""
    return isinstance(value, str) and value not in numerals.MISSING and not numerals.is_nonfinite_word(value)


class JsonLines(Table):
    """The first MiB gives the columns; a later line may leave one out, but may not add one."""

    def __init__(self, text: Text) -> None:
        super().__init__(text.inventory, ".")
        self._text = text
        with closing(text.blocks(limits.PREAMBLE_BYTES)) as blocks:
            head = next(blocks, Lines(b"", range(0)))
        self.is_large = len(head.data) >= limits.PREAMBLE_BYTES
        first_lines = head.between(0, min(_FIRST_LINES, len(head.numbers)), head.offsets())
        if not (self.is_large and self._describe(first_lines) and self._is_like_its_first_lines(head)):
            self._describe(head)

    def _describe(self, lines: Lines) -> bool:
        """Whether Arrow can read lines like these."""
        records = self._records(lines).values()
        self.names = list(dict.fromkeys(name for record in records for name in record))
        for name, cell in (item for record in records for item in record.items()):
            if name not in self.known_text and (_is_word(cell) or isinstance(cell, list | dict)):
                self.known_text[name] = written(cell)
        self._fields = jsonl_flat.fields_of(records) if self.is_large else None
        return bool(self._fields)

    def _is_like_its_first_lines(self, head: Lines) -> bool:
        """Then the rest of it has nothing to add, and need not be parsed line by line."""
        assert self._fields
        if any(kind is str and name not in self.known_text for name, kind in self._fields):
            return False
        return jsonl_flat.columns(self._fields, {}, head.data, len(head.numbers)) is not None

    def _records(self, block: Lines) -> dict[int, dict[str, Any]]:
        records = _values(block, self._text)
        for number, record in records.items():
            if not isinstance(record, dict):
                raise unreadable(f"{self.label}:{number}", "each line of JSON Lines must be an object")
        return records

    def _columns(self, wanted: Wanted) -> Iterator[tuple[int, dict[str, Column]]]:
        converter = Converter(self.label, ".")
        for block, flat in self._parsed_flat(wanted):
            if flat is not None:
                yield len(block.numbers), dict(flat)
            elif records := self._records(block):
                yield len(records), self._converted(records, wanted, converter)
        self.inventory.holds("line", count=0)  # each was a row, or blank

    def _parsed_flat(self, wanted: Wanted) -> Iterator[tuple[Lines, dict[str, Column] | None]]:
        fields, blocks = self._fields, self._text.blocks()
        if not fields or self.workers is None or not jsonl_flat.suits(fields, wanted):
            return ((block, None) for block in blocks)
        start = self.workers.start_once
        started = (
            (block, start(number, jsonl_flat.columns, fields, wanted, block.data, len(block.numbers)))
            for number, block in enumerate(blocks)
        )
        return ((block, result()) for block, result in self.workers.in_hand(started))

    def _converted(self, records: dict[int, dict[str, Any]], wanted: Wanted, converter: Converter) -> dict[str, Column]:
        if unseen := set().union(*records.values()).difference(self.names):
            line = next(number for number, record in records.items() if unseen & record.keys())
            raise JobError("schema-mismatch", f"{self.label}:{line}: a long row, with {listing(sorted(unseen))} too")
        columns: dict[str, Column] = {}
        strings = {}
        for name, is_text in wanted.items():
            values = [record.get(name) for record in records.values()]
            if not is_text and set(map(type, values)) == {float}:
                columns[name] = Numbers(np.array(values))
            else:
                # In quotes, a string is not taken for the number that it may spell.
                cells = [json.dumps(value) if not is_text and _is_word(value) else written(value) for value in values]
                strings[name] = arrow.from_texts(cells)
        return columns | converter.convert(strings, wanted, line_namer(f"{self.label}:", list(records)))
