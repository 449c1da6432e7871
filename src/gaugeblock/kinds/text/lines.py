"""Comparing lines: their numbers by the judge, the rest as text. Used for logs and for the lines around a table."""

import re
from collections.abc import Iterator, Mapping
from itertools import compress, zip_longest

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.lexer import NUMBER_MARK, Lexed, lex
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.text.spec import TextRules
from gaugeblock.names import counted, listing
from gaugeblock.placeholders import Placeholders
from gaugeblock.vectors import Array

_TERM = Term("text")
_STARS_OR_NUMBERS = re.compile(rf" ?(?:\*\*+|{NUMBER_MARK.decode()})(?: ?(?:\*\*+|{NUMBER_MARK.decode()}))* ?")


class LineComparison:
    def __init__(
        self, spec: TextRules, replacements: Mapping[str, str], ledger: Ledger, has_terms: bool = False
    ) -> None:
        """`has_terms`: the names in `tolerances` are a table's columns, and say nothing of these lines."""
        self.ledger, self._spec = ledger, spec
        self._with_numbers = spec.tolerance is not None or bool(spec.tolerances and not has_terms)
        self._has_terms = has_terms
        self._placeholders = Placeholders(replacements, spec.replace_patterns)
        self._judged = 0
        self._has_content = False
        self._dropped = {False: 0, True: 0}  # by `ignore_lines`, from the reference and from the actual

    def prepare(self, lines: Lines, is_actual: bool) -> Lexed:
        spec = self._spec
        self._has_content = self._has_content or (bool(lines.data) and not lines.data.isspace())
        if is_actual and self._placeholders:
            texts = [self._placeholders.apply(text).replace("\n", " ") for text in lines.texts()]
            lines = Lines.of(texts, lines.numbers)
        if spec.ignore_lines or spec.mask:
            texts, numbers = lines.texts(), lines.number_array()
            for pattern in map(re.compile, spec.ignore_lines):
                kept = [match is None for match in map(pattern.search, texts)]
                texts, numbers = list(compress(texts, kept)), numbers[np.array(kept, bool)]
            for pattern in map(re.compile, spec.mask):
                texts = [pattern.sub("", text) for text in texts]
            self._dropped[is_actual] += len(lines.numbers) - len(texts)
            lines = Lines.of(texts, numbers)
        if (spec.read if is_actual else spec.reference_reading).decimal == ",":
            lines = lines._replace(data=re.sub(rb"(?<=[0-9]),(?=[0-9])", b".", lines.data))
        return lex(lines, self._with_numbers)

    def finish(self) -> None:
        if not self._has_terms:
            self.ledger.rules.of(_TERM)
            if self._has_content:
                self.ledger.saw_content()
            self.ledger.accounts.compared("line", reference=self._dropped[False], actual=self._dropped[True])
        for key, what in (("ignore_lines", "lines that match"), ("mask", "text that matches")):
            if patterns := getattr(self._spec, key):
                self.ledger.leave_out(f"{what} {listing(patterns)}", key)

    def paired(self, reference: Lexed, actual: Lexed, prefix: str = "") -> None:
        """Lines with equal skeletons."""
        has_number = np.diff(reference.first) > 0
        is_blank = arrow.lengths(arrow.trim(reference.skeletons)) == 0
        self.ledger.count(int(np.count_nonzero(~has_number & ~is_blank)))
        self.ledger.rows_paired(reference.lines)
        if not self._has_terms:
            self.ledger.accounts.compared("line", reference=0 if prefix else reference.lines, actual=actual.lines)
        for piece in self._pieces(reference, actual, prefix):
            self.ledger.judge(piece)
        self._judged += len(reference.values)

    def agree(self, reference: Lexed, actual: Lexed) -> Array:
        agreeing = arrow.equal(reference.skeletons, actual.skeletons).copy()
        alike = np.flatnonzero(agreeing)
        reference, actual = reference.take(alike), actual.take(alike)
        for piece in self._pieces(reference, actual, ""):
            off = piece.positions_of(np.flatnonzero(~self.ledger.agrees(piece))) - self._judged
            agreeing[alike[np.searchsorted(reference.first, off, "right") - 1]] = False
        return agreeing

    def _pieces(self, reference: Lexed, actual: Lexed, prefix: str) -> Iterator[Piece]:
        both_whole = reference.is_integer & actual.is_integer
        yield self._piece(reference.values, actual.values, np.flatnonzero(~both_whole), reference, actual, prefix)
        yield self._piece(reference.integers, actual.integers, np.flatnonzero(both_whole), reference, actual, prefix)

    def _piece(self, first: Array, second: Array, chosen: Array, reference: Lexed, actual: Lexed, prefix: str) -> Piece:
        def line_of(row: int) -> int:
            return int(np.searchsorted(reference.first, chosen[row], "right")) - 1

        def quote(row: int) -> str:
            return " ".join(reference.written[line_of(row)].as_py()[:1000].split())[:120]

        def place(row: int) -> str:
            line = line_of(row)
            count, nth = reference.first[line + 1] - reference.first[line], chosen[row] - reference.first[line] + 1
            where = _line_place(int(reference.line_numbers[line]), int(actual.line_numbers[line]))
            return f"{prefix}{where}, number {nth}" if count > 1 else prefix + where

        term = Term(_TERM.name, is_nameable=not self._has_terms)
        return Piece(
            [term], first[chosen][np.newaxis], second[chosen][np.newaxis], chosen + self._judged, place, quote=quote
        )

    def whole(self, reference: Lexed, actual: Lexed, prefix: str = "") -> None:
        """Lines that may not correspond one to one."""
        if reference.skeletons.equals(actual.skeletons):
            self.paired(reference, actual, prefix)
            return
        from gaugeblock.kinds.text.diff import align

        first, second, hunks = align(reference, actual)
        self.paired(reference.take(first), actual.take(second), prefix)
        for removed, added in hunks:
            self._report(reference, actual, removed, added, prefix)
        if not self._has_terms:
            for removed, added in hunks:
                self.ledger.rows_unpaired(max(0, len(removed) - len(added)), max(0, len(added) - len(removed)))

    def _report(self, reference: Lexed, actual: Lexed, removed: range, added: range, prefix: str) -> None:
        count = max(len(removed), len(added))
        self.ledger.count(count)
        has_stars = len(removed) == len(added) and "**" in "".join(
            actual.skeletons[added.start : added.stop].to_pylist()
        )
        listed = count if has_stars else min(count, self.ledger.has_room("content-mismatch"))
        for old, new in zip_longest(removed[:listed], added[:listed]):
            before = None if old is None else reference.written[old].as_py()[:-1]
            after = None if new is None else actual.written[new].as_py()[:-1]
            place = prefix + _line_place(
                None if old is None else int(reference.line_numbers[old]),
                None if new is None else int(actual.line_numbers[new]),
            )
            if before is None or after is None:
                side, lines = (
                    ("only in", len(added) - len(removed))
                    if before is None
                    else ("missing from", len(removed) - len(added))
                )
                self.ledger.fail(
                    "content-mismatch", f"{counted(lines, 'line')} {side} the actual", place, None, before, after, 1
                )
            elif _is_overflow(reference.skeletons[old].as_py(), actual.skeletons[new].as_py()):
                self.ledger.fail("nonfinite-result", "stars stand in place of a number", place, None, before, after, 1)
            else:
                how = "" if self._with_numbers else " (with no tolerance, numbers too are compared as text)"
                self.ledger.fail(
                    "content-mismatch", f"the text differs{how}", place, None, *_from_difference(before, after), 1
                )
        if count > listed:
            self.ledger.fail("content-mismatch", "more lines differ", values=count - listed)


def _line_place(reference: int | None, actual: int | None) -> str:
    if reference is None:
        return f"actual line {actual}"
    return f"line {reference}" if actual in (None, reference) else f"line {reference} (actual line {actual})"


def _is_overflow(reference: str, actual: str) -> bool:
    differ_in_stars = reference.count("**") != actual.count("**") and reference.count("\0") != actual.count("\0")
    return differ_in_stars and _STARS_OR_NUMBERS.sub("#", reference) == _STARS_OR_NUMBERS.sub("#", actual)


def _from_difference(before: str, after: str, context: int = 100) -> tuple[str, str]:
    """Long lines are shown from shortly before the place where they part."""
    start = next((n for n, pair in enumerate(zip_longest(before, after)) if pair[0] != pair[1]), 0) - context
    return (before, after) if start <= context else (f"...{before[start:]}", f"...{after[start:]}")
