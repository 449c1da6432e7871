"""Timing whole processes. Peak memory comes from GNU time, whose own process is too small to show in the figure."""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Pinning OpenBLAS to an old processor would slow the peers that use it.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


class WrongVerdictError(Exception):
    """A tool passed a fault, or failed good data."""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def once(command, expected=0):
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        words = ["/usr/bin/time", "-f", "%U %S %M", "-o", usage.name, *map(str, command)]
        done = subprocess.run(words, capture_output=True, text=True, env=_ENVIRONMENT, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != expected:
            raise WrongVerdictError(
                f"{command} exited {done.returncode}, not {expected}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
            )
        user, system, kilobytes = map(float, usage.read().split()[-3:])
        return Timing(seconds, user + system, kilobytes / 1000)


def megabytes_in_all(command):
    """The peak of a process and its children together, sampled. GNU time sees only the largest of them."""

    def kilobytes(pid):
        with suppress(OSError, IndexError):
            own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
            lists = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
            return own + sum(kilobytes(child) for text in lists for child in text.split())
        return 0

    peak = 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=_ENVIRONMENT) as process:
        while process.poll() is None:
            peak = max(peak, kilobytes(process.pid))
            time.sleep(0.002)
    return peak / 1000


def timed(command, expected=0, runs=3):
    """The median of some runs after a warm-up."""
    once(command, expected)
    return in_turn([command], runs, expected)[0]


def in_turn(commands, runs, expected=0):
    """Each command's median. They take turns, so that a slow spell of the machine falls on all of them."""
    codes = expected if isinstance(expected, list) else [expected] * len(commands)
    rounds = [list(map(once, commands, codes)) for _ in range(runs)]
    return [Timing(*map(statistics.median, zip(*timings, strict=True))) for timings in zip(*rounds, strict=True)]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))
