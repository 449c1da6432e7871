"""Aligning lines that do not correspond one to one, so that one inserted line is reported as just that."""

from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import Indel

from gaugeblock.formats import arrow, fingerprints
from gaugeblock.formats.arrow import Strings
from gaugeblock.formats.lexed import Lexed
from gaugeblock.vectors import Array

_WINDOW = 4000  # lines; keeps the cost linear, and is how long an insertion may be and still be seen as one
_KEPT_BITS = np.uint64(0xFFFF_F000_0000_0000)  # sign, exponent and between two and three digits

Run = tuple[int, int, int]  # start in the reference, start in the actual, length


def align(
    reference: Lexed, actual: Lexed, ours: Strings, theirs: Strings
) -> tuple[Array, Array, list[tuple[range, range]]]:
    """The indices of the lines that pair up with equal forms (`ours`, `theirs`), and the stretches between that do not.

    Many lines of a log have one form, so their rough values pair them first and the forms pair the rest.
    """
    shapes = [np.broadcast_to(fingerprints.of_strings(forms), len(forms)) for forms in (ours, theirs)]
    rough = [shape + _rough_values(side) for shape, side in zip(shapes, (reference, actual), strict=True)]
    runs: list[Run] = []
    i = j = 0
    for run in [*_common_runs(rough[0], rough[1], 0, 0), (reference.lines, actual.lines, 0)]:
        runs += [*_common_runs(shapes[0][i : run[0]], shapes[1][j : run[1]], i, j), run]
        i, j = run[0] + run[2], run[1] + run[2]
    first, second = (np.concatenate([np.arange(run[side], run[side] + run[2]) for run in runs]) for side in (0, 1))
    confirmed = arrow.equal(arrow.take(ours, first), arrow.take(theirs, second))
    first, second = first[confirmed], second[confirmed]

    old, new = np.concatenate([[-1], first, [reference.lines]]), np.concatenate([[-1], second, [actual.lines]])
    gaps = np.flatnonzero((np.diff(old) > 1) | (np.diff(new) > 1)).tolist()
    return first, second, [(range(old[n] + 1, old[n + 1]), range(new[n] + 1, new[n + 1])) for n in gaps]


def _rough_values(lines: Lexed) -> Array:
    # The factor moves round numbers, which noise would carry either way, off the edges between buckets.
    with np.errstate(all="ignore"):
        buckets = np.where(
            lines.is_integer, lines.values.view(np.uint64), (lines.values * 1.001).view(np.uint64) & _KEPT_BITS
        )
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(fingerprints.mix(buckets >> np.uint64(12), 0))])
    return np.diff(sums[lines.first])


def _common_runs(first: Array, second: Array, first_start: int, second_start: int) -> Iterator[Run]:
    if len(first) == len(second) and (first == second).all():
        yield first_start, second_start, len(first)
        return
    i = j = 0
    while i < len(first) and j < len(second):
        windows = first[i : i + _WINDOW], second[j : j + _WINDOW]
        _, codes = np.unique(np.concatenate(windows), return_inverse=True)
        blocks = Indel.opcodes(codes[: len(windows[0])].tolist(), codes[len(windows[0]) :].tolist())
        runs = [(b.src_start, b.dest_start, b.src_end - b.src_start) for b in blocks if b.tag == "equal"]
        is_last = i + _WINDOW >= len(first) and j + _WINDOW >= len(second)
        # Pairs near a window's far edge are made without seeing what follows, so the next window remakes them.
        runs = runs if is_last else [run for run in runs if max(run[:2]) < _WINDOW // 2] or runs[:1]
        yield from ((first_start + i + a, second_start + j + b, length) for a, b, length in runs)
        if is_last:
            return
        if runs:
            i, j = i + runs[-1][0] + runs[-1][2], j + runs[-1][1] + runs[-1][2]
        else:
            surplus = (len(first) - i) - (len(second) - j)
            i, j = i + _WINDOW // 2 * (surplus > -_WINDOW // 2), j + _WINDOW // 2 * (surplus < _WINDOW // 2)
