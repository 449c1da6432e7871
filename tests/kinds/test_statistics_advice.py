"""The contract that is advised for a chaotic table must work, and must be advised for nothing else."""

import json
import re

import numpy as np
import pytest
from rig import verdict
from series import lorenz, table

ROWS = 6000
STEPS = np.arange(ROWS) * 10
CLOSE = {"absolute": 1e-4}
REFERENCE = lorenz()


def advice(rig, actual, reference=REFERENCE, **keys):
    result = rig.check(table(step=STEPS, **reference), table(step=STEPS, **actual), **{"tolerance": CLOSE, **keys})
    assert result.result == "fail"
    found = (re.search(r"(?:window|comparison): (\{.*)", hint) for hint in result.hints)
    return [json.loads(match[1]) for match in found if match]


@pytest.mark.parametrize("keys", [{}, {"key_columns": ["step"]}, {"value_columns": ["x", "z"]}], ids=str)
def test_the_advised_contract_passes_round_off_and_fails_a_change(rig, keys):
    window, statistics = advice(rig, lorenz(1e-13), **keys)

    def verdicts(actual):
        rig.pair("a.csv", None, table(step=STEPS, **actual))
        start = {"reference": "a.csv", "tolerance": CLOSE, "window": window, **keys}
        return [
            verdict(each) for each in rig.contract({"comparisons": {"a": start, "b": statistics}}).verify().quantities
        ]

    assert verdicts(lorenz(1e-13)) == verdicts(lorenz(-3e-14)) == ["pass", "pass"]
    assert verdicts(lorenz(rho=28.0001))[0] == "tolerance-failure"
    assert verdicts(lorenz(change=(1000, 31.0))) == ["pass", "tolerance-failure"]


def test_the_advice_keeps_a_window_s_bounds(rig):
    window, statistics = advice(rig, lorenz(1e-13), window={"step": [100, 50_000]})
    assert (window["step"][0], statistics["window"]["step"]) == (100, [window["step"][1], 50_000])


def test_few_printed_digits_do_not_hide_it(rig):
    rounded = [{name: values.round(5) for name, values in run.items()} for run in (lorenz(1e-13), REFERENCE)]
    assert len(advice(rig, *rounded)) == 2


def test_a_column_with_very_few_digits_may_follow_the_others(rig):
    assert len(advice(rig, *(run | {"z": run["z"].round(1)} for run in (lorenz(1e-13), REFERENCE)))) == 2


def test_columns_that_agree_keep_their_comparison(rig):
    forcing = {"f": np.sin(STEPS)}
    sides = (table(step=STEPS, **run, **forcing) for run in (REFERENCE, lorenz(1e-13)))
    hints = rig.check(*sides, tolerance=CLOSE).hints
    assert (
        'for f, where the runs agree throughout, keep a copy of this comparison with ignore_columns: ["x", "z"]'
        in hints
    )


def grown(error):
    return {name: values + error for name, values in REFERENCE.items()}


@pytest.mark.parametrize(
    "actual",
    [
        pytest.param(lambda: lorenz(rho=28.0001), id="a changed constant"),
        pytest.param(lambda: lorenz(1e-4), id="another start"),
        pytest.param(lambda: lorenz(change=(600, 28.01)), id="a change that sets in late"),
        pytest.param(lambda: lorenz(1e-13, change=(250, 29.0)), id="a change amid the growth"),
        pytest.param(lambda: grown(1e-14 * np.exp(STEPS / 1200)), id="a blow-up"),
        pytest.param(lambda: grown(np.minimum(1e-14 * np.exp(STEPS / 1200), 0.01)), id="a small lasting offset"),
        pytest.param(lambda: grown(1e-16 * STEPS**3.0), id="a drift"),
        pytest.param(
            lambda: lorenz(1e-13) | {"z": REFERENCE["z"] + (STEPS > 9000) * 0.01}, id="another column's fault"
        ),
    ],
)
def test_nothing_is_advised_for_a_real_change(rig, actual):
    assert advice(rig, actual()) == []


def test_nothing_is_advised_where_rows_are_missing(rig):
    short = table(step=STEPS[:-1], **lorenz(1e-13, ROWS - 1))
    assert "statistics" not in " ".join(rig.check(table(step=STEPS, **REFERENCE), short, tolerance=CLOSE).hints)
