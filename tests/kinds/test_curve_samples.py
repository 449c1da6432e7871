"""The times, jumps and groups of curves."""

import numpy as np
import pytest
from rig import table, verdict

from gaugeblock.kinds.table.curves import reach, samples

LINE = {"interpolate": "t", "tolerance": {"absolute": 1e-3}}
TUBE = {**LINE, "key_tolerances": {"t": {"absolute": 0.25}}}


def jump(times, at):
    times = np.sort([*times, at, at])
    return table(t=times, y=5.0 * (np.arange(len(times)) > np.searchsorted(times, at)))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("times", "at", "shift", "expected"),
    [
        ([0, 2], 1.0, 5e-13, "pass"),
        ([0, 2], 1.0, 2e-12, "tolerance-failure"),
        ([0, 1e6], 1.0, 1e-9, "tolerance-failure"),  # the round-off of its own size, and not of the largest
        ([1e9, 1e9 + 8], 1e9 + 4, 1.5e-6, "pass"),
        ([1e9, 1e9 + 8], 1e9 + 4, 2.5e-6, "tolerance-failure"),  # and a millionth of a step at most
        ([1e9, 1e9 + 1e-3], 1e9 + 5e-4, 2.4e-7, "pass"),  # unless that is finer than a double
    ],
)
def test_times_are_one_only_within_round_off(rig, sign, times, at, shift, expected):
    times = sign * np.array(times, float)
    assert verdict(rig.check(jump(times, sign * at), jump(times, sign * (at + shift)), **LINE)) == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_a_tube_of_no_width_still_allows_for_round_off(rig, sign):
    keys = {**LINE, "key_tolerances": {"t": {"absolute": 0}}}
    for later, expected in ((0.1 + 0.2, "pass"), (0.3 + 1e-14, "tolerance-failure")):
        assert verdict(rig.check(jump([-1, 1], sign * 0.3), jump([-1, 1], sign * later), **keys)) == expected


@pytest.mark.parametrize("values", [[0.0, 5, 5, 5], [0.0, 0, 0, 5], [0.0, 5, 0, 5]])
def test_each_end_of_a_jump_is_held_to_the_same_end(rig, values):
    reference, actual = (table(t=[0.0, 1, 1, 2], y=each) for each in ([0.0, 0, 5, 5], values))
    wrong = np.count_nonzero(np.array(values) != [0, 0, 5, 5])
    assert rig.check(reference, actual, **LINE).failed_values == 2 * wrong


def test_a_curve_may_end_with_a_jump(rig):
    reference, actual = table(t=[0.0, 1, 1], y=[0.0, 0, 5]), table(t=[0.0, 1, 1, 1], y=[0.0, 0, 5, 0])
    assert rig.check(reference, actual, **LINE).failed_values == 2


@pytest.mark.parametrize(
    ("times", "row"), [([0, 0.5, 0.25, 1], 3), ([1, 1, 0.5, 0.25, 0.25, 0.5], 6), ([0, 0.5, 0, -0.5], 3)]
)
def test_the_row_where_the_actual_turns_back_is_named(rig, times, row):
    result = rig.check(table(t=[0.0, 1], y=[1.5] * 2), table(t=times, y=[1.5] * len(times)), **LINE)
    assert (verdict(result), f"'t' turns back at row {row}," in result.message) == ("schema-mismatch", True)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_axis_may_fall_and_may_stumble_by_round_off(rig, sign):
    reference = table(t=sign * np.array([0, 0.3, 0.3, 1]), y=[0.0, 0, 5, 5])
    actual = table(t=sign * np.array([0, 0.1 + 0.2, 0.3, 0.5, 1]), y=[0.0, 0, 5, 5, 5])
    assert verdict(rig.check(reference, actual, **LINE)) == verdict(rig.check(reference, actual, **TUBE)) == "pass"


def test_the_reference_s_rows_may_be_in_any_order_and_its_jumps_keep_theirs(rig):
    times = np.arange(1, 201) // 2 * 1.0
    stairs, rows = np.arange(200) // 2 * 1.0, np.r_[0, 101:200, 1:101]
    reference = table(t=times[rows], y=stairs[rows])
    assert verdict(rig.check(reference, table(t=times, y=stairs), **LINE)) == "pass"
    assert rig.check(reference, table(t=times, y=stairs + (times > 9)), **LINE).first_failing_key == "51.0"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("late", "expected"), [(0.2, "pass"), (0.3, "tolerance-failure")])
def test_a_tube_is_as_wide_on_a_falling_axis_and_may_follow_the_time(rig, sign, late, expected):
    sides = [table(t=sign * np.array([0.0, at, at, 20]), y=[0.0, 0, 5, 5]) for at in (10, 10 + late)]
    for width in ({"absolute": 0.25}, {"relative": 0.025, "rule": "max"}):
        assert verdict(rig.check(*sides, key_tolerances={"t": width}, **LINE)) == expected


def test_a_tube_covers_a_jump_or_a_spike_at_the_very_start(rig):
    starts_with_a_jump = table(t=[0.0, 0, 1], y=[0.0, 5, 5])
    assert verdict(rig.check(starts_with_a_jump, starts_with_a_jump, **TUBE)) == "pass"
    early, late = table(t=[0.0, 0.1, 1], y=[5.0, 0, 0]), table(t=[0.0, 0.1, 0.2, 1], y=[0.0, 5, 0, 0])
    assert verdict(rig.check(early, late, **TUBE)) == "pass"


def test_a_tube_does_not_carry_a_curve_on_beyond_its_start(rig):
    sides = table(t=[0.0, 1], y=[0.0, 100]), table(t=[0.0, 1], y=[-10.0, 100])
    assert verdict(rig.check(*sides, **TUBE)) == "tolerance-failure"


def test_an_actual_with_no_rows_covers_nothing(rig):
    assert rig.check(table(t=[0.0, 1], y=[1.5] * 2), "t,y\n", **LINE).missing_rows == 2


def test_a_column_s_own_tolerance_may_flip_it_and_zeros_keep_their_sign(rig):
    sides = (table(t=[0.0, 1], y=[sign * 1.5, sign * 2.5], z=[0.0, 0]) for sign in (1, -1))
    result = rig.check(*sides, tolerances={name: {"up_to_sign": True} for name in "yz"}, **LINE)
    assert (verdict(result), result.unchecked) == ("pass", ["the sign of y: up_to_sign"])


def test_both_rows_that_a_value_comes_from_have_its_unit(rig):
    reference = table(t=[0.0, 1, 3, 4], y=[1.5] * 4, unit=["m"] * 4)
    keys = {"unit_column": "unit", "window": {"t": [1, 1]}}
    for units, expected in (("mmk", "pass"), ("mkm", "unit-or-coordinate-mismatch")):
        actual = table(t=[0.0, 2, 4], y=[1.5] * 3, unit=list(units))
        assert verdict(rig.check(reference, actual, **keys, **LINE)) == expected
        assert verdict(rig.check(reference, actual, **keys, **TUBE)) == "pass"  # a label holds until the next row


def test_the_counters_of_a_long_table_hold_unless_they_are_named(rig):
    fine, coarse = {0.0: 0, 1.0: 5, 2.0: 10}, {0.0: 0, 2.0: 10}

    def under(name):
        sides = probes(a=fine, b=coarse), probes(a=coarse, b=coarse)
        return verdict(rig.check(*sides, tolerances={name: {"absolute": 0}}, **LINE, **BY_PROBE))

    assert under("a") == under("y") == "pass"
    counts = (
        table(component=["a"] * len(each), t=list(each), y=list(each.values()), z=[0.5] * len(each))
        for each in (fine, coarse)
    )
    assert verdict(rig.check(*counts, tolerances={"z": {"absolute": 0}}, **LINE, **BY_PROBE)) == "tolerance-failure"


def test_rows_that_the_other_side_does_not_cover_are_counted_on_their_own_side(rig):
    short, long = table(t=[0.0, 1], y=[1.5] * 2), table(t=[0.0, 1, 2, 3], y=[1.5] * 4)
    for sides, counts, told in (((long, short), (2, 0), "the actual"), ((short, long), (0, 2), "the reference")):
        result = rig.check(*sides, **TUBE)
        assert (result.missing_rows, result.extra_rows) == counts
        assert result.findings[0].message.startswith(f"{told} does not cover this t")


def test_a_window_says_how_many_rows_it_cut_from_each_side(rig):
    short, long = table(t=[0.0, 1], y=[1.5] * 2), table(t=[0.0, 1, 2, 3, 4], y=[1.5] * 5)
    for sides, told in (
        ((long, short), "3 rows of the reference and 0"),
        ((short, long), "0 rows of the reference and 3"),
    ):
        result = rig.check(*sides, window={"t": [0, 1]}, **LINE)
        assert result.unchecked == [f"{told} of the actual: outside the window on t"]


def test_the_peak_is_that_of_the_reference_s_samples(rig):
    times = [0.0, 1, 2, 3]
    reference, actual = table(t=times, y=[0.0, 8, 8, 0]), table(t=[0, 1, 1.5, 2, 3], y=[0.0, 8, 9.5, 8, 1])
    result = rig.check(reference, actual, interpolate="t", tolerance={"relative": 0.25, "scale": "peak"})
    assert (verdict(result), result.tolerance_used) == ("pass", 0.5)


def probes(**curves):
    rows = [(name, time, value) for name, points in curves.items() for time, value in points.items()]
    return table(**dict(zip(("component", "t", "y"), zip(*rows, strict=True), strict=True)))


BY_PROBE = {"key_columns": ["component"]}


@pytest.mark.parametrize("keys", [LINE, TUBE], ids=["line", "tube"])
def test_a_group_that_one_side_lacks_fails_and_the_rest_are_judged(rig, keys):
    level = {0.0: 1.5, 1.0: 1.5}
    reference, actual = probes(a=level, b=level), probes(b={0.0: 1.5, 1.0: 9.5}, c={**level, 2.0: 1.5})
    result = rig.check(reference, actual, **BY_PROBE, **keys)
    assert (verdict(result), result.missing_rows, result.extra_rows) == ("id-mismatch", 2, 3)
    assert result.max_abs_error >= 6


def test_a_group_that_starts_when_another_ends_makes_no_jump_with_it(rig):
    reference = probes(a={0.0: 0.5, 1.0: 0.5}, b={1.0: 5.5, 2.0: 5.5})
    actual = reference.replace("b,1.0,5.5", "b,1.0,9.5\nb,1.0,5.5")
    assert rig.check(reference, actual, **BY_PROBE, **LINE).failed_values == 2


def test_a_fingerprint_joins_no_groups(rig, monkeypatch):
    monkeypatch.setattr(samples, "_groups", lambda batch: {0: np.arange(len(batch))})
    level = {0.0: 1.5, 1.0: 1.5}
    assert rig.check(probes(a=level), probes(b=level), **BY_PROBE, **LINE).result == "fail"


def test_only_the_group_with_a_period_is_unwrapped(rig):
    fine, coarse = {0.0: 350.0, 1.0: 0.0, 2.0: 10.0}, {0.0: 350.0, 2.0: 10.0}
    keys = {**LINE, **BY_PROBE, "tolerances": {"angle": {"absolute": 1e-3, "period": 360}}}
    reference = probes(length={**fine, 1.0: 180.0}, angle=fine, width={**fine, 1.0: 180.0})
    assert (
        verdict(rig.check(reference, probes(length=coarse, angle={0.0: -10.0, 2.0: 10.0}, width=coarse), **keys))
        == "pass"
    )
    assert rig.check(probes(length=fine, angle=fine), probes(length=coarse, angle=coarse), **keys).failed_values == 1


@pytest.mark.parametrize("turns", [-2, 0, 3])
@pytest.mark.parametrize(("late", "expected"), [(0.2, "pass"), (0.3, "tolerance-failure")])
def test_a_tube_reaches_along_an_angle_on_any_turn(rig, turns, late, expected):
    times = np.arange(0.0, 12)
    angles = 100 * times % 360, 100 * (times - late) % 360 + 360 * turns
    sides = (probes(angle=dict(zip(times, each, strict=True)), level={0.0: 1.5, 11.0: 1.5}) for each in angles)
    keys = {**TUBE, **BY_PROBE, "tolerances": {"angle": {"absolute": 1e-3, "period": 360}}, "window": {"t": [1, 10]}}
    assert verdict(rig.check(*sides, **keys)) == expected


@pytest.mark.parametrize("turns", [1e10, -1e10])
def test_a_curve_that_blew_up_is_not_unwrapped(rig, turns):
    calm = {0.0: 10.0, 1.0: 20.0, 2.0: 30.0}
    sides = probes(angle=calm, length=calm), probes(angle={**calm, 1.0: 20 + 360 * turns}, length=calm)
    result = rig.check(*sides, tolerances={"angle": {"absolute": 1e-3, "period": 360}}, **LINE, **BY_PROBE)
    assert (result.failed_values, result.max_abs_error) == (2, 3.6e12)


def test_each_term_is_turned_before_its_tube_is_drawn(rig):
    def ramp(sign, late=0.0):
        return {time: sign * 0.01 * (time - late) for time in (0.0, 1.0, 2.0, 3.0)}

    keys = {**TUBE, **BY_PROBE, "window": {"t": [1, 2]}}
    keys["tolerances"] = {name: {"absolute": 1e-9, "up_to_sign": True} for name in "ab"}
    reference = probes(a=ramp(1), b=ramp(1), c=ramp(1))
    result = rig.check(reference, probes(a=ramp(1, 0.2), b=ramp(-1, 0.2), c=ramp(1)), **keys)
    assert (verdict(result), [line for line in result.unchecked if "sign" in line]) == (
        "pass",
        ["the sign of b: up_to_sign"],
    )
    assert verdict(rig.check(reference, probes(a=ramp(1), b=ramp(1), c=ramp(-1)), **keys)) == "tolerance-failure"


@pytest.mark.parametrize("rows_at_once", [3, 1000])
def test_a_wide_tube_reaches_every_sample_within_it_and_no_other(rig, monkeypatch, rows_at_once):
    monkeypatch.setattr(reach, "_ROWS_AT_ONCE", rows_at_once)
    times = np.arange(40.0)
    for width, sign in ((0, 1), (1, -1), (2, 1), (3, -1), (6, 1), (11, -1)):
        spikes = table(t=times, y=sign * (times == 20) * 1.0), table(t=times, y=np.full(40, sign * 1.0))
        keys = {"interpolate": "t", "key_tolerances": {"t": {"absolute": width + 0.5}}}
        # The level is off the spike's line wherever it cannot reach the top, and the line is off the level but there.
        assert rig.check(*spikes, **keys).failed_values == (40 - (2 * width + 1)) + 39


def test_the_tube_is_drawn_for_each_failing_term_where_it_is_furthest_out(rig):
    times = np.arange(5.0)
    level = table(t=times, u=[0.5] * 5, v=[0.5] * 5)
    spiked = table(t=times, u=[0.5, 2.5, 0.5, 0.5, 0.5], v=[0.5, 0.5, 0.5, 9.5, 0.5])
    for sides, around in (((level, spiked), "reference"), ((spiked, level), "actual")):
        drawn = [(each.term, each.around, each.worst) for each in rig.check(*sides, **TUBE).tubes]
        assert drawn == [("v", around, [3, 9.5]), ("u", around, [1, 2.5])]


def test_what_a_window_leaves_out_has_no_say_in_the_sign(rig):
    times = np.arange(8.0)
    reference, actual = table(t=times, y=times), table(t=times, y=np.where(times < 4, 0.2 - times, times))
    keys = {**TUBE, "tolerance": {"absolute": 1e-3, "up_to_sign": True}, "window": {"t": [1, 2]}}
    assert verdict(rig.check(reference, actual, **keys)) == "pass"


def test_no_tube_is_drawn_for_what_a_window_or_a_term_s_own_tolerance_excuses(rig):
    times = np.arange(5.0)
    level = table(t=times, u=[0.5] * 5, v=[0.5] * 5)
    spiked = table(t=times, u=[0.5, 2.5, 0.5, 0.5, 9.5], v=[0.5, 9.5, 0.5, 0.5, 0.5])
    for sides in ((level, spiked), (spiked, level)):
        result = rig.check(*sides, window={"t": [0, 2]}, tolerances={"v": {"absolute": 10}}, **TUBE)
        assert [(each.term, each.worst) for each in result.tubes] == [("u", [1, 2.5])]
