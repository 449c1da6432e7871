"""Comparing two documents."""

import gc
from typing import NamedTuple

from gaugeblock.formats import Shape
from gaugeblock.formats.json import may_hide_overflow, with_overflow_told
from gaugeblock.judge.assumptions import WrongAssumptionError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.alike import reads_alike
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.kinds.tree.walk import compare_trees
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job


class Overflows(NamedTuple):
    """Looking for these costs a twentieth of a run, so it is done only once an infinity has turned up."""

    in_reference: bool = False
    in_actual: bool = False


def compare(job: Job[TreeSpec], ledger: Ledger) -> None:
    """A tree has no cycles, and Python's collector would search it for them again and again as it grows."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        _compare(job, ledger)
    finally:
        if was_collecting:
            gc.enable()


def _compare(job: Job[TreeSpec], ledger: Ledger) -> None:
    spec = job.spec
    reference = actual = ledger.accounts.open_reference(job, Shape.TREE)
    if reads_alike(job):
        ledger.accounts.actual_is_alike()
    else:
        [actual] = ledger.accounts.open_actuals(job, Shape.TREE)
    sides = (job.reference, spec.reference_reading), (job.actual, spec.read)
    overflows = ledger.assumptions.of(Overflows)
    if overflows.in_reference:
        reference = with_overflow_told(*sides[0])
    if overflows.in_actual:
        actual = with_overflow_told(*sides[1])
    for (source, read), tree in zip(sides, (reference, actual), strict=True):
        for name in [name for name in read.extract or () if tree.get(name) == []]:
            ledger.fail("nothing-compared", f"read.extract: the pattern for {name!r} matches nothing in {source}")
            for each in (reference, actual):
                if isinstance(each, dict):
                    each.pop(name, None)
    placeholders = Placeholders(job.replacements, spec.replace_patterns)
    has_infinity = compare_trees(reference, actual, spec, placeholders, ledger)
    if has_infinity and not any(overflows) and any(found := [may_hide_overflow(*side) for side in sides]):
        raise WrongAssumptionError(Overflows(*found))
    ledger.accounts.compared("document")
