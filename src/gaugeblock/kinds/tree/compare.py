"""Comparing two documents."""

from gaugeblock.formats import Shape
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.kinds.tree.walk import compare_trees
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job


def compare(job: Job[TreeSpec], ledger: Ledger) -> None:
    spec = job.spec
    reference = actual = ledger.accounts.open_reference(job, Shape.TREE)
    if _parse_alike(job):
        ledger.accounts.actual_is_alike()
    else:
        [actual] = ledger.accounts.open_actuals(job, Shape.TREE)
    for source, read, tree in ((job.reference, spec.reference_reading, reference), (job.actual, spec.read, actual)):
        for name in [name for name in read.extract or () if tree.get(name) == []]:
            ledger.fail("nothing-compared", f"read.extract: the pattern for {name!r} matches nothing in {source}")
            for each in (reference, actual):
                if isinstance(each, dict):
                    each.pop(name, None)
    compare_trees(reference, actual, spec, Placeholders(job.replacements, spec.replace_patterns), ledger)
    ledger.accounts.compared("document")


def _parse_alike(job: Job[TreeSpec]) -> bool:
    first, second = job.reference, job.actual
    if job.spec.reference_read or not first.size() or (first.suffix, first.size()) != (second.suffix, second.size()):
        return False
    return first.read_bytes() == second.read_bytes()
