import math

import numpy as np
import pytest

from gaugeblock import Finding, Report, Result, Tolerance
from gaugeblock.judge.deviation import Deviation
from gaugeblock.judge.forms.mse import Squares
from gaugeblock.judge.measure import agree, allowance, measure
from gaugeblock.result import EXIT_CODES, foremost
from gaugeblock.vectors import errors


def measured(reference, actual, peak=0.0, **tolerance):
    return measure(np.asarray(reference), np.asarray(actual), Tolerance(**tolerance), peak)


@pytest.mark.parametrize(
    ("tolerance", "allowed"),
    [
        ({}, 0),
        ({"mse": 0}, 0),
        ({"absolute": 0.5}, 0.5),
        ({"relative": 0.25}, 1),
        ({"absolute": 0.5, "relative": 0.25}, 1.5),
        ({"relative": 0.25, "relative_floor": 8}, 2),
        ({"rule": "max", "absolute": 0.5, "relative": 0.25}, 1),
        ({"rule": "max", "absolute": 2, "relative": 0.25}, 2),
        ({"absolute": 0.5, "relative": 0.125, "scale": "peak"}, 2.5),
        ({"relative": 0.125, "relative_floor": 24, "scale": "peak"}, 3),
        ({"rule": "max", "absolute": 0.5, "relative": 0.125, "scale": "peak"}, 2),
        ({"rule": "max", "absolute": 3, "relative": 0.125, "scale": "peak"}, 3),
        ({"mse": 4}, 2),
    ],
)
def test_each_form_passes_at_its_edge_and_fails_just_beyond(tolerance, allowed):
    edge = -4.0 + allowed
    at_edge, beyond = (measured([-4.0], [actual], 16, **tolerance) for actual in (edge, edge + 2**-48))
    assert (at_edge.deviation.failed, beyond.deviation.failed) == (0, 1)
    assert at_edge.deviation.max_share == (1 if allowed else 0)
    assert allowance(np.array([-4.0]), np.array([edge]), Tolerance(**tolerance), 16) == allowed


@pytest.mark.parametrize("sign", [1, -1])
def test_the_max_rule_takes_the_larger_side(sign):
    assert measured([sign * 2.0], [sign * 4.0], rule="max", relative=0.5).deviation.max_share == 1


@pytest.mark.parametrize(
    ("reference", "actual", "error"),
    [(0.0, 3.6e9 + 1, 1), (0.0, -3.6e12, 3.6e12), (-3.6e12, 0.0, 3.6e12), (0j, 360 + 0j, 360), (0.0, 360 + 0j, 360)],
)
def test_a_value_that_blew_up_or_is_complex_is_on_no_circle(reference, actual, error):
    assert measured([reference], [actual], period=360).deviation.max_abs == error


@pytest.mark.parametrize(
    ("tolerance", "told"),
    [
        ({"ulps": 1, "absolute": 1}, "'absolute' and 'ulps' are two forms"),
        ({"absolute": 4, "period": 8}, "nothing could fail"),
        ({"mse": 16, "period": 8}, "nothing could fail"),
        ({"mse": 0.25, "period": 1}, "nothing could fail"),
    ],
)
def test_a_tolerance_that_means_two_things_or_nothing_is_refused(tolerance, told):
    with pytest.raises(ValueError, match=told):
        Tolerance(**tolerance)


@pytest.mark.parametrize("tolerance", [{"absolute": 3.9, "period": 8}, {"mse": 15, "period": 8}, {"period": 1}])
def test_a_tolerance_just_short_of_half_its_period_can_fail(tolerance):
    assert measured([0.0], [tolerance["period"] / 2], **tolerance).deviation.failed == 1


@pytest.mark.parametrize("tolerance", [{"mse": 1}, {"scale": "peak"}, {"period": 1}, {"up_to_sign": True}])
def test_keys_pair_under_no_tolerance_that_reaches_beyond_one_value(tolerance):
    with pytest.raises(ValueError, match="'key_tolerances' judge each key alone"):
        Tolerance(**tolerance).require_plain("key_tolerances")


def test_a_tolerance_reads_as_its_settings():
    assert str(Tolerance(absolute=0.5, scale="peak", reason="noise")) == "absolute=0.5 scale=peak"
    assert str(Tolerance()) == "exact"


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", "g"])
def test_ulps_count_at_the_precision_of_the_reference(dtype):
    one = np.ones(1, dtype)
    two_up = np.nextafter(np.nextafter(one, 2), 2)
    assert measured(one, two_up, ulps=2).deviation.max_share == 1
    assert measured(one, two_up, ulps=1).deviation.failed == 1
    assert measured(one, two_up, ulps=2).allowed == two_up - one


@pytest.mark.parametrize("sign", [1, -1])
def test_long_doubles_take_the_finer_steps_across_a_power_of_two(sign):
    one = np.ones(1, "g")
    below = np.nextafter(np.nextafter(one, 0), 0)
    for reference, actual in ((one, below), (below, one)):
        assert measured(sign * reference, sign * actual, ulps=2).deviation.max_share == 1


@pytest.mark.parametrize(
    ("reference", "actual", "allowed"),
    [(1, 2, 3), (1, 2.0, 3 * 2**-52), (1.0, 2, 3 * 2**-52), (np.int8(1), 2.0, 3 * 2**-52)],
)
def test_an_ulp_is_one_only_between_integers(reference, actual, allowed):
    assert measured([reference], [actual], ulps=3).allowed == allowed


@pytest.mark.parametrize(
    ("reference", "actual", "steps"),
    [
        ([5e-324], [-5e-324], 2),
        ([0.0], [-0.0], 0),
        ([1.0], [4.0], 2**53),
        ([7], [10], 3),
        ([1], [1 + 2**-51], 2),
        (np.float32([1]), [1 + 2**-23 + 2**-40], 1),
        (np.float32([3e38]), [1e39], math.inf),
        ([1 + 1j], [complex(1 + 2**-52, 1 + 3 * 2**-52)], 3),
        ([1 + 1j], [complex(1 + 2**-50, 1)], 4),
        ([1.0], [1 + 1e-323j], 2),
        ([2.0**53], [2**53 + 1], 1),
        ([2**53 + 1], [2.0**53], 1),
        ([7], [7.0], 0),
        ([1 + 2**-51], [1], 2),
    ],
)
def test_steps_apart(reference, actual, steps):
    assert measured(reference, actual, ulps=1).deviation.max_share == steps


@pytest.mark.parametrize(
    ("reference", "actual", "error"),
    [
        (np.uint8([3]), np.uint8([250]), 247),
        (np.uint64([2**64 - 1]), np.uint64([2**64 - 2]), 1),
        (np.int64([-(2**63)]), np.int64([2**63 - 1]), 2.0**64),
        (np.int64([2**53]), np.int64([2**53 + 1]), 1),
        (np.int64([2**63 - 1]), np.uint64([2**63]), 1),
        (np.array([10**30], object), np.array([10**30 + 2], object), 2),
        (np.array([-(10**400)], object), np.array([0], object), np.finfo(float).max),
        (np.float32([1]), np.float32([2**-30]), 1 - 2**-30),
        (np.array([3j]), np.array([4.0]), 5),
    ],
)
def test_errors_never_wrap_or_round_to_nothing(reference, actual, error):
    assert errors(reference, actual) == errors(actual, reference) == error


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_no_formula_sees_a_nonfinite_value(value):
    assert measured([1, value], [1.0, 1], relative=1) is measured([1.0, 1], [1, value], relative=1) is None


def test_with_no_tolerance_nothing_is_rounded_to_the_precision_of_the_reference():
    assert measured(np.float32([1]), [1 + 2**-40]).deviation.failed == 1


@np.errstate(all="raise")  # none of this may warn
def test_an_error_too_large_for_a_float_fails_whatever_is_allowed():
    deviation = measured([1e308], [-1e308], relative=1.9).deviation
    assert (deviation.failed, deviation.max_abs, deviation.max_rel, deviation.rms) == (1, math.inf, math.inf, math.inf)
    assert Squares(1e300, deviation).share() == math.inf
    huge = complex(1.7e308, 1.7e308)
    assert measured([huge], [-huge], relative=1).deviation.max_rel == math.inf


@pytest.mark.parametrize("rule", ["sum", "max"])
def test_a_modulus_too_large_for_a_float_does_not_allow_any_error(rule):
    huge, large = complex(1.5e308, 1.5e308), complex(1e308, 1e308)
    for reference, actual, failed in ((huge, large, 1), (large, huge, 1), (huge, huge * (1 - 1e-9), 0)):
        assert measured([reference], [actual], relative=1e-6, rule=rule).deviation.failed == failed


@pytest.mark.parametrize("size", [1e-200, 0.25, 1e200])
def test_figures_merge_without_overflow(size):
    total = Deviation()
    for actual in ([0.0], [3 * size], [0.0, -4 * size]):
        total.merge(measured([0.0] * len(actual), actual).deviation)
    assert (total.count, total.failed, total.max_abs, total.max_rel) == (4, 2, 4 * size, None)
    assert total.rms == pytest.approx(2.5 * size, rel=1e-14, abs=0)


def test_the_mean_squared_error_as_a_share():
    assert Squares(1, measured([0.0, 0.0], [1.0, 1.0]).deviation).share() == 1
    assert Squares(4e-300, measured([0.0], [1e-150]).deviation).share() == pytest.approx(0.25)
    assert [Squares(0, measured([0.0], [error]).deviation).share() for error in (0.0, 1.0)] == [0, math.inf]


def test_relative_error_is_left_out_where_it_would_divide_by_zero():
    assert measured([0.0, 0.5, 1], [9.0, 0.75, 1]).deviation.max_rel == 0.5
    assert measured([0.0, 4.0], [9.0, 5.0], relative_floor=2).deviation.max_rel == 4.5


def test_agreement_value_by_value():
    reference = np.array([1, 1, math.nan, math.nan, math.inf, math.inf, 1, 0])
    actual = np.array([1.5, 2, math.nan, 1, math.inf, -math.inf, math.nan, 0])
    expected = [True, False, True, False, True, False, False, True]
    assert agree(reference, actual, Tolerance(relative=0.125, scale="peak"), peak=4).tolist() == expected
    assert agree(reference[:0], actual[:0], Tolerance()).tolist() == []


def test_agreement_is_told_for_every_value_of_a_long_vector():
    reference = np.full(10_000, 100.0)
    actual = reference + 1e-7 * (np.arange(10_000) == 7)
    assert agree(reference, actual, Tolerance(relative=1e-6)).tolist() == [True] * 10_000


def test_classifications_in_order_with_their_exit_codes():
    faults = "missing-reference-artifact missing-generated-output upstream-contract environment"
    faults += " digest-mismatch source-hash-mismatch"
    differences = (
        "run-failure schema-mismatch id-mismatch nonfinite-result unit-or-coordinate-mismatch content-mismatch"
    )
    differences += " tolerance-failure assertion-failure performance-regression nothing-compared"
    ordered = [*((name, 2) for name in faults.split()), *((name, 1) for name in differences.split()), ("N/A", 0)]
    assert list(EXIT_CODES.items()) == ordered
    assert (foremost(["content-mismatch", "id-mismatch", "N/A"]), foremost([])) == ("id-mismatch", "N/A")


def test_the_foremost_finding_speaks_for_a_result():
    result = Result.failure("q", "table", Finding("tolerance-failure", "late"), Finding("id-mismatch", "early"))
    assert (result.quantity, result.kind, result.result) == ("q", "table", "fail")
    assert (result.classification, result.message) == ("id-mismatch", "early")


@pytest.mark.parametrize(
    ("outcomes", "strict", "overall", "code"),
    [
        (["pass"], True, "pass", 0),
        (["pass", "not-validated"], False, "pass", 0),
        (["pass", "not-validated"], True, "pass", 1),
        (["not-validated"], False, "not-validated", 0),
        (["pass", "id-mismatch"], False, "fail", 1),
        (["id-mismatch", "environment", "not-validated"], True, "fail", 2),
    ],
)
def test_a_report_is_true_only_when_it_passed(outcomes, strict, overall, code):
    results = [
        Result.failure("q", None, Finding(each, "")) if each in EXIT_CODES else Result("q", None, each)
        for each in outcomes
    ]
    report = Report("m", "a", results, strict)
    assert (report.overall_result, report.exit_code, bool(report)) == (overall, code, (overall, code) == ("pass", 0))
