"""Writes `suite/`: a decay u' = -k u by implicit Euler, at two rates and in two precisions."""

from pathlib import Path

import numpy as np

SUITE = Path(__file__).parent.parent / "suite"
RATES = {"gentle": 0.3, "stiff": 40.0}


def solve(folder, rate, precision, seconds):
    step, u = precision(0.1), precision(1)
    history = []
    for n in range(6):
        history.append(f"{n},{float(u):.15e}\n")
        u = u / (1 + precision(rate) * step)
    # Halving until nothing changes takes as many rounds as the precision has bits.
    rounds, term = 0, precision(rate)
    while precision(1) + term != 1:
        rounds, term = rounds + 1, term / 2
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "history.csv").write_text("step,u\n" + "".join(history), newline="\n")
    if rate > 1:
        (folder / "steps.csv").write_text(f"solver,rounds\nbisection,{rounds}\n", newline="\n")
    if seconds:
        (folder / "timing.csv").write_text(f"phase,seconds\nsolve,{seconds}\n", newline="\n")


for name, rate in RATES.items():
    solve(SUITE / "references" / name, rate, np.float64, None)
    solve(SUITE / "outputs" / name, rate, np.float64, 0.31)
    solve(SUITE / "outputs-single" / name, rate, np.float32, 0.17)
