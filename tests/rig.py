"""A folder of references, a folder of outputs, and short ways to run the product on them."""

import glob
import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import gaugeblock
from gaugeblock.cli import main

PROJECT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "gaugeblock"]
CLOSE = {"relative": 1e-6}
WINDOWS = os.name == "nt"


def needs(what):
    """Marks a test that only a POSIX system can run."""
    return pytest.mark.skipif(WINDOWS, reason=f"needs POSIX {what}")


class Said(NamedTuple):
    code: int
    text: str

    def expect(self, code, *words):
        assert self.code == code, self.text
        assert [word for word in words if word not in self.text] == [], self.text
        assert "Traceback" not in self.text
        return self


def verdict(result):
    """`pass`, `not-validated`, or the classification of a failure."""
    return result.classification if result.result == "fail" else result.result


def verdicts(report):
    return {result.quantity: verdict(result) for result in report.quantities}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def table(**columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in (columns, *rows))


class Rig:
    def __init__(self, root):
        self.root, self.ref, self.out = root, root / "ref", root / "out"
        self.metadata = self.ref / "metadata.json"
        self.ref.mkdir()
        self.out.mkdir()

    def pair(self, name, reference, actual):
        for folder, content in ((self.ref, reference), (self.out, actual)):
            if content is not None:
                write(folder / name, content)
        return self

    def contract(self, top=None, **keys):
        write(self.metadata, json.dumps({**({"comparisons": {"q": keys}} if keys else {}), **(top or {})}))
        return self

    def yaml(self, text):
        self.metadata = write(self.ref / "metadata.yaml", text)
        return self

    def verify(self, **options):
        report = gaugeblock.verify(self.metadata, self.out, **{"jobs": 1, **options})
        json.dumps(report.to_dict(), allow_nan=False)
        return report

    def result(self, **keys):
        return self.contract(**keys).verify().quantities[0]

    def check(self, expected, found, name="a.csv", **keys):
        return self.pair(name, expected, found).result(**{"reference": name, **keys})

    def cli(self, *words):
        with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
            try:
                code = main([*map(str, words)])
            except SystemExit as ending:
                code = ending.code
        return Said(code, output.getvalue())

    def arguments(self, command, *words):
        return [command, "--metadata", str(self.metadata), "--actual-root", str(self.out), *map(str, words)]

    def run(self, command, *words):
        return self.cli(*self.arguments(command, *words))

    def seal(self, *words):
        return self.cli("seal", "--metadata", self.metadata, *words)

    def accept(self, *words):
        return self.run("accept", "--reason", "a new hardening law", "--yes", *words)

    def process(self, *words, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run([*COMMAND, *map(str, words)], text=True, timeout=120, check=False, **options)
        return Said(done.returncode, (done.stdout or "") + (done.stderr or ""))

    def stored(self):
        files = (path for path in self.ref.rglob("*") if path.is_file())
        return {path.relative_to(self.ref).as_posix(): path.read_bytes() for path in files}


@contextmanager
def fresh_rig():
    """For property tests, which need new folders for each example."""
    with tempfile.TemporaryDirectory() as folder:
        yield Rig(Path(folder))
        assert left_open(folder) == []  # Windows would refuse to remove or replace them


def left_open(folder):
    """The files below a folder that this process has open, as far as Linux's /proc tells."""
    if sys.platform != "linux":
        return []
    paths = (os.path.realpath(link) for link in glob.glob("/proc/self/fd/*"))
    return [path for path in paths if path.startswith(os.path.realpath(folder) + os.sep)]


def capped(rig):
    """Runs `verify` with 1 GB of memory and 20 s of processor time. Elsewhere than on Linux it runs free."""

    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    environment = {**os.environ, "ARROW_DEFAULT_MEMORY_POOL": "system"}
    return rig.process(*rig.arguments("verify"), preexec_fn=cap if sys.platform == "linux" else None, env=environment)
