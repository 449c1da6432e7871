"""`--scheduler`, against a real scheduler and workers on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client
from rig import COMMAND

DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def cluster(tmp_path_factory):
    """The address, a client, and two workers. They start in another folder than the run."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*words):
            common = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                "s.json",
            ]
            process = subprocess.Popen(
                [*DASK, *words, *common], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(folder / "s.json"), timeout=60))
        client.wait_for_workers(2, timeout=60)
        yield client.scheduler.address, client, workers


def report(rig, name):
    return json.loads((rig.root / name).read_text())


def test_the_report_equals_the_local_one_even_when_workers_die(rig, cluster):
    address, client, workers = cluster
    table = "x\n" + "0.5\n" * 1_000_000
    rig.pair("good.csv", table, table).pair("bad.csv", table + "1\n", table + "2\n").pair("lost.csv", table, None)
    names = ["good", "bad", "lost"] * 8
    rig.contract({"comparisons": {f"q{n}": {"reference": f"{name}.csv"} for n, name in enumerate(names)}})
    words = ["verify", "--metadata", "ref/metadata.json", "--actual-root", "out"]
    rig.cli(*words, "--jobs", 1, "--report-json", "local.json").expect(2, "8 passed, 16 failed")
    rig.process(*words, "--scheduler", address, "--report-json", "far.json").expect(2)
    assert report(rig, "far.json") == report(rig, "local.json")

    def killed_midway(worker):
        command = [*COMMAND, *words, "--scheduler", address, "--report-json", "far.json"]
        run = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "GAUGEBLOCK_WORKER_WAIT": "1"})
        while not any(client.processing().values()):
            assert run.poll() is None
            time.sleep(0.005)
        worker.kill()
        assert run.wait(60) == 2
        return report(rig, "far.json")

    assert killed_midway(workers[0]) == report(rig, "local.json")
    results = killed_midway(workers[1])["quantities"]
    assert any("was lost" in str(result["message"]) for result in results)
    assert [
        name for name, result in zip(names, results, strict=True) if result["result"] == "pass" and name != "good"
    ] == []


def test_an_unreachable_scheduler(rig):
    rig.pair("a.csv", "x\n0.5\n", "x\n0.5\n").contract(reference="a.csv")
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{nobody_listens.getsockname()[1]}"
        rig.process(*rig.arguments("verify", "--scheduler", address, "--report-json", "r.json")).expect(
            2, "cannot reach the scheduler"
        )
    assert report(rig, "r.json")["overall_result"] == "fail"
