"""Seeded series that never repeat sample by sample, and tables of them."""

import math

import numpy as np


def wandering(seed, rows=3000, memory=0.8, mean=0.7, spread=0.02):
    """Each value keeps this share of the last, so it is worth (1 - memory) / (1 + memory) of an independent one."""
    values = np.random.default_rng(seed).normal(size=rows)
    for n in range(1, rows):
        values[n] = memory * values[n - 1] + math.sqrt(1 - memory**2) * values[n]
    return mean + spread * values


def lorenz(nudge=0.0, rows=6000, rho=28.0, change=None):
    """Every tenth Euler step, of x and of z. `change` is a row, and the rho from there on."""
    x, y, z, kept = -5.8 + nudge, -8.1, 19.9, []
    for row in range(rows):
        kept.append((x, z))
        rho = change[1] if change and row == change[0] else rho
        for _ in range(10):
            x, y, z = x + 0.05 * (y - x), y + 0.005 * (x * (rho - z) - y), z + 0.005 * (x * y - 8 / 3 * z)
    return dict(zip("xz", np.array(kept).T, strict=True))


def table(**columns):
    rows = zip(*(np.asarray(column, object).tolist() for column in columns.values()), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])
