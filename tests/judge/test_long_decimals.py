"""Decimals with more digits than a double stay Python's own, and must not trip what works in floats."""

from decimal import Decimal

import pyarrow as pa
import pytest

from gaugeblock import assert_matches


def table(factor=1, offset=0, tail="1e-20"):
    return pa.table({"x": [Decimal(factor * n + offset) + Decimal(tail) for n in range(1, 13)]})


@pytest.mark.parametrize(
    ("actual", "hint"), [(table(factor=3), "3 times the reference"), (table(offset=5), "constant offset of 5")]
)
def test_a_failure_gets_its_hint(actual, hint):
    with pytest.raises(AssertionError, match=hint):
        assert_matches(table(), actual, relative=1e-6)


def test_they_can_be_the_axis_of_a_window():
    assert_matches(table(), table(), window={"x": "last"})
    assert_matches(table(), table(tail="0"), window={"x": "last"}, relative=1e-6)
    with pytest.raises(AssertionError, match="end at another x"):
        assert_matches(table(), table(offset=1, tail="0"), window={"x": "last"}, relative=1e-6)
