"""A ball that bounces, with air drag: `python ball.py FILE METHOD LONGEST_STEP RESTITUTION`. Needs SciPy."""

import csv
import sys

from scipy.integrate import solve_ivp

GRAVITY, DRAG, END = 9.81, 0.05, 2.0


def flight(time, state):
    _, velocity = state
    return velocity, -GRAVITY - DRAG * velocity * abs(velocity)


def floor(time, state):
    return state[0]


floor.terminal, floor.direction = True, -1

path, method, longest_step, restitution = sys.argv[1], sys.argv[2], float(sys.argv[3]), float(sys.argv[4])
with open(path, "w", newline="") as file:
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["time", "height", "velocity", "bounces"])
    time, state, bounces = 0.0, (1.0, 0.0), 0
    while time < END:
        run = solve_ivp(flight, (time, END), state, method, events=floor, max_step=longest_step, rtol=1e-6, atol=1e-9)
        rows.writerows([*(f"{value:.12g}" for value in row), bounces] for row in zip(run.t, *run.y, strict=True))
        time, state, bounces = run.t[-1], (0.0, -restitution * run.y[1, -1]), bounces + 1
