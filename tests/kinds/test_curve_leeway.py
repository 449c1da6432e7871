"""How far a sample of the actual may leave the reference's line, with no tube."""

import numpy as np
import pytest
from rig import table

from gaugeblock.kinds.table.curves.bends import leeway
from gaugeblock.kinds.table.curves.reach import at_own_time
from gaugeblock.kinds.table.curves.samples import Samples

FAR = 1000


def room(rig, times, values, at):
    """Below and above the line, as the errors of two spikes tell it."""
    times, values = np.array(times, float), np.array(values, float)
    line, row = np.interp(at, times, values), np.searchsorted(times, at)

    def towards(spike):
        actual = table(t=np.insert(times, row, at), y=np.insert(values, row, line + spike))
        return FAR - rig.check(table(t=times, y=values), actual, interpolate="t").max_abs_error

    return pytest.approx((towards(-FAR), towards(FAR)), abs=1e-9)


@pytest.mark.parametrize(("at", "bulge"), [(10.5, 0.5 * 1.5), (13, 1 * 2), (15.5, 0.5 * 2), (20, 2.5 * 0.5)])
def test_a_parabola_has_one_and_a_half_times_its_bulge_on_its_own_side(rig, at, bulge):
    times = np.array([10, 12, 15, 17.5, 20.5])
    assert room(rig, times, times**2, at) == (1.5 * bulge, 0)
    assert room(rig, times, -(times**2), at) == (0, 1.5 * bulge)


def test_the_curvature_is_carried_on_to_the_ends(rig):
    times = np.arange(5.0, 10)
    assert room(rig, times, times**3, 8.5) == (1.5 * 6 * 9 / 8, 0)
    assert room(rig, times[:3], times[:3] ** 2, 5.5) == (1.5 / 4, 0)


@pytest.mark.parametrize(("at", "within_the_tangents"), [(6.75, 0.75), (7.5, 1.5), (8.25, 0.75)])
def test_a_corner_lies_within_its_tangents(rig, at, within_the_tangents):
    times = np.arange(6) * 3.0
    bulge = (at - 6) * (9 - at) / 3 / 2  # the second differences beside the corner are a third
    assert room(rig, times, np.abs(times - 7.5), at) == (within_the_tangents + 1.5 * bulge, 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_step_may_come_anywhere_in_its_stretch(rig, sign):
    assert room(rig, range(6), sign * np.array([0, 1, 2, 10, 11, 12]), 2.25) == (2, 6)[::sign]


@pytest.mark.parametrize("values", [[0, 1, 2, 6, 7, 8], [0, 1, 2, 10, 13, 16], [0, 3, 6, 14, 15, 16]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_stretch_that_is_no_more_than_four_times_as_steep_as_a_neighbour_holds_no_step(rig, values, sign):
    assert max(room(rig, range(6), sign * np.array(values), 2.25).expected) < 1.4


def test_a_jump_bends_nothing_beside_it(rig):
    for at in (1.5, 2.5):
        assert room(rig, [0, 1, 2, 2, 3, 4], [0, 1, 2, 50, 49, 48], at) == (0, 0)


def test_the_samples_of_the_reference_get_no_leeway(rig):
    actual = table(t=[10.0, 12, 14, 16], y=[100.0, 144, 196, 256])
    reference = table(t=[10.0, 12, 13, 14, 16], y=[100.0, 144, 169, 196, 256])
    assert rig.check(reference, actual, interpolate="t").max_abs_error == 1


def _leeway(groups, at):
    """For curves, each as its times and values, and some times on each."""

    def samples(parts):
        ends = np.cumsum([len(part) for part in parts]).tolist()
        return Samples(None, np.concatenate(parts), list(map(slice, [0, *ends], ends)))

    curve, values = samples([times for times, _ in groups]), np.concatenate([values for _, values in groups])
    return np.array(leeway(curve, values, at_own_time(samples(at), curve).start))


@pytest.mark.parametrize("seed", range(4))
def test_the_leeway_depends_on_no_unit_origin_direction_or_other_group(seed):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.lognormal(size=400))
    values = np.cumsum(random.normal(size=400) * random.lognormal(size=400))
    at = times[:-1] + np.diff(times) * random.uniform(0.1, 0.9, 399)
    plain = pytest.approx(found := _leeway([(times, values)], [at]), abs=1e-6)
    assert (found >= 0).all() and not _leeway([(times, values)], [times]).any()
    assert _leeway([(times * 64 + 7, values / 32 + 5)], [at * 64 + 7]) * 32 == plain
    assert _leeway([(times, -values)], [at])[::-1] == plain
    assert _leeway([(-times[::-1], values[::-1])], [-at[::-1]])[:, ::-1] == plain
    together = _leeway([(times, values)] * 2, [at] * 2)
    assert together[:, :399] == plain
    assert together[:, 399:] == plain
