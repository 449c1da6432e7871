"""The parts that `read.start` marks out are compared as one, so a row could move between two of them unseen."""

from collections.abc import Sequence
from itertools import zip_longest

from gaugeblock.judge.ledger import Ledger


def check_boundaries(ours: Sequence[int], theirs: Sequence[int], noun: str, ledger: Ledger) -> None:
    """Each list says how many rows or lines come before each part of a side, up to the last part that has any."""
    readings = ledger.spec.reference_reading, ledger.spec.read
    if ledger.has_unpaired_rows or any(read.start is None or read.occurrence is not None for read in readings):
        return
    for part, (expected, found) in enumerate(zip_longest(ours, theirs), start=1):
        if expected != found:
            problem = f"a {noun} has moved to another part; if that does not matter, set 'read.occurrence' to 'all'"
            ledger.fail("schema-mismatch", problem, f"part {part}", None, _told(expected, noun), _told(found, noun))
            return


def _told(start: int | None, noun: str) -> str:
    return "empty" if start is None else f"from {noun} {start + 1}"
