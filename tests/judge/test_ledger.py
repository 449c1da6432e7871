"""What a comparator can rely on."""

import math

import numpy as np
import pytest
from pieces import ledger
from rig import verdict

from gaugeblock import Finding


@pytest.mark.parametrize(("counted", "expected"), [(0, "nothing-compared"), (1, "pass")])
def test_only_a_counted_value_earns_a_pass(counted, expected):
    book = ledger()
    book.count(counted)
    for _ in range(2):
        with book.uncounted():
            book.numbers("u", [1.5], [1.5])
            book.count(2)
    assert (verdict(result := book.result("q")), result.compared_values, result.quantity) == (expected, counted, "q")


def test_numbers_of_unlike_length():
    (book := ledger()).numbers("u", [1.5], [1.5, 2.5])
    assert book.result("q").findings == [Finding("schema-mismatch", "the shapes of u differ", "u", "u", "(1,)", "(2,)")]


def test_findings_say_where_and_what():
    book = ledger(tolerance={"absolute": 0.25})
    book.numbers("u", [1.0, 2.0, 3.0], [1.0, math.inf, 3.5], place=lambda n: f"node {n}")
    book.numbers("n", [7], [8])
    book.fail("content-mismatch", "a label differs", "line 3", "name", "a", "b", values=1)
    result = book.result("q")
    assert [(f.classification, f.place, f.component, f.reference, f.actual, f.allowed) for f in result.findings] == [
        ("nonfinite-result", "node 1", "u", 2.0, "inf", None),
        ("content-mismatch", "line 3", "name", "a", "b", None),
        ("tolerance-failure", "n[0]", "n", 7, 8, 0),
        ("tolerance-failure", "node 2", "u", 3.0, 3.5, 0.25),
    ]
    assert ["integers are compared exactly" in each.message for each in result.findings] == [False, False, True, False]
    assert (result.failed_values, result.worst_key, result.lost) == (4, "n[0]", ["finite numbers"])


@pytest.mark.parametrize("count", [1, 20, 45])
def test_many_findings_are_counted_and_few_are_listed(count):
    book = ledger()
    for n in range(count):
        book.fail("assertion-failure", "too low", str(n), "u", values=1)
    result = book.result("q")
    assert (result.failed_values, len(result.findings), result.worst_key, result.worst_component) == (
        count,
        min(count, 20),
        "0",
        "u",
    )
    assert result.findings[0] == Finding("assertion-failure", "too low", "0", "u")


@pytest.mark.parametrize(
    ("actual", "expected"), [(complex(math.nan, 1), "pass"), (complex(math.nan, 2), "nonfinite-result")]
)
def test_both_parts_of_a_complex_nan_must_match(actual, expected):
    (book := ledger(nonfinite="match")).numbers("u", [1j, complex(math.nan, 1)], [1j, actual])
    assert verdict(book.result("q")) == expected


def test_a_later_call_continues_its_term():
    book = ledger()
    book.numbers("u", [1.5, 2.5, 3.5], [1.5, 2.5, 9.5])
    book.numbers("u", [4.5], [4.5])
    book.numbers("u", [4.5, 5.5], [14.5, 5.5])
    result = book.result("q")
    assert (result.first_failing_key, result.worst_key) == ("u[2]", "u[4]")


def test_a_mask_on_both_sides_hides_its_values_and_counts_for_nothing():
    book = ledger()
    book.numbers("u", np.ma.array([[1.5, 2.5]], mask=[[0, 1]]), np.ma.array([[1.5, math.nan]], mask=[[0, 1]]))
    assert (verdict(result := book.result("q")), result.compared_values, result.worst_key) == ("pass", 1, "u[0,0]")
