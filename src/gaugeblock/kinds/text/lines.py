"""Comparing lines: their numbers by the judge, the rest as text. Used for logs and for the lines around a table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.lexed import NO_BLOCK, Lexed
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece
from gaugeblock.kinds.text.spec import TextRules
from gaugeblock.kinds.text.stars import overflowed_lines
from gaugeblock.kinds.text.terms import Blocks, Headings, LoneTerms
from gaugeblock.kinds.text.unpaired import Stretch, line_place, report
from gaugeblock.vectors import Array

_PIECE_VALUES = 1 << 17  # one line may hold millions


class _Sort(NamedTuple):
    """Numbers that are judged in one way."""

    numbers: Array
    lone_terms: LoneTerms | None = None  # None within a block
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

    def lexed(self, lines: Lines, blocks: Blocks | None = None) -> Lexed:
        return self.in_blocks(lex(lines, self._reads_numbers), blocks)

    def in_blocks(self, lines: Lexed, blocks: Blocks | None) -> Lexed:
        return blocks.assign(lines) if blocks and self._reads_numbers else lines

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

        def starred(line: int) -> tuple[str, str, str]:
            place = line_place(int(reference.line_numbers[line]), int(actual.line_numbers[line]))
            return prefix + place, reference.written[line].as_py()[:-1], actual.written[line].as_py()[:-1]

        problem = "stars stand in place of a number on both sides; if they are no number, use 'mask' or 'ignore_lines'"
        self.ledger.fail_each("nonfinite-result", problem, None, overflowed_lines(reference), starred)

    def agree(self, reference: Lexed, actual: Lexed) -> Array:
        agreeing = arrow.equal(self.forms(reference), self.forms(actual)).copy()
        alike = np.flatnonzero(agreeing)
        reference, actual = reference.take(alike), actual.take(alike)
        for piece in self._pieces(reference, actual, ""):
            off = piece.positions_of(np.flatnonzero(~self.ledger.assessor.agrees(piece))) - self._judged
            agreeing[alike[np.searchsorted(reference.first, off, "right") - 1]] = False
        return agreeing

    def _pieces(self, reference: Lexed, actual: Lexed, prefix: str) -> Iterator[Piece]:
        line_of = np.repeat(np.arange(reference.lines, dtype=np.int32), np.diff(reference.first))
        in_block = reference.blocks[line_of] != NO_BLOCK
        both_whole = reference.is_integer & actual.is_integer
        fractions = ~reference.is_integer
        lone_terms = None if in_block.all() else LoneTerms(reference, self._is_nameable)
        sorts = (
            _Sort(in_block & fractions),
            _Sort(in_block & ~fractions & ~both_whole, sets_peak=False),
            _Sort(in_block & both_whole, are_integers=True),
            _Sort(~in_block & ~both_whole, lone_terms),
            _Sort(~in_block & both_whole, lone_terms, are_integers=True),
        )
        for sort in sorts:
            for start in range(0, len(line_of), _PIECE_VALUES):
                if len(chosen := start + np.flatnonzero(sort.numbers[start : start + _PIECE_VALUES])):
                    yield self._piece(sort, chosen, line_of, reference, actual, prefix)

    def _piece(self, sort: _Sort, chosen: Array, line_of: Array, reference: Lexed, actual: Lexed, prefix: str) -> Piece:
        line_of, judged = line_of[chosen], self._judged

        def quote(row: int) -> str:
            return " ".join(reference.start_of(line_of[row]).split())[:120]

        def place(row: int) -> str:
            line = line_of[row]
            count, nth = reference.first[line + 1] - reference.first[line], chosen[row] - reference.first[line] + 1
            where = line_place(int(reference.line_numbers[line]), int(actual.line_numbers[line]))
            return f"{prefix}{where}, number {nth}" if count > 1 else prefix + where

        def cells(positions: Array) -> tuple[Array, Array]:
            lines = np.searchsorted(reference.first, positions - judged, "right") - 1
            start = self._block_starts.setdefault(
                int(reference.blocks[lines[0]]), int(reference.line_numbers[lines[0]])
            )
            return np.abs(reference.line_numbers[lines] - start), positions - judged - reference.first[lines]

        if sort.lone_terms is None:
            # A block's integers number its nodes or modes, and its tolerance is not meant for those.
            is_nameable = self._is_nameable and (not sort.are_integers or self.ledger.spec.integers == "tolerant")
            labels, terms = self.headings.terms(reference.blocks[line_of], is_nameable)
        else:
            labels, terms = sort.lone_terms.labels(line_of, chosen), sort.lone_terms.terms
        first, second = (
            side.integers[chosen] if sort.are_integers else side.exact_values(chosen) for side in (reference, actual)
        )
        piece = Piece(terms, first[np.newaxis], second[np.newaxis], chosen + self._judged, place, labels, quote=quote)
        piece.tolerant, piece.sets_peak = not sort.are_integers, sort.sets_peak
        piece.grid = cells
        piece.stands_alone = sort.are_integers or sort.lone_terms is not None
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
            self.unpaired(Stretch.of(reference, removed), Stretch.of(actual, added), prefix)
        return hunks

    def unpaired(self, removed: Stretch, added: Stretch, prefix: str = "") -> None:
        report(removed, added, prefix, self._is_tolerant, self.ledger)
