"""What a contract does to lines before they are compared: placeholders, `ignore_lines`, `mask` and decimal commas."""

import re

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.text.patterns import matching_lines
from gaugeblock.kinds.text.spec import TextRules
from gaugeblock.names import listing
from gaugeblock.placeholders import Placeholders
from gaugeblock.vectors import Array


def as_compared(lines: Lines, spec: TextRules, placeholders: Placeholders | None) -> Lines:
    """Only the actual has placeholders."""
    if placeholders:
        lines = Lines.of([placeholders.apply(text).replace("\n", " ") for text in lines.texts()], lines.numbers)
    for pattern in spec.ignore_lines:
        written = arrow.from_offsets(lines.offsets(), lines.data)
        if len(ignored := matching_lines(pattern, written)):
            lines = Lines(_without(written, ignored), np.delete(lines.number_array(), ignored))
    if not spec.mask:
        return lines
    texts = lines.texts()
    for mask in map(re.compile, spec.mask):
        texts = [mask.sub("", text) for text in texts]
    return Lines.of(texts, lines.numbers)


def _without(lines: Strings, rows: Array) -> bytes:
    offsets, text = arrow.parts(lines)
    bounds = np.concatenate([[0], np.c_[offsets[rows], offsets[rows + 1]].ravel(), offsets[-1:]])
    stretches = arrow.from_offsets(bounds, text)  # in turn, those to keep and the lines between them
    return arrow.parts(arrow.take(stretches, np.arange(0, len(stretches), 2)))[1].tobytes()


def with_decimal_points(lines: Lines, decimal: str | None) -> Lines:
    if decimal != ",":
        return lines
    return lines._replace(data=re.sub(rb"(?<=[0-9]),(?=[0-9])", b".", lines.data))


def note_edits(spec: TextRules, ledger: Ledger) -> None:
    if spec.ignore_lines:
        ledger.leave_out(f"lines that match {listing(spec.ignore_lines)}", "ignore_lines")
    if spec.mask:
        ledger.leave_out(f"text that matches {listing(spec.mask)}", "mask")
