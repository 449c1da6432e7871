"""`diff`, `init` and `assert_matches`."""

import numpy as np
import pytest
import yaml
from rig import WINDOWS, verdict

import gaugeblock

TABLE = "node,u\n1,0.5\n2,1.5\n"


def diff(rig, name, reference, actual, *words):
    rig.pair(name, reference, actual)
    return rig.cli("diff", rig.ref / name, rig.out / name, *words)


def drafted(rig, *words):
    rig.cli("init", rig.ref, *words).expect(0)
    rig.metadata = rig.ref / "metadata.yaml"
    return yaml.safe_load(rig.metadata.read_text())


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.csv", TABLE, "table"),
        ("a.out", "A title, version 2.0\n\nt u\n0 0.5\n1 1.5\n", "table"),
        ("a.out", "energy = -1.25\n\nt u\n0 0.5\n1 1.5\n", "table"),
        ("a.out", "t u\n0 0.5\n\nstresses\n1 2.5 3.5\n", "text"),
        ("a.log", "step 1 took 0.5 s\nstep 2 took 1.5 s\n", "text"),
        ("a.csv", "name,value\nsolver,ccx\nenergy,1.5\n", "text"),
        ("a.toml", "u = 0.5\n", "tree"),
        ("a.jsonl", '{"u": 0.5}\n', "table"),
        ("a.bin", b"\0\0\1", "files"),
    ],
)
def test_the_kind_suits_the_file(rig, name, content, kind):
    drafted(rig.pair(name, content, content))
    assert [(result.kind, verdict(result)) for result in rig.verify().quantities] == [(kind, "pass")]


def test_a_draft_is_short_sealed_and_invents_no_tolerance(rig):
    for n in range(4):
        content = TABLE + "3,\n" * (n == 2)
        rig.pair(f"case{n}/u.csv", content, content).pair(f"case{n}/empty.log", "", "")
    contract = drafted(rig)
    assert list(contract["comparisons"].values()) == [
        {"reference": "*/*.csv", "key_columns": ["node"], "overrides": {"case2/u.csv": {"nonfinite": "match"}}},
        {"reference": "*/*.log", "kind": "text", "allow_empty": True},
    ]
    assert ("defaults" in contract, len(contract["provenance"]["artifacts"])) == (False, 8)
    assert rig.verify()
    before = rig.stored()
    rig.cli("init", rig.ref).expect(2, "overwrites none")
    assert rig.stored() == before


@pytest.mark.parametrize(
    ("name", "content", "code", "word"),
    [
        ("a.csv", "t,u,e\n0,nan,\n1,0.5,\n", 0, "unavailable_terms"),
        ("a.csv", "t,u\n0,0.5\n1,inf\n2,nan\n", 1, "diverged"),
        ("a.log", "go\nstep 1 e = 0.5\nstep 2 e = NaN\ndone\n", 1, "diverged"),
        ("a.log", "go\nregion 0.5 INF\nregion INF 2\ndone\n", 0, "nonfinite: match"),
        ("a.json", '[{"u": 0.5}, {"u": NaN}]', 1, "diverged"),
        ("a.json", '{"u": [NaN, 0.5]}', 0, "nonfinite: match"),
        ("a.csv", "", 1, "nothing-compared"),
        ("a.csv", "k;u\n1;1,234\n", 2, "read.decimal"),
        ("a.txt", "20 °C\n".encode("cp1252"), 2, "--encoding"),
    ],
)
def test_diff_adds_and_prints_only_the_allowances_that_are_safe(rig, name, content, code, word):
    diff(rig, name, content, content).expect(code, word)


def test_diff_does_not_bless_a_diverged_array(rig):
    for folder in (rig.ref, rig.out):
        np.save(folder / "a.npy", [[0.5, 1], [np.nan, 2]])
    rig.cli("diff", rig.ref, rig.out).expect(1, "diverged")


def test_diff_options(rig):
    actual = "node,u,cpu\n2,1.5000001,9\n1,0.5,9\n"
    diff(rig, "a.csv", TABLE, actual, "--relative", "1e-6", "--key", "node", "--ignore", "cpu").expect(
        0, "PASS a.csv rows=2"
    )
    diff(rig, "a.csv", TABLE, actual, "--key", "nod").expect(2, "nod")
    diff(rig, "a.csv", TABLE, TABLE, "--ignore", "cpu").expect(2, "cpu")
    diff(rig, "a.log", "at 9\nok\n", "at 10\nok\n", "--ignore-lines", "^at").expect(0)


def test_diff_of_folders_fails_on_a_file_that_one_side_lacks(rig):
    rig.cli("diff", rig.ref, rig.out).expect(1, "nothing-compared")
    rig.pair("a #b.csv" if WINDOWS else "a: b.csv", TABLE, TABLE).pair("x[1].csv", TABLE, TABLE).pair(
        "new.log", None, "x"
    )
    rig.cli("diff", rig.ref, rig.out).expect(2, "2 passed, 1 failed", "missing-reference-artifact")
    rig.cli("diff", rig.ref, rig.out, "--ignore", "*.log").expect(0, "new.log: --ignore")
    rig.pair("old.csv", TABLE, None).cli("diff", rig.ref, rig.out, "--ignore", "*.log").expect(
        2, "missing-generated-output"
    )


def test_assert_matches_adds_no_allowance(rig):
    rig.pair("a.csv", "t,u\n0,nan\n1,0.5\n", "t,u\n1,0.5000001\n0,nan\n")
    files = rig.ref / "a.csv", str(rig.out / "a.csv")
    with pytest.raises(AssertionError, match="nonfinite-result"):
        gaugeblock.assert_matches(*files, relative=1e-6, key="t")
    assert gaugeblock.assert_matches(*files, relative=np.float32(1e-6), key_columns={"t"}, nonfinite="match")
    with pytest.raises(gaugeblock.GaugeblockError, match="nonfinite"):
        gaugeblock.assert_matches(*files, nonfinit="match")
