"""Values that are no finite number, and comparisons that have no number at all."""

import math

import numpy as np
import pytest
from pieces import ledger, piece, result_of
from rig import verdict

from gaugeblock.numerals import STARS_BITS

NAN = math.nan
STARS = np.uint64(STARS_BITS).view(float)


@pytest.mark.parametrize(
    ("reference", "actual", "shown"),
    [(STARS, NAN, ("*****", "nan")), (NAN, STARS, ("nan", "*****")), (STARS, STARS, ("*****", "*****"))],
)
def test_stars_match_nothing(reference, actual, shown):
    [finding] = result_of(piece("u", [[1.5, reference]], [[1.5, actual]]), nonfinite="match").findings
    assert (finding.classification, (finding.reference, finding.actual)) == ("nonfinite-result", shown)


def test_gaps_that_fail_are_counted_and_lose_the_numbers_that_they_replace():
    result = result_of(*(piece("u", [[1.5, NAN, 2.5]], [[NAN, NAN, 2.5]], start=start) for start in (0, 3)))
    assert (result.compared_values, result.failed_values, result.lost) == (6, 4, ["finite numbers"])


def test_only_a_mask_on_both_sides_is_told_as_excused():
    def unchecked(reference, actual, **more):
        return result_of(piece("u", [reference], [actual], **more), nonfinite="match").unchecked

    told = ["values marked as missing (u): both sides have the same gaps"]
    assert unchecked([1.5, None], [1.5, None], missing_is_marked=True) == told
    assert unchecked([1.5, None], [1.5, 2.5], missing_is_marked=True) == []
    assert unchecked([1.5, None], [1.5, None]) == []


def test_a_term_with_no_number_fails_or_is_told_as_left_out():
    values = piece("uv", [[1.5], [NAN]], [[1.5], [NAN]])
    assert result_of(values, nonfinite="match").message == (
        "no number to compare in v; if that is intended, list it under 'unavailable_terms'"
    )
    result = result_of(values, nonfinite="match-all")
    assert (verdict(result), result.unchecked) == (
        "pass",
        ["v: no number on either side, under 'nonfinite: match-all'"],
    )
    assert [each.classification for each in result_of(values).findings] == ["nonfinite-result"]


def test_only_files_that_are_empty_may_be_allowed_to_be():
    assert "set 'allow_empty: true'" in result_of().message
    assert verdict(result_of(allow_empty=True)) == "pass"
    result = result_of(piece("u", [[NAN]], [[NAN]]), allow_empty=True, nonfinite="match-all")
    assert (verdict(result), "is left out" in result.message) == ("nothing-compared", True)


def test_content_is_a_counted_value_or_what_a_comparator_saw():
    empty, counted, seen = ledger(), ledger(), ledger()
    counted.count()
    seen.saw_content()
    assert [each.has_content for each in (empty, counted, seen)] == [False, True, True]


def test_an_unavailable_term_must_be_there_and_hold_no_number():
    keys = {"unavailable_terms": {"v": "not computed"}}
    assert result_of(piece("uv", [[1.5], [NAN]], [[1.5], [NAN]]), **keys).unchecked == ["v: not computed"]
    assert "but it holds a number" in result_of(piece("uv", [[1.5], [NAN]], [[1.5], [0]]), **keys).message
    assert "'v' must still be present" in result_of(piece("u", [[1.5]], [[1.5]]), **keys).message
