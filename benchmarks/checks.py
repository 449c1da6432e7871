"""The pytest plug-in: 1,000 checks of small frames beside pytest-regressions, and the cost to a suite that has none."""

import shutil
import statistics
import subprocess
import sys

from timing import heading, once, row, timed

GOAL, IDLE_GOAL_MS = 1.5, 10
SUITE = """
import os

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize("seed", range(1000))
def test_frame({fixture}, seed):
    values = np.random.default_rng(seed).normal(size=(100, 6)) * float(os.environ["FACTOR"])
    {fixture}.check(pd.DataFrame(values, columns=list("abcdef")), {tolerance})
"""
# Timed from inside, since the whole of pytest varies by more than the plug-in costs.
IDLE = """
import time

import pytest
from _pytest.config import get_config

config = get_config()
start = time.perf_counter()
config.pluginmanager.import_plugin("gaugeblock.pytest_plugin")
print(time.perf_counter() - start)
"""


def _timed_suite(folder, python, plugins, accept, **blanks):
    """Each side loads its own plug-ins and no others, whatever else is installed beside it."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "test_frames.py").write_text(SUITE.format(**blanks))

    def command(factor, *words):
        settings = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", f"FACTOR={factor}"]
        return [*settings, python, "-m", "pytest", "-q", *(f"-p{name}" for name in plugins), folder, *words]

    once(command(1, accept))
    once(command(1.01, "-x"), expected=1)
    return timed(command(1 + 1e-9))


def checks(options):
    data, peer_programs = options.data, options.peers
    ours = _timed_suite(
        data / "checks/ours",
        sys.executable,
        ["gaugeblock"],
        "--gaugeblock-accept",
        fixture="gauge",
        tolerance="relative=1e-6, absolute=1e-8",
    )
    theirs = _timed_suite(
        data / "checks/theirs",
        f"{peer_programs}/python",
        ["pytest_regressions.plugin", "pytest_datadir.plugin"],
        "--regen-all",
        fixture="dataframe_regression",
        tolerance="default_tolerance={'rtol': 1e-6, 'atol': 1e-8}",
    )
    ratio = theirs.seconds / ours.seconds
    heading("Workload", "gaugeblock", "Peer", "Ratio", "Goal", "Met")
    met = "yes" if ratio >= GOAL else "no: speed"
    row(
        "1,000 pytest checks of 100 x 6 frames", ours, f"pytest-regressions: {theirs}", f"{ratio:.1f}x", f"{GOAL}x", met
    )

    idle = statistics.median(float(subprocess.check_output([sys.executable, "-c", IDLE])) for _ in range(9)) * 1000
    heading("The plug-in, unused", "Goal", "Met")
    row(f"{idle:.1f} ms", f"{IDLE_GOAL_MS} ms", "yes" if idle < IDLE_GOAL_MS else "no")
