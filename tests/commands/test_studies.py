"""Hints, `audit` and `calibrate`."""

import random

import numpy as np
import pytest
import yaml
from rig import CLOSE, write

VALUES = np.random.default_rng(1).normal(size=(2, 30)) * 50


def table(u, v=VALUES[1]):
    return "u,v\n" + "".join(f"{a!r},{b!r}\n" for a, b in zip(np.asarray(u, float).tolist(), v.tolist(), strict=True))


@pytest.mark.parametrize(
    ("actual", "words"),
    [
        (table(VALUES[0] / 1000), "0.001 times the reference"),
        (table(VALUES[0] * 25.4), "25.4 times"),
        (table(-VALUES[0]), "sign is flipped"),
        (table(VALUES[0] - 101325), "minus a constant offset of 101325"),
        (table(np.roll(VALUES[0], 2)), "2 later in the actual"),
        (table(np.roll(VALUES[0], -1)), "1 earlier in the actual"),
        (table(VALUES[1], VALUES[0]), "swapped with those of v"),
        (table(VALUES[0].astype("f4")), "actual has single-precision round-off"),
        (table(VALUES[0] + np.maximum(0, np.arange(30) - 11) ** 2), "diverges from row 13 on"),
    ],
    ids=range(9),
)
def test_hints(rig, actual, words):
    hints = rig.check(table(VALUES[0]), actual, tolerance={"relative": 1e-12}).hints
    assert [hint for hint in hints if words in hint], hints


def test_noise_near_zero_wants_a_floor(rig):
    hints = rig.check("f\n900.5\n2e-14\n-1e-15\n", "f\n900.5\n-3e-14\n4e-15\n", tolerance=CLOSE).hints
    assert "this term alone an 'absolute' of 1e-13" in hints[0]


@pytest.mark.parametrize("count", [3, 4, 10, 2000])
def test_random_errors_get_no_hint(rig, count):
    chance = np.random.default_rng(count)
    for size in 10.0 ** chance.uniform(-9, 1, 40):
        u, v = chance.normal(size=(2, count)) * 10.0 ** chance.uniform(-3, 3)
        noise = chance.normal(size=count) * size * (u if chance.random() < 0.5 else np.abs(u).max())
        result = rig.check(table(u, v), table(u + noise, v), tolerance={"relative": 1e-14})
        assert (result.result, result.hints) == ("fail", [])


def test_a_factor_that_one_value_contradicts_is_no_hint(rig):
    assert rig.check(table(VALUES[0]), table([*VALUES[0, :-1] * 1000, VALUES[0, -1]]), tolerance=CLOSE).hints == []


def audit(rig, **keys):
    return rig.contract(reference="a.csv", **keys).cli("audit", "--metadata", rig.metadata)


def test_audit(rig):
    rig.pair("a.csv", "load,leak,zero,cpu\n400.0,2e-9,0.0,1.5\n-100.0,1e-9,0.0,2.5\n", None)
    told = (
        "leak: would pass if zeroed or sign-flipped",
        "load: catches a scaling by more than 1e-06",
        "all zero",
        "unchecked: column cpu",
    )
    audit(rig, tolerance={"absolute": 1e-8, "relative": 1e-6}, ignore_columns=["cpu"]).expect(1, "WEAK q", *told)
    audit(rig, tolerance=CLOSE).expect(0, "4 terms audited, 0 weak")
    audit(rig, tolerances={"load": {"relative": 1.5}}).expect(1, "load: would pass if zeroed;")
    audit(rig, tolerances={"leak": {"mse": 1e-16}}).expect(1, "leak: would pass")
    audit(rig, tolerances={"lead": {}}).expect(2, "matches nothing")


def test_audit_of_a_tree_names_each_key_once(rig):
    rig.pair("a.json", '[{"e": 5.0, "r": 1e-9}, {"e": 6.0, "r": 2e-9}]', None)
    rig.contract(kind="tree", reference="a.json", tolerance={"absolute": 1e-6})
    rig.cli("audit", "--metadata", rig.metadata).expect(1, "$[*].r: would pass", "2 terms audited")


def test_calibrated_tolerances_pass_their_runs_and_little_more(rig):
    chance = random.Random(1)

    def files(noise):
        u = [value * (1 + noise * chance.uniform(-1, 1)) for value in VALUES[0].tolist()]
        v = np.where(np.arange(30) % 2, VALUES[1], noise * 1e-6 * chance.random())
        return {
            "a.csv": table(u, v),
            "a.json": f'[{{"e": {u[0]!r}}}, {{"e": {u[1]!r}}}]',
            "a.log": f"e {u[0]!r} in {5 + bool(noise)} steps\n",
        }

    comparisons = {
        kind: {"kind": kind, "reference": name} for kind, name in zip(("table", "tree", "text"), files(0), strict=True)
    }
    rig.contract({"comparisons": comparisons})
    for folder, noise in (("ref", 0), ("one", 1e-8), ("two", 1e-8), ("worse", 1e-6)):
        for name, content in files(noise).items():
            write(rig.root / folder / name, content)
    text = (
        rig.cli("calibrate", "--metadata", rig.metadata, "one", "two", "--margin", "2")
        .expect(0, "margin of 2", "reason")
        .text
    )
    proposed = yaml.safe_load(text)["comparisons"]
    assert proposed["table"]["tolerances"]["u"]["relative"] == pytest.approx(2e-8, rel=0.1)
    assert "relative" not in proposed["table"]["tolerances"]["v"]
    rig.contract({"comparisons": {name: keys | proposed[name] for name, keys in comparisons.items()}})
    assert [
        rig.cli("verify", "--metadata", rig.metadata, "--actual-root", run).code for run in ("one", "two", "worse")
    ] == [0, 0, 1]
    write(rig.root / "two/a.csv", "u,v\nnan,1\n")
    rig.cli("calibrate", "--metadata", rig.metadata, "one", "two").expect(2, "two passes under no tolerance")


def test_a_tolerance_of_half_a_period_is_withheld(rig):
    angles = VALUES[0] + 1000
    rig.pair("a.csv", table(np.append(angles[1:], 0.0)), table(np.append(angles[1:], 100.0)))
    rig.contract(reference="a.csv", tolerance={"period": 360})
    rig.cli("calibrate", "--metadata", rig.metadata, rig.out).expect(1, "WITHHELD q: u would need")
