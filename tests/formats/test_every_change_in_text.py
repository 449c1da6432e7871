"""Change each number, word and line of a sample, one at a time. Each change fails, or the pass names its excuse."""

import io
import re

import pyarrow as pa
import pytest
from pyarrow import parquet
from test_recognisers import REPORTS

from gaugeblock.formats.inventory import Excuse

SAMPLES = {
    **{name: ("a.rpt", "table", text) for name, (text, _) in REPORTS.items()},
    "csv": ("a.csv", "table", "Run 7,,\n\nid,note,load\n-,-,(kN)\n1,oak,1.5\n\n2,elm,2.5\n# sum 4.0\n"),
    "commented": ("a.dat", "table", "# e = 1.5 eV\n# [s] [m]\n# t x\n0 1.5\n# block 2\n# t x\n1 2.5\n\nend 3.5\n"),
    "vectors": ("a.dat", "table", "# Forces\n# t U p\n1 (0.5 1.5 2.5) 3.5\n2 (4.5 5.5 6.5) 7.5\n"),
    "xvg": (
        "a.xvg",
        "table",
        '@ title "Pull"\n@ xaxis label "t"\n@ yaxis label "nm"\n@ s0 legend "d"\n@ s5 legend "e"\n0 1.5\n&\n',
    ),
    "xyz": ("a.xyz", "table", "2\ne = 1.5\nAr 0.5 1.5\nNe 2.5 3.5\n1\ne = 2.5\nAr 4.5 5.5\n"),
    "jsonl": ("a.jsonl", "table", '{"n": 1, "v": [1.5, {"w": 2.5}], "s": "oak"}\n{"n": 2, "v": [], "s": "elm"}\n'),
    "log": (
        "a.log",
        "text",
        "Solver 7 started\nstep 1 energy -1.5e3\n\nforces\n1 0.5 -2.5\n2 1.5D0 3,5\nband 0.5-100 ok\n",
    ),
}
TOKEN = r"\d+|[^\W\d]+"


def changes(text):
    for token in re.finditer(TOKEN, text):
        new = f"{int(token[0]) + 3}" if token[0].isdigit() else f"{token[0]}q"
        yield token[0], text[: token.start()] + new + text[token.end() :]
    lines = text.splitlines(keepends=True)
    for n, line in enumerate(lines):
        if re.search(TOKEN, line):
            yield line, "".join(lines[:n] + lines[n + 1 :])
        yield f"above {line}", "".join([*lines[:n], "error 9.5\n", *lines[n:]])


@pytest.mark.parametrize(("name", "kind", "text"), SAMPLES.values(), ids=SAMPLES)
@pytest.mark.parametrize("tolerance", [None, {"relative": 1e-9}], ids=["exact", "tolerant"])
def test_in_a_text(rig, name, kind, text, tolerance):
    assert rig.check(text, text, name, kind=kind, tolerance=tolerance).result == "pass"
    excuses = tuple(excuse.what for excuse in Excuse)
    unnoticed = []
    for what, changed in changes(text):
        [result] = rig.pair(name, None, changed).verify().quantities
        if result.result == "pass" and not any(note.startswith(excuses) for note in result.unchecked):
            unnoticed.append(what)
    assert unnoticed == []


def test_in_parquet(rig):
    def stored(n=1, x=1.5, s="oak", item=2.5, field=3.5, flag=True, name="x", note="steel", more=False):
        columns = {"n": [n], name: [x], "s": [s], "list": [[item]], "struct": [{"a": field}], "flag": [flag]}
        table = pa.table(columns | ({"more": [0]} if more else {}), metadata={"note": note})
        parquet.write_table(table, buffer := io.BytesIO())
        return buffer.getvalue()

    assert rig.check(stored(), stored(), "a.parquet").result == "pass"
    others = {
        "n": 2,
        "x": 2.5,
        "s": "elm",
        "item": 3,
        "field": 4.5,
        "flag": False,
        "name": "y",
        "note": "brass",
        "more": 1,
    }
    results = {key: rig.check(None, stored(**{key: value}), "a.parquet").result for key, value in others.items()}
    assert results == dict.fromkeys(others, "fail")
