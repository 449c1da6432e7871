"""Lists and mappings of records are compared column by column, with the same result as value by value."""

import copy
import json
import random

import pytest
from rig import CLOSE, verdict

from gaugeblock.kinds.tree import gather, walk

ODD_VALUES = [True, False, 1, 0, 1.0, 2.5, None, "x", [], {}, [1.5], {"a": 1}, float("nan"), float("inf"), 10**30]
CONTRACTS = [
    {},
    {"tolerances": {"items": {"relative": 0.5}}},
    {"tolerance": CLOSE | {"scale": "peak"}},
    {"tolerance": CLOSE | {"up_to_sign": "rows"}, "nonfinite": "match"},
]


def maker(chance, depth=0):
    """A function that makes items which are built alike."""
    sort = chance.choice("DDDLLVf" if not depth else "DLVffisbn" if depth < 3 else "fi")
    inner = [maker(chance, depth + 1) for _ in range(chance.randrange(1, 4))] if sort in "DL" else []
    return {
        "D": lambda: {f"k{n}": make() for n, make in enumerate(inner)},
        "L": lambda: [make() for make in inner],
        "V": lambda: [chance.random() for _ in range(3)],
        "f": chance.random,
        "i": lambda: chance.randrange(40),
        "s": lambda: chance.choice(["a", "b", None]),
        "b": lambda: chance.random() < 0.5,
        "n": lambda: None,
    }[sort]


def change(chance, tree):
    key = chance.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    value, how = tree[key], chance.random()
    if value and isinstance(value, dict | list) and how < 0.9:
        change(chance, value)
    elif type(value) in (int, float) and how < 0.6:
        tree[key] = value + 1
    elif type(value) in (str, bool) and how < 0.4:
        tree[key] = "c" if type(value) is str else not value
    elif isinstance(tree, dict) and how < 0.7:
        tree["other"] = tree.pop(key)
    else:
        tree[key] = int(value) if type(value) is bool else copy.deepcopy(chance.choice(ODD_VALUES))


def figures(rig):
    result = rig.verify().quantities[0].to_dict()
    result["findings"] = sorted(map(repr, result["findings"]))
    return result | {"rms_error": pytest.approx(result["rms_error"])}


def test_records_by_columns_or_by_values(rig, monkeypatch):
    monkeypatch.setattr(walk, "_MOST_RECORDS", 10)
    monkeypatch.setattr(gather, "_LONG_LIST", 4)
    verdicts = set()
    for seed in range(160):
        chance = random.Random(seed)
        make = maker(chance)
        reference = [make() for _ in range(30)]
        if seed % 3 == 0:
            reference = {f"item {n}": each for n, each in enumerate(reference)}
        if seed % 5 == 0:
            change(chance, reference)
        actual = copy.deepcopy(reference)
        for _ in range(chance.randrange(3)):
            change(chance, actual)
        rig.pair("a.json", *(json.dumps({"first": 0.5, "items": each}) for each in (reference, actual)))
        rig.contract(**{"kind": "tree", "reference": "a.json", "tolerance": CLOSE, **CONTRACTS[seed % 4]})
        monkeypatch.setattr(walk, "FEWEST_RECORDS", 10**9)
        by_values = figures(rig)
        monkeypatch.setattr(walk, "FEWEST_RECORDS", 4)
        assert figures(rig) == by_values, seed
        verdicts.add(by_values["classification"])
    assert verdicts >= {"tolerance-failure", "schema-mismatch", "content-mismatch"}


@pytest.mark.parametrize(("number", "other"), [(1, True), (0, False), (1.0, True), (2.5, "2.5"), (2.5, None)])
def test_nothing_passes_for_a_number_in_a_long_list(rig, number, other):
    values = [type(number)(n + 2.5) for n in range(1000)]
    texts = (json.dumps([*values, last]) for last in (number, other))
    assert verdict(rig.check(*texts, "a.json", kind="tree", tolerance=CLOSE)) == "schema-mismatch"
