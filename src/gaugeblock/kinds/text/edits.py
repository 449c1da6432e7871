"""What a contract does to lines before they are compared: placeholders, `ignore_lines`, `mask` and decimal commas."""

import re
from collections.abc import Mapping
from itertools import compress

import numpy as np

from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.text.spec import TextRules
from gaugeblock.names import listing
from gaugeblock.placeholders import Placeholders


def edited(lines: Lines, spec: TextRules, replacements: Mapping[str, str], is_actual: bool) -> Lines:
    placeholders = is_actual and Placeholders(replacements, spec.replace_patterns)
    if not (placeholders or spec.ignore_lines or spec.mask):
        return lines
    texts, numbers = lines.texts(), lines.number_array()
    if placeholders:
        texts = [placeholders.apply(text).replace("\n", " ") for text in texts]
    for pattern in map(re.compile, spec.ignore_lines):
        kept = [match is None for match in map(pattern.search, texts)]
        texts, numbers = list(compress(texts, kept)), numbers[np.array(kept, bool)]
    for pattern in map(re.compile, spec.mask):
        texts = [pattern.sub("", text) for text in texts]
    return Lines.of(texts, numbers)


def with_decimal_points(lines: Lines, decimal: str | None) -> Lines:
    if decimal != ",":
        return lines
    return lines._replace(data=re.sub(rb"(?<=[0-9]),(?=[0-9])", b".", lines.data))


def note_edits(spec: TextRules, ledger: Ledger) -> None:
    if spec.ignore_lines:
        ledger.leave_out(f"lines that match {listing(spec.ignore_lines)}", "ignore_lines")
    if spec.mask:
        ledger.leave_out(f"text that matches {listing(spec.mask)}", "mask")
