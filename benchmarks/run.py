"""Times gaugeblock beside its peers, and prints Markdown tables. `make bench` sets up and runs this."""

import argparse
import json
import shutil
import sys
from pathlib import Path

import peers
from checks import checks
from timing import heading, megabytes_in_all, once, row, timed
from workloads import MAIN, SIDES, UNTUNED

PROGRAMS = Path(sys.executable).parent
OURS = PROGRAMS / "gaugeblock"


def verify(folder, side="actual"):
    return [OURS, "verify", "--metadata", folder / "metadata.json", "--actual-root", folder / side]


def against_peers(chosen, data, peer_programs):
    heading("Workload", "gaugeblock", "Peer", "Ratio", "Goal", "Met")
    for workload in chosen(MAIN):
        folder = workload.prepare(data)
        once(verify(folder, "faulty"), expected=1)
        runs = 15 if workload.size == 1000 else 3
        ours = timed(verify(folder), runs=runs)
        if workload.reads_in_other_processes:
            ours = ours._replace(megabytes=max(ours.megabytes, megabytes_in_all(verify(folder))))
        theirs = timed(peers.command(workload.peer, peer_programs, folder / "reference", folder / "actual"), runs=runs)
        ratio = theirs.seconds / ours.seconds
        misses = ["speed"] * (ratio < workload.goal) + ["memory"] * (ours.megabytes > workload.memory_goal)
        goal, met = f"{workload.goal}x, {workload.memory_goal} MB", f"no: {', '.join(misses)}" if misses else "yes"
        row(
            workload.title,
            ours,
            f"{workload.peer.removesuffix('-keyed').removesuffix('-mesh')}: {theirs}",
            f"{ratio:.1f}x",
            goal,
            met,
        )


def growth(chosen, data, _):
    heading("Workload", "A tenth of the size", "Full size", "Every value failing", "Failing / passing")
    for workload in chosen(MAIN | UNTUNED):
        small = timed(verify(workload.prepare(data, SIDES[:2], scale=0.1)))
        folder = workload.prepare(data, ("reference", "actual", "broken"))
        passing, failing = timed(verify(folder)), timed(verify(folder, "broken"), expected=1)
        row(workload.title, small, passing, failing, f"{failing.seconds / passing.seconds:.2f}")


def commands(_, data, __):
    folders = [MAIN[name].prepare(data, SIDES) for name in ("start-up", "stress", "files")]
    heading("Command", "1,000 rows", "2 M rows", "2,000 files")

    def line(title, command, expected=0, before=lambda folder: None):
        row(
            title,
            *(timed(command(folder), expected, before=lambda folder=folder: before(folder)) for folder in folders),
        )

    def unseal(folder):
        shutil.copy(folder / "metadata.json", folder / "sealed.json")

    def undraft(folder):
        (folder / "reference/metadata.yaml").unlink(missing_ok=True)

    api = "import sys, gaugeblock; assert gaugeblock.verify(*sys.argv[1:])"
    pytest = [PROGRAMS / "pytest", "-q", "-p", "no:cacheprovider", "-c", "/dev/null", "--gaugeblock-actual-root"]
    line("`verify`", verify)
    line("Python API", lambda f: [sys.executable, "-c", api, f / "metadata.json", f / "actual"])
    line("pytest plug-in", lambda f: [*pytest, f / "actual", f / "metadata.json"])
    line("failing, with `--report-html`", lambda f: [*verify(f, "broken"), "--report-html", f / "report.html"], 1)
    line("`seal`", lambda f: [OURS, "seal", "--metadata", f / "sealed.json"], before=unseal)
    line("`validate`, sealed", lambda f: [OURS, "validate", f / "sealed.json"])
    line("`sha256sum`, for scale", lambda f: ["sha256sum", *(f / "reference").iterdir()])
    line("`diff`", lambda f: [OURS, "diff", f / "reference", f / "actual", "--relative", "1e-6"])
    line("`audit`", lambda f: [OURS, "audit", "--metadata", f / "metadata.json"])
    line("`init`", lambda f: [OURS, "init", f / "reference"], before=undraft)
    for folder in folders:
        undraft(folder)

    contract = json.loads((folders[0] / "sealed.json").read_text())
    for n in range(200):
        shutil.copytree(folders[0] / "reference", data / f"contracts/{n}/reference", dirs_exist_ok=True)
        (data / f"contracts/{n}/metadata.json").write_text(json.dumps(contract))
    heading("`validate`, 1 contract", "200 contracts")
    row(timed([OURS, "validate", data / "contracts/0"]), timed([OURS, "validate", data / "contracts"]))


def tenfold(_, data, __):
    heading("Workload, under a cap of 1 GB", "2 M rows", "20 M rows")
    cap = ["prlimit", f"--data={10**9}"]
    for workload in (MAIN["stress"], MAIN["shuffled"]):
        folders = [workload.prepare(data, SIDES[:2], scale) for scale in (1, 10)]
        row(workload.title, *(timed([*cap, *verify(folder)], runs=1) for folder in folders))


SUITES = {suite.__name__: suite for suite in (against_peers, growth, commands, tenfold, checks)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--only", nargs="+", choices=MAIN | UNTUNED, help="workloads")
    parser.add_argument("--data", type=Path, default=Path("build/bench-data"), help="where the inputs are kept")
    parser.add_argument("--peers", default="build/peers/bin", help="the folder of the peers' Python")
    arguments = parser.parse_args()
    for name in arguments.suites:
        SUITES[name](
            lambda known: [known[n] for n in arguments.only or known if n in known], arguments.data, arguments.peers
        )
