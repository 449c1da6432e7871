import bz2
import gzip
import io

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet
from rig import CLOSE, verdict, write

from gaugeblock.contract.base import Read
from gaugeblock.formats import lines
from gaugeblock.formats.batch import read_table
from gaugeblock.storage.source import Root

CLEAN = "probe,load\n1,0.75\n2,-3100.5\n"
KEYS = {"key_columns": ["probe"], "value_column": "load", "tolerance": CLOSE}
SAME = {
    "padded quotes": ' "probe" , "load"\n  1, +0.75\n  2, -3100.5\n',
    "decimal commas": "probe;load\n1;0,75\n2;-3100,5\n",
    "quoted decimal commas": 'probe,load\n1,"0,75"\n2,"-3100,5"\n',
    "spreadsheet title": "Loads,,\n,,\nprobe,load,\n1,0.75,\n,,\n2,-3100.5,\n",
    "title as wide as the table": "Probe loads, second try\nprobe,load\n1,0.75\n2,-3100.5\n",
    "numbered title": "Case 1\nprobe load\n1 0.75\n2 -3100.5\n",
    "settings above": "Operator,none\nRuns,12\n\nprobe,load\n1,0.75\n2,-3100.5\n",
    "separator hint": "sep=;\nprobe;load\n1;0.75\n2;-3100.5\n",
    "ruler": "probe    load\n-----    ----\n1        0.75\n2     -3100.5\n",
    "markdown": "| probe | load |\n|---|---|\n| 1 | 0.75 |\n| 2 | -3100.5 |\n",
    "labelled comment": "# Columns: probe, load\n1 0.75\n2 -3100.5\n",
    "tecplot": 'VARIABLES = "probe", "load"\nZONE I=2, F=POINT\n1 0.75\n2 -3100.5\n',
    "fluent": '"report"\n("probe" "load")\n1 0.75\n2 -3100.5\n',
    "xvg": '@ xaxis label "probe"\n@ yaxis label "(N)"\n@ s0 legend "load"\n1 0.75\n2 -3100.5\n',
    "fortran": "probe load\n1 .75D0\n2 -0.31005+004\n",
    "a cell of two lines": 'probe,note,load\n1,"a,\n""b""",0.75\n2,,-3100.5\n',
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_one_table_written_in_many_ways(rig, text):
    result = rig.check(CLEAN, text, **KEYS)
    assert (verdict(result), result.compared_rows) == ("pass", 2), result.message
    assert rig.check(text, CLEAN.replace("0.75", "0.85"), **KEYS).worst_key == "1"
    assert verdict(rig.verify().quantities[0]) == "tolerance-failure"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1.5 2.5\n", ["column_1", "column_2"]),
        (",a\n0,1.5\n", ["column_1", "a"]),
        ("#  Step Nr.   Pot. [eV]\n1 2.5\n", ["Step Nr.", "Pot. [eV]"]),
        ("Time (s) Load (N)\n1 2.5\n", ["Time (s)", "Load (N)"]),
        ("# t U p\n1 (0.5 1.5 2.5) 3.5\n", ["t", "U_1", "U_2", "U_3", "p"]),
        ("#   Time    Order\n       0      0.5      1.5\n", ["Time", "Order", "column_3"]),
        ("#     p     U\n0.1 1.5 2.5\n", ["column_1", "column_2", "column_3"]),
        ("t,100,200\n0,1.5,2.5\n1,1.5,2.5\n", ["t", "100", "200"]),
        ("t,x\nNA,NA\n1,2.5\n", ["t", "x"]),
        ("name,value\nsolver,ccx\nstatus,ok\nsteps,12\n", ["name", "value"]),
        ("time,stress,strain\ns,MPa,microstrain\n0,1.5,2.5\n", ["time", "stress", "strain"]),
        ("a\tb\tc\n1\t1.5\t2.5\n2\t\t4.5\n", ["a", "b", "c"]),
        (",label\n0,oak\n1,elm\n", ["column_1", "label"]),
        ("id,stress\n1,failed\n2,7\n3,8\n", ["id", "stress"]),
        ("city,country\nNew York,US\n", ["city", "country"]),
    ],
)
def test_names_are_found(rig, text, names):
    write(rig.ref / "a.txt", text)
    assert read_table(Root(str(rig.ref)) / "a.txt", Read()).names == names


@pytest.mark.parametrize(
    ("text", "old", "new", "keys"),
    [
        ('"a" "b"\n"1" 1.5 2.5\n"2" 2.5 3.5\n', "3.5", "9.5", {"value_columns": ["a", "b"]}),
        ("# x y\n 1.0E+00-2.0E+00\n 1.0E+00 4.0E+00\n", "-2.0", "-7.0", {}),
        ("name v\nleft wall 1.5\ninlet 2.0\noutlet 3.0\n", "1.5", "7.5", {}),
        ("t v\n1 2.5 # ok\n2 3.5\n3 4.5\n", "2.5", "9.5", {}),
        ("id v\n%err 1.5\nb 2.5\nc 2.5\n", "1.5", "9.5", {}),
        ("id,v\n#1,1.5\n#2,2.5\n", "1.5", "9.5", {}),
        ("a,failed\nb,2.0\nc,3.0\n", "failed", "ok", {"read": {"names": ["k", "v"]}}),
        ("% error,0.01\nmax stress,2.5\nmin stress,1.5\n", "0.01", "99.0", {}),
        ("t,v\n# [s],[MPa]\n0,1.0\n", "MPa", "Pa", {}),
        ("t,v\n0,1.0\n", "t,v", "v,t", {"read": {"names": ["t", "v"]}}),
        ("t v\n0 1.0\n9 1.0\n", "9 ", "9\x01", {}),
        ("# 1.5 2.5 3.5\nt v\n1 2.5\n", "3.5", "9.5", {}),
        ("s,C,% obs/m\nTime,T,S\n0.0,1.5,1.0\n", ",C,", ",K,", {}),
        ("yr,Sv\nt,dose\n0.0,1.5\n", "Sv", "rem", {}),
        ("# [s] [MPa]\n# t v\n1 2.5\n", "MPa", "Pa", {}),
        ("t v\n(s) (m)\n1 2.5\n", "(s) (m)\n", "", {}),
        ('@ yaxis label "(kJ/mol)"\n@ s0 legend "Pot"\n1 2.5\n', "kJ", "kcal", {}),
        ("t v\n1 2.5\n\nTotal 2.5 in all\n", "2.5 in", "9.5 in", {}),
        ("t v\n1 2.5\n# block\n2 2.5\n3 2.5\n", "# block\n2 2.5\n", "2 2.5\n# block\n", {}),
        ("# run 1\nt v\n1 2.5\n", "run", "try", {"compare_preamble": True}),
        ("t,v\n1,(2.5)\n", "(2.5)", "2.5", {}),
        ('k,note,v\n1,"a,2.5\n2,b,3.5\n', "3.5", "9.5", {"value_column": "v"}),
        ("2\nframe\nAr 0.5 1.5\nAr 2.5 3.5\n", "Ar 2.5 3.5\n", "", {"read": {"format": "xyz"}}),
    ],
)
def test_no_change_hides_in_the_layout(rig, text, old, new, keys):
    assert old in text
    assert rig.check(text, text.replace(old, new), "a.txt", tolerance=CLOSE, **keys).result == "fail"


@pytest.mark.parametrize(
    ("text", "key", "read", "value"),
    [
        ("k;v\n1;1,234\n", "decimal", {"decimal": ","}, 1.234),
        ("v\n1,5\n", "decimal", {"decimal": ","}, 1.5),
        ("k;u;v\n1;2,5;1.234\n", "decimal", None, None),
        ('k,u,v\n1,2.5,"1,2"\n', "decimal", {"decimal": ","}, 1.2),
        ("k,T °C\n1,2.5\n".encode("cp1252"), "encoding", {"encoding": "cp1252"}, 2.5),
        ("k\tv\r\n1\t2.5\r\n".encode("utf-16"), "encoding", {"encoding": "utf-16"}, 2.5),
    ],
)
def test_an_ambiguous_file_names_the_key_that_settles_it(rig, text, key, read, value):
    result = rig.check(text, text)
    assert verdict(result) == "environment"
    assert key in result.message
    if read:
        assert verdict(rig.result(reference="a.csv", read=read)) == "pass"
        name = read_table(Root(str(rig.ref)) / "a.csv", Read(**read)).names[-1]
        keys = {"value_column": name, "reference_read": read}
        assert verdict(rig.check(None, f"{name}\n{value}\n", **keys)) == "pass"


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("1:0.75\n2:-3100.5\n", {"delimiter": ":", "names": ["probe", "load"]}),
        ("1 2 3\n4 5\n" + CLEAN, {"skip_rows": 2}),
        ("REM 1 made\nREM probe load\n1 0.75\n2 -3100.5\n", {"comment": "REM"}),
        (" 1 7.500E-01\n 2-3.1005E+3\n", {"widths": [2, 10], "names": ["probe", "load"]}),
        ("t e\n1 2\nloads\n" + CLEAN + "done\n3,4\n", {"start": "^loads", "end": "^done"}),
    ],
)
def test_read_keys(rig, text, read):
    result = rig.check(CLEAN, text, read=read, reference_read={}, **KEYS)
    assert (verdict(result), result.compared_rows) == ("pass", 2), result.message


def test_a_file_cut_off_before_its_end_line_fails(rig):
    assert "read.end" in rig.check(CLEAN + "done\n", CLEAN, read={"end": "^done"}).message


def workbook(rows, **more_sheets):
    book = openpyxl.Workbook()
    for sheet, content in [
        (book.active, rows),
        *((book.create_sheet(name), each) for name, each in more_sheets.items()),
    ]:
        for row in content:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


ROWS = [["probe", "load"], [2, -3100.5], [1, 0.75]]
FORMATS = {
    "a.csv.gz": gzip.compress(CLEAN.encode()),
    "a.csv.bz2": bz2.compress(CLEAN.encode()),
    "a.csv.zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "a.parquet": as_parquet(probe=[2, 1], load=[-3100.5, 0.75]),
    "a.jsonl": '{"probe": 2, "load": -3100.5}\n\n{"load": 0.75, "probe": 1}\n',
    "a.xlsx": workbook([["Loads"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_other_formats_on_either_side(rig, name):
    rig.pair(name, FORMATS[name], FORMATS[name]).pair("a.csv", CLEAN, CLEAN.replace("0.75", "0.85"))
    assert verdict(rig.result(reference="a.csv", actual=name, key_columns=["probe"])) == "pass"
    assert verdict(rig.result(reference=name, actual="a.csv", key_columns=["probe"])) == "tolerance-failure"
    rig.pair(name, None, FORMATS[name][:-12])
    cut = rig.result(reference="a.csv", actual=name, key_columns=["probe"])
    assert (verdict(cut), name in cut.message) == ("environment", True)


@pytest.mark.parametrize(
    ("name", "reference", "actual", "expected"),
    [
        ("a.parquet", as_parquet(id=["001"]), as_parquet(id=["1"]), "content-mismatch"),
        ("a.parquet", as_parquet(x=[1.5, None]), as_parquet(x=[1.5, None]), "nonfinite-result"),
        ("a.jsonl", '{"x": 1.5}\n', '{"x": "1.5"}\n', "schema-mismatch"),
        ("a.jsonl", '{"x": 1.5}\n', '{"x": 9, "x": 1.5}\n', "schema-mismatch"),
        ("a.xlsx", workbook(ROWS), workbook([*ROWS, ["#DIV/0!", "#NUM!"]]), "nonfinite-result"),
        ("a.xlsx", workbook(ROWS), workbook([*ROWS, ["=1+2", "=2*3"]]), "environment"),
        ("a.xlsx", workbook(ROWS, other=ROWS), workbook(ROWS, other=ROWS), "environment"),
    ],
    ids=range(7),
)
def test_typed_formats_hide_nothing(rig, name, reference, actual, expected):
    assert verdict(rig.check(reference, actual, name)) == expected


def test_a_sheet_by_name_or_number(rig):
    rig.pair("a.xlsx", workbook([["x"], [1]], loads=ROWS), workbook([["x"], [2]], loads=ROWS))
    found = [verdict(rig.result(reference="a.xlsx", read={"sheet": sheet})) for sheet in ("loads", 2, 1, "other")]
    assert found == ["pass", "pass", "tolerance-failure", "schema-mismatch"]


@pytest.mark.parametrize(
    ("occurrence", "rows", "expected"),
    [
        (None, 4, "tolerance-failure"),
        ("last", 1, "pass"),
        (1, 1, "pass"),
        (2, 2, "tolerance-failure"),
        ("all", 4, "tolerance-failure"),
        (4, 0, "schema-mismatch"),
    ],
)
def test_several_parts_between_start_and_end(rig, occurrence, rows, expected):
    log = "run\nt u\n0 0.5\ndone 9\nrun\nt u\n1 1.5\n2 {}\ndone 7\nrun\nt u\n3 3.5\n"
    read = {"start": "^run", "end": "^done", "occurrence": occurrence}
    result = rig.check(log.format(2.5), log.format(9.5), "a.log", read=read)
    assert (verdict(result), result.compared_rows) == (expected, rows)


@pytest.mark.parametrize(
    "title", ["Probes [" + "1001, " * 40 + "and so on]", "a " * 100_000, "(1 " * 20_000], ids=range(3)
)
def test_a_long_title_of_numbers_is_no_trap(rig, title):
    assert rig.check(f"{title}\n\n{CLEAN}", f"{title}\n\n{CLEAN.replace('0.75', '0.85')}").result == "fail"


def test_a_ruler_is_never_a_row(rig):
    text = "name state\n" + "a ok\n" * 12 + "--- ---\nb ok\n"
    assert (verdict(result := rig.check(text, text + "\n", "a.txt")), result.compared_rows) == ("pass", 13)


def test_a_stray_quote_is_a_classified_fault(rig):
    assert verdict(rig.check('"""\t1', '"""\t1')) == "schema-mismatch"


@pytest.mark.parametrize("kind", ["table", "text"])
@pytest.mark.parametrize(("occurrence", "code", "word"), [(None, 1, "appended"), (1, 0, "PASS")])
def test_an_old_run_does_not_pass_for_one_appended_to_it(rig, kind, occurrence, code, word):
    old = "run\n1.0 2.0\ndone\n"
    read = {"start": "^run", "end": "^done", "occurrence": occurrence}
    rig.pair("a.log", old, old + "run\n9.0 9.0\ndone\n")
    rig.contract({"comparisons": {"q": {"reference": "a.log", "kind": kind, "read": read}}})
    rig.run("verify").expect(code, word)


def test_a_first_row_of_stars_is_no_banner(rig):
    assert verdict(rig.check(*["t v\n*** ***\n1 2.5\n"] * 2, "a.txt")) == "nonfinite-result"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_no_block_of_a_file_in_another_encoding_ends_within_a_line(encoding):
    text = "".join(f"{n},é{'x' * (n % 13)}\n" for n in range(30_000))
    for size in range(8185, 8200):
        blocks = list(lines._blocks(io.BytesIO(text.encode(encoding)), "a", encoding, size, quoted=False))
        assert b"".join(block.data for block in blocks).decode() == text


@pytest.mark.parametrize("keys", [{"kind": "text"}, {}, {"key_columns": ["step"]}, {"window": {"step": [0, None]}}])
@pytest.mark.parametrize("kept", [0, 1, 3])
def test_a_row_may_not_move_to_another_part(rig, keys, kept):
    rows = ["1 0.5\n", "2 0.25\n", "3 0.125\n"]

    def log(first_part):
        return f"run\n{''.join(rows[:first_part])}done\nrun\n{''.join(rows[first_part:])}done\n"

    read = {"start": "^run", "end": "^done"} | ({} if "kind" in keys else {"names": ["step", "e"]})
    rig.pair("a.log", log(2), log(kept)).contract(reference="a.log", read=read, **keys)
    rig.run("verify").expect(1, "has moved to another part", "part 2", "read.occurrence")
    rig.contract(reference="a.log", read=read | {"occurrence": "all"}, **keys).run("verify").expect(0)
    rig.pair("a.log", log(kept), log(kept)).contract(reference="a.log", read=read, **keys).run("verify").expect(0)
