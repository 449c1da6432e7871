"""Curves with gaps, with counters and words, and with numbers that are no plain floats."""

import math

import numpy as np
import pytest
from rig import table, verdict

NAN, INF, EMPTY, STARS = math.nan, math.inf, "", "*****"
LINE = {"interpolate": "t", "tolerance": {"absolute": 1e-3}}
TUBE = {**LINE, "key_tolerances": {"t": {"absolute": 0.01}}}


def curve(points):
    return table(t=[float(time) for time in points], y=np.array(list(points.values()), object))


def under(rig, reference, actual, keys=LINE, **more):
    return rig.check(curve(reference), curve(actual), **{**keys, **more})


@pytest.mark.parametrize("keys", [LINE, TUBE], ids=["line", "tube"])
@pytest.mark.parametrize("gap", [NAN, INF, EMPTY])
def test_a_gap_must_be_allowed_and_be_the_same_on_both_sides(rig, keys, gap):
    def sides(first, second, last=6.5):
        return {0: 0.5, 1: 1.5, 2: first, 3: 3.5, 4: second, 5: 5.5, 6: 6.5}, {
            0: 0.5, 0.5: 1.0, 1: 1.5, 2: gap, 3: 3.5, 4: gap, 5: 5.5, 6: last
        }  # fmt: skip

    assert verdict(under(rig, *sides(gap, gap), keys, nonfinite="match")) == "pass"
    assert verdict(under(rig, *sides(gap, gap), keys)) == "nonfinite-result"
    assert verdict(under(rig, *sides(gap, gap, last=9.5), keys, nonfinite="match")) == "tolerance-failure"
    for other in (4.5, -INF, *{NAN, EMPTY} - {gap}):
        for pair in (sides(gap, other), sides(other, gap)):
            assert verdict(under(rig, *pair, keys, nonfinite="match")) == "nonfinite-result"
            assert verdict(under(rig, *pair[::-1], keys, nonfinite="match")) == "nonfinite-result"


@pytest.mark.parametrize("keys", [LINE, TUBE], ids=["line", "tube"])
@pytest.mark.parametrize("time", [0.5, 3.5])
def test_a_gap_elsewhere_excuses_no_nan(rig, keys, time):
    reference = {0: 1.5, 1: 1.5, 2: NAN, 3: 1.5, 4: 1.5}
    actual = dict(sorted({**reference, time: NAN}.items()))
    [finding] = under(rig, reference, actual, keys, nonfinite="match").findings
    assert (finding.place, finding.reference, finding.actual) == (f"the actual's {time}", 1.5, "nan")


@pytest.mark.parametrize("gap", [NAN, INF, EMPTY])
def test_the_actual_may_have_numbers_or_the_gap_where_the_reference_has_no_line(rig, gap):
    reference = {0: 1.5, 1: 1.5, 2: gap, 3: 1.5}
    result = under(rig, reference, {0: 1.5, 1: 1.5, 1.5: 7.5, 2: gap, 2.5: gap, 3: 1.5}, nonfinite="match")
    assert verdict(result) == "pass"
    assert result.unchecked == ["samples of the actual beside a gap: the reference has no line there"]
    assert under(rig, reference, {0: 1.5, 0.5: 1.5, 1: 1.5, 2: gap, 3: 1.5}, nonfinite="match").unchecked == []
    assert under(rig, reference, {0: 1.5, 1: 1.5, 1.5: 7.5, 2: gap, 3: 1.5}).unchecked == []
    assert under(rig, reference, {0: 1.5, 1: 1.5, 2: 7.5, 3: 1.5}, nonfinite="match").unchecked == []
    for wrong in (-INF, STARS):
        actual = {0: 1.5, 1: 1.5, 1.5: wrong, 2: gap, 3: 1.5}
        assert verdict(under(rig, reference, actual, nonfinite="match")) == "nonfinite-result"


def test_a_number_of_the_reference_needs_a_line_in_the_actual(rig):
    reference, actual = {0: 1.5, 1: 1.5, 2: NAN, 3: 1.5}, {0: 1.5, 2: NAN, 3: 1.5}
    assert verdict(under(rig, reference, actual, nonfinite="match")) == "nonfinite-result"


def test_a_tube_does_not_reach_a_value_by_way_of_an_infinity(rig):
    reference, actual = (
        {0: 1.5, 1: 1.5, 1.001: INF, 1.002: 1.5, 2: 1.5},
        {0: 1.5, 1: 9.5, 1.001: INF, 1.002: 1.5, 2: 1.5},
    )
    assert verdict(under(rig, reference, actual, TUBE, nonfinite="match")) == "tolerance-failure"


@pytest.mark.parametrize(
    ("middle", "beyond", "nonfinite", "passes"),
    [
        (1.5, 9.5, "fail", True),
        (1.5, NAN, "fail", False),
        (1.5, NAN, "match", False),
        (NAN, NAN, "match", True),
        (NAN, STARS, "match", False),
    ],
)
def test_beyond_the_reference_the_actual_may_have_only_the_gaps_that_a_curve_has(
    rig, middle, beyond, nonfinite, passes
):
    reference = {0: 1.5, 1: middle, 2: 1.5}
    result = under(rig, reference, {**reference, 3: beyond}, nonfinite=nonfinite)
    assert result.unchecked == ["1 row of the actual: they lie beyond the reference's ends"]
    found = [(each.classification, each.place, each.component, each.actual) for each in result.findings]
    assert found == ([] if passes else [("nonfinite-result", "the actual's 3.0", "y", str(beyond))])


def test_no_more_values_fail_than_were_compared(rig):
    result = under(rig, {0: 1.5, 1: 1.5}, {0: 1.5, 1: 1.5, **dict.fromkeys(range(2, 12), NAN)})
    assert (result.failed_values, result.compared_values) == (10, 14)


@pytest.mark.parametrize("time", [NAN, INF, EMPTY])
def test_every_row_needs_a_time(rig, time):
    sound, broken = (table(t=np.array([0.0, each, 2.0], object), y=[1.5] * 3) for each in (1.0, time))
    for name, sides in (("reference", (broken, sound)), ("actual", (sound, broken))):
        result = rig.check(*sides, nonfinite="match", **LINE)
        assert (verdict(result), f"the {name}'s 't' is not" in result.message) == ("nonfinite-result", True)


@pytest.mark.parametrize(
    ("ends", "between", "passes"),
    [
        *(((10, 20), count, 10 <= count <= 20) for count in (9, 10, 15, 20, 21)),
        ((20, 10), 15, True),
        ((20, 0), 0, True),
        ((20, 0), 15, True),
        ((EMPTY, 40), 35, False),
        ((20, EMPTY), 15, False),
        ((20, EMPTY), 20, True),
        ((10, 20), EMPTY, False),
        ((EMPTY, 20), 15, False),
        ((10, EMPTY), 5, False),
    ],
)
def test_a_finer_run_s_counter_lies_between_the_reference_s(rig, ends, between, passes):
    reference = {0: 1, 1: ends[0], 2: ends[1], 3: 30}
    actual = dict(sorted({**reference, 1.5: between}.items()))
    assert (under(rig, reference, actual, nonfinite="match").result == "pass") == passes


def test_only_the_actual_may_take_its_next_word_early(rig):
    coarse, early = {0: "ice", 1: "water"}, {0: "ice", 0.5: "water", 1: "water"}
    assert verdict(under(rig, coarse, early)) == "pass"
    assert verdict(under(rig, early, coarse)) == "content-mismatch"
    assert verdict(under(rig, coarse, {0: "ice", 0.5: "gas", 1: "water"})) == "content-mismatch"


def test_integers_are_interpolated_only_if_they_are_named_or_one_side_has_fractions(rig):
    fine, coarse = {0: 0, 1: 5, 2: 10}, {0: 0, 2: 10}
    assert verdict(under(rig, fine, coarse)) == "tolerance-failure"
    assert verdict(under(rig, fine, coarse, tolerances={"y": {"absolute": 0}})) == "pass"
    assert verdict(under(rig, fine, {0: 0.0, 2: 10.0})) == verdict(under(rig, {**fine, 1: 5.0}, coarse)) == "pass"


@pytest.mark.parametrize("tolerance", [{"absolute": 0.5}, {"absolute": 0.5, "up_to_sign": True}])
@pytest.mark.parametrize(("last", "expected"), [(2**53 + 1, "pass"), (2**53, "tolerance-failure")])
def test_a_large_integer_is_not_rounded_at_a_sample(rig, tolerance, last, expected):
    fine, coarse = {0: 0, 1: 5, 2: 10, 3: 2**53 + 1}, {0: 0, 2: 10, 3: last}
    for sides in ((fine, coarse), (coarse, fine)):
        assert verdict(under(rig, *sides, tolerances={"y": tolerance})) == expected


@pytest.mark.parametrize(("middle", "expected"), [(2 + 3j, "pass"), (2 + 4j, "fail"), (3 + 3j, "fail")])
def test_both_parts_of_a_complex_curve_are_interpolated(rig, middle, expected):
    fine, coarse = {0: 1 + 1j, 1: middle, 2: 3 + 5j}, {0: 1 + 1j, 2: 3 + 5j}
    assert under(rig, fine, coarse).result == under(rig, coarse, fine).result == expected


@pytest.mark.parametrize("rest", [{}, {1: NAN}, {1: EMPTY}])
def test_a_single_number_never_flips(rig, rest):
    keys = {"tolerance": {"absolute": 1e-3, "up_to_sign": True}, "nonfinite": "match"}
    assert verdict(under(rig, {0: 1.5, **rest}, {0: -1.5, **rest}, **keys)) == "tolerance-failure"
    assert verdict(under(rig, {-1: 0.01, 0: 0.02, **rest}, {-1: -0.01, 0: -0.02, **rest}, **keys)) == "pass"


def test_both_parts_of_a_complex_curve_have_their_leeway(rig):
    coarse, fine = ({time: time**2 * (1 + 2j) for time in range(0, 7, step)} for step in (2, 1))
    assert verdict(under(rig, coarse, fine)) == "pass"
