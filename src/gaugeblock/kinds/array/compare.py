"""The `array` kind: which variables there are, and whether their shapes and axes agree."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing

from gaugeblock.errors import JobError
from gaugeblock.formats.ahead import ahead
from gaugeblock.formats.arrays import open_arrays
from gaugeblock.formats.dataset import Dataset, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.array.attributes import compare_attributes, compare_units
from gaugeblock.kinds.array.parts import join_parts
from gaugeblock.kinds.array.slabs import Pair, judge_slab, read_slabs
from gaugeblock.kinds.array.spec import ArraySpec
from gaugeblock.names import listing, suggestion, term_matches
from gaugeblock.run.job import Job

_WORTH_A_THREAD = 1 << 20  # values


def compare(job: Job[ArraySpec], ledger: Ledger) -> None:
    spec = job.spec
    ledger.terms_need_numbers = True
    with ExitStack() as stack:
        reference = stack.enter_context(open_arrays(job.reference, spec.reference_reading))
        parts = [_renamed(stack.enter_context(open_arrays(source, spec.read)), spec) for source in job.actuals]
        pairs: list[Pair] = []
        for name in _chosen(spec, reference, parts, ledger):
            variable = reference.variables[name]
            others = [_aligned(variable, part.variables[name]) for part in parts]
            for other in others:
                compare_units(name, variable, other, ledger)
                compare_attributes(f"{name}:", variable.attributes, other.attributes, spec.attributes, ledger)
            pairs += _pairs(job, name, reference, others, ledger)
        if len(parts) > 1 and pairs and all(pair.origin is None for pair in pairs):
            ledger.fail("id-mismatch", "each part is as long as the whole reference; did the restart begin again?")
        compare_attributes("", reference.attributes, parts[0].attributes, spec.attributes, ledger)

        slabs = (slab for pair in pairs for slab in read_slabs(pair))
        is_large = sum(math.prod(pair.actual.shape) for pair in pairs) > _WORTH_A_THREAD
        with closing(ahead(slabs, depth=1) if is_large else slabs) as read:
            for slab in read:
                judge_slab(slab, ledger)


def _renamed(dataset: Dataset, spec: ArraySpec) -> Dataset:
    variables = {spec.rename.get(name, name): variable for name, variable in dataset.variables.items()}
    if len(variables) < len(dataset.variables):
        raise JobError("schema-mismatch", "two variables of the actual have one name after 'rename'")
    for variable in variables.values():
        variable.axes = variable.axes and tuple(spec.rename.get(axis, axis) for axis in variable.axes)
    dataset.variables = variables
    return dataset


def _term(name: str, variable: Variable) -> Term:
    return Term(name, None if variable.field_name == name else variable.field_name)


def _chosen(spec: ArraySpec, reference: Dataset, parts: list[Dataset], ledger: Ledger) -> Iterator[str]:
    terms = {name: _term(name, each) for dataset in (reference, *parts) for name, each in dataset.variables.items()}
    for pattern in spec.variables or ():
        if not any(term_matches(pattern, name) for term in terms.values() for name in term.names):
            ledger.fail("schema-mismatch", f"neither side has a variable {pattern!r}{suggestion(pattern, terms)}")
    left_out: dict[str, list[str]] = {}
    for name, term in terms.items():
        is_lost = name in reference.variables and any(name not in part.variables for part in parts)
        is_wanted = spec.variables is None or any(term_matches(p, each) for p in spec.variables for each in term.names)
        is_wanted |= ledger.rules.of(term).unavailable
        ledger.lost += [f"variable {name}"] * is_lost
        if (is_ignored := bool(ledger.rules.matching("ignore", spec.ignore, *term.names))) or not is_wanted:
            left_out.setdefault("ignore" if is_ignored else "not among 'variables'", []).append(name)
        elif is_lost or name not in reference.variables:
            ledger.fail(
                "schema-mismatch", f"the variable {name!r} is {'missing from' if is_lost else 'only in'} the actual"
            )
        else:
            yield name
    for why, names in left_out.items():
        ledger.has_content = True
        ledger.leave_out(f"variables {listing(names, 50)}", why)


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
            ledger.lost += [f"part of variable {name}"] * (math.prod(other.shape) < math.prod(variable.shape))
            return []
    whole = Pair(_term(name, variable), variable, others[0], dataset)
    shape = next((other.shape for other in others if other.shape != variable.shape), variable.shape)
    if shape == variable.shape and (len(others) == 1 or dataset.record_axis not in axes):
        return [whole._replace(actual=other, is_counted=other is others[0]) for other in others]
    axis = axes.index(dataset.record_axis) if dataset.record_axis in axes else 0
    across = {(len(each.shape), each.shape[:axis], each.shape[axis + 1 :]) for each in (variable, *others)}
    if len(others) > 1 and len(across) == 1:
        pairs, length = join_parts(job, whole, others, axis, ledger)
        if length == variable.shape[axis]:
            return pairs
        shape = (*shape[:axis], length, *shape[axis + 1 :])
    ledger.fail("schema-mismatch", "the shapes differ", name, name, str(variable.shape), str(shape))
    is_smaller = len(shape) != len(variable.shape) or any(map(int.__lt__, shape, variable.shape))
    ledger.lost += [f"part of variable {name}"] * is_smaller
    return []
