"""Times gaugeblock beside its peers, and prints Markdown tables. `make bench` sets up and runs this."""

import argparse
import json
import os
import shutil
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import peers
from checks import checks
from inputs import SIDES
from timing import WrongVerdictError, heading, in_turn, megabytes_in_all, once, row, timed
from workloads import GROWTH_ONLY, OTHER_SHAPES, OTHER_TABLES, WITH_PEERS, WORKLOADS

BUILD = Path(__file__).resolve().parents[1] / "build"
PROGRAMS = Path(sys.executable).parent
OURS = PROGRAMS / "gaugeblock"
MOST_GROWTH, MOST_FOR_FAILING = 12, 1.5


def ours(folder, side="actual", command="verify"):
    if command == "init":  # it never overwrites a contract
        return ["sh", "-c", 'rm -f "$1/metadata.yaml"; "$0" init "$1" && rm "$1/metadata.yaml"', OURS, folder / side]
    if command == "diff":
        return [OURS, "diff", folder / "reference", folder / side, "--relative", "1e-6"]
    return [OURS, "verify", "--metadata", folder / "metadata.json", "--actual-root", folder / side]


def chosen(options, usual):
    workloads = (WORKLOADS[name] for name in options.only or usual)
    return [replace(workload, size=max(10, int(workload.size * options.scale))) for workload in workloads]


@contextmanager
def noting_faults(title, options):
    """One wrong verdict fails the benchmark, but does not cost the other figures."""
    try:
        yield
    except WrongVerdictError as error:
        row(title, "wrong verdict")
        options.faults.append(str(error))


def verdict(**is_missed):
    misses = [name for name, missed in is_missed.items() if missed]
    return f"no: {', '.join(misses)}" if misses else "yes"


def through_the_api(folder):
    script = "import sys, gaugeblock; assert gaugeblock.verify(*sys.argv[1:])"
    return [sys.executable, "-c", script, folder / "metadata.json", folder / "actual"]


def through_pytest(folder):
    pytest = [PROGRAMS / "pytest", "-q", "-p", "no:cacheprovider", "-c", "/dev/null"]
    return [*pytest, "--gaugeblock-actual-root", folder / "actual", folder / "metadata.json"]


def race(workload, folder, options):
    """Our timing, the fastest peer's, and its name. Each first has to fail the planted fault, which warms it up."""
    names = workload.peers.split()

    def tools(side):
        folders = folder / "reference", folder / side
        theirs = [peers.command(name, options.peers, workload.comparison, folders) for name in names]
        return [ours(folder, side), *theirs]

    warm_up = max(timing.seconds for timing in in_turn(tools("faulty"), 1, expected=1))
    own, *others = in_turn(tools("actual"), options.runs * (5 if warm_up < 0.5 else 1))
    if workload.reads_in_other_processes:
        own = own._replace(megabytes=max(own.megabytes, megabytes_in_all(ours(folder))))
    return own, *min(zip(others, names, strict=True))


def against_peers(options):
    heading("Workload", "gaugeblock", "Peer", "Ratio", "Goal", "Met")
    for workload in (each for each in chosen(options, WITH_PEERS) if each.goal):
        with noting_faults(workload.title, options):
            own, fastest, name = race(workload, workload.prepare(options.data), options)
            ratio = fastest.seconds / own.seconds
            met = verdict(speed=ratio < workload.goal, memory=own.megabytes > workload.memory_goal)
            goal = f"{workload.goal}x, {workload.memory_goal} MB"
            row(workload.title, own, f"{name}: {fastest}", f"{ratio:.2f}x", goal, met)


def other_tables(options):
    _in_each_way(options, OTHER_TABLES)


def other_shapes(options):
    _in_each_way(options, OTHER_SHAPES)


def _in_each_way(options, usual):
    heading("Workload", "Command", "Python API", "pytest", "Peer", "Ratio")
    for workload in (each for each in chosen(options, usual) if each.peers):
        with noting_faults(workload.title, options):
            folder = workload.prepare(options.data)
            own, fastest, name = race(workload, folder, options)
            ways = in_turn([through_the_api(folder), through_pytest(folder)], options.runs)
            seconds = (f"{each.seconds:.2f} s" for each in ways)
            row(workload.title, own, *seconds, f"{name}: {fastest}", f"{fastest.seconds / own.seconds:.2f}x")


def growth(options):
    heading("Workload", "A tenth", "Full size", "Growth", "Every value failing", "Failing / passing", "Met")
    for workload in chosen(options, WITH_PEERS | GROWTH_ONLY):
        folders = workload.prepare(options.data, SIDES[:2], 0.1), workload.prepare(options.data, workload.growth_sides)
        commands = [ours(folder, command=workload.command) for folder in folders]
        codes = [workload.exit_code] * 2
        if "broken" in workload.growth_sides:
            commands.append(ours(folders[1], "broken"))
            codes.append(1)
        with noting_faults(workload.title, options):
            once(commands[0], codes[0])
            small, full, *failing = in_turn(commands, options.runs, codes)
            grown, slowed = full.seconds / small.seconds, failing[0].seconds / full.seconds if failing else 0
            cells = [failing[0], f"{slowed:.2f}x"] if failing else ["", ""]
            met = verdict(growth=grown > MOST_GROWTH, failing=slowed > MOST_FOR_FAILING)
            row(workload.title, small, full, f"{grown:.1f}x", *cells, met)


def cores(options):
    """One core against all. The serial share is what Amdahl's law makes of the two times."""
    allowed = os.sched_getaffinity(0)
    heading("Workload", "1 core", f"{len(allowed)} cores", "Speed-up", "Serial share")
    for workload in chosen(options, ["stress", "wide", "whitespace", "r", "parquet"]):
        command = ours(workload.prepare(options.data))
        once(command)
        one, every = in_turn([["taskset", "-c", min(allowed), *command], command], options.runs)
        serial = (every.seconds / one.seconds * len(allowed) - 1) / max(1, len(allowed) - 1)
        row(workload.title, one, every, f"{one.seconds / every.seconds:.2f}x", f"{serial:.0%}")


def alone(options):
    """For work on the code: no peers, CPU seconds too, and another version beside this one if there is one."""
    heading("Workload", "gaugeblock", "CPU", *(["The other version", "CPU"] if options.beside else []))
    for workload in chosen(options, WORKLOADS):
        command = ours(workload.prepare(options.data, SIDES[:2]), command=workload.command)
        commands = [command]
        if options.beside:
            commands.append(["env", f"PYTHONPATH={options.beside}", *command])
        timings = in_turn(commands, options.runs, workload.exit_code)
        row(workload.title, *(cell for each in timings for cell in (each, f"{each.cpu_seconds:.2f} s")))


def commands(options):
    folders = [WORKLOADS[name].prepare(options.data, SIDES) for name in ("start-up", "stress", "files")]
    heading("Command", "1,000 rows", "2 M rows", "2,000 files")

    def line(title, command, expected=0):
        row(title, *(timed(command(folder), expected, options.runs) for folder in folders))

    seal = 'cp "$1/metadata.json" "$1/sealed.json" && "$0" seal --metadata "$1/sealed.json"'
    line("`verify`", ours)
    line("Python API", through_the_api)
    line("pytest plug-in", through_pytest)
    line("failing, with `--report-html`", lambda f: [*ours(f, "broken"), "--report-html", f / "report.html"], 1)
    line("`seal`", lambda f: ["sh", "-c", seal, OURS, f])
    line("`validate`, sealed", lambda f: [OURS, "validate", f / "sealed.json"])
    line("`sha256sum`, for scale", lambda f: ["sha256sum", *(f / "reference").iterdir()])
    line("`diff`", lambda f: ours(f, command="diff"))
    line("`audit`", lambda f: [OURS, "audit", "--metadata", f / "metadata.json"])
    line("`init`", lambda f: ours(f, command="init"))

    contract, contracts = json.loads((folders[0] / "sealed.json").read_text()), options.data / "contracts"
    for n in range(200):
        shutil.copytree(folders[0] / "reference", contracts / f"{n}/reference", dirs_exist_ok=True)
        (contracts / f"{n}/metadata.json").write_text(json.dumps(contract))
    heading("`validate`, 1 contract", "200 contracts")
    row(timed([OURS, "validate", contracts / "0"]), timed([OURS, "validate", contracts]))


def tenfold(options):
    heading("Workload, under a cap of 1 GB", "2 M rows", "20 M rows")
    cap = ["prlimit", f"--data={10**9}"]
    for workload in (WORKLOADS["stress"], WORKLOADS["shuffled"]):
        folders = [workload.prepare(options.data, SIDES[:2], scale) for scale in (1, 10)]
        row(workload.title, *(timed([*cap, *ours(folder)], runs=1) for folder in folders))


def inputs(options):
    for workload in chosen(options, WITH_PEERS | GROWTH_ONLY):
        workload.prepare(options.data, SIDES[:2], 0.1)
        print(workload.prepare(options.data, [*workload.growth_sides, *(["faulty"] if workload.peers else [])]))


_SUITES = against_peers, checks, growth, cores, other_tables, other_shapes, commands, tenfold, alone, inputs
SUITES = {suite.__name__: suite for suite in _SUITES}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, help="workloads")
    parser.add_argument("--runs", type=int, default=3, help="of which the median is taken")
    parser.add_argument("--scale", type=float, default=1.0, help="of the workloads' sizes, for a quick trial")
    parser.add_argument("--data", type=Path, default=BUILD / "bench-data", help="where the inputs are kept")
    parser.add_argument("--peers", type=Path, default=BUILD / "peers/bin", help="the folder of the peers' Python")
    parser.add_argument("--beside", type=Path, help="for `alone`: the src folder of another version")
    arguments = parser.parse_args()
    arguments.faults = []
    for name in arguments.suites:
        with noting_faults(name, arguments):
            SUITES[name](arguments)
    sys.exit("\n".join(arguments.faults) or None)
