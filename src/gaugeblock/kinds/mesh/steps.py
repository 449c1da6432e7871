"""Pairing the steps of two series by their times."""

from collections.abc import Sequence

import numpy as np

from gaugeblock.contract.window import LAST
from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import agree
from gaugeblock.kinds.mesh.spec import TIME, MeshSpec
from gaugeblock.kinds.window import SHARE_OF_SPACING, within
from gaugeblock.names import counted, unpaired
from gaugeblock.vectors import Array


def paired_steps(reference: Series, actual: Series, spec: MeshSpec, ledger: Ledger) -> list[tuple[Step, Step]]:
    ours, theirs, window = reference.steps, actual.steps, spec.window.get(TIME)
    if window == LAST:
        ours, theirs = ours[-1:], theirs[-1:]

    def is_wanted(step: Step) -> bool:
        if window is None or window == LAST:
            return True
        return step.time is not None and bool(within(window, np.array([step.time]))[0])

    if ours[0].time is None or theirs[0].time is None:
        # A file with no time stands for the one step that the other side has in the window.
        has_time = ours[0].time is not None or theirs[0].time is not None
        ours, theirs = (
            [each for each in side if is_wanted(each) or (has_time and each.time is None)] for side in (ours, theirs)
        )
        if not ours or not theirs:
            ours, theirs = [], []
        pairs = [(0, 0)] if len(ours) == len(theirs) == 1 else []
        if pairs and has_time:
            ledger.accounts.note_default(Excuse.MESH_LABELS, ["the time"])
        missing, extra = ([], []) if pairs else (ours, theirs)
    else:
        pairs = _by_time(_times(ours), _times(theirs), _reach(_times(reference.steps), spec)[-len(ours) :], spec)
        missing = list(filter(is_wanted, _without(ours, [n for n, _ in pairs])))
        extra = list(filter(is_wanted, _without(theirs, [n for _, n in pairs])))
        # Round-off may put one of a pair just outside the window.
        pairs = [(first, second) for first, second in pairs if is_wanted(ours[first]) or is_wanted(theirs[second])]

    paired = [(ours[first], theirs[second]) for first, second in pairs]
    _tell(missing, extra, ledger)
    cut = len(reference.steps) - len(paired) - len(missing), len(actual.steps) - len(paired) - len(extra)
    if any(cut):
        ledger.saw_content()
        ledger.accounts.compared("step", reference=cut[0], actual=cut[1])
        ledger.leave_out(f"{counted(cut[0], 'step')} of the reference and {cut[1]} of the actual", "outside 'window'")
    if len(actual.steps) < len(reference.steps):
        ledger.lose(counted(len(reference.steps) - len(actual.steps), "step"))
    if not (paired or missing or extra):
        ledger.fail("nothing-compared", "no step has a time within 'window'")
    for first, second in paired:
        if first.time is not None and second.time is not None and first.time != second.time:
            key = "relative" if first.time else "absolute"
            ledger.pairing_needed(("key_tolerances", TIME, key), abs(second.time - first.time) / abs(first.time or 1))
    return paired


def _without(steps: Sequence[Step], indices: list[int]) -> list[Step]:
    taken = set(indices)
    return [step for n, step in enumerate(steps) if n not in taken]


def _times(steps: Sequence[Step]) -> Array:
    return np.array([each.time for each in steps], float)


def _reach(times: Array, spec: MeshSpec) -> Array:
    """The furthest that each step's partner may be. A tolerance that was meant for the fields may span many steps."""
    if TIME in spec.key_tolerances:
        return np.full(len(times), np.inf)
    distinct, which = np.unique(times, return_inverse=True)
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    spacing = np.minimum(gaps[:-1], gaps[1:]) if len(distinct) > 1 else np.abs(distinct)
    return np.asarray(SHARE_OF_SPACING * spacing[which])


def _by_time(ours: Array, theirs: Array, reach: Array, spec: MeshSpec) -> list[tuple[int, int]]:
    """In order if that pairs all. Otherwise two steps pair where each is the other's nearest."""
    tolerance, peak = spec.key_tolerances.get(TIME, spec.pairing_tolerance), float(np.abs(ours).max())

    def are_close(partners: Array) -> Array:
        return np.asarray(agree(ours, partners, tolerance, peak) & (np.abs(partners - ours) <= reach))

    if len(ours) == len(theirs) and are_close(theirs).all():
        return [(n, n) for n in range(len(ours))]
    nearest = _nearest(ours, theirs)
    is_pair = (_nearest(theirs, ours)[nearest] == np.arange(len(ours))) & are_close(theirs[nearest])
    return [(n, int(nearest[n])) for n in np.flatnonzero(is_pair).tolist()]


def _nearest(times: Array, others: Array) -> Array:
    """Where a time repeats on both sides, its steps go in order."""
    after = np.searchsorted(others, times).clip(0, len(others) - 1)
    before = (after - 1).clip(0)
    nearest = others[np.where(np.abs(others[before] - times) < np.abs(others[after] - times), before, after)]
    repeats = np.arange(len(times)) - np.searchsorted(times, times)
    return np.asarray(
        np.minimum(np.searchsorted(others, nearest) + repeats, np.searchsorted(others, nearest, "right") - 1)
    )


def _tell(missing: Sequence[Step], extra: Sequence[Step], ledger: Ledger) -> None:
    if not missing and not extra:
        return
    summary = unpaired(len(missing), len(extra), "step")
    ledger.fail("id-mismatch", summary)
    for steps, problem in ((missing, "a step that the actual lacks"), (extra, "a step that only the actual has")):
        for step in steps[:5]:
            ledger.fail("id-mismatch", problem, "no time" if step.time is None else f"time={step.time!r}")
    ledger.hint("'key_tolerances: {time: ...}' pairs times that differ a little, and 'window' picks some of the steps")
