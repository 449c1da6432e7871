"""How the HTML page lays out a result."""

import itertools
import re
import sys

import pytest

from gaugeblock.figures import Axis, PairedLines, Plot
from gaugeblock.render import cells, charts, maps
from gaugeblock.render.axes import Scale
from gaugeblock.render.html import render_html
from gaugeblock.result import Finding, Report, Result


def page(*results):
    return render_html(Report("m", "a", list(results)))


@pytest.mark.parametrize(
    ("low", "high", "labels", "name"),
    [
        (0, 400, "0 100 200 300 400", "u"),
        (-0.73, 0.98, "-0.5 0 0.5", "u"),
        (1.3e-9, 8.8e-9, "2e-9 4e-9 6e-9 8e-9", "u"),
        (101324.9998, 101325.0002, "-0.0002 -0.0001 0 0.0001 0.0002", "u minus 101325"),
        (2.5, 2.5, "2.5", "u"),
    ],
)
def test_ticks_are_round(low, high, labels, name):
    ticks, told = Scale(low, high, 0, 100).ticks("u")
    assert (" ".join(label for _, label in ticks), told) == (labels, name)


def test_any_range_has_a_few_distinct_ticks_within_it():
    ends = [0.0, 5e-324, 1e-300, 0.1, 1.0, 1 + 2**-52, 1.9, 7.0, 123456789.0, 2.0**53, sys.float_info.max]
    for low, high in itertools.combinations(sorted({*ends, *(-end for end in ends)}), 2):
        for whole in (False, True) if low.is_integer() and high.is_integer() else (False,):
            ticks, _ = Scale(low, high, 0, 100).ticks("u", whole=whole)
            assert 1 < len({label for _, label in ticks}) == len(ticks) < 9, (low, high)
            assert all(0 <= place <= 100 for place, _ in ticks), (low, high)


def plot(count, **more):
    ones = [1.0] * count
    return Plot("u", count - 1, list(range(count)), ones, ones, [0.0] * (count - 1) + [1.0], [0.5] * count, **more)


def test_a_line_is_drawn_against_its_axis():
    values, errors = charts.charts(plot(3, axes=[Axis("Step", [0, 50, 400])]))
    ticks = {label: x for x, label in errors.x_ticks}
    assert (values.x_name, values.y_name, errors.worst[0]) == ("Step", "u", ticks["400"])


@pytest.mark.parametrize("latitudes", [[-60, 0, 60], [60, 0, -60]])
def test_a_field_gets_maps_with_north_at_the_top(latitudes):
    field = plot(6, shape=[3, 2], axes=[Axis("lat", latitudes), Axis("lon", [0, 100])])
    _, errors = maps.maps(field, field.shape)
    across, up = ({label: place for place, label in ticks} for ticks in (errors.x_ticks, errors.y_ticks))
    assert up["60"] < up["0"]
    assert errors.worst == pytest.approx((across["100"], up[str(latitudes[-1])]), abs=0.2)
    drawn = page(Result("q", "array", "fail", plots=[field]))
    assert "cells heat3" in drawn
    assert "Reference and actual" not in drawn


def test_findings_have_no_empty_table_and_no_empty_column():
    assert "<table class=" not in page(Result.failure("q", "table", Finding("environment", "it is unreadable")))
    result = Result.failure("q", "assert", Finding("assertion-failure", "too high", "$.e", actual=5))
    assert cells.findings(result) == ([], ["Place", "Actual"], [["$.e", "5"]])


def test_lines_stand_side_by_side_with_what_differs_marked():
    result = Result("q", "text", "fail", excerpts=[[PairedLines(7, "<b> = 1.5 J", 8, "<b> = 1.6 J", True)]])
    assert "<th>7<td>&lt;b&gt; = <mark>1.5</mark> J</td><th>8<td>&lt;b&gt; = <mark>1.6</mark> J</td>" in page(result)


def test_two_thousand_results_all_have_a_row_and_the_closest_passes_lead():
    notes = ["text that matches " + "a long pattern, " * 20 + ": mask"]
    passes = [Result(f"case{n}/stresses", "t", "pass", tolerance_used=n / 2000, unchecked=notes) for n in range(1900)]
    failures = [Result(f"bad{n}", "t", "fail", plots=[plot(400)] * 3) for n in range(100)]
    drawn = page(*passes, *failures)
    assert (len(drawn) < 2_000_000, drawn.count("<tr class=")) == (True, 2000)
    assert re.findall(r"case\d+", drawn)[:2] == ["case1899", "case1898"]
