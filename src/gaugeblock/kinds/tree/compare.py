"""The `tree` kind: JSON, YAML, TOML, and values extracted from a log."""

from gaugeblock.formats.trees import read_tree
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.kinds.tree.walk import compare_trees
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job


def compare(job: Job[TreeSpec], ledger: Ledger) -> None:
    spec = job.spec
    reference = read_tree(job.reference, spec.reference_reading)
    actual = reference if _parse_alike(job) else read_tree(job.actual, spec.read)
    for source, read, tree in ((job.reference, spec.reference_reading, reference), (job.actual, spec.read, actual)):
        for name in [name for name in read.extract or () if tree.get(name) == []]:
            ledger.fail("nothing-compared", f"read.extract: the pattern for {name!r} matches nothing in {source}")
            for each in (reference, actual):
                if isinstance(each, dict):
                    each.pop(name, None)
    if spec.read.extract:
        ledger.leave_out("the rest of the file", "only what read.extract matches is compared")
    compare_trees(reference, actual, spec, Placeholders(job.replacements, spec.replace_patterns), ledger)


def _parse_alike(job: Job[TreeSpec]) -> bool:
    first, second = job.reference, job.actual
    if (job.spec.reference_reading, first.suffix, first.size()) != (job.spec.read, second.suffix, second.size()):
        return False
    return first.read_bytes() == second.read_bytes()
