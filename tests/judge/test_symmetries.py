"""`period` and `up_to_sign`, and the hints at them."""

import json

import numpy as np
import pytest
from pieces import ledger, piece, result_of
from rig import verdict

from gaugeblock.judge.piece import Term
from gaugeblock.kinds.array import slabs

MODES = np.array([[0.6, 0.8, 0.1], [0.8, -0.6, 0.3], [0.2, 0.4, -0.9]])
FLIPS = {
    "none": (1, {False, True, "columns", "rows"}),
    "all": (-1, {True, "columns", "rows"}),
    "a column": (np.array([1, -1, 1]), {"columns"}),
    "a row": (np.array([[1], [-1], [1]]), {"rows"}),
    "a value": (np.where(MODES == 0.3, -1, 1), set()),
}


def lines(matrix, separator):
    return "".join(separator.join(map(str, row)) + "\n" for row in matrix.tolist())


WRITERS = {
    "array": ("a.npy", np.save),
    "tree": ("a.json", lambda path, matrix: path.write_text(json.dumps({"n": 0.5, "modes": matrix.tolist()}))),
    "text": ("a.log", lambda path, matrix: path.write_text("modes\n" + lines(matrix, " "))),
    "table": ("a.csv", lambda path, matrix: path.write_text("a,b,c\n" + lines(matrix, ","))),
}


def compared(rig, kind, reference, actual, **tolerance):
    name, write = WRITERS[kind]
    write(rig.ref / name, np.asarray(reference))
    write(rig.out / name, np.asarray(actual))
    return rig.result(kind=kind, reference=name, tolerance={"absolute": 1e-6, **tolerance})


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("flip", FLIPS)
def test_a_whole_vector_flips_or_nothing_does(rig, kind, flip):
    signs, expected = FLIPS[flip]
    if kind == "table" and flip == "a column":  # each column is a term
        expected = {True, "columns"}
    choices = (False, True, "columns", "rows")
    results = {choice: compared(rig, kind, MODES, MODES * signs, up_to_sign=choice) for choice in choices}
    assert {choice for choice, result in results.items() if result.result == "pass"} == expected
    for choice in expected:
        assert any("up_to_sign" in line for line in results[choice].unchecked) == (flip != "none")


@pytest.mark.parametrize("kind", WRITERS)
def test_a_single_value_never_flips(rig, kind):
    row = np.array([[0.5, 1.5, 2.5]])
    assert verdict(compared(rig, kind, row, -row, up_to_sign="columns")) == "tolerance-failure"


EITHER_SIGN = {"absolute": 1e-6, "up_to_sign": True}


@pytest.mark.parametrize("gap", [np.nan, None])
def test_a_gap_is_no_company_for_a_single_value_and_has_no_say(gap):
    def under(reference, actual):
        values = piece("u", [[*reference, gap]], [[*actual, gap]])
        return verdict(result_of(values, tolerance=EITHER_SIGN, nonfinite="match"))

    assert under([1.5], [-1.5]) == "tolerance-failure"
    assert under([0.01, 0.02], [-0.01, -0.02]) == "pass"


@pytest.mark.parametrize(
    ("reference", "actual"),
    [
        ([1, 2], [-1, -2]),
        ([2**62, 1], [-(2**62), -1]),
        (np.int16([128, 1]), np.int8([-128, -1])),
        (np.uint64([2**63, 1]), np.int64([-(2**63), -1])),
        ([-1, -2], np.uint8([1, 2])),
        ([1j, 2j], [-1j, -2j]),
        ([-1.5, -2.5], [1.5, 2.5]),
        ([1e300, 1e300, 1e-300], [-1e300, -1e300, -1e-300]),
    ],
)
def test_every_type_of_number_flips_exactly(reference, actual):
    (book := ledger(tolerances={"u": {"up_to_sign": True}})).numbers("u", reference, actual)
    result = book.result("q")
    assert (verdict(result), result.unchecked) == ("pass", ["the sign of u: up_to_sign"])


def test_a_wild_value_does_not_choose_the_sign():
    for reference, actual in (([1.0, 1, 1], [1.0, 1, -1e6]), ([1.0, 1, -1e6], [1.0, 1, 1])):
        result = result_of(piece("u", [reference], [actual]), tolerance=EITHER_SIGN)
        assert (result.failed_values, result.unchecked) == (1, [])


def test_small_values_and_zeros_keep_their_sign():
    for values in ([0.0, 0.0], [0.01, 0.02]):
        result = result_of(piece("u", [values], [values]), tolerance=EITHER_SIGN)
        assert (verdict(result), result.unchecked) == ("pass", [])


def test_the_components_of_a_vector_flip_together_and_other_vectors_apart():
    terms = [Term("u_x", vector="u"), Term("u_y", vector="u"), Term("w_x", vector="w")]
    reference = np.array([[2.5, 3.5], [0.5, 1.5], [4.5, 5.5]])

    def under(*signs):
        return result_of(piece(terms, reference, reference * np.c_[list(signs)]), tolerance=EITHER_SIGN)

    assert (verdict(under(-1, -1, 1)), under(-1, -1, 1).unchecked) == ("pass", ["the sign of u: up_to_sign"])
    assert verdict(under(-1, 1, 1)) == "tolerance-failure"


def test_nothing_flips_at_a_joint_nor_among_values_that_stand_alone():
    flipped = [[1.5, 2.5]], [[-1.5, -2.5]]
    book = ledger(tolerance=EITHER_SIGN)
    with book.at_a_joint():
        book.judge(piece("u", *flipped))
    book.judge(piece("v", *flipped))
    book.judge(piece("w", *flipped, stands_alone=True))
    assert {each.component for each in book.result("q").findings} == {"u", "w"}


def test_each_vector_settles_its_own_sign_over_many_slabs(rig, monkeypatch):
    monkeypatch.setattr(slabs, "SLAB_VALUES", 2)
    modes = np.array([[1e-9, 0.5], [1.5, 1.5], [2.5, 2.5]])
    assert verdict(compared(rig, "array", modes, modes * [[1, 1], [-1, 1], [-1, 1]], up_to_sign="columns")) == "pass"
    rows = np.arange(40.0, 0, -1).reshape(20, 2) ** 4
    result = compared(rig, "array", rows, rows * np.c_[[1, -1] * 10], up_to_sign="rows")
    assert (verdict(result), len(result.unchecked)) == ("pass", 1)
    assert compared(rig, "array", rows, rows + 1e-7, up_to_sign="rows").unchecked == []


def test_a_sign_holds_for_the_whole_of_a_long_term(rig, monkeypatch):
    monkeypatch.setattr(slabs, "SLAB_VALUES", 4)
    vector = np.array([1e-9] * 4 + [1.5] * 8)
    half, noisy = vector * np.repeat([1, 1, -1], 4), vector * np.repeat([1, -1, -1], 4)
    assert verdict(compared(rig, "array", vector, half, up_to_sign=True)) == "tolerance-failure"
    assert (
        verdict(compared(rig, "array", vector + 1, (vector + 1) * np.repeat([1, -1, -1], 4), up_to_sign=True)) != "pass"
    )
    assert verdict(compared(rig, "array", vector, noisy, up_to_sign=True)) == "pass"


@pytest.mark.parametrize("kind", ["array", "tree"])
def test_each_matrix_of_a_stack_has_its_own_columns(rig, kind):
    stack = np.array([MODES, MODES])
    signs = np.array([[[1, -1, 1]], [[-1, 1, 1]]])
    assert verdict(compared(rig, kind, stack, stack * signs, up_to_sign="columns")) == "pass"


@pytest.mark.parametrize("kind", WRITERS)
def test_an_error_is_measured_around_the_circle(rig, kind):
    angles = np.array([[359.9999999, 0.5, 180.5]])
    result = compared(rig, kind, angles, [[1e-7, 720.5, -179.5]], period=360)
    assert (verdict(result), result.max_abs_error) == ("pass", pytest.approx(2e-7, rel=1e-3))
    assert verdict(compared(rig, kind, angles, [[1e-7, 180.5, 180.5]], period=360)) == "tolerance-failure"
    assert verdict(compared(rig, kind, angles, [[1e300, 0.5, 180.5]], period=360)) == "tolerance-failure"
    assert verdict(compared(rig, kind, angles, [[np.inf, 0.5, 180.5]], period=360)) == "nonfinite-result"


def test_a_tolerance_that_spans_the_circle_is_refused(rig):
    rig.contract(reference="a.csv", tolerance={"absolute": 180, "period": 360})
    rig.run("verify").expect(2, "nothing could fail")


@pytest.mark.parametrize(
    ("reference", "actual", "advice"),
    [
        (MODES, -MODES, "up_to_sign: true"),
        (MODES, MODES * [1, -1, 1], "up_to_sign: columns"),
        (MODES, MODES * [[1], [-1], [1]], "up_to_sign: rows"),
        ([179.9999999, 10.5, -20.5], [-180.0, 10.5, -20.5], "period: 360"),
        ([0.25, 3.5, 7.75, 0.125, 8.125], [8.25, 3.5, -0.25, 8.125, 0.125], "period: 8"),
        (MODES, MODES * FLIPS["a value"][0], None),
        (MODES, -1.02 * MODES, None),
        ([1.5, 2.5, 3.5], [1.5, 2.5, 9.5], None),
    ],
)
def test_a_hint_names_the_key_only_where_it_explains_the_failure(rig, reference, actual, advice):
    hints = " ".join(compared(rig, "array", reference, actual).hints)
    assert advice in hints if advice else ("up_to_sign" not in hints and "period" not in hints)
