"""Which variables there are, and whether their shapes and axes agree."""

import math
from collections.abc import Iterator
from contextlib import closing

from gaugeblock.errors import JobError
from gaugeblock.formats import Shape
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.dataset import Dataset, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.array.attributes import compare_attributes, compare_units
from gaugeblock.kinds.array.parts import Records
from gaugeblock.kinds.array.slabs import Pair, judge_slab, read_slabs
from gaugeblock.kinds.array.spec import ArraySpec
from gaugeblock.names import suggestion
from gaugeblock.run.job import Job

_WORTH_A_THREAD = 1 << 20  # values


def compare(job: Job[ArraySpec], ledger: Ledger) -> None:
    spec = job.spec
    reference: Dataset = ledger.accounts.open_reference(job, Shape.ARRAYS)
    parts = [_renamed(part, spec) for part in ledger.accounts.open_actuals(job, Shape.ARRAYS)]
    pairs: list[Pair] = []
    for name in list(_chosen(spec, reference, parts, ledger)):
        variable = reference.variables[name]
        others = [_aligned(variable, part.variables[name]) for part in parts]
        ledger.accounts.compared("variable", [name], actual=0)
        for other in others:
            ledger.accounts.compared("variable", [other.stored_name or name], reference=0)
            compare_units(name, variable, other, ledger)
            compare_attributes(f"{name}:", variable.attributes, other.attributes, spec.attributes, ledger)
        pairs += _pairs(job, name, reference, others, ledger)
    if len(parts) > 1 and pairs and all(pair.origin is None for pair in pairs):
        ledger.fail("id-mismatch", "each part is as long as the whole reference; did the restart begin again?")
    for part in parts:
        compare_attributes("", reference.attributes, part.attributes, spec.attributes, ledger)
    slabs = (slab for pair in pairs for slab in read_slabs(pair))
    is_large = sum(math.prod(pair.actual.shape) for pair in pairs) > _WORTH_A_THREAD
    with closing(ahead(slabs, depth=1) if is_large else slabs) as read:
        for slab in read:
            judge_slab(slab, ledger)


def _renamed(dataset: Dataset, spec: ArraySpec) -> Dataset:
    variables = {spec.rename.get(name, name): variable for name, variable in dataset.variables.items()}
    if len(variables) < len(dataset.variables):
        raise JobError("schema-mismatch", "two variables of the actual have one name after 'rename'")
    for name, variable in dataset.variables.items():
        variable.stored_name = name
        variable.axes = variable.axes and tuple(spec.rename.get(axis, axis) for axis in variable.axes)
    dataset.variables = variables
    return dataset


def _term(name: str, variable: Variable) -> Term:
    return Term(name, None if variable.field_name == name else variable.field_name)


def _chosen(spec: ArraySpec, reference: Dataset, parts: list[Dataset], ledger: Ledger) -> Iterator[str]:
    terms = {name: _term(name, each) for dataset in (reference, *parts) for name, each in dataset.variables.items()}
    rules = ledger.rules
    rules.meet({name for term in terms.values() for name in term.names})
    left_out: dict[str, list[str]] = {}
    for name, term in terms.items():
        is_lost = name in reference.variables and any(name not in part.variables for part in parts)
        if is_lost:
            ledger.lose(f"variable {name}")
        is_wanted = spec.variables is None or bool(rules.matching("variables", spec.variables, *term.names))
        is_wanted |= rules.of(term).unavailable
        if rules.matching("ignore", spec.ignore, *term.names):
            left_out.setdefault("ignore", []).append(name)
        elif not is_wanted:
            left_out.setdefault("not among 'variables'", []).append(name)
        elif is_lost:
            ledger.fail("schema-mismatch", f"the variable {name!r} is missing from the actual")
        elif name not in reference.variables:
            ledger.fail("schema-mismatch", f"the variable {name!r} is only in the actual")
        else:
            yield name
    for pattern in spec.variables or ():
        if ("variables", pattern) not in rules.matched:
            ledger.fail("schema-mismatch", f"neither side has a variable {pattern!r}{suggestion(pattern, terms)}")
    rules.note_matches("variables", spec.variables or ())  # each file must have them, as has just been checked
    for why, names in left_out.items():
        ledger.saw_content()
        ledger.accounts.excuse("variable", names, why)
        renamed = [
            part.variables[name].stored_name or name for part in parts for name in names if name in part.variables
        ]
        ledger.accounts.compared("variable", renamed, reference=0)


def _aligned(reference: Variable, actual: Variable) -> Variable:
    ours, theirs = reference.axes, actual.axes
    if ours and theirs and ours != theirs and sorted(ours) == sorted(theirs) and len(set(ours)) == len(ours):
        return actual.transposed(ours)
    return actual


def _pairs(job: Job[ArraySpec], name: str, dataset: Dataset, others: list[Variable], ledger: Ledger) -> list[Pair]:
    """Of a restarted run, a variable that does not grow must be whole in every part."""
    variable = dataset.variables[name]
    axes = variable.axes or ()
    for other in others:
        if axes and other.axes and axes != other.axes:
            ledger.fail("schema-mismatch", "the axes differ", name, name, ", ".join(axes), ", ".join(other.axes))
            if math.prod(other.shape) < math.prod(variable.shape):
                ledger.lose(f"part of variable {name}")
            return []
    whole = Pair(_term(name, variable), variable, others[0], dataset)
    shape = next((other.shape for other in others if other.shape != variable.shape), variable.shape)
    if shape == variable.shape and (len(others) == 1 or dataset.record_axis not in axes):
        return [whole._replace(actual=other, is_counted=other is others[0]) for other in others]
    axis = axes.index(dataset.record_axis) if dataset.record_axis in axes else 0
    across = {(len(each.shape), each.shape[:axis], each.shape[axis + 1 :]) for each in (variable, *others)}
    if len(others) > 1 and len(across) == 1:
        labelled = list(zip(map(str, job.actuals), others, strict=True))
        pairs, length = Records(whole, labelled, axis, ledger).pairs()
        if length == variable.shape[axis]:
            return pairs
        shape = (*shape[:axis], length, *shape[axis + 1 :])
    ledger.fail("schema-mismatch", "the shapes differ", name, name, str(variable.shape), str(shape))
    if len(shape) != len(variable.shape) or any(map(int.__lt__, shape, variable.shape)):
        ledger.lose(f"part of variable {name}")
    return []
