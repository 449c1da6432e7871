"""Comparing lines: their numbers by the judge, the rest as text. Used for logs and for the lines around a table."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.lexed import NO_BLOCK, NUMBER_MARK, Lexed
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece
from gaugeblock.kinds.text.spec import TextRules
from gaugeblock.kinds.text.terms import Blocks, Headings, lone_terms
from gaugeblock.names import counted
from gaugeblock.result import Classification
from gaugeblock.vectors import Array

_STARS_OR_NUMBERS = re.compile(rf"(?: ?+(?:\*\*++|{NUMBER_MARK}))++ ?")


class _Sort(NamedTuple):
    """Numbers that are judged in one way."""

    numbers: Array
    in_block: bool = False
    are_integers: bool = False  # on both sides
    sets_peak: bool = True


class LineComparison:
    def __init__(self, spec: TextRules, ledger: Ledger, part: str, has_terms: bool) -> None:
        """`part` is what the inventories call these lines. Without `has_terms`, the contract cannot name them."""
        self.ledger, self._part, self._is_nameable = ledger, part, has_terms
        self._is_tolerant = spec.tolerance is not None or (has_terms and bool(spec.tolerances))
        needs_terms = spec.nonfinite != "fail" or any(key != "read" for key, _ in spec.must_match())
        self._reads_numbers = self._is_tolerant or (has_terms and needs_terms)
        self.headings = Headings()
        self._judged = 0
        self._block_starts: dict[int, int] = {}  # the line of each block's first row, for `up_to_sign: rows`

    def lexed(self, lines: Lines, blocks: Blocks | None) -> Lexed:
        lexed = lex(lines, self._reads_numbers)
        return blocks.assign(lexed) if blocks and self._reads_numbers else lexed

    def forms(self, lines: Lexed) -> Strings:
        """What must be equal in two lines for their numbers to be judged."""
        return lines.written if self._reads_numbers and not self._is_tolerant else lines.skeletons

    def paired(self, reference: Lexed, actual: Lexed, prefix: str = "") -> None:
        """Lines with equal forms. With a prefix, both are the actual's, at a restart's joint."""
        has_number = np.diff(reference.first) > 0
        is_blank = arrow.lengths(arrow.trim(reference.skeletons)) == 0
        self.ledger.count(int(np.count_nonzero(~has_number & ~is_blank)))
        self.ledger.rows_paired(reference.lines)
        self.ledger.accounts.compared(self._part, reference=0 if prefix else reference.lines, actual=actual.lines)
        for piece in self._pieces(reference, actual, prefix):
            self.ledger.judge(piece)
        self._judged += len(reference.values)

    def agree(self, reference: Lexed, actual: Lexed) -> Array:
        agreeing = arrow.equal(self.forms(reference), self.forms(actual)).copy()
        alike = np.flatnonzero(agreeing)
        reference, actual = reference.take(alike), actual.take(alike)
        for piece in self._pieces(reference, actual, ""):
            off = piece.positions_of(np.flatnonzero(~self.ledger.agrees(piece))) - self._judged
            agreeing[alike[np.searchsorted(reference.first, off, "right") - 1]] = False
        return agreeing

    def _pieces(self, reference: Lexed, actual: Lexed, prefix: str) -> Iterator[Piece]:
        line_of = np.repeat(np.arange(reference.lines), np.diff(reference.first))
        in_block = reference.blocks[line_of] != NO_BLOCK
        both_whole = reference.is_integer & actual.is_integer
        fractions = ~reference.is_integer
        sorts = (
            _Sort(in_block & fractions, in_block=True),
            _Sort(in_block & ~fractions & ~both_whole, in_block=True, sets_peak=False),
            _Sort(in_block & both_whole, in_block=True, are_integers=True),
            _Sort(~in_block & ~both_whole),
            _Sort(~in_block & both_whole, are_integers=True),
        )
        for sort in sorts:
            if sort.numbers.any():
                yield self._piece(sort, line_of, reference, actual, prefix)

    def _piece(self, sort: _Sort, line_of: Array, reference: Lexed, actual: Lexed, prefix: str) -> Piece:
        chosen = np.flatnonzero(sort.numbers)
        line_of, judged = line_of[chosen], self._judged

        def quote(row: int) -> str:
            return " ".join(reference.written[line_of[row]].as_py()[:1000].split())[:120]

        def place(row: int) -> str:
            line = line_of[row]
            count, nth = reference.first[line + 1] - reference.first[line], chosen[row] - reference.first[line] + 1
            where = _line_place(int(reference.line_numbers[line]), int(actual.line_numbers[line]))
            return f"{prefix}{where}, number {nth}" if count > 1 else prefix + where

        def cells(positions: Array) -> tuple[Array, Array]:
            lines = np.searchsorted(reference.first, positions - judged, "right") - 1
            start = self._block_starts.setdefault(
                int(reference.blocks[lines[0]]), int(reference.line_numbers[lines[0]])
            )
            return np.abs(reference.line_numbers[lines] - start), positions - judged - reference.first[lines]

        if sort.in_block:
            # A block's integers number its nodes or modes, and its tolerance is not meant for those.
            is_nameable = self._is_nameable and (not sort.are_integers or self.ledger.spec.integers == "tolerant")
            labels, terms = self.headings.terms(reference.blocks[line_of], is_nameable)
        else:
            labels, terms = lone_terms(reference, line_of, chosen, self._is_nameable)
        first, second = (
            side.integers[chosen] if sort.are_integers else side.exact_values(chosen) for side in (reference, actual)
        )
        piece = Piece(terms, first[np.newaxis], second[np.newaxis], chosen + self._judged, place, labels, quote=quote)
        piece.tolerant, piece.sets_peak = not sort.are_integers, sort.sets_peak
        piece.grid = cells
        piece.stands_alone = sort.are_integers or not sort.in_block
        return piece

    def align(self, reference: Lexed, actual: Lexed) -> tuple[Array, Array, list[tuple[range, range]]]:
        from gaugeblock.kinds.text.diff import align  # its library is slow to import, and a pass seldom needs it

        return align(reference, actual, self.forms(reference), self.forms(actual))

    def whole(self, reference: Lexed, actual: Lexed, prefix: str = "") -> list[tuple[range, range]]:
        """Lines that may not correspond one to one. Returns the stretches of each side that found no partner."""
        if self.forms(reference).equals(self.forms(actual)):
            self.paired(reference, actual, prefix)
            return []
        first, second, hunks = self.align(reference, actual)
        self.paired(reference.take(first), actual.take(second), prefix)
        for removed, added in hunks:
            self._report(reference, actual, removed, added, prefix)
        return hunks

    def _report(self, reference: Lexed, actual: Lexed, removed: range, added: range, prefix: str) -> None:
        count = max(len(removed), len(added))
        self.ledger.count(count)
        had, has = (
            side.first[lines.stop] - side.first[lines.start] for side, lines in ((reference, removed), (actual, added))
        )
        if has < had and len(added) >= len(removed):
            self.ledger.lose(f"numbers from line {reference.line_numbers[removed.start]} on")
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
            fault: Classification = "content-mismatch"
            if before is None:
                problem = f"{counted(len(added) - len(removed), 'line')} only in the actual"
            elif after is None:
                problem = f"{counted(len(removed) - len(added), 'line')} missing from the actual"
            elif _is_overflow(reference.skeletons[old].as_py(), actual.skeletons[new].as_py()):
                fault, problem = "nonfinite-result", "stars stand in place of a number"
            else:
                how = "" if self._is_tolerant else " (with no tolerance, numbers too are compared as text)"
                problem, (before, after) = f"the text differs{how}", _from_difference(before, after)
            self.ledger.fail(fault, problem, place, None, before, after, 1)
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
