"""`make demo`: a good rerun of the CalculiX cantilever passes, and a run with a softer steel fails."""

import shutil
import subprocess
import sys
from pathlib import Path

MANIFESTS = Path(__file__).parent
WORK = MANIFESTS.parent / "build/demo"


def verify(outputs, expected, *more):
    words = [
        "verify",
        "--metadata",
        "references/cantilever/metadata.yaml",
        "--actual-root",
        f"{outputs}/cantilever",
        *more,
    ]
    print("$", *words, flush=True)
    if subprocess.run([sys.executable, "-m", "gaugeblock", *words], cwd=WORK, check=False).returncode != expected:
        sys.exit(f"the demo expected exit code {expected}")


shutil.rmtree(WORK, ignore_errors=True)
shutil.copytree(MANIFESTS, WORK)
print("# A rerun of the same model.")
verify("outputs", 0)

deck = WORK / "solvers/cantilever.inp"
deck.write_bytes(deck.read_bytes().replace(b"210000.", b"200000."))
print("\n# A run after somebody changed a material constant in the input deck.")
verify("outputs-changed", 1, "--report-html", "report.html")
print(f"\n# The plots are in {WORK.relative_to(MANIFESTS.parent) / 'report.html'}")
