"""Sorting the points of both sides into places, such that two points within the tolerance always share one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from gaugeblock.formats.mesh.model import spans
from gaugeblock.vectors import Array

Item = TypeVar("Item")
Made = TypeVar("Made")
_MOST_NEIGHBOURS = 200  # for each point, on average
_GRIDS = 4  # one more than there are axes


class CrowdedError(Exception):
    """So many points lie within the tolerance of each other that their positions tell nothing."""


def mixed(numbers: Array) -> Array:
    """A hash of each number, by the finaliser of SplitMix64. Hashes only propose pairs, which are then confirmed."""
    bits = numbers.astype(np.uint64)
    bits += np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def on_two_threads(function: Callable[[Item], Made], first: Item, second: Item) -> tuple[Made, Made]:
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(function, second)
        return function(first), other.result()


def sorted_hashes(hashes: Array) -> tuple[Array, Array]:
    """Their upper bits in order, and where each was. The index rides in the lower bits, as that sorts much faster."""
    bits = np.uint64(len(hashes).bit_length())
    packed = hashes >> bits << bits
    packed |= np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    return packed >> bits, (packed & ((np.uint64(1) << bits) - np.uint64(1))).view(np.int64)


def distances(first: Array, second: Array) -> Array:
    offsets = np.subtract(first, second, dtype=float)
    squares = np.einsum("ij,ij->i", offsets, offsets)
    if not 1e-280 < squares.max(initial=0) < np.inf:  # the squares may have lost what the offsets hold
        return np.asarray(np.hypot.reduce(offsets, axis=1)) if offsets.any() else squares
    return np.asarray(np.sqrt(squares, out=squares))


def components(count: int, first: Array, second: Array) -> Array:
    """For each of so many items, the lowest that these links lead to."""
    roots = np.arange(count)
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        first, second = roots[first], roots[second]
        first, second = first[first != second], second[first != second]
    return roots


def places(reference: Array, actual: Array, tolerance: float) -> tuple[Array, Array]:
    """For each point of each side, a number below the count of all points, which only its place has."""
    if not len(reference) + len(actual):
        return np.empty(0, int), np.empty(0, int)

    def hashed(axis: int) -> Array:
        values = np.concatenate([reference[:, axis], actual[:, axis]], dtype=float)
        return _stretches(values, tolerance) * mixed(np.array([axis]))

    keys, order = sorted_hashes(np.add(*on_two_threads(hashed, 0, 1)) + hashed(2))
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    labels: Array = np.empty(len(order), np.int32 if len(order) < 2**31 else np.int64)
    labels[order] = np.repeat(order[starts], np.diff(starts, append=len(order)))
    del keys, order, starts

    # Where coordinates lie closer than the tolerance all along each axis, a place may hold points that are far apart.
    is_loose = np.zeros(len(labels), bool)
    is_loose[labels[_far_from_their_first(reference, actual, labels, tolerance)]] = True
    if len(loose := np.flatnonzero(is_loose[labels])):
        ours, theirs = loose[loose < len(reference)], loose[loose >= len(reference)] - len(reference)
        first, second = _near_pairs(reference[ours], actual[theirs], tolerance)
        labels[loose] = loose[components(len(loose), first, second + len(ours))]
    return labels[: len(reference)], labels[len(reference) :]


def _stretches(values: Array, tolerance: float) -> Array:
    """Cut an axis at gaps wider than the tolerance, and number the stretches. A grid would part true pairs."""
    ordered = np.sort(values)
    gaps = np.diff(ordered)
    is_first = gaps > tolerance
    firsts = ordered[1:][is_first]
    if not len(firsts):
        return np.zeros(len(values), np.uint64)
    # Few stretches, as a regular mesh has, are found quicker in a table than by sorting again.
    step, span = float(gaps[is_first].min()) / 2, ordered[-1] - ordered[0]
    if span < step * len(values):
        table = np.zeros(int(span / step) + 2, np.uint64)
        table[((firsts - ordered[0]) / step).astype(np.intp)] = 1
        values -= ordered[0]
        values /= step
        return np.asarray(np.cumsum(table).take(values.astype(np.intp)))
    numbers = np.zeros(len(values), np.uint64)
    numbers[np.argsort(values)[1:]] = np.cumsum(is_first)
    return numbers


def _far_from_their_first(reference: Array, actual: Array, labels: Array, tolerance: float) -> Array:
    later = np.flatnonzero(labels != np.arange(len(labels), dtype=labels.dtype))
    points = np.concatenate([reference, actual])

    def far(chosen: Array) -> Array:
        blocks = np.array_split(chosen, len(chosen) // (1 << 15) + 1)
        return np.concatenate(
            [some[distances(points.take(some, 0), points.take(labels[some], 0)) > tolerance] for some in blocks]
        )

    return np.concatenate(on_two_threads(far, later[: len(later) // 2], later[len(later) // 2 :]))


def _near_pairs(reference: Array, actual: Array, tolerance: float) -> tuple[Array, Array]:
    """All pairs within the tolerance. Each lies in one box of at least one of several grids, shifted by turns."""
    if not len(reference) or not len(actual):
        return np.empty(0, int), np.empty(0, int)
    low = np.minimum(reference.min(axis=0), actual.min(axis=0)).astype(float)
    span = float((np.maximum(reference.max(axis=0), actual.max(axis=0)) - low).max())
    side = max(1.01 * _GRIDS * tolerance, span * 1e-12) or 1.0

    def sorted_boxes(points: Array, shift: float) -> tuple[Array, Array]:
        boxes = ((points - low) / side + shift).astype(np.int64)
        keys = mixed(mixed(mixed(boxes[:, 0]) ^ boxes[:, 1].astype(np.uint64)) ^ boxes[:, 2].astype(np.uint64))
        order = np.argsort(keys)
        return keys[order], order

    found = []
    for grid in range(_GRIDS):
        (ours, our_order), (theirs, their_order) = (sorted_boxes(each, grid / _GRIDS) for each in (reference, actual))
        starts = np.searchsorted(theirs, ours)
        sizes = np.searchsorted(theirs, ours, "right") - starts
        if sizes.sum() > _MOST_NEIGHBOURS * max(len(ours), 10_000):
            raise CrowdedError
        blocks = np.searchsorted(np.cumsum(sizes), np.arange(1 << 20, sizes.sum(), 1 << 20))
        for some in np.split(np.arange(len(ours)), blocks):
            first, second = np.repeat(our_order[some], sizes[some]), their_order[spans(starts[some], sizes[some])]
            is_near = distances(reference.take(first, 0), actual.take(second, 0)) <= tolerance
            found.append((first[is_near], second[is_near]))
    first, second = map(np.concatenate, zip(*found, strict=True))
    return first, second
