"""Rules on the actual alone."""

import json

import pytest
from rig import verdict

DOCUMENT = {
    "p": 0.5,
    "n": 2**53 + 1,
    "ok": True,
    "t": [1, 2, 4],
    "runs": [{"s": 2}, {"s": 2}],
    "log": "it converged",
    "none": None,
}


@pytest.mark.parametrize(
    ("select", "good", "bad"),
    [
        ("$.p", {"min": 0.5, "max": 0.5}, {"min": 0.6}),
        ("$.n", {"max": 2**53 + 1}, {"max": 2**53}),
        ("$.t", {"max": 4}, {"max": 3}),
        ("$.ok", {"equals": True}, {"equals": 1}),
        ("$.ok", {"type": "boolean"}, {"min": 0}),
        ("$.none", {"equals": None}, {"not_contains": "x"}),
        ("$.p", {"one_of": ["a", 0.5]}, {"one_of": ["0.5"]}),
        ("$.t", {"count": [3, None]}, {"count": [0, 2]}),
        ("$.t", {"increasing": True, "contains": 4}, {"contains": [4, 5]}),
        ("$.runs[*].s", {"equals": 2}, {"increasing": True}),
        ("$.log", {"not_contains": "error"}, {"not_contains": ["error", "converged"]}),
        ("$", {"has_keys": ["p", "t"]}, {"has_keys": ["p", "q"]}),
    ],
)
def test_each_rule_holds_and_breaks(rig, select, good, bad):
    rig.pair("a.json", None, json.dumps(DOCUMENT))
    found = [
        verdict(rig.result(kind="assert", actual="a.json", checks=[{"select": select, **rule}])) for rule in (good, bad)
    ]
    assert found == ["pass", "assertion-failure"]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ({"column": "length", "where": {"status": "ACC"}, "min": 3, "count": 2, "increasing": True}, "pass"),
        ({"column": "length", "min": 3}, "assertion-failure"),
        ({"column": "length", "where": {"status": "acc"}, "min": 0}, "assertion-failure"),
        ({"column": "lenght", "min": 0}, "assertion-failure"),
        ({"column": "status", "where": {"length": 1}, "equals": "REJ"}, "pass"),
        ({"column": "status", "one_of": ["ACC"]}, "assertion-failure"),
        ({"column": "ok", "not_contains": False}, "assertion-failure"),
        ({"column": "e", "max": 9}, "nonfinite-result"),
        ({"column": "e", "not_contains": 0}, "nonfinite-result"),
    ],
)
def test_rules_on_rows(rig, check, expected):
    rig.pair("a.csv", None, "status,length,ok,e\nACC,4,True,0.5\nREJ,1,False,\nACC,6,True,0.5\n")
    assert verdict(rig.result(kind="assert", actual="a.csv", checks=[check])) == expected


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"required": ["p"]}, "pass"),
        ({"properties": {"p": {"minimum": 1}}}, "assertion-failure"),
        ({"$ref": "other.json"}, "upstream-contract"),
        ({"$ref": "#"}, "upstream-contract"),
        ({"type": "nonsense"}, "upstream-contract"),
    ],
)
def test_json_schemas(rig, schema, expected):
    rig.pair("a.json", None, json.dumps(DOCUMENT)).pair("s.json", json.dumps(schema), None)
    assert verdict(rig.result(kind="assert", actual="a.json", checks=[{"select": "$", "schema": "s.json"}])) == expected


def test_a_check_must_be_able_to_fail(rig):
    rig.contract(kind="assert", actual="a.json", checks=[{"select": "$.p", "contains": []}]).run("verify").expect(
        2, "no rule"
    )


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-4.5, -4.501, -4.499], "pass"),
        ([-4.5, -4.503, -4.506], "assertion-failure"),
        ([-4.5], "assertion-failure"),
        ([5000, 5001], "assertion-failure"),
        ([5000, 5000.5], "pass"),
        ([float("nan"), float("nan")], "nonfinite-result"),
        ([1.5, float("inf")], "nonfinite-result"),
    ],
)
def test_constant_holds_each_number_to_the_first(rig, values, expected):
    rig.pair("a.csv", None, "e\n" + "".join(f"{value}\n" for value in values))
    rig.pair("a.json", None, json.dumps({"e": values, "steps": [{"e": value} for value in values]}))
    for name, subject in (
        ("a.csv", {"column": "e"}),
        ("a.json", {"select": "$.e"}),
        ("a.json", {"select": "$.steps[*].e"}),
    ):
        checks = [{**subject, "constant": True}]
        assert verdict(rig.result(kind="assert", actual=name, tolerance={"relative": 1e-3}, checks=checks)) == expected


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"column": "flag", "not_contains": "0", "min": -1}, "assertion-failure"),
        ({"column": "flag", "one_of": ["0", "3"], "min": -1}, "pass"),
        ({"column": "flag", "one_of": ["0", "3"], "min": 1}, "assertion-failure"),
        ({"column": "z", "max": 1}, "assertion-failure"),
        ({"column": "z", "increasing": True}, "assertion-failure"),
        ({"column": "same", "constant": True}, "pass"),
    ],
)
def test_each_rule_reads_a_column_in_its_own_way_and_complex_numbers_have_no_order(rig, rules, expected):
    rig.pair("a.csv", None, "flag,z,same\n0,0.2+100j,1+2j\n3,0.5-900j,1+2j\n")
    assert verdict(rig.result(kind="assert", actual="a.csv", checks=[rules])) == expected


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"select": "$.x", "type": "number"}, "nonfinite-result"),
        ({"select": "$.list", "not_contains": 0}, "nonfinite-result"),
        ({"select": "$.list", "not_contains": "error", "type": "list"}, "pass"),
    ],
)
def test_a_nan_passes_no_rule_about_numbers(rig, rules, expected):
    rig.pair("a.json", None, '{"x": NaN, "list": [1, NaN]}')
    assert verdict(rig.result(kind="assert", actual="a.json", checks=[rules])) == expected
