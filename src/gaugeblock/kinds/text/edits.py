"""What a contract does to lines before they are compared: placeholders, `ignore_lines`, `mask` and decimal commas."""

import re
from collections.abc import Mapping

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.text.patterns import matching_lines
from gaugeblock.kinds.text.spec import TextRules
from gaugeblock.names import listing
from gaugeblock.placeholders import Placeholders


def edited(lines: Lines, spec: TextRules, replacements: Mapping[str, str], is_actual: bool) -> Lines:
    if is_actual:
        lines = with_placeholders(lines, Placeholders(replacements, spec.replace_patterns))
    return without_excused(lines, spec)


def with_placeholders(lines: Lines, placeholders: Placeholders) -> Lines:
    if not placeholders:
        return lines
    return Lines.of([placeholders.apply(text).replace("\n", " ") for text in lines.texts()], lines.numbers)


def without_excused(lines: Lines, spec: TextRules) -> Lines:
    for pattern in spec.ignore_lines:
        written = arrow.from_offsets(lines.offsets(), lines.data)
        if len(ignored := matching_lines(pattern, written)):
            kept = np.delete(np.arange(len(written)), ignored)
            lines = Lines(arrow.parts(arrow.take(written, kept))[1].tobytes(), lines.number_array()[kept])
    if not spec.mask:
        return lines
    texts = lines.texts()
    for mask in map(re.compile, spec.mask):
        texts = [mask.sub("", text) for text in texts]
    return Lines.of(texts, lines.numbers)


def with_decimal_points(lines: Lines, decimal: str | None) -> Lines:
    if decimal != ",":
        return lines
    return lines._replace(data=re.sub(rb"(?<=[0-9]),(?=[0-9])", b".", lines.data))


def note_edits(spec: TextRules, ledger: Ledger) -> None:
    if spec.ignore_lines:
        ledger.leave_out(f"lines that match {listing(spec.ignore_lines)}", "ignore_lines")
    if spec.mask:
        ledger.leave_out(f"text that matches {listing(spec.mask)}", "mask")
