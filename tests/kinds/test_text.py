import pytest
from rig import CLOSE, verdict

from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import Lines


@pytest.mark.parametrize(
    ("line", "skeleton", "numbers"),
    [
        ("E=(1.5,-2e3)  [+.5]", "E=(_,_) [_]", [1.5, -2000, 0.5]),
        ("-2.5E-16-5.0D-03", "__", [-2.5e-16, -5e-3]),
        ("c 0.4200-120 and 3-120", "c_and__", [0.42e-120, 3, -120]),
        ("S11 of 9e34c in run.1001", "S11 of 9e34c in run._", [1001]),
        ("version 1.2.3 took 1.5.", "version 1.2.3 took_.", [1.5]),
        ("dt=1e-05s.....7", "dt=_s....._", [1e-5, 7]),
        ("info -Infinity banana 1.#INF", "info_banana_", [float("-inf"), float("inf")]),
    ],
)
def test_numbers_are_found_wherever_they_stand(line, skeleton, numbers):
    lexed = lex(Lines.of([line], [1]))
    assert (lexed.skeletons[0].as_py().replace("\0", "_"), lexed.values.tolist()) == (skeleton + "\n", numbers)


@pytest.mark.parametrize(
    ("reference", "actual", "keys", "expected"),
    [
        ("u = 1.0 m\n", "u =\t1.0000001   m  \r\n", {}, "pass"),
        ("u = 1.0 m\n", "u = 1.1 m\n", {}, "tolerance-failure"),
        ("u = 1.0 m\n", "u = 1.0 mm\n", {}, "content-mismatch"),
        ("u = 1.0 m\n", "u = 1.00 m\n", {"tolerance": None}, "content-mismatch"),
        ("u = 1.0 m\n", "u = nan m\n", {}, "nonfinite-result"),
        ("u = 1.0 m\n", "u =***** m\n", {"nonfinite": "match"}, "nonfinite-result"),
        ("u = NaNNaN\n", "u = NaNNaN\n", {"tolerance": None}, "nonfinite-result"),
        ("*** 1.0 NaN ***\n", "*** 1.0 nan ***\n", {"nonfinite": "match"}, "pass"),
        ("cells 50000000\n", "cells 50000001\n", {}, "tolerance-failure"),
        ("it has 50000000.\n", "it has 50000001.\n", {}, "tolerance-failure"),
        ("TOTAL 50000000.\n", "TOTAL 50000001.\n", {}, "pass"),
        ("cells 50000000\n", "cells 50000001\n", {"integers": "tolerant"}, "pass"),
        ("id 18446744073709551615\n", "id 18446744073709551614\n", {}, "tolerance-failure"),
        ("u = 1,5\n", "u = 1,05\n", {"read": {"decimal": ","}}, "tolerance-failure"),
        ("at 09:00 ok\nhost a\n", "at 10:30 ok\n", {"mask": [r"\d+:\d+"], "ignore_lines": ["^host"]}, "pass"),
        ("host a\n", "host b\n", {"ignore_lines": ["^host"], "allow_empty": True}, "nothing-compared"),
        ("\n \n", "\n \n", {}, "nothing-compared"),
        ("in <WORK>/a\n", "in /scratch/a\n", {"replace": {"/scratch": "<WORK>"}}, "pass"),
    ],
)
def test_text(rig, reference, actual, keys, expected):
    assert verdict(rig.check(reference, actual, "a.log", kind="text", **{"tolerance": CLOSE, **keys})) == expected


@pytest.mark.parametrize("inserted", ["WARNING: a small pivot\n", "step 123456 residual 0.125\n"])
def test_one_inserted_line_is_one_finding(rig, inserted):
    reference, actual = (
        [f"step {n} residual {factor / (n + 1)!r}\n" for n in range(30_000)] for factor in (1, 1 + 1e-9)
    )
    actual.insert(9000, inserted)
    result = rig.check("".join(reference), "".join(actual), "a.log", kind="text", tolerance=CLOSE)
    assert [(each.place, each.actual) for each in result.findings] == [("actual line 9001", inserted.strip())]
    assert (result.compared_rows, result.extra_rows, result.failed_values) == (30_000, 1, 1)


def test_a_failure_reads_as_a_diff(rig):
    rig.check("start\nconverged\nu 1.5 2.5\n", "start\nstalled\nu 1.5 2.75\n", "a.log", kind="text", tolerance=CLOSE)
    rig.run("verify").expect(
        1,
        "at line 2\n      - converged\n      + stalled",
        "in 'u 1.5 2.5'",
        "at line 3, number 2",
        "reference 2.5, actual 2.75",
    )


def test_a_clock_gets_a_hint_and_a_warning_from_calibrate(rig):
    result = rig.check("u 1.5\nTIME 14:34:38\n", "u 1.5\nTIME 14:34:41\n", "a.log", kind="text", tolerance=CLOSE)
    assert "ignore_lines" in result.hints[0]
    rig.cli("calibrate", "--metadata", rig.metadata, rig.out).expect(
        0, "# CHECK q: the runs differ at line 2, number 3"
    )


def test_exact_integers_hide_no_loose_tolerance_from_audit(rig):
    rig.pair("a.log", "node 7 u 0.25\n", None).contract(kind="text", reference="a.log", tolerance={"absolute": 1})
    rig.cli("audit", "--metadata", rig.metadata).expect(1, "(number 2): would pass if zeroed")


@pytest.mark.parametrize("keys", [{}, {"tolerance": CLOSE}, {"tolerance": CLOSE, "nonfinite": "match"}])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("  2  *******  1.5", "nonfinite-result"),
        ("  2  1.5*******", "nonfinite-result"),
        ("**  1.5", "nonfinite-result"),
        ("*******  1.5 *******", "nonfinite-result"),
        ("C1  1.5  *******  2.5", "nonfinite-result"),
        ("C1  1.5  2.5  *******", "nonfinite-result"),
        ("energy = ******** eV", "nonfinite-result"),
        ("**************", "pass"),
        ("***** 3 *****", "pass"),
        ("**** step 3 of 5 ****", "pass"),
        ("** 8 nodes", "pass"),
        ("slope 1.5 0.001 ***", "pass"),
        ("area in m**2 is 10**3", "pass"),
    ],
)
def test_stars_on_both_sides_fail_unless_they_decorate(rig, line, expected, keys):
    text = f"results\n  1  0.5  2.5\n{line}\n"
    assert verdict(rig.check(text, text, "a.log", kind="text", **keys)) == expected


def test_a_result_that_equals_the_name_of_the_job_stays_a_number(rig):
    text = "job {} took {} steps\nmesh has {} nodes\n 1 {} 0.5\nnew job {}\n".format
    rig.pair("a.log", text("<JOB>", 17, 1234, 7, "<JOB>"), text(*[1234] * 5))
    rig.contract(kind="text", reference="a.log", tolerance=CLOSE, replace={"1234": "<JOB>"}).accept().expect(0)
    assert (rig.ref / "a.log").read_text() == text("<JOB>", 1234, 1234, 1234, "<JOB>")
    assert verdict(rig.verify().quantities[0]) == "pass"


def test_the_first_placeholders_go_among_words_and_never_into_a_row(rig):
    rig.pair("a.log", "job 1233\n1 1233 0.5\n", "job 1234\n1 1234 0.5\n")
    rig.contract(kind="text", reference="a.log", tolerance=CLOSE, replace={"1234": "<JOB>"})
    rig.accept("--allow-loss").expect(0)
    assert (rig.ref / "a.log").read_text() == "job <JOB>\n1 1234 0.5\n"
