"""Which variables there are, and whether their shapes and axes agree."""

import math
from collections.abc import Collection, Iterator
from contextlib import nullcontext

from gaugeblock.errors import JobError
from gaugeblock.formats import Shape
from gaugeblock.formats.attributes import Attributes
from gaugeblock.formats.dataset import Dataset, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.alike import reads_alike
from gaugeblock.kinds.array.attributes import AttributeComparison
from gaugeblock.kinds.array.coordinates import check_spacing, with_coordinates
from gaugeblock.kinds.array.marked import MarkedNans
from gaugeblock.kinds.array.parts import Records
from gaugeblock.kinds.array.slabs import Pair, agrees, judge_slab, reading
from gaugeblock.kinds.array.small import SmallPieces
from gaugeblock.kinds.array.spec import ArraySpec
from gaugeblock.kinds.array.window import AxisWindow, kept_pairs
from gaugeblock.limits import MIB
from gaugeblock.names import suggestion
from gaugeblock.run.job import Job

_WORTH_A_LOOK = 64 * MIB  # for equal bytes; a larger file is mostly values, which are as quick to judge
_BROUGHT_ALONG = "'variables' brings a coordinate along, unless 'ignore' leaves it out"


def compare(job: Job[ArraySpec], ledger: Ledger) -> None:
    spec = job.spec
    reference: Dataset = ledger.accounts.open_reference(job, Shape.ARRAYS)
    if not spec.rename and reads_alike(job, _WORTH_A_LOOK):
        parts = [reference]
        ledger.accounts.actual_is_alike()
    else:
        parts = [_renamed(part, spec) for part in ledger.accounts.open_actuals(job, Shape.ARRAYS)]
    chosen = dict(_chosen(spec, reference, parts, ledger))
    coordinates = {each for name in reference.variables for each in reference.coordinates_of(name)}
    window = AxisWindow(spec.window, reference, parts, ledger)
    pairs: list[Pair] = []
    is_joined = False
    for name in chosen:
        variable = reference.variables[name]
        others = [_aligned(variable, part.variables[name]) for part in parts]
        ledger.accounts.compared("variable", [name], actual=0)
        ledger.accounts.compared("variable", [other.stored_name or name for other in others], reference=0)
        keeps_spacing = name in coordinates and _has_the_general_tolerance(_term(name, variable), ledger)
        cuts = window.cuts(name, others[0].shape if len(others) == 1 else variable.shape)
        for pair in _pairs(job, name, reference, others, cuts.keys(), ledger):
            is_joined |= pair.origin is not None
            pair = pair._replace(keeps_spacing=keeps_spacing)
            pairs += kept_pairs(pair, cuts) if cuts else [pair]
    window.settle()
    if len(parts) > 1 and pairs and not is_joined:
        ledger.fail("id-mismatch", "each part is as long as the whole reference; did the restart begin again?")
    small, marked = SmallPieces(ledger), MarkedNans(ledger)
    with reading(pairs, ledger) as slabs:
        for slab, assessed in slabs:
            judge_slab(slab, assessed, ledger, small.judge if slab.pair.is_counted else None)
            marked.note(slab)
            if slab.pair.keeps_spacing:
                check_spacing(slab, ledger)
            if chosen[slab.pair.term.name] and not agrees(slab, ledger):
                ledger.hint(f"{slab.pair.term.name}: {_BROUGHT_ALONG}")
            del slab, assessed  # to make room for the next
    small.flush()
    marked.finish()
    attributes = AttributeComparison(ledger, small, spec.attributes, spec.ignore)
    for part in parts:
        with nullcontext() if part is parts[0] else ledger.uncounted():
            _compare_attributes(reference, part, set(chosen), spec, attributes)
            small.flush()
    attributes.finish()


def _has_the_general_tolerance(term: Term, ledger: Ledger) -> bool:
    return ledger.spec.tolerance is not None and ledger.rules.of(term).named is None


def _compare_attributes(
    reference: Dataset, actual: Dataset, chosen: set[str], spec: ArraySpec, attributes: AttributeComparison
) -> None:
    """A variable's attributes go with it. `variables` also leaves out those of groups that hold none of its own."""
    with_attributes = {name for side in (reference, actual) for name, each in side.variables.items() if each.attributes}
    for name in filter(with_attributes.__contains__, reference.variables | actual.variables):
        ours, theirs = (
            side.variables[name].own_attributes(name) if name in side.variables else {} for side in (reference, actual)
        )
        if name in chosen:
            attributes.compare(ours, theirs)
        else:
            attributes.leave_out(ours, theirs)
    ours, theirs = reference.own_attributes(), actual.own_attributes()
    if spec.variables is not None:
        groups = {"/".join(name.split("/")[:depth]) for name in chosen for depth in range(name.count("/") + 1)} | {""}

        def take_others(side: Attributes) -> Attributes:
            elsewhere = [place for place in side if place.rpartition("/")[0] not in groups]
            return {place: side.pop(place) for place in elsewhere if not attributes.is_listed(side[place])}

        attributes.leave_out(take_others(ours), take_others(theirs), "not among 'variables'")
    attributes.compare(ours, theirs)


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


def _chosen(spec: ArraySpec, reference: Dataset, parts: list[Dataset], ledger: Ledger) -> Iterator[tuple[str, bool]]:
    """The variables to compare, and for each whether it only came along with one that the contract names."""
    terms = {name: _term(name, each) for dataset in (reference, *parts) for name, each in dataset.variables.items()}
    rules = ledger.rules
    if any(spec.declared_names().values()):
        rules.meet({*(name for term in terms.values() for name in term.names), *_attribute_names([reference, *parts])})
    named = wanted = set(terms)
    if spec.variables is not None:
        named = {name for name, term in terms.items() if rules.matching("variables", spec.variables, *term.names)}
        wanted = named | with_coordinates(named & reference.variables.keys(), reference)
    left_out: dict[str, list[str]] = {}
    for name, term in terms.items():
        is_lost = name in reference.variables and any(name not in part.variables for part in parts)
        if is_lost:
            ledger.lose(f"variable {name}")
        is_wanted = rules.of(term).unavailable or name in wanted
        faults = [side.variables[name].fault for side in (reference, *parts) if name in side.variables]
        if rules.matching("ignore", spec.ignore, *term.names):
            left_out.setdefault("ignore", []).append(name)
        elif not is_wanted:
            left_out.setdefault("not among 'variables'", []).append(name)
        elif fault := next(filter(None, faults), None):
            ledger.fail(fault.finding.classification, fault.finding.message, name)
        elif is_lost:
            why = "" if name in named else f"; {_BROUGHT_ALONG}"
            ledger.fail("schema-mismatch", f"the variable {name!r} is missing from the actual{why}")
        elif name not in reference.variables:
            ledger.fail("schema-mismatch", f"the variable {name!r} is only in the actual")
        else:
            yield name, name not in named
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


def _attribute_names(datasets: list[Dataset]) -> Iterator[str]:
    for dataset in datasets:
        of_variables = (variable.own_attributes(name) for name, variable in dataset.variables.items())
        for attributes in (dataset.own_attributes(), *of_variables):
            yield from (name for each in attributes.values() for name in (each.name, each.place))


def _aligned(reference: Variable, actual: Variable) -> Variable:
    ours, theirs = reference.axes, actual.axes
    if ours and theirs and ours != theirs and sorted(ours) == sorted(theirs) and len(set(ours)) == len(ours):
        return actual.transposed(ours)
    return actual


def _pairs(
    job: Job[ArraySpec], name: str, dataset: Dataset, others: list[Variable], windowed: Collection[int], ledger: Ledger
) -> list[Pair]:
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
    if len(others) == 1 and windowed:
        differing = {axis for axis, size in enumerate(shape) if size != variable.shape[axis]}
        if differing <= set(windowed):
            if any(shape[axis] < variable.shape[axis] for axis in differing):
                ledger.lose(f"part of variable {name}")
            return [whole]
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
