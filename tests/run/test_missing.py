"""What is said of a file or a program that is not there."""


def test_diff_advises_no_option_or_command_that_it_lacks(rig):
    rig.pair("a.csv", "x\n1\n", "x\n1\n")
    assert "accept" not in rig.cli("diff", "ref/b.csv", "out/a.csv").expect(2, "check the reference's path").text
    assert "--actual-root" not in rig.cli("diff", "ref/a.csv", "out/b.csv").expect(2, "the run wrote it").text
    rig.cli("diff", "ref", "absent").expect(2, "there is no folder absent")


def test_a_missing_program_and_a_report_below_a_file(rig):
    rig.pair("a.csv", "x\n1\n", "x\n1\n").contract({"run": {"command": ["no-such-solver"]}}, reference="a.csv")
    assert "solver: no-such" not in rig.run("verify", "--run").expect(2, "must be on PATH").text
    rig.run("verify", "--report-json", "out/a.csv/r.json").expect(2, "a.csv is a file, not a folder")
