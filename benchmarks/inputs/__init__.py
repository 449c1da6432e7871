"""The benchmark's inputs. A maker writes one side into a folder; actual values differ from the reference's by 1e-9."""

import numpy as np

SIDES = ("reference", "actual", "faulty", "broken")  # faulty has one planted fault; in broken every value is wrong


def numbers(shape, side, seed=0):
    return of_side(np.random.default_rng(seed).normal(size=shape) * 100, side, seed)


def of_side(values, side, seed=0):
    """The reference's values as that side has them. Only those of seed 0 take the planted fault."""
    if side != "reference":
        size = 1e-2 if side == "broken" else 1e-9
        values = values * (1 + np.random.default_rng(seed + 10_000).uniform(0.5, 1.5, values.shape) * size)
    if side == "faulty" and seed == 0:
        values.flat[values.size * 2 // 3] += 1
    return values
