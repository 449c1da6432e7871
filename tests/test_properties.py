"""Seeded random tables against the oracle, and the same numbers in every layout and format."""

import io
import json
import math
import os
import random
from unittest import mock

import netCDF4
import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import CLOSE, fresh_rig, verdict

from gaugeblock.formats import lines

TOLERANCES = [
    {},
    {"absolute": 1e-3},
    {"relative": 1e-3},
    {"absolute": 1e-6, "relative": 1e-4, "relative_floor": 0.5},
    {"rule": "max", "absolute": 1e-5, "relative": 1e-3},
    {"relative": 1e-5, "scale": "peak"},
    {"rule": "max", "relative": 1e-5, "scale": "peak"},
    {"ulps": 3},
    {"mse": 1e-7},
]
FIGURES = ("compared_values", "failed_values", "max_abs_error", "max_rel_error", "rms_error", "tolerance_used")
seeds = st.integers(0, 2**32)


def nearly(value):
    return pytest.approx(value, rel=1e-12, abs=0) if isinstance(value, float) else value


def a_float(chance):
    return chance.choice(
        [0.0, chance.uniform(-1, 1), chance.gauss(0, 100), chance.uniform(1, 9) * 10.0 ** chance.randint(-9, 9)]
    )


def moved(value, chance):
    if isinstance(value, float):
        nudged = [
            math.nextafter(value, math.inf) if value else 1e-20,
            value * (1 + 10.0 ** chance.randint(-9, -1)),
            value + 1e-4,
        ]
        return chance.choice(nudged)
    return value + 1 if isinstance(value, int) else value and value.upper()


def random_tables(chance):
    makers = {
        "f": lambda: a_float(chance),
        "n": lambda: chance.randint(-5, 2**60 if chance.random() < 0.1 else 10**8),
        "late": lambda: chance.randint(10**7, 10**8) + (0.5 if chance.random() < 0.05 else 0),
        "gaps": lambda: chance.choice([None, math.nan, math.inf, -math.inf, *[a_float(chance)] * 8]),
        "label": lambda: chance.choice(["a", "b c", "x,y"]),
    }
    columns = ["f", *chance.sample(sorted(makers.keys() - {"f"}), chance.randint(0, 3))]
    keys = [(f"part {n // 7}" * (1 + n % 3), str(n % 7)) for n in range(chance.randint(1, 40))]
    reference = [(key, {name: makers[name]() for name in columns}) for key in keys]
    rate = chance.choice([0, 0.02, 0.5])
    actual = [
        (key, {n: moved(v, chance) if chance.random() < rate else v for n, v in row.items()}) for key, row in reference
    ]
    fault = chance.choice(["lost", "extra", "repeated", "nan", *[None] * 8])
    if fault == "lost":
        del actual[chance.randrange(len(actual))]
    elif fault == "nan":
        chance.choice(actual)[1]["f"] = math.nan
    elif fault:
        actual.append((("new", "0") if fault == "extra" else chance.choice(keys), actual[0][1]))
    return reference, actual


def as_csv(rows, columns):
    def cell(value):
        return "" if value is None else f'"{value}"' if isinstance(value, str) else repr(value)

    body = "".join(",".join([*key, *(cell(row[name]) for name in columns)]) + "\n" for key, row in rows)
    return ",".join(["part", "point", *columns]) + "\n" + body


@settings(max_examples=250)
@given(seeds, st.sampled_from(TOLERANCES), st.booleans(), st.sampled_from([40, 300, 1 << 20]), st.booleans())
def test_tables_agree_with_the_oracle_for_any_block_size_and_row_order(seed, tolerance, may_match, block, spills):
    chance = random.Random(seed)
    reference, actual = random_tables(chance)
    expected, columns = oracle.judge(reference, actual, tolerance, may_match), list(reference[0][1])
    keys = {"key_columns": ["part", "point"], "tolerance": tolerance, "nonfinite": "match" if may_match else "fail"}
    with fresh_rig() as rig:
        in_order = rig.check(as_csv(reference, columns), as_csv(actual, columns), **keys)
        start = chance.randint(0, len(actual))
        actual[start:] = chance.sample(actual[start:], len(actual) - start)
        budget = {"GAUGEBLOCK_JOIN_MB": "0.001" if spills else "256"}
        with mock.patch.object(lines, "BLOCK_BYTES", block), mock.patch.dict(os.environ, budget):
            shuffled = rig.check(None, as_csv(actual, columns[::-1]), **keys)
    for result in (in_order, shuffled):
        found = {name: verdict(result) if name == "verdict" else getattr(result, name) for name in expected}
        if result.missing_rows:  # the lost row may hold a column's only fraction, and the run has failed anyway
            found, expected = ({name: each[name] for name in list(expected)[:4]} for each in (found, expected))
        assert found == {name: nearly(value) for name, value in expected.items()}
    if verdict(in_order) in ("pass", "tolerance-failure"):
        assert (shuffled.worst_key, shuffled.worst_component) == (in_order.worst_key, in_order.worst_component)
        assert shuffled.first_failing_key == in_order.first_failing_key
        assert [(f.place, f.component) for f in shuffled.findings] == [
            (f.place, f.component) for f in in_order.findings
        ]


@pytest.mark.parametrize("jobs", [2, 3])
def test_any_number_of_jobs_gives_the_same_report(rig, jobs):
    chance = random.Random(jobs)
    for n in range(25):
        reference, actual = random_tables(chance)
        rig.pair(f"{n}.csv", *(as_csv(rows, list(reference[0][1])) for rows in (reference, actual)))
    rig.contract(reference="*.csv", key_columns=["part", "point"], tolerance=CLOSE)
    rig.run("verify", "--jobs", 1, "--report-json", "one.json")
    rig.process(*rig.arguments("verify", "--jobs", jobs, "--report-json", "many.json")).expect(1, "PASS", "FAIL")
    assert (rig.root / "many.json").read_text() == (rig.root / "one.json").read_text()


def in_a_random_layout(names, rows, chance):
    delimiter = chance.choice([",", ";", "\t", "|", " ", "   "])
    is_blank = delimiter.isspace() and delimiter != "\t"
    style = chance.choice(["repr", "e", "D", "bare", *["comma"] * (delimiter in ";\t")])
    quote = '"' if chance.random() < 0.3 else ""
    pad = " " * chance.choice([0, 0, 2])
    end = chance.choice(["", "", " " if is_blank else delimiter])

    def number(value):
        text = repr(value) if style in ("repr", "comma") else f"{value:.16e}"
        mantissa, _, power = text.partition("e")
        spelled = {
            "D": text.replace("e", "D"),
            "comma": text.replace(".", ","),
            "bare": f"{mantissa}{int(power or 0):+04}",
        }
        return spelled.get(style, text)

    def line(cells):
        return pad + (delimiter + pad).join(cells) + end

    header = line([f"{quote}{name.upper() if chance.random() < 0.2 else name}{quote}" for name in names])
    text = [*chance.choice([[], ["Results of the third run", ""], ["# Results of the third run", "#"]])]
    text.append("# " + header if chance.random() < 0.3 else header)
    for row in rows:
        cells = [
            number(cell) if isinstance(cell, float) else f"{quote}{cell}{quote}" if isinstance(cell, str) else str(cell)
            for cell in row
        ]
        text += [line(cells), *chance.choice([[]] * 12 + [[""], [text[-1]] if text[-1].endswith(header) else []])]
    newline = chance.choice(["\n", "\n", "\r\n", "\r"])
    return chance.choice(["", "", "\ufeff"]) + newline.join(text) + chance.choice(["", newline, newline * 2])


@settings(max_examples=250)
@given(seeds, st.booleans(), st.sampled_from([60, 1 << 20]))
def test_any_layout_gives_one_verdict_and_any_changed_cell_fails(seed, is_keyed, block):
    chance = random.Random(seed)
    makers = [
        lambda: a_float(chance) + 0.0625,
        lambda: chance.randint(-99, 999),
        lambda: chance.choice(["inlet", "wall_2"]),
    ]
    columns = [makers[0], *chance.choices(makers, k=chance.randint(0, 3))]
    names = ["node", *(f"field_{n}" for n in range(len(columns)))]
    rows = [[n + 1, *(make() for make in columns)] for n in range(chance.randint(1, 12))]
    keys = {"tolerance": CLOSE, **({"key_columns": ["node"]} if is_keyed else {})}
    with fresh_rig() as rig, mock.patch.object(lines, "BLOCK_BYTES", block):
        same = rig.check(
            in_a_random_layout(names, rows, chance), in_a_random_layout(names, rows, chance), "a.txt", **keys
        )
        assert (verdict(same), same.compared_values) == ("pass", len(rows) * (len(names) - is_keyed)), same.message
        row, place = chance.choice(rows), chance.randrange(1, len(names))
        row[place] = "outlet" if isinstance(row[place], str) else row[place] * 2 + 1001
        changed = rig.check(None, in_a_random_layout(names, rows, chance), "a.txt", **keys)
    assert (changed.result, changed.failed_values) == ("fail", 1), changed.message


def saved(values, form):
    if form == "npy":
        np.save(buffer := io.BytesIO(), np.array(values))
        return buffer.getvalue()
    if form == "nc":
        file = netCDF4.Dataset("in-memory", "w", memory=1000)
        file.createDimension("n", len(values))
        file.createVariable("v", "f8", ("n",))[:] = values
        return bytes(file.close())
    rows = {"csv": ["v", *map(repr, values)], "log": [f"({value!r})" for value in values]}
    return json.dumps({"v": values}) if form == "json" else "\n".join(rows[form]) + "\n"


@settings(max_examples=100)
@given(seeds, st.sampled_from(TOLERANCES), st.sampled_from(["fail", "match"]))
def test_the_same_numbers_get_the_same_verdict_in_every_format(seed, tolerance, nonfinite):
    chance = random.Random(seed)
    reference = [1.5] + [a_float(chance) if chance.random() < 0.99 else math.nan for _ in range(chance.randint(0, 60))]
    actual = [moved(value, chance) if chance.random() < 0.1 else value for value in reference]
    expected = oracle.judge(
        *([(n, {"v": v}) for n, v in enumerate(side)] for side in (reference, actual)), tolerance, nonfinite == "match"
    )
    with fresh_rig() as rig:
        for form, kind in {"csv": "table", "npy": "array", "nc": "array", "json": "tree", "log": "text"}.items():
            keys = {"kind": kind, "tolerance": tolerance, "nonfinite": nonfinite}
            result = rig.check(saved(reference, form), saved(actual, form), f"a.{form}", **keys)
            assert verdict(result) == expected["verdict"], form
            assert [getattr(result, name) for name in FIGURES] == [nearly(expected[name]) for name in FIGURES], form
