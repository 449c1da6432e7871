"""The terms of a report: blocks under headings, and numbers within lines of words."""

import math

import pytest
import yaml
from rig import CLOSE, verdict

from gaugeblock.kinds.text import compare

PEAK = {"relative": 1e-3, "scale": "peak"}


def report(moved=1.0, stressed=1.0, noise=1e-17, time=1.0):
    lines = [f"displacements (vx,vy) for set ALL and time {time:.4E}", ""]
    lines += [f"{n * 1000} {moved * n * 1e-4:.6E} {noise:.6E}" for n in range(1, 5)]
    lines += ["", "stresses (sxx,syy) for set ALL", ""]
    lines += [f"{n} 1 {stressed * n * 2e8:.6E} {noise * 1e12:.6E} L" for n in range(1, 5)]
    return "\n".join([*lines, "energy = 5.0E+09 residual = 2.0E-07", ""])


@pytest.fixture(params=[24, 1 << 19], ids=["streamed", "whole"])
def check(rig, request, monkeypatch):
    monkeypatch.setattr(compare, "_BLOCK_BYTES", request.param)
    return lambda actual, reference=None, **keys: rig.check(reference or report(), actual, "a.dat", kind="text", **keys)


@pytest.mark.parametrize("tolerance", [PEAK, {"mse": 1e-8}], ids=["peak", "mse"])
def test_each_block_has_its_own_peak_and_mean(check, tolerance):
    assert verdict(check(report(noise=-4e-17), tolerance=tolerance)) == "pass"
    result = check(report(moved=2), tolerance=tolerance)
    assert (verdict(result), result.worst_key) == ("tolerance-failure", "line 6, number 2")
    assert result.worst_component == result.plots[0].term == "displacements (vx,vy) for set ALL and time 1.0000E+00"


def test_blocks_under_equal_headings_are_apart(check):
    text = "mode\n1.0E+06\n2.0E+06\nmode\n1.0E-03\n{}\n".format
    assert verdict(check(text("2.1E-03"), text("2.0E-03"), tolerance=PEAK)) == "tolerance-failure"


def test_a_number_among_words_is_a_term_of_its_own(check):
    result = check(report().replace("2.0E-07", "2.1E-07"), tolerance=PEAK)
    assert (verdict(result), result.worst_component) == ("tolerance-failure", "energy = # residual = # (number 2)")
    names = {"energy = # residual = # (number 2)": {"relative": 0.1}}
    assert verdict(check(report().replace("2.0E-07", "2.1E-07"), tolerances=names)) == "pass"
    assert verdict(check(report().replace("5.0E+09", "5.1E+09"), tolerances=names)) == "tolerance-failure"


def test_integers_never_set_a_peak(check):
    field = "values List\n2000\n(\n0\n{0}\n{0}\n)\n".format
    keys = {"tolerance": {"relative": 1e-5, "scale": "peak"}, "integers": "tolerant"}
    assert verdict(check(field("0.0"), field("0.001"), **keys)) == "tolerance-failure"
    assert verdict(check(field("0.001").replace("\n0\n", "\n1e-12\n"), field("0.001"), **keys)) == "pass"


def test_a_tolerance_names_a_block_and_leaves_its_node_numbers_exact(check):
    named = {"tolerance": PEAK, "tolerances": {"displacements*": {"relative": 0.05}}}
    assert verdict(check(report(moved=1.02), **named)) == "pass"
    assert verdict(check(report(stressed=1.02), **named)) == "tolerance-failure"
    assert verdict(check(report().replace("4000 ", "4001 "), **named)) == "tolerance-failure"
    assert verdict(check(report(), tolerances={"strains*": CLOSE})) == "upstream-contract"


def test_headings_settle_it_where_the_default_is_wrong(check):
    text = "DISP\nx y\n1.0E-03\nand more\n{}\nSTRESS\nx y\n5.0E+08\n".format
    sides = text("3.0E-19"), text("1.0E-19")
    assert verdict(check(*sides, tolerance=PEAK)) == "tolerance-failure"
    assert verdict(check(*sides, headings=["^[A-Z]+$"], tolerances={"DISP": PEAK})) == "pass"
    assert verdict(check(*sides, headings=["^[A-Z]+$", "^STRAIN"], tolerance=PEAK)) == "upstream-contract"


def test_audit_and_calibrate_work_by_block(rig):
    rig.check(report(), report(moved=1 + 1e-5), "a.dat", kind="text", tolerance={"absolute": 1.0})
    said = rig.cli("audit", "--metadata", rig.metadata).expect(1, "1.0000E+00: would pass if zeroed")
    assert "stresses (sxx,syy) for set ALL: catches" in said.text
    keys = yaml.safe_load(rig.cli("calibrate", "--metadata", rig.metadata, rig.out).text)["comparisons"]["q"]
    assert 1e-5 < float(keys["tolerances"]["displacements (vx,vy) for set ALL and time *"]["relative"]) < 1e-4
    assert verdict(rig.result(kind="text", reference="a.dat", **keys)) == "pass"
    assert verdict(rig.check(None, report(stressed=1 + 1e-5), "a.dat", kind="text", **keys)) == "tolerance-failure"


def test_calibrate_lists_only_the_terms_of_a_long_log_that_differ(rig):
    log = "".join(f"{'x' * n} = 1.5\n" for n in range(1, 50))
    rig.check(log + "e = 2.5\n", log + "e = 2.5000001\n", "a.log", kind="text")
    keys = yaml.safe_load(rig.cli("calibrate", "--metadata", rig.metadata, rig.out).text)["comparisons"]["q"]
    assert list(keys["tolerances"]) == ["e = #"]
    assert verdict(rig.result(kind="text", reference="a.log", **keys)) == "pass"


@pytest.mark.parametrize("factor", [1.02, -1, 0])
def test_a_small_result_that_moved_is_not_called_noise(rig, factor):
    def block(scale):
        return "modes\n" + "".join(f"{n} {n * 4e12:.6E} {scale * n * 1e-4:.6E}\n" for n in range(1, 6))

    result = rig.check(block(1), block(factor), "a.dat", kind="text", tolerance={"relative": 1e-3})
    assert (verdict(result), [hint for hint in result.hints if "noise" in hint]) == ("tolerance-failure", [])


def test_one_changed_line_of_a_smooth_field_is_not_called_a_shift(rig):
    rows = [f"({0.03 + 1e-3 * math.sin(n / 9):.6g} {1e-4 * math.cos(n / 7):.6g} 0.005)\n" for n in range(900)]
    changed = [*rows[:400], "(0.5 0.25 0.125)\n", *rows[401:]]
    result = rig.check("".join(rows), "".join(changed), "U", kind="text", tolerance={"relative": 1e-4, "scale": "peak"})
    assert (verdict(result), result.hints) == ("tolerance-failure", [])


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("wall shear stress {} after 5.0 seconds", None),
        ("energy {} cpu 0.25", None),
        ("energy 7.5 cpu {}", "for that number alone"),
        ("Elapsed time: {} s", "'ignore_lines'"),
    ],
)
def test_only_a_timing_is_called_one(rig, line, advice):
    hints = rig.check(line.format(1.5), line.format(2.5), "a.log", kind="text", tolerance=CLOSE).hints
    assert [advice in hint for hint in hints] == ([True] if advice else [])


@pytest.mark.parametrize(
    ("reference", "actual", "tolerance", "passes"),
    [
        ("mass -0,25 kg", "mass 0,25 kg", CLOSE, False),
        ("mass 1,05 kg", "mass 1,5 kg", CLOSE, False),
        ("mass 0,001 kg", "mass 0,1 kg", CLOSE, False),
        ("band 0.5-100 Hz", "band 0.9-250 Hz", {"absolute": 1e-12}, False),
        ("band 0.001-100 Hz", "band 0.002-100 Hz", {"absolute": 1e-12}, False),
        ("0.123E-99 0.123-100", "0.123E-99 0.456-101", {"absolute": 1e-12}, True),
        ("1.2345-100", "9.2345-250", {"absolute": 1e-12}, True),
        ("1.000000+7 2.5+0", "1.040000+7 2.5+0", {"absolute": 0.05}, False),
        ("0.100000+8", "9.999999+6", CLOSE, True),
        ("z = 1.5+2i", "z = 15.0+1i", CLOSE, False),
        ("n 9007199254740993", "n 9007199254740992.0", {"absolute": 0.5}, False),
        ("p 1e400", "p 5e450", CLOSE, False),
    ],
)
def test_no_reading_of_a_number_hides_a_change(rig, reference, actual, tolerance, passes):
    result = rig.check(reference, actual, "a.log", kind="text", tolerance=tolerance, nonfinite="match")
    assert (result.result == "pass") == passes


def test_diff_declares_the_terms_of_a_log_that_hold_no_number(rig):
    rig.pair("a.log", *["cutoff = inf\nenergy = 1.5\n"] * 2)
    rig.cli("diff", "ref/a.log", "out/a.log").expect(0, "no number in cutoff = #")


def test_blocks_under_equal_headings_share_one_hint(rig):
    def report(*factors):
        return "".join("forces\n" + "".join(f"{(n + 0.5) * factor}\n" for n in range(4)) for factor in factors)

    hints = rig.check(report(1, 1), report(2, 2.0001), name="a.txt", kind="text", tolerance={"relative": 1e-9}).hints
    assert len([hint for hint in hints if "times the reference" in hint]) == 1
