import math
import re

import numpy as np
import pytest
from rig import verdict, write
from series import table, wandering

from gaugeblock.commands.report import read_report

ROWS = 3000
STEPS = np.arange(ROWS) * 10
ONE, OTHER = wandering(1), wandering(2)


@pytest.fixture
def check(rig):
    def checked(reference, actual, /, **keys):
        sides = (side if isinstance(side, str) else table(temp=side) for side in (reference, actual))
        return rig.check(*sides, kind="statistics", **keys)

    return checked


def with_value(values, row, value):
    changed = np.array(values, object)
    changed[row] = value
    return changed


def test_another_seed_of_another_length_passes_and_says_what_it_would_catch(check, rig):
    result = check(ONE, wandering(2, 2000))
    assert verdict(result) == "pass"
    assert [(each.term, each.measure) for each in result.estimates] == [("temp", "mean"), ("temp", "std")]
    mean, std = result.estimates
    assert (mean.reference, std.reference) == pytest.approx((ONE.mean(), ONE.std()))
    assert mean.independent_samples == pytest.approx((ROWS / 9, 2000 / 9), rel=0.5)
    assert result.tolerance_used == max(mean.share, std.share)
    for sign in (1, -1):
        shifted = check(ONE, wandering(2, 2000) + sign * mean.smallest_shift)
        assert (verdict(shifted), shifted.compared_values, shifted.failed_values) == ("tolerance-failure", 2, 1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"mean": 0.715}, "the mean of temp is .* higher"),
        ({"spread": 0.03}, "the std of temp is .* higher"),
        ({"spread": 0.012}, "the std of temp is .* lower"),
        ({"spread": 20.0}, "the std of temp"),
        ({"spread": 0.0}, "the std of temp"),
    ],
)
def test_another_process_fails(check, change, words):
    result = check(ONE, wandering(2, **change))
    assert verdict(result) == "tolerance-failure"
    assert re.match(words, result.message)
    assert abs(result.findings[0].actual - result.findings[0].reference) > result.findings[0].allowed


def test_one_wild_value_fails(check):
    assert verdict(check(ONE, with_value(OTHER, 99, 3.0))) == "tolerance-failure"


def test_one_wild_value_in_the_reference_buys_no_allowance(check):
    for measures in (["mean"], ["mean", "std"]):
        assert verdict(check(with_value(ONE, 99, 1e4), OTHER + 1, measures=measures)) == "nothing-compared"


def test_the_largest_numbers_leave_a_sound_report(check):
    assert verdict(check(ONE * 1e308, OTHER * 1e308, tolerance={"relative": 10})) == "pass"
    assert verdict(check(ONE * 1e308, OTHER * -1.7e308)) == "tolerance-failure"


def test_measures_choose_the_figures(check):
    result = check(ONE, wandering(2, spread=0.03), measures="mean")
    assert (verdict(result), result.unchecked) == ("pass", ["each column's std: not among the measures"])
    assert verdict(check(ONE, OTHER + 5, measures=["std"])) == "pass"


def test_a_tolerance_comes_on_top(check):
    assert verdict(check(ONE, OTHER + 0.03, tolerance={"relative": 0.04})) == "pass"
    assert verdict(check(ONE, OTHER + 0.05, tolerance={"relative": 0.04})) == "tolerance-failure"
    assert verdict(check(ONE, OTHER + 0.05, tolerances={"te*": {"absolute": 0.05}})) == "pass"
    assert verdict(check(ONE, wandering(2, spread=0.03), tolerance={"relative": 0.04})) == "tolerance-failure"


def test_false_alarms_are_shared_among_all_the_figures(check):
    alone = check(ONE, OTHER, false_alarms=0.001).estimates[0].high
    sides = table(temp=ONE, u=wandering(3)), table(temp=OTHER, u=wandering(4))
    assert check(*sides, false_alarms=0.002).estimates[0].high == alone
    assert check(*sides).estimates[0].high > alone


@pytest.mark.parametrize(
    "keys",
    [{"false_alarms": 0}, {"measures": []}, {"measures": ["mean", "mean"]}, {"measures": ["mode"]}]
    + [{"tolerance": {key: 1}} for key in ("mse", "ulps", "period")]
    + [{"key_columns": ["temp"]}, {"value_columns": ["temp"], "ignore_columns": ["temp"]}],
    ids=str,
)
def test_keys_that_make_no_sense_are_refused(rig, keys):
    rig.pair("a.csv", table(temp=ONE), table(temp=OTHER)).contract(kind="statistics", reference="a.csv", **keys)
    rig.run("verify").expect(2, "metadata.json:1")


@pytest.mark.parametrize("rows", [(150, 150), (ROWS, 150), (ROWS, 5), (1, ROWS), (20, 20)])
def test_too_short_a_run_proves_nothing_and_the_advised_length_is_enough(check, rows):
    result = check(wandering(1, rows[0]), wandering(2, rows[1]), tolerance={"absolute": 10})
    assert verdict(result) == "nothing-compared"
    if rows[0] >= 150:
        advised = int(re.search(r"times as long \(([\d,]+) rows", result.message)[1].replace(",", ""))
        assert advised < ROWS
        assert verdict(check(wandering(1, max(advised, rows[0])), wandering(2, advised))) == "pass"


def test_a_copy_of_too_short_a_run_proves_nothing_either(check):
    assert verdict(check(ONE[:100], ONE[:100])) == "nothing-compared"


def test_an_actual_that_drifts_or_is_stuck_fails_though_its_figures_agree(check):
    assert "drifts or is stuck" in check(ONE, np.sort(OTHER)).message
    assert "is stuck" in check(ONE, np.full(ROWS, 0.7), measures=["mean"]).message


@pytest.mark.parametrize("measures", [["mean"], ["mean", "std"]], ids=str)
def test_a_frozen_stretch_fails_unless_the_reference_has_its_like(check, measures):
    frozen = with_value(OTHER, slice(-100, None), 0.7)
    assert "keeps one value for 100 rows" in check(ONE, frozen, measures=measures).message
    assert verdict(check(with_value(ONE, slice(50), 0.7), frozen, measures=measures)) == "pass"


@pytest.mark.parametrize("keys", [{}, {"value_columns": ["temp"]}], ids=str)
@pytest.mark.parametrize(
    ("steps", "high", "expected"),
    [
        (STEPS[:1500], None, "pass"),
        (STEPS[:1500], 14_000, "pass"),
        (STEPS[:1500], 25_000, "id-mismatch"),
        (STEPS + 5000, None, "id-mismatch"),
        (STEPS * 100, None, "id-mismatch"),
        (np.minimum(STEPS, 5000), None, "id-mismatch"),
        (np.delete(STEPS, slice(900, 1000)), None, "id-mismatch"),
    ],
    ids=range(7),
)
def test_the_window_s_axis_must_reach_its_bounds_at_the_same_interval(check, keys, steps, high, expected):
    sides = table(step=STEPS, temp=ONE), table(step=steps, temp=OTHER[: len(steps)])
    assert verdict(check(*sides, window={"step": [1000, high]}, **keys)) == expected
    assert verdict(check(*sides, window={"step": [1000, high]}, ignore_columns=["step"], **keys)) == "pass"


@pytest.mark.parametrize(("stretch", "expected"), [(1.1, "pass"), (2, "id-mismatch")])
def test_an_uneven_axis_is_held_to_its_mean_interval(check, stretch, expected):
    ours, theirs = np.random.default_rng(1).uniform(0.5, 1.5, (2, ROWS)).cumsum(axis=1)
    sides = table(t=ours, temp=ONE), table(t=theirs * stretch, temp=OTHER)
    assert verdict(check(*sides, window={"t": [10, None]})) == expected


def test_accept_refuses_a_much_shorter_run(check, rig):
    check(ONE, OTHER[:1000] + 1)
    rig.accept().expect(2, "2000 of its 3000 rows", "--allow-loss")
    rig.accept("--allow-loss").expect(0)


def test_one_column_does_not_vouch_for_another(check):
    sides = (table(temp=wandering(seed), slow=wandering(seed, memory=0.9999)) for seed in (1, 2))
    result = check(*sides)
    assert (verdict(result), "of slow" in result.message) == ("nothing-compared", True)


def test_a_window_cuts_off_the_start(check):
    start = 0.5 * np.exp(-np.arange(ROWS) / 5)
    sides = table(step=STEPS, temp=ONE + start), table(step=STEPS + 5, temp=OTHER + start)
    assert "cut off its start with a 'window'" in check(*sides, value_columns="temp").message
    assert "'window'" in " ".join(check(ONE, OTHER + start).hints)
    result = check(*sides, window={"step": [1000, None]})
    assert (verdict(result), result.compared_rows, result.hints) == ("pass", ROWS - 100, [])
    assert "outside the window on step" in " ".join(result.unchecked)
    assert verdict(check(*sides, window={"step": [1e9, None]})) == "nothing-compared"
    assert verdict(check(*sides, window={"step": [29_991, None]})) == "nothing-compared"
    assert verdict(check(*sides, window={"stpe": [0, None]})) == "schema-mismatch"


def test_a_window_s_column_is_measured_unless_it_is_an_axis(check):
    assert verdict(check(ONE, OTHER + 0.02, window={"temp": [0, 1]})) == "tolerance-failure"


def test_a_clock_that_nobody_names_is_compared_row_by_row(check):
    reference = table(step=STEPS, temp=ONE)
    result = check(reference, table(step=STEPS[:2000], temp=OTHER[:2000]))
    assert (verdict(result), result.unchecked) == ("pass", ["column step beyond the shorter run: it is a clock"])
    result = check(reference, table(step=STEPS * 2, temp=OTHER))
    assert verdict(result) == "tolerance-failure"
    assert any("as a clock" in hint for hint in result.hints)
    assert verdict(check(reference, table(step=STEPS * 2, temp=OTHER), ignore_columns="step")) == "pass"
    assert verdict(check(reference, table(step=[*STEPS, *STEPS], temp=[*OTHER, *ONE]))) == "content-mismatch"


def test_a_clock_earns_no_pass(check):
    assert verdict(check(STEPS, STEPS)) == "nothing-compared"
    assert verdict(check(STEPS, STEPS, value_columns="temp")) == "nothing-compared"


def test_a_constant_is_held_in_every_row(check):
    volume = np.full(ROWS, 320.1)
    reference, slipped = table(temp=ONE, v=volume), table(temp=OTHER, v=with_value(volume, 2500, 320.11))
    assert verdict(check(reference, table(temp=OTHER[:999], v=volume[:999]))) == "pass"
    assert check(reference, slipped).worst_key == "row 2501"
    assert verdict(check(reference, slipped)) == "tolerance-failure"
    assert verdict(check(reference, slipped, tolerances={"v": {"absolute": 0.1}})) == "pass"
    assert verdict(check(volume, volume[:3])) == "nothing-compared"


def test_text_must_be_one_word_or_be_left_out(check):
    liquid = ["liquid"] * ROWS
    reference, mixed = table(temp=ONE, phase=liquid), table(temp=OTHER, phase=with_value(liquid, -1, "solid"))
    assert verdict(check(reference, table(temp=OTHER, phase=liquid))) == "pass"
    assert verdict(check(reference, mixed)) == "content-mismatch"
    assert verdict(check(mixed, mixed)) == "nothing-compared"
    assert verdict(check(mixed, mixed, ignore_columns="phase")) == "pass"
    assert verdict(check(ONE, with_value(OTHER, 2900, "lost"))) != "pass"


def test_units_must_agree(check):
    sides = table(temp=ONE, unit=["K"] * ROWS), table(temp=OTHER, unit=["C"] * ROWS)
    assert verdict(check(*sides, value_columns="temp", unit_column="unit")) == "unit-or-coordinate-mismatch"
    kelvin, celsius = (table(t=["[s]", *STEPS], temp=[unit, *ONE]) for unit in ("[K]", "[C]"))
    assert verdict(check(kelvin, kelvin)) == "pass"
    assert verdict(check(kelvin, celsius)) == "unit-or-coordinate-mismatch"


@pytest.mark.parametrize("nonfinite", ["fail", "match", "match-all"])
@pytest.mark.parametrize("value", [math.nan, math.inf, "NA", "*****"])
def test_what_is_no_number_fails_wherever_it_is(check, nonfinite, value):
    for row in (5, 2900):
        sides = ONE[:2000], with_value(OTHER, row, value)
        assert verdict(check(*sides, nonfinite=nonfinite)) == "nonfinite-result"
        assert verdict(check(*sides[::-1], nonfinite=nonfinite)) == "nonfinite-result"


def test_gaps_match_only_in_the_same_rows(check):
    sides = with_value(ONE, 0, math.nan), with_value(OTHER, 0, math.nan)
    assert verdict(check(*sides)) == "nonfinite-result"
    assert verdict(check(*sides, nonfinite="match")) == "pass"
    late = table(temp=ONE, u=with_value(OTHER, slice(2000), math.nan))
    never = table(temp=OTHER[:2000], u=[math.nan] * 2000)
    assert verdict(check(late, never, nonfinite="match-all")) == "nonfinite-result"


def test_every_column_is_accounted_for(check):
    both = table(temp=ONE, press=wandering(3))
    assert verdict(check(both, OTHER)) == verdict(check(OTHER, both)) == "schema-mismatch"
    assert verdict(check(ONE, OTHER, value_columns=["tmep"])) == "schema-mismatch"
    assert verdict(check(ONE, OTHER, ignore_columns=["tmep"])) == "upstream-contract"
    assert check(both, OTHER, value_columns="temp").unchecked == ["column press: not among the value columns"]
    assert verdict(check(ONE, table(T=OTHER), rename={"T": "temp"})) == "pass"
    assert verdict(check(ONE, "temp\n")) == "nothing-compared"


def test_the_lines_around_the_table_are_compared(check):
    def log(seed, rows, end="# finished\n"):
        return f"# seed {seed}\n" + table(step=STEPS[:rows], temp=wandering(seed, rows)) + end

    assert verdict(check(log(1, 3000), log(2, 2000))) != "pass"
    assert verdict(check(log(1, 3000), log(2, 2000), mask=[r"seed \d+"])) == "pass"
    assert verdict(check(log(1, 3000), log(2, 2000), compare_preamble=False)) == "pass"
    assert verdict(check(log(1, 3000), log(2, 2000, "# lost atoms\n"), compare_preamble=False)) == "content-mismatch"


def test_the_parts_of_a_restart_are_one_series(check, rig):
    write(rig.out / "b.csv", table(step=STEPS[1499:], temp=OTHER[1499:]))
    sides = table(step=STEPS, temp=ONE), table(step=STEPS[:1500], temp=OTHER[:1500])
    result = check(*sides, actual=["a.csv", "b.csv"], overlap=1)
    assert verdict(result) == "pass"
    assert result.estimates[0].actual == pytest.approx(OTHER.mean())


def test_an_interval_that_differs_is_hinted_at(check):
    assert "same interval" in " ".join(check(ONE, wandering(2, memory=0.98, mean=0.72)).hints)


def test_accept_stores_the_actual_and_a_saved_report_keeps_the_figures(check, rig):
    result = check(ONE, OTHER + 1)
    rig.run("verify", "--report-json", "report.json").expect(1)
    assert read_report(rig.root / "report.json").quantities[0].estimates == result.estimates
    rig.accept().expect(0)
    assert (rig.ref / "a.csv").read_text() == table(temp=OTHER + 1)


def test_audit_gives_the_smallest_shift_and_calls_a_wide_tolerance_weak(check, rig):
    shift = check(ONE, OTHER).estimates[0].smallest_shift
    rig.cli("audit", "--metadata", rig.metadata).expect(
        0, "OK q", f"catches a shift of {shift:.2g} in its mean", "1 term audited, 0 weak"
    )
    check(ONE, OTHER, tolerance={"absolute": 0.05})
    rig.cli("audit", "--metadata", rig.metadata).expect(1, "WEAK q", "would pass if its std were zero")
    check(ONE[:100], OTHER)
    rig.cli("audit", "--metadata", rig.metadata).expect(1, "ERROR q", "times as long")


@pytest.mark.parametrize("noise", [0, 1e-7, 1e-5, 1e-4])
@pytest.mark.parametrize("levels", [(-1.0, 1.0), (0.3, 1.1), (-0.3, 0.4)])
def test_a_two_level_signal_is_held_to_its_amplitude(check, levels, noise):
    def signal(seed, gain=1.0):
        random, middle = np.random.default_rng(seed), np.mean(levels)
        return middle + gain * (random.permutation(np.repeat(levels, 500)) - middle) + random.normal(0, noise, 1000)

    for seed in range(3):
        assert verdict(check(signal(seed), signal(seed + 10))) == "pass"
        assert verdict(check(signal(seed), signal(seed + 10, gain=1.5))) == "tolerance-failure"
