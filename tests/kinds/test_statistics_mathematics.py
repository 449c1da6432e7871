"""The mathematics of the `statistics` kind, against closed forms and small simulations."""

import math
import runpy

import numpy as np
import pytest
from rig import PROJECT
from series import wandering

from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.kinds.statistics.measures import MEASURES, Series
from gaugeblock.kinds.statistics.student import critical_value
from gaugeblock.kinds.statistics.verdict import verdict_on

SIMULATION = runpy.run_path(str(PROJECT / "benchmarks/false_alarms.py"))


def judged(reference, actual, tolerance=EXACT):
    measures = [measure(Series(reference)) for measure in MEASURES.values()]
    return verdict_on("x", measures, Series(actual), tolerance, 0.0005)


@pytest.mark.parametrize("freedom", [4, 10, 32])
@pytest.mark.parametrize("chance", [0.05, 1e-3, 1e-8])
def test_student_s_critical_value_leaves_that_much_of_the_density(chance, freedom):
    t = critical_value(chance, freedom) * np.geomspace(1, 1e4, 200_000)
    height = math.gamma((freedom + 1) / 2) / (math.gamma(freedom / 2) * math.sqrt(freedom * math.pi))
    assert 2 * np.trapezoid(height * (1 + t**2 / freedom) ** (-(freedom + 1) / 2), t) == pytest.approx(chance, rel=1e-4)


@pytest.mark.parametrize(("memory", "rows"), [(0.5, 900), (0.9, 2047), (0.9, 5001), (0.98, 12_000)])
def test_the_independent_samples_are_those_of_the_closed_form(memory, rows):
    rows_a_sample = np.mean([rows / Series(wandering(seed, rows, memory)).worth.samples for seed in range(40)])
    assert rows_a_sample == pytest.approx((1 + memory) / (1 - memory), rel=0.12)


def test_no_series_is_worth_more_than_its_rows_and_a_drift_is_worth_next_to_nothing():
    assert Series(np.sin(np.arange(1000.0))).worth.samples == 1000
    assert Series(np.arange(1e5)).worth.samples < 8
    assert max(Series(wandering(seed, memory=0).cumsum()).worth.samples for seed in range(20)) < 25


def test_a_memory_that_never_fades_is_followed_to_the_mean():
    drawn = SIMULATION["fractional"](0.15)(np.random.default_rng(1), 600, 4000)
    found = np.median([Series(values).worth.samples for values in drawn])
    assert 0.6 < found * drawn.mean(axis=1).var() < 1.1  # a fading memory would make it about 3


@pytest.mark.parametrize("name", ["Memory 0.5, a short actual", "Heavy tails: t(5)", "Skewed: exponential"])
def test_false_alarms_are_rare_and_the_promised_shift_is_caught(name):
    [case] = [case for case in SIMULATION["CASES"] if case[0] == name]
    counts, _ = SIMULATION["simulate"](case, 200)
    assert counts[0.001, "pass"] >= 980
    assert counts[0.01, "fail"] <= 15
    assert all(0.88 * counts["changed"] < counts[measure] < counts["changed"] for measure in MEASURES)


@pytest.mark.parametrize("tolerance", [EXACT, Tolerance(relative=0.1, rule="max")])
def test_the_actual_s_values_have_no_say_in_its_allowance(tolerance):
    calm, wild = (judged(wandering(1), wandering(2, spread=spread), tolerance).estimates for spread in (0.02, 1e6))
    assert [(each.low, each.high) for each in calm] == [(each.low, each.high) for each in wild]


@pytest.mark.parametrize(("factor", "offset"), [(1e300, 0), (1e-300, 0), (-1, 0), (1, 1e9)])
def test_units_make_no_difference(factor, offset):
    plain = judged(wandering(1), wandering(2)).estimates
    scaled = judged(wandering(1) * factor + offset, wandering(2) * factor + offset).estimates
    assert [each.share for each in scaled] == pytest.approx([each.share for each in plain], rel=1e-2)


def test_a_record_is_forgiven_only_as_far_as_the_reference_s_tail_reaches():
    def with_record(draw, size):
        reference, actual = draw(2000), draw(2000)
        actual[7] = size
        return judged(reference, actual)

    random = np.random.default_rng(3)
    likely = with_record(lambda rows: random.standard_t(4, rows), 70)
    assert likely.has_records
    assert max(each.share for each in likely.estimates) < 1
    assert with_record(lambda rows: random.standard_t(4, rows), 5000).estimates[1].share > 1
    assert with_record(random.standard_normal, 40).estimates[1].share > 1
