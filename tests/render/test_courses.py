"""Series whose rows do not pair, in the reports."""

import re

import pytest

from gaugeblock.figures import Course, Courses, Estimate
from gaugeblock.render import courses
from gaugeblock.render.html import render_html
from gaugeblock.render.junit import render_junit
from gaugeblock.render.markdown import render_markdown
from gaugeblock.render.text import render_text
from gaugeblock.result import Finding, Report, Result

NAME = "<script>temp"
BOTH = Courses(NAME, Course(200, [0.0, 1.0], [3.0, 4.0], 2.0, 0.25), Course(100, [1.0, 1.0], [4.0, 3.0], 3.0, 0.125))


def report(actual):
    estimate = Estimate(NAME, "mean", 2.0, actual, 1.5, 2.5, 0.0, 0.75, (120.0, 60.0))
    result = Result("q", "statistics", "pass", estimates=[estimate], courses=[BOTH])
    if estimate.share > 1:
        result.add(Finding("tolerance-failure", "too high"))
    return Report("ref", "out", [result])


@pytest.mark.parametrize("actual", [2.1, 3.0])
@pytest.mark.parametrize("render", [render_text, render_markdown, render_junit, render_html])
def test_every_report_gives_the_smallest_shift_of_a_pass_and_of_a_failure(render, actual):
    assert re.search(r"(mean|shift of) 0(\.|&#46;)75", render(report(actual)))


@pytest.mark.parametrize("actual", [2.1, 3.0])
def test_the_page_draws_both_series_and_keeps_their_name_as_text(actual):
    page = render_html(report(actual))
    assert all(f'class="{part} {side}"' in page for part in ("course", "band", "mean") for side in ("ours", "theirs"))
    assert NAME not in page
    assert ('<text class="fail"' in page) == (actual == 3.0)


def test_means_and_bands_lie_where_the_axis_says():
    chart = courses.chart(BOTH)
    height = {float(label): y for y, label in chart.y_ticks}
    lines = dict(chart.paths)
    top, bottom = map(float, re.fullmatch(r"M\d+ (.+)H\d+V(.+)H\d+z", lines["band ours"]).groups())
    assert f" {height[2.0]:g}H" in lines["mean ours"]
    assert (top + bottom) / 2 == pytest.approx(height[2.0], abs=0.1)
    assert bottom - top == pytest.approx((height[0.0] - height[4.0]) / 4, abs=0.2)


def test_a_failing_figure_lies_outside_its_bar():
    [passing], [failing] = (courses.bars(report(actual).quantities[0], NAME) for actual in (2.1, 3.0))
    assert passing.low < passing.reference < passing.actual < passing.high
    assert failing.low < failing.reference < failing.high < failing.actual
