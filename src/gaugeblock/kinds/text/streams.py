"""Pairing the lines of two files as they stream by."""

from collections.abc import Iterator

import numpy as np

from gaugeblock.formats.lexed import Lexed
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.unpaired import Stretch

WINDOW = 1 << 15  # lines of each side that are aligned at once


def in_lockstep(references: Iterator[Lexed], actuals: Iterator[Lexed], comparison: LineComparison) -> bool:
    """Judge the numbers while the lines have the same shape. False as soon as one has not."""
    ours, theirs = _Held(references), _Held(actuals)
    while count := min(ours.fill(1), theirs.fill(1)):
        first, second = ours.pop(count), theirs.pop(count)
        if not comparison.forms(first).equals(comparison.forms(second)):
            return False
        comparison.paired(first, second)
    return not ours.held.lines and not theirs.held.lines


def in_windows(references: Iterator[Lexed], actuals: Iterator[Lexed], surplus: int, comparison: LineComparison) -> None:
    """`surplus` is about how many more lines the reference has. So many more of them are held, to look for a gap."""
    ours, theirs, window = _Held(references), _Held(actuals), WINDOW
    while True:
        reach = max(-2 * WINDOW, min(surplus, 2 * WINDOW))
        ours.fill(window + max(0, reach))
        theirs.fill(window + max(0, -reach))
        first, second, hunks = comparison.align(ours.held, theirs.held)
        if not (ours.has_ended and theirs.has_ended):
            # Pairs near the far edge are made without seeing what follows, so the next window remakes them.
            sure = np.searchsorted(np.minimum(first, second), window * 3 // 4)
            first, second = first[:sure], second[:sure]
        if len(first):
            reference, actual = ours.pop(int(first[-1]) + 1), theirs.pop(int(second[-1]) + 1)
            comparison.paired(reference.take(first), actual.take(second))
            for removed, added in hunks:
                if removed.stop < reference.lines:
                    _tell(Stretch.of(reference, removed), Stretch.of(actual, added), comparison)
            surplus, window = surplus - (reference.lines - actual.lines), WINDOW
        elif ours.has_ended or theirs.has_ended:
            _tell(ours.rest(), theirs.rest(), comparison)
            return
        else:
            window *= 2


def _tell(removed: Stretch, added: Stretch, comparison: LineComparison) -> None:
    comparison.unpaired(removed, added)
    comparison.ledger.rows_unpaired(max(0, removed.lines - added.lines), max(0, added.lines - removed.lines))


class _Held:
    """The lines of one side that have been read and not yet judged."""

    def __init__(self, blocks: Iterator[Lexed]) -> None:
        self._blocks, self.held, self.has_ended = blocks, Lexed.joined([]), False

    def fill(self, wanted: int) -> int:
        """Hold at least so many lines, if there are. Returns how many it holds."""
        parts, count = [self.held], self.held.lines
        while count < wanted and not self.has_ended:
            if (block := next(self._blocks, None)) is None:
                self.has_ended = True
            else:
                parts.append(block)
                count += block.lines
        self.held = Lexed.joined([part for part in parts if part.lines])
        return count

    def pop(self, count: int) -> Lexed:
        taken, self.held = self.held.slice(0, count), self.held.slice(count, self.held.lines)
        return taken

    def rest(self) -> Stretch:
        lines, numbers = self.held.lines, len(self.held.values)
        for block in self._blocks:
            lines, numbers = lines + block.lines, numbers + len(block.values)
        return Stretch(self.held, lines, numbers)
