"""`init --other-run`, references that are named after their outputs, and tolerances that are withheld."""

import json
import re
import shutil
from datetime import date

import numpy as np
import pytest
import yaml
from rig import PROJECT, verdicts, write
from series import lorenz, table

ARGON = PROJECT / "manifests/references/argon"
ROWS = "0 1.44 -4.62\n50 0.72 -4.61\n100 0.75 -4.6\n"


def drafted(rig, name, reference, *others, code=0, flags=()):
    write(rig.ref / name, reference)
    for n, other in enumerate(others):
        write(rig.root / f"run{n}" / name, other)
    runs = [word for n in range(len(others)) for word in ("--other-run", rig.root / f"run{n}")]
    said = rig.cli("init", rig.ref, *runs, *flags).expect(code)
    rig.metadata = rig.ref / "metadata.yaml"
    return said, yaml.safe_load(rig.metadata.read_text("utf-8"))["comparisons"]


def failing(rig, name, actual):
    write(rig.out / name, actual)
    return {quantity: each for quantity, each in verdicts(rig.verify()).items() if each != "pass"}


def with_other_clocks(log, factor):
    """Each timing of a LAMMPS log, as a slower machine would print it."""

    def slower(line):
        return re.sub(r"\d+\.\d+", lambda found: f"{float(found[0]) * factor + 0.01:.4g}", line[0])

    log = re.sub(r"(?m)^(?:Loop time|Performance|.*CPU|\w+ +\| +[\d|]).*", slower, log)
    return log.replace("wall time: 0:00:00", f"wall time: 0:00:{int(factor) // 2:02}")


def test_a_lammps_folder(rig):
    log, series = ((ARGON / name).read_text() for name in ("log.lammps", "diffusion.dat"))
    for folder in (rig.ref, rig.out, rig.root / "run0"):
        write(folder / "diffusion.dat", series)
    _, comparisons = drafted(rig, "log.lammps", log, with_other_clocks(log, 1.3))
    assert comparisons["log-table"]["key_columns"] == ["Step"]
    third = with_other_clocks(log, 25)
    assert failing(rig, "log.lammps", third) == {}
    last_row = re.search(r"(?m)^ +200 (\S+).*\n", third)
    assert failing(rig, "log.lammps", third.replace(last_row[1], "1.1")) == {"log-table": "tolerance-failure"}
    assert rig.verify().quantities[2].worst_component == "Temp"
    assert failing(rig, "log.lammps", third.replace(last_row[0], "")) == {
        "log": "content-mismatch",
        "log-table": "id-mismatch",
    }
    stray = third.replace("Dangerous", "9.9e30 " * len(last_row[0].split()) + "\nDangerous")
    assert failing(rig, "log.lammps", stray) == {"log": "content-mismatch"}
    for old, new in [
        ("pair_coeff 1 1 1.0", "pair_coeff 1 1 1.1"),
        ("with 256 atoms", "with 255 atoms"),
        ("Comm ", "Bond "),
    ]:
        assert failing(rig, "log.lammps", third.replace(old, new)) == {"log": "content-mismatch"}
    assert failing(rig, "log.lammps", third[: third.index("Total wall")]) == {"log": "content-mismatch"}


@pytest.mark.parametrize(
    ("line", "first", "second", "third"),
    [
        ("Solver 2.1 on {}", "node1", "node2", "ci-runner.example"),
        ("Host   : {}", "ada", "grace", "edsger"),
        ("Running on {} with 4 threads", "ada", "grace", "edsger"),
        ("Started {}", "Mon Jan  4 10:15:15 2027", "Mon Jan  4 10:17:01 2027", "Fri Feb 12 09:00:00 2027"),
        ("Date : {}", "Jan 04 2027\nTime : 10:15:15", "Jan 04 2027\nTime : 10:15:19", "Feb 11 2027\nTime : 08:00:00"),
        ("[{}] step 1 residual 0.25", "2027-01-04 10:15:15", "2027-01-04 10:15:19", "2027-03-01 01:00:00"),
        ("Case : {}", "/scratch/a/cavity", "/scratch/b/cavity", "/home/ci/x/cavity"),
        ("PID : {}", 4711, 4712, 99),
        ("ExecutionTime = {} s  ClockTime = 0 s", 0.05, 0.06, 12.5),
        ("Total wall time: {}", "0:00:00", "0:00:00", "0:01:07"),
        ("energy -4.62 after 12 steps, took {} s", 0.31, 0.42, "1.5e-02"),
        ("Solved in {} seconds with error 0.25", 0.31, 0.42, 11),
        ("elapsed {}", "1 min 2.5 s", "1 min 7.5 s", "3 min 0.1 s"),
        ("real\t{}", "0m1.250s", "0m1.411s", "2m0.001s"),
        ("Time: {} s", 0.31, 0.42, 11),
        ("Total analysis time (seconds) = {}", 0.032, 0.065, 1.5),
        ("Current program size = {} MB.\nStack = 0 bytes.", 12.703, 12.805, 30.5),
        (
            " * wall-time:  {}",
            "0 d,  0 h,  0 min,  0.046 sec",
            "0 d,  0 h,  0 min,  0.05 sec",
            "1 d, 12 h, 3 min, 1.5 sec",
        ),
        ("Peak memory {} MB", 120.5, 121.5, 300),
    ],
)
def test_what_is_no_result_is_masked_and_the_rest_of_its_line_is_not(rig, line, first, second, third):
    def log(value):
        return f"A solver\n{line.format(value)}\nFinal pressure = 0.7712\n"

    _, comparisons = drafted(rig, "a.log", log(first), log(second))
    assert "tolerances" not in comparisons["a"]
    assert rig.metadata.read_text().count(", as in: ") == len(comparisons["a"]["mask"])
    assert failing(rig, "a.log", log(third)) == {}
    for result in ("0.7712", "-4.62", "0.25", "12 steps", "4 threads", "2.1"):
        if result in log(third):
            assert failing(rig, "a.log", log(third).replace(result, result.replace("2", "3").replace("4 ", "5 ")))


@pytest.mark.parametrize(
    ("line", "first", "second", "third"),
    [
        ("Ignition time = {} s", 1.52, 1.55, 3.5),
        ("Elapsed time = {} s", 10.00001, 10.00002, 11.0),
        ("Elapsed time = {} s", 10.0, 10.0, 11.0),
        ("wall shear stress = {} Pa", 1.52, 1.55, 3.5),
        ("CPU temperature {}", 352.1, 352.9, 390.0),
        ("Time = {} s\nTime = 2.5 s", 1.52, 1.55, 3.5),
        ("cross section = {} mb", 45.23, 45.33, 99.9),
        ("k-eff of the core: {}", 45.23, 45.33, 99.9),
        ("Energy of process {}", 45.23, 45.33, 99.9),
        ("efficiency eta = {}", 0.8312, 0.8325, 0.11),
        ("Heat flux at wall = {}", 0.8312, 0.8325, 0.11),
        ("real = {}", 0.8312, 0.8325, 0.11),
        ("Performance coefficient = {}", 0.8312, 0.8325, 0.11),
        ("Total time of flight = {} s", 0.8312, 0.8325, 0.11),
        ("the pulse arrives in {} s", 0.8312, 0.8325, 0.11),
        ("Wall time step heat flux = {}", 12.5, 12.5, 99.5),
        ("CPU time = {}", 12.5000000001, 12.5000000002, 99.5),
        ("energy over all threads {}", 12.5, 12.6, 99.5),
        ("Histogram: {} 0 0 0 0 0 0 0 0 0", 100, 101, 900),
        ("Time = {} s", 1.52, 1.55, 3.5),
        ("speed {} m/s", 1.52, 1.55, 3.5),
        ("Timing summary\nenergy {}", -1.52, -1.55, -3.5),
        ("Version of {}", "29 Sep 2021", "29 Sep 2021", "30 Sep 2021"),
    ],
)
def test_a_result_is_not_taken_for_a_clock(rig, line, first, second, third):
    _, comparisons = drafted(rig, "a.log", *(f"A solver\n{line.format(value)}\ndone\n" for value in (first, second)))
    assert "mask" not in comparisons["a"]
    assert failing(rig, "a.log", f"A solver\n{line.format(third)}\ndone\n")


@pytest.mark.parametrize(
    "text",
    [
        "step 10 energy {result} memory {clock} MB",
        "step 1 elapsed {clock} s energy {result}",
        "Timings\niter 1 time {clock} energy {result}",
        "Timer summary\n| Solve | {result} | {clock}s |",
    ],
)
def test_a_result_beside_a_clock_is_compared(rig, text):
    def log(clock, result):
        return text.format(clock=clock, result=result) + "\n"

    drafted(rig, "a.log", log(150, 3.512), log(170, 3.519))
    assert failing(rig, "a.log", log(900, 3.512)) == {}
    assert failing(rig, "a.log", log(150, 77.7))


@pytest.mark.parametrize("name", ["T_core", "p_mb", "T_wall", "eta", "real", "cores", "performance"])
def test_a_column_with_a_doubtful_name_is_not_ignored(rig, name):
    _, comparisons = drafted(rig, "a.csv", *(f"u,{name}\n1.5,{500.5 * each}\n" for each in (1, 1.002)))
    assert list(comparisons["a"]["tolerances"]) == [name]


def test_a_mask_does_not_reach_a_result_that_has_the_same_words(rig):
    def log(seconds, age=2.5):
        return f"mesh read in {seconds} s by the loader\nsignal read in {age} s of flight\n"

    drafted(rig, "a.log", log(0.5), log(0.7))
    assert failing(rig, "a.log", log(9.5)) == {}
    assert failing(rig, "a.log", log(0.5, 2.6))


def test_words_that_differ_are_told_and_not_masked(rig):
    said, comparisons = drafted(rig, "a.log", "Stopped on convergence\n", "Stopped on timeout\n", code=1)
    said.expect(1, "content-mismatch at line 1", "a good run fails it")
    assert "mask" not in comparisons["a"]


def test_a_block_that_differs_throughout_is_never_drafted_away(rig):
    def log(rows):
        return f"set-up took 0.5 s\nsome words here now\nStep Temp Energy\n{rows}Loop time of 1.5\n\n1 2\n3 4\n"

    other = "0 1.44 -4.62\n50 -0.9 3.3\n100 2.1 -0.2\n"
    said, comparisons = drafted(rig, "a.log", log(ROWS), log(other), code=1)
    said.expect(1, "WITHHELD a-table: Temp would need", "'window'", "statistics")
    assert not {"tolerance", "tolerances", "ignore_columns"} & comparisons["a-table"].keys()
    assert failing(rig, "a.log", log(other)) == {"a-table": "tolerance-failure"}


def test_each_table_of_a_log_is_compared_though_a_warning_interrupts_it(rig):
    def log(last="9 0.5", stray=""):
        first = "Step Temp Energy\n" + ROWS.replace("50 ", "WARNING: a slow step\n50 ")
        return f"Begin\n{first}End of it\n{stray}\nBegin\nStep Press\n8 0.25\n{last}\n10 0.75\nEnd of it\n"

    _, comparisons = drafted(rig, "a.log", log(), log())
    assert [each["read"]["occurrence"] for each in comparisons.values() if "read" in each] == [1, 2]
    assert failing(rig, "a.log", log()) == {}
    assert failing(rig, "a.log", log("9 0.6")) == {"a-table-2": "tolerance-failure"}
    assert failing(rig, "a.log", log() + log())
    assert failing(rig, "a.log", log(stray="7 0.125")) == {"a": "content-mismatch"}


def test_rows_outside_any_table_keep_all_of_their_width_in_the_text(rig):
    log = f"Begin\nStep Temp Energy\n{ROWS}End of it\n\nThe box is\nas follows\n\n1.5 2.5 3.5\n4.5 5.5 6.5\n"
    _, comparisons = drafted(rig, "a.log", log, log)
    assert list(comparisons) == ["a"]
    assert failing(rig, "a.log", log.replace("5.5", "5.6"))


def test_timing_columns_are_ignored_and_round_off_gets_a_tolerance(rig):
    def table(noise, clock, host):
        rows = (f"{n},{n * 0.5},{(n + 1.5) * (1 + noise)!r},{clock * n},{host}\n" for n in range(4))
        return f"# took {clock} s\nstep,elapsed,u,wall_time,host\n" + "".join(rows)

    _, comparisons = drafted(rig, "a.csv", table(0, 0.5, "a"), table(1e-9, 0.6, "b"), table(-2e-9, 0.7, "b"))
    assert comparisons["a"]["ignore_columns"] == ["wall_time", "host"]
    assert list(comparisons["a"]["tolerances"]) == ["u"]
    assert "in 2 good runs" in comparisons["a"]["tolerances"]["u"]["reason"]
    assert failing(rig, "a.csv", table(4e-9, 9.0, "c")) == {}
    assert failing(rig, "a.csv", table(1e-7, 0.5, "a")) == {"a": "tolerance-failure"}


def test_a_table_of_nothing_but_timings_is_not_left_out(rig):
    said, comparisons = drafted(rig, "a.csv", "step,cpu\n1,0.5\n2,1.5\n", "step,cpu\n1,0.51\n2,1.52\n")
    said.expect(0, "leaves out no whole table")
    assert "ignore_columns" not in comparisons["a"]


def test_a_given_tolerance_stays_and_is_never_tightened(rig):
    runs = "u,v,w\n1.5,2.5,0.0\n2.5,3.5,1.0\n", "u,v,w\n1.50000001,2.50001,1e-9\n2.5,3.5,1.0\n"
    _, comparisons = drafted(rig, "a.csv", *runs, flags=["--relative", "1e-6"])
    tolerances = comparisons["a"]["tolerances"]
    assert (list(tolerances), tolerances["w"]["relative"]) == (["v", "w"], 1e-6)


def test_clocks_in_documents_and_arrays(rig):
    def document(clock, host, energy=-4.5):
        steps = [{"e": energy, "cpu_time": clock, "at": f"2027-01-04T10:15:{int(clock * 10):02}"}] * 30
        return json.dumps({"hostname": host, "steps": steps, "timings": {"solve": clock}})

    for folder, clock in ((rig.ref, 0.5), (rig.root / "run0", 0.7), (rig.out, 4.0)):
        folder.mkdir(exist_ok=True)
        np.savez(folder / "b.npz", u=[1.5, 2.5], walltime=[clock])
    drafted(rig, "a.json", document(0.5, "a"), document(0.7, "b"))
    assert failing(rig, "a.json", document(4.0, "c")) == {}
    assert failing(rig, "a.json", document(0.5, "a", -4.6)) == {"a": "tolerance-failure"}


def test_like_files_share_their_masks_and_tolerances(rig):
    for case in "abc":
        for folder, clock, energy in ((rig.ref, 0.5, 1.5), (rig.root / "two", 0.7, 1.5 + 1e-9 * (case == "a"))):
            write(folder / case / "run.log", f"case {case}\nset-up took {clock} s\nenergy {energy!r}\n")
    rig.cli("init", rig.ref, "--other-run", rig.root / "two").expect(0, "1 comparison, 3 references")


def test_a_run_that_is_none_is_refused_and_nothing_is_written(rig):
    rig.pair("a.csv", "u\n1.5\n", None).pair("in/a.csv", "u\n1.5\n", None)
    for run, words in [(rig.root / "no", "not a folder"), (rig.out, "has none of"), (rig.ref / "in", "among the")]:
        rig.cli("init", rig.ref, "--other-run", run).expect(2, words)
    assert sorted(rig.stored()) == ["a.csv", "in/a.csv"]
    rig.pair("a.csv", None, "u\n1.5\n").cli("init", rig.ref, "--other-run", rig.out).expect(1, "missing-generated")


@pytest.mark.parametrize(
    ("reference", "output"),
    [("beam.dat.ref", "beam.dat"), ("a.json.gold", "a.json"), ("a.golden.json", "a.json"), ("out.REF", "out")],
)
def test_a_reference_pairs_with_the_output_that_it_is_named_for(rig, reference, output):
    rig.pair(reference, '{"u": 1.5}\n', '{"u": 1.5}\n').pair(output, '{"u": 7.5}\n', '{"u": 9.5}\n')
    rig.cli("init", rig.ref, "--relative", "1e-6").expect(0, "1 comparison", f"{reference} with {output}")
    rig.metadata = rig.ref / "metadata.yaml"
    [result] = rig.verify().quantities
    assert (result.classification, result.kind) == ("tolerance-failure", "tree" if "json" in output else "text")
    rig.accept().expect(0)
    assert json.loads((rig.ref / reference).read_text()) == {"u": 9.5}


def test_paired_references_share_a_glob_that_catches_no_other_file(rig):
    for name in ("a.dat.ref", "b.dat.ref", "c.csv.ref", "d.csv", "e.csv"):
        rig.pair(name, "u\n1.5\n", None).pair(name.removesuffix(".ref"), None, "u\n1.5\n")
    rig.cli("init", rig.ref).expect(0)
    rig.metadata = rig.ref / "metadata.yaml"
    assert verdicts(rig.verify()) == dict.fromkeys(["dat:a.dat.ref", "dat:b.dat.ref", "c", "d", "e"], "pass")


@pytest.mark.parametrize(("name", "output"), [("T_ref.csv", "T.csv"), ("gold/T.csv", "T.csv"), ("T.ref", "T.ref")])
def test_another_run_settles_whether_a_name_is_an_output_s(rig, name, output):
    rig.pair(name, "u\n1.5\n", None).pair(output, None, "u\n1.5\n")
    shutil.copytree(rig.ref, rig.root / "alone")
    rig.cli("init", rig.ref, "--other-run", rig.out).expect(0, "passed")
    assert ("paired" in rig.cli("init", rig.root / "alone").text) == (name == output)


def test_calibrate_withholds_what_audit_would_call_weak(rig):
    rig.pair("a.csv", "u,v\n1.5,0.5\n2.5,-0.7\n", "u,v\n1.5000001,-0.6\n2.5,0.4\n").contract(reference="a.csv")
    said = rig.cli("calibrate", "--metadata", rig.metadata, rig.out)
    said.expect(1, "WITHHELD q: v would need", "'window'", "statistics")
    proposed = yaml.safe_load(said.text)["comparisons"]["q"]
    assert list(proposed["tolerances"]) == ["u"]
    rig.contract(reference="a.csv", **proposed).cli("audit", "--metadata", rig.metadata).expect(0)


def test_calibrate_withholds_a_tolerance_that_one_file_needs_and_another_could_not_bear(rig):
    rig.pair("a.csv", "u\n0.0\n5.0\n", "u\n0.01\n5.0\n").pair("b.csv", "u\n0.002\n", "u\n0.002\n")
    rig.contract(reference="*.csv").cli("calibrate", "--metadata", rig.metadata, rig.out).expect(1, "WITHHELD")


@pytest.mark.parametrize("times", [("13:49:15", "13:49:16"), ("13:49:15", "13:49:15")])
def test_the_day_of_the_runs_is_masked_and_a_compiler_s_is_not(rig, times):
    def head(day, time, compiled=2022):
        return f"    1UDATE   {day}  \n    1UTIME   {time}  \n 1UHOST\n 1UCOMPILETIME Sun Jul 31 18:08:37 {compiled}\n"

    day = f"{date.today():%d.%B.%Y}" if times[0] == times[1] else "04.january.2020"
    drafted(rig, "a.frd", *(head(day, time) for time in times))
    assert failing(rig, "a.frd", head("11.march.2031", "08:00:00")) == {}
    assert failing(rig, "a.frd", head(day, times[0], 2023))


@pytest.mark.parametrize(
    ("spelling", "flipped", "changed"), [("{:.6e}", 812.3457, 812.3477), ("{:.4f}", 0.0124, 0.0224)]
)
def test_a_term_that_differs_may_round_its_last_printed_digit_the_other_way(rig, spelling, flipped, changed):
    values = [812.3456, 0.0123, 3.2345678, 45.678912, 1.2345678e-14 if "e" in spelling else 7000.1234]

    def table(*changes):
        nearest = {min(values, key=lambda value: abs(value - each)): each for each in changes}
        return "u\n" + "".join(spelling.format(nearest.get(value, value)) + "\n" for value in values)

    drafted(rig, "a.csv", table(), table(2.3456789e-14 if "e" in spelling else 7000.1235))
    assert failing(rig, "a.csv", table(flipped)) == {}
    assert failing(rig, "a.csv", table(changed))


def test_calibrate_withholds_a_tolerance_for_chaos_though_audit_would_let_it_be(rig):
    runs = (table(step=np.arange(6000), z=lorenz(start)["z"] + 1000) for start in (0, 1e-13))
    rig.pair("a.csv", *runs).contract(reference="a.csv")
    rig.cli("calibrate", "--metadata", rig.metadata, rig.out).expect(1, "z diverges exponentially", "statistics")


def test_where_one_duration_varies_all_are_masked_but_a_simulated_one(rig):
    def log(share, idle="0.000", simulated=5):
        lines = f"setup ... 0 min, 0.001 sec ({share:7.3f}%)", f"gradient ... 0 min, {idle} sec"
        return "\n".join([*lines, f"simulated {simulated} min, 1.5 sec\n"])

    drafted(rig, "a.log", log(100), log(48.6))
    assert failing(rig, "a.log", log(3.4, "0.009")) == {}
    assert failing(rig, "a.log", log(100, simulated=6))


def test_many_withheld_tolerances_are_counted(rig):
    runs = (table(**{name: [value, 0.5] for name in "abcdefgh"}) for value in (0.7, -0.7))
    said, _ = drafted(rig, "a.csv", *runs, code=1)
    assert said.expect(1, "and 4 more").text.count("WITHHELD") == rig.metadata.read_text().count("WITHHELD") == 5
