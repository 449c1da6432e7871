"""Damaged input to the parsers that are our own. `make fuzz` runs many more examples."""

import os
import re
from contextlib import suppress
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from rig import CLOSE, fresh_rig

from gaugeblock import ContractError
from gaugeblock.contract.load import load
from gaugeblock.formats import lines
from gaugeblock.formats.lexer import lex
from gaugeblock.names import fill, path_pattern
from gaugeblock.numerals import to_number
from gaugeblock.render.html import render_html

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "200")))
PIECES = [
    *(
        "\n",
        "\n",
        "\n",
        "\r\n",
        " ",
        " ",
        "  ",
        "\t",
        ",",
        ",",
        ";",
        "|",
        '"',
        '""',
        "#",
        "%",
        "@",
        "(",
        ")",
        "[",
        "]",
        "---",
        "=",
        "&",
    ),
    *("1", "0", "-2", "+3", "2.5", "2.5", "1e3", "1D-2", "1.0-100", ".", "-", "e", "1,234", "9" * 25, "1e999", "0x1F"),
    *(
        "nan",
        "inf",
        "-Infinity",
        "NA",
        "***",
        "1.#IND",
        "a",
        "b",
        "v",
        "s",
        "(m)",
        "é",
        "\x1f",
        "\x0c",
        '@ s0 legend "x"',
    ),
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
starts = st.sampled_from(["", "", "a,v\n", "a v\n", "a;v\n1;2\n", "# a v\n1 2.5\n", "1\nframe\nAr 1.5\n"])
TABLE_KEYS = [
    {},
    {"key_columns": ["a"], "nonfinite": "match"},
    {"key_columns": ["a"], "key_tolerances": {"a": CLOSE}, "duplicate_keys": "in-order"},
    {"interpolate": "a"},
    {"read": {"widths": [2, 3]}},
    {"read": {"names": ["a", "v"]}, "compare_preamble": True},
    {"read": {"format": "xyz"}},
    {"read": {"decimal": ",", "skip_rows": 1}, "ignore_lines": ["b"]},
    {"actual": ["a.csv", "a.csv"], "overlap": "auto"},
    {"kind": "text", "actual": ["a.csv", "a.csv"], "overlap": "auto"},
    {"kind": "text", "nonfinite": "match"},
]


@fuzz
@given(starts, texts, texts, st.sampled_from(TABLE_KEYS), st.sampled_from([8, 1 << 20]))
def test_any_text_gets_a_classified_result(start, first, second, keys, block):
    with fresh_rig() as rig, mock.patch.object(lines, "BLOCK_BYTES", block):
        itself = rig.check(start + first, start + first, tolerance=CLOSE, **keys)
        rig.check(None, start + second, tolerance=CLOSE, **keys)
        assert render_html(rig.verify())
    assert itself.classification != "tolerance-failure" or "interpolate" in keys or "actual" in keys


@fuzz
@given(starts, texts, st.sampled_from(["a.csv", "a.dat", "a.yaml", "a.json", "a.jsonl", "a.xyz"]))
def test_any_text_can_be_drafted(start, text, name):
    with fresh_rig() as rig:
        rig.pair(name, start + text, start + text)
        assert rig.cli("diff", rig.ref / name, rig.out / name, "--relative", "1e-6").code in (0, 1, 2)
        rig.cli("init", rig.ref).expect(0)


@fuzz
@given(texts)
def test_the_lexer_loses_nothing_and_reads_what_python_would(text):
    rows = text.replace("\r", "").split("\n")
    lexed = lex(lines.Lines.of(rows, range(len(rows))))
    for row, skeleton, start, end in zip(rows, lexed.skeletons.to_pylist(), lexed.first, lexed.first[1:], strict=False):
        words = [re.escape(re.sub("[ \t]", "", part)) for part in skeleton[:-1].split("\0")]
        assert len(words) - 1 == end - start
        assert re.fullmatch(".+".join(words), re.sub("[ \t]", "", row), re.DOTALL)
        if (number := to_number(row)) is not None and "*" not in row and len(row) < 100 and abs(number) < 1e300:
            assert lexed.values[start:end].tolist() == [float(number)]


YAML = [
    "comparisons:",
    "defaults:",
    "provenance:",
    "\n",
    "\n  ",
    "\n    ",
    " q:",
    " kind:",
    " reference:",
    " tolerance:",
    " overrides:",
]
YAML += [
    " read:",
    " checks:",
    " schema_version:",
    " entries:",
    " format:",
    " actual:",
    " a.csv",
    " assert",
    " tree",
    " 1e-8",
    " ~",
    " -",
]
YAML += [" {", "}", " [", "]", ",", " &a", " *a", " <<:", " ?", " !x", "'", '"', "---", " 1", "#", "\t", "\x07"]


@fuzz
@given(
    st.lists(st.sampled_from(YAML), max_size=20).map("".join),
    st.sampled_from(["", "comparisons:\n  q:\n    reference: a.csv\n   "]),
)
def test_any_contract_loads_or_is_refused_with_a_line(text, start):
    with fresh_rig() as rig:
        try:
            load(rig.yaml(start + text).metadata)
        except ContractError as error:
            assert re.match(r".*metadata\.yaml:\d+: ", str(error))
        else:
            assert rig.pair("a.csv", "v\n1.5\n", None).seal().code in (0, 2)


@fuzz
@given(st.text("ab*?[]!-^\\/.", max_size=8), st.text("ab-^/.", max_size=5))
def test_a_glob_and_what_it_captured_give_back_the_path(glob, path):
    with suppress(AttributeError):
        assert fill(glob, path_pattern(glob).fullmatch(path).groups()) == path
