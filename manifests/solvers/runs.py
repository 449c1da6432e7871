"""Makes `manifests/runs/` again: the cantilever's files just as CalculiX (`ccx`) writes them."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from regenerate import SOLVERS, made, mesh

FIELDS = "*NODE FILE\nU\n*EL FILE\nS\n*END STEP"
# The number of threads changes the order of sums, and nothing else.
RUNS = {"first": (1, "210000."), "second": (2, "210000."), "third": (3, "210000."), "stiffer": (1, "214200.")}

for name, (threads, modulus) in RUNS.items():
    deck = (SOLVERS / "cantilever.inp").read_text().replace("210000.", modulus).replace("*END STEP", FIELDS)
    with tempfile.TemporaryDirectory() as work:
        Path(work, "beam.inp").write_text(deck)
        Path(work, "mesh.inp").write_text(mesh(0.0))
        environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
        subprocess.run(["ccx", "beam"], cwd=work, env=environment, check=True, capture_output=True)
        for suffix in ("dat", "frd"):
            shutil.copy(Path(work, f"beam.{suffix}"), made(SOLVERS.parent / "runs" / name))
    time.sleep(1)  # so that each run has its own time of day
