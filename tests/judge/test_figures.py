"""The counts, figures and places of a result, however its values are cut into pieces."""

import math

import numpy as np
import pytest
from pieces import ledger, piece, result_of
from rig import verdict

from gaugeblock import Finding
from gaugeblock.judge.piece import Term

ONE = {"absolute": 1}


def test_figures_add_up_over_pieces_and_a_value_at_its_edge_passes():
    first = piece("uv", [[2.0, 2], [4, 4]], [[3.0, 2], [4, 7]])
    second = piece("uv", [[2.0, 2], [4, 4]], [[2.0, 4], [6, 4]], start=2)
    for pieces in ((first, second), (second, first)):
        result = result_of(*pieces, tolerance=ONE)
        assert result.message == "3 of 8 values are out of tolerance, in v (2), u (1)"
        assert (result.compared_values, result.failed_values) == (8, 3)
        assert (result.max_abs_error, result.max_rel_error, result.rms_error, result.tolerance_used) == (3, 1, 1.5, 3)
        assert (result.first_failing_key, result.worst_key, result.worst_component) == ("row 1", "row 1", "v")
        assert [each.message for each in result.findings[1:]] == ["out of tolerance"] * 2
    assert result_of(first, tolerance=ONE).message == "1 of 4 values is out of tolerance, in v (1)"


@pytest.mark.parametrize(("share", "failed"), [(0.5, 0), (1 + 2**-32, 1)])
@pytest.mark.parametrize("more", [{}, {"rule": "max", "relative_floor": 8}])
def test_one_value_of_a_long_piece_is_found_at_its_edge(share, failed, more):
    book, actual = ledger(tolerance={"relative": 0.25, **more}), np.full(10_000, 4.0)
    actual[9_000] -= share
    book.numbers("u", np.full(10_000, 4.0), actual)
    result = book.result("q")
    assert (result.failed_values, result.tolerance_used, result.worst_key) == (failed, share, "u[9000]")
    assert result.first_failing_key == ("u[9000]" if failed else None)


def test_failing_series_are_given_only_for_few_terms_that_fail_late_enough():
    book = ledger(tolerance=ONE, tolerances={"w": {"mse": 1}})
    assert book.failing_series(2) is None
    book.judge(piece("uv", [[0.0, 0]] * 2, [[0.0, 5], [0, 5]]))
    position, series = book.failing_series(2, not_before=1)
    assert (position, [term.name for term in series]) == (1, ["u", "v"])
    assert book.failing_series(1) is book.failing_series(2, not_before=2) is None
    book.judge(piece("v", [[0.0]], [[5.0]]))
    assert book.failing_series(2)[0] == 0
    book.judge(piece("w", [[0.0]], [[0.0]]))
    assert book.failing_series(9) is None


def test_rows_and_other_values_add_up():
    book = ledger()
    for _ in range(2):
        book.count()
        book.rows_paired(3)
        book.rows_unpaired(missing=1, extra=2)
    book.fail("id-mismatch", "a row is missing")
    result = book.result("q")
    assert (result.compared_values, result.failed_values) == (2, 0)
    assert (result.compared_rows, result.missing_rows, result.extra_rows) == (6, 2, 4)
    assert result.message == "2 rows of the reference missing from the actual; 4 rows in the actual alone"


def test_unpaired_rows_speak_only_for_their_own_failure():
    book = ledger()
    book.rows_unpaired(missing=1)
    book.fail("schema-mismatch", "a column is missing")
    assert book.result("q").message == "a column is missing"


def test_values_that_earn_no_pass_are_counted_once_one_fails():
    book = ledger()
    book.numbers("u", [1.5], [1.5])
    with book.uncounted():
        book.numbers("u", [1.5, 2.5], [9.5, 9.5])
    result = book.result("q")
    assert (result.compared_values, result.failed_values) == (3, 2)


def test_of_many_like_differences_only_those_listed_are_described():
    book, described = ledger(), []

    def describe(row):
        described.append(row)
        return f"line {row}", "on", "off"

    for _ in range(2):
        book.fail_each("content-mismatch", "a word differs", "mode", np.arange(30), describe)
    result = book.result("q")
    assert (result.failed_values, described) == (60, list(range(20)))
    assert result.findings[0] == Finding("content-mismatch", "a word differs", "line 0", "mode", "on", "off")


def test_a_note_is_told_once_and_only_where_it_applies():
    def messages(reference, actual, **keys):
        return [each.message for each in result_of(piece("u", [reference], [actual]), **keys).findings]

    summary = "2 of 2 values are out of tolerance, in u (2)"
    remedy = "name the term in 'tolerances' or set 'integers: tolerant' to relax that"
    assert messages([1, 2], [5, 9], tolerance=ONE) == [
        f"{summary}; integers are compared exactly: {remedy}",
        "out of tolerance",
    ]
    assert messages([1, 2], [5, 9])[0] == summary
    assert messages([1, 2], [5.5, 9], tolerance=ONE)[0] == messages([1.5, 2], [5, 9], tolerance=ONE)[0] == summary
    unnamed = result_of(piece([Term("u", is_nameable=False)], [[1]], [[2]]), tolerance=ONE)
    assert unnamed.message.endswith("exactly: set 'integers: tolerant' to relax that")


def test_an_angle_is_shown_on_the_turn_that_it_was_judged_on():
    [finding] = result_of(piece("u", [[358.0]], [[3.0]]), tolerance={"absolute": 1, "period": 360}).findings
    assert (finding.reference, finding.actual, "on the turn that suit" in finding.message) == (358, 363, True)


@pytest.mark.parametrize(("error", "expected", "used"), [(2.0, "pass", 1), (2.5, "tolerance-failure", 1.5625)])
def test_a_mean_squared_error_is_one_verdict_on_the_whole_term(error, expected, used):
    book = ledger(tolerance={"mse": 1})
    book.numbers("u", [0.0, 0.0], [0.0, error])
    book.numbers("u", [0.0, 0.0], [0.0, 0.0])
    fails = expected != "pass"
    assert (book.is_out_of_tolerance(Term("u")), book.worst_position()) == (fails, 1 if fails else None)
    result = book.result("q")
    assert (verdict(result), result.tolerance_used, result.failed_values) == (expected, used, int(fails))
    assert book.result("q").failed_values == result.failed_values
    assert not fails or result.message.endswith("in u (1); the mean squared error of u is 1.56, above 1")


def test_the_term_with_the_worst_mean_squared_error_leads():
    result = result_of(piece("uv", [[0.0] * 3] * 2, [[0.0, 0, 4], [3, 3, 3]]), tolerance={"mse": 1})
    assert (result.worst_component, result.failed_values) == ("v", 4)
    assert verdict(result_of(piece("u", [[0.0]], [[1e-9]]), tolerance={"mse": 0})) == "tolerance-failure"


def test_one_joint_does_not_dilute_the_mean_squared_error_of_another():
    book = ledger(tolerance={"mse": 1})
    book.numbers("u", [0.0], [0.0])
    for actual in ([0.0] * 9, [2.0], [3.0]):
        with book.at_a_joint():
            book.numbers("u", np.zeros(len(actual)), actual)
    result = book.result("q")
    assert (result.tolerance_used, "in u (2)" in result.message) == (9, True)


def test_the_worst_position_is_that_of_the_furthest_term():
    book = ledger(tolerance=ONE, tolerances={"v": {"mse": 1}})
    book.judge(piece("uv", [[0.0, 0]] * 2, [[1.5, 0], [0, 4]]))
    assert book.worst_position() == 1


@pytest.mark.parametrize("gap", [math.nan, math.inf, None])
def test_a_gap_in_the_reference_is_no_peak(gap):
    keys = {"tolerance": {"relative": 0.5, "scale": "peak"}, "nonfinite": "match"}
    result = result_of(piece("u", [[gap, 0.25, 0.0]], [[gap, 0.25, 0.25]]), **keys)
    assert (verdict(result), result.tolerance_used) == ("tolerance-failure", 2)


def test_the_components_of_a_vector_share_a_peak_and_other_vectors_do_not():
    terms = [Term("p_x", vector="p"), Term("u_x", vector="u"), Term("u_y", vector="u")]
    values = piece(terms, [[1000.0], [4.0], [0.0]], [[1000.0], [4.0], [1.0]])
    assert result_of(values, tolerance={"relative": 0.5, "scale": "peak"}).tolerance_used == 0.5


def test_values_that_set_no_peak_leave_it_as_it_is():
    first = piece("u", [[4.0]], [[4.0]])
    later = piece("u", [[100.0, 0.0]], [[100.0, 1.0]], start=1, sets_peak=False, labels=np.zeros(2, int))
    assert result_of(first, later, tolerance={"relative": 0.5, "scale": "peak"}).tolerance_used == 0.5


def test_a_row_agrees_only_if_all_its_values_do():
    book = ledger(tolerance=ONE, tolerances={"w": {"absolute": 2}})
    reference = [[0.0, 0, 0, None, None, 99], [0.0] * 6, [0.0] * 6]
    actual = [[0.0, 5, 0, None, 99, None], [0.0] * 6, [2.0, 0, 5, 0, 0, 0]]
    assert book.assessor.agrees(piece("uvw", reference, actual, start=7)).tolist() == [
        True,
        False,
        False,
        True,
        False,
        False,
    ]
    mixed = piece("uw", [[0.0, 0, 0]], [[2.0, 2, 1]], labels=np.array([0, 1, 0]))
    assert book.assessor.agrees(mixed).tolist() == [False, True, True]


def test_asking_whether_rows_agree_uses_the_peak_so_far_and_does_not_raise_it():
    book = ledger(tolerance={"relative": 0.5, "scale": "peak"})
    book.judge(piece("u", [[4.0]], [[4.0]]))
    small = piece("u", [[0.0, 0, math.nan]], [[2.0, 3, math.nan]])
    assert book.assessor.agrees(piece("u", [[100.0]], [[101.0]])).all()
    assert book.assessor.agrees(small).tolist() == [True, False, True]


@pytest.mark.parametrize(
    "keys",
    [
        {"tolerances": {"v": {"relative": 1, "scale": "peak"}}},
        {"tolerances": {"v": {"up_to_sign": True}}},
        {"unavailable_terms": {"v": "not computed"}},
    ],
)
def test_a_verdict_that_needs_the_ledger_is_not_reached_ahead_of_it(keys):
    values = piece("uv", [[1.5], [1.5]], [[1.5], [1.5]])
    assert ledger().assessor.ahead(values) is not None
    assert ledger(**keys).assessor.ahead(values) is None


def test_a_tolerance_for_a_column_reaches_the_terms_within_it():
    values = piece([Term("xx", within="stress")], [[1.5]], [[2.0]])
    assert verdict(result_of(values, tolerances={"stress": ONE})) == "pass"
