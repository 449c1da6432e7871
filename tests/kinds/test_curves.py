"""`interpolate`, with a tube and without."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import PROJECT, fresh_rig, table, verdict

CURVE = {"interpolate": "t", "tolerance": {"absolute": 1e-3}}


def tube(width):
    return {**CURVE, "key_tolerances": {"t": {"absolute": width}}}


def event(at):
    return table(t=[0.0, at, at, 2], y=[0.0, 0, 5, 5], mode=[0, 0, 1, 1], state=["off", "off", "on", "on"])


@pytest.mark.parametrize(("at", "passes"), [(1.0, True), (1.009, True), (0.991, True), (1.011, False), (0.989, False)])
def test_an_event_may_move_within_the_tube_in_every_column(rig, at, passes):
    result = rig.check(event(1.0), event(at), **tube(0.01))
    assert (result.result == "pass") == passes
    for column in () if passes else ("y", "mode", "state"):
        others = [name for name in ("y", "mode", "state") if name != column]
        assert rig.result(reference="a.csv", ignore_columns=others, **tube(0.01)).result == "fail"


@pytest.mark.parametrize("keys", [CURVE, tube(0.01)], ids=["line", "tube"])
def test_a_spike_on_either_side_fails(rig, keys):
    pulse, flat = table(t=[0, 1, 1.001, 1.002, 2], y=[0.5, 0.5, 9.5, 0.5, 0.5]), table(t=[0.0, 2], y=[0.5, 0.5])
    assert verdict(rig.check(pulse, flat, **keys)) == "tolerance-failure"
    assert verdict(rig.check(flat, pulse, **keys)) == "tolerance-failure"


def test_each_group_has_its_own_tube(rig):
    def probes(first, second):
        times = [0.0, first, first, 2, 0, second, second, 2]
        return table(probe=list("aaaabbbb"), t=times, y=[0.0, 0, 5, 5] * 2)

    keys = {**tube(0.01), "key_columns": ["probe"]}
    assert verdict(rig.check(probes(0.5, 1.5), probes(0.505, 1.495), **keys)) == "pass"
    assert verdict(rig.check(probes(0.5, 1.5), probes(1.5, 0.5), **keys)) == "tolerance-failure"


@pytest.mark.parametrize("curve", [np.sin, np.exp, lambda t: np.abs(t - 3.1), lambda t: 1 / (1 + (t - 4) ** 2)])
def test_a_finer_run_passes_and_a_bump_in_it_fails(rig, curve):
    coarse, fine = np.arange(33) / 4, np.arange(257) / 32
    reference, keys = table(t=coarse, y=curve(coarse)), {**CURVE, "tolerance": {"absolute": 1e-9, "relative": 1e-9}}
    assert verdict(rig.check(reference, table(t=fine, y=curve(fine)), **keys)) == "pass"
    for bump in (0.1, -0.1):
        bumped = curve(fine) + bump * (np.arange(257) == 36)
        assert verdict(rig.check(reference, table(t=fine, y=bumped), **keys)) == "tolerance-failure"


def test_a_jump_is_the_same_in_two_rows_or_three_and_one_ulp_later(rig):
    two = table(t=[0, 0.3, 0.3, 2], y=[0.0, 0, 5, 5])
    three = table(t=[0, 0.1 + 0.2, 0.1 + 0.2, 0.1 + 0.2, 2], y=[0.0, 0, 0, 5, 5])
    assert verdict(rig.check(two, three, **CURVE)) == verdict(rig.check(three, two, **CURVE)) == "pass"
    assert verdict(rig.check(two, table(t=[0, 0.3, 0.3, 0.3, 2], y=[0.0, 0, 9, 5, 5]), **CURVE)) == "tolerance-failure"


def test_counters_and_words_hold_their_value_between_samples(rig):
    actual = table(t=[0.0, 1], n=[1, 5], phase=["ice", "water"])
    held = table(t=[0, 0.5, 1], n=[1, 1, 5], phase=["ice", "ice", "water"])
    assert verdict(rig.check(held, actual, interpolate="t")) == "pass"
    assert verdict(rig.check(held.replace("0.5,1", "0.5,3"), actual, interpolate="t")) == "tolerance-failure"
    assert verdict(rig.check(held.replace("0.5,1,ice", "0.5,1,gas"), actual, interpolate="t")) == "content-mismatch"


def test_an_angle_is_interpolated_the_short_way_round(rig):
    keys = {"interpolate": "t", "tolerance": {"absolute": 1e-6, "period": 360}}
    actual = table(t=[0.0, 2], y=[350.0, 10])
    assert verdict(rig.check(table(t=[0.0, 1, 2], y=[350.0, 0, 10]), actual, **keys)) == "pass"
    assert verdict(rig.check(table(t=[0.0, 1, 2], y=[350.0, 180, 10]), actual, **keys)) == "tolerance-failure"
    blown_up = table(t=[0.0, 1, 2], y=[350.0, 1e300, 10])
    for more in ({}, {"key_tolerances": {"t": {"absolute": 0.01}}}):
        assert verdict(rig.check(actual, blown_up, **keys, **more)) == "tolerance-failure"


def _is_in_the_tube(own, other, width, allowed):
    """Sample by sample, from the definition."""
    (times, values), (their_times, their_values) = own, other
    for time, value in zip(times, values, strict=True):
        reached = [y for t, y in zip(their_times, their_values, strict=True) if abs(t - time) <= width]
        reached += np.interp([time - width, time + width], their_times, their_values).tolist()
        if not min(reached) - allowed <= value <= max(reached) + allowed:
            return False
    return True


@st.composite
def curves(draw):
    times = [0, *sorted(draw(st.sets(st.integers(1, 15), max_size=10))), 16]
    return [float(time) for time in times], [draw(st.integers(0, 3)) + 0.5 for _ in times]


@settings(max_examples=80, deadline=None, derandomize=True)
@given(curves(), curves(), st.sampled_from([0.5, 1.5, 3.5, 6.5]), st.sampled_from([0.013, 1.013, 1.513]))
def test_the_tube_agrees_with_its_definition(first, second, width, allowed):
    with fresh_rig() as rig:
        keys = {**tube(width), "tolerance": {"absolute": allowed}}
        result = rig.check(table(t=first[0], y=first[1]), table(t=second[0], y=second[1]), **keys)
    is_inside = _is_in_the_tube(first, second, width, allowed) and _is_in_the_tube(second, first, width, allowed)
    assert verdict(result) == ("pass" if is_inside else "tolerance-failure")


def test_the_report_draws_the_tube_where_a_sample_leaves_it(rig):
    [drawn] = rig.check(event(1.0), event(1.03), **tube(0.01)).tubes
    assert (drawn.term, drawn.axis, drawn.around, drawn.worst) == ("y", "t", "actual", [1.0, 5.0])
    assert min(time for time, value in drawn.upper if value > 5) == pytest.approx(1.02, abs=1e-3)
    assert max(time for time, value in drawn.lower if value < 0) == pytest.approx(1.04, abs=1e-3)
    rig.run("verify", "--report-html", rig.root / "report.html").expect(1)
    assert "Where it leaves the tube" in (rig.root / "report.html").read_text("utf-8")
    assert not rig.check(event(1.0), event(1.005), **tube(0.01)).tubes


def test_the_ball_of_another_integrator_needs_its_tube(rig):
    files = [(PROJECT / "manifests" / side / "ball/ball.csv").read_text() for side in ("references", "outputs")]
    files = [text.replace("time", "t") for text in files]
    assert verdict(rig.check(*files, **tube(1e-6))) == "pass"
    result = rig.check(*files, **CURVE)
    assert verdict(result) == "tolerance-failure"
    assert result.compared_values == 3 * (213 + 320)


def test_a_run_that_goes_on_is_outside_the_tube_until_a_window_cuts_it(rig):
    short, long = table(t=[0.0, 1], y=[0.5, 0.5]), table(t=[0.0, 1, 2], y=[0.5, 0.5, 9.5])
    assert (
        verdict(rig.check(short, long, **tube(0.01))) == verdict(rig.check(long, short, **tube(0.01))) == "id-mismatch"
    )
    assert verdict(rig.check(short, long, window={"t": [0, 1]}, **tube(0.01))) == "pass"


def test_a_hint_gives_a_tube_only_if_a_narrow_one_passes(rig):
    def hints(actual):
        return " ".join(rig.check(event(1.0), actual, ignore_columns=["state"], **CURVE).hints)

    assert "key_tolerances: {t: {absolute: 2e-08}}" in hints(event(1 + 6e-9))
    assert verdict(rig.result(reference="a.csv", **tube(2e-8))) == "pass"
    assert "key_tolerances" not in hints(event(1.01))
    assert "key_tolerances" not in hints(event(1 + 6e-9).replace("2.0,5.0", "2.0,5.1"))


@pytest.mark.parametrize("edge", [1e-9, 1e-3, 0.1])
@pytest.mark.parametrize("samples", [2, 5])
@pytest.mark.parametrize(("time", "level"), [(0.5, 0.0), (1.5, 1.0), (2.5, 0.0)])
def test_a_sharp_edge_gives_the_plateau_beside_it_no_room(rig, edge, samples, time, level):
    ramp = np.linspace(0, 1, samples)
    times = np.concatenate([edge * ramp, 1 + edge * ramp, 2 + edge * ramp, 3 + edge * ramp])
    values, row = np.concatenate([1 - ramp, ramp, 1 - ramp, ramp]), np.searchsorted(times, time)
    for spike, expected in ((0, "pass"), (0.01, "tolerance-failure"), (-0.01, "tolerance-failure")):
        actual = table(t=np.insert(times, row, time), y=np.insert(values, row, level + spike))
        assert verdict(rig.check(table(t=times, y=values), actual, **CURVE)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_a_finer_run_passes_against_uneven_steps(rig, seed):
    start = np.geomspace(1e-6, 0.1, 6)  # as an adaptive integrator sets out
    coarse = np.cumsum([0, *start, *np.random.default_rng(seed).uniform(0.03, 0.3, 40)])
    fine = np.union1d(coarse, np.linspace(0, coarse[-1], 900))
    reference, actual = (table(t=times, y=np.sin(times + seed)) for times in (coarse, fine))
    assert verdict(rig.check(reference, actual, interpolate="t", tolerance={"absolute": 1e-4})) == "pass"


def test_a_curve_flips_whole_or_not_at_all(rig):
    def under(choice, values):
        tolerance = {"absolute": 1e-3, "up_to_sign": choice}
        sides = table(t=[0.0, 1, 2], y=[1.5, 3.5, 1.5]), table(t=[0.0, 1, 2], y=values)
        return verdict(rig.check(*sides, interpolate="t", tolerance=tolerance))

    assert under(True, [-1.5, -3.5, -1.5]) == "pass"
    assert under(True, [1.5, -3.5, 1.5]) == "tolerance-failure"
    assert under("rows", [1.5, -3.5, 1.5]) == "upstream-contract"


def test_other_time_steps_get_a_hint_and_a_run_cut_short_gets_none(rig):
    reference = table(t=[0.0, 0.5, 1], y=[0.5, 1.0, 1.5])
    assert "'interpolate: t'" in " ".join(rig.check(reference, table(t=[0.0, 1], y=[0.5, 1.5])).hints)
    assert not rig.check(reference, table(t=[0.0, 0.5], y=[0.5, 1.0])).hints
