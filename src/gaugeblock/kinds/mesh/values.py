"""Lining up one field's values on the two sides."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaugeblock.formats.dataset import NUMERIC
from gaugeblock.formats.mesh.model import Field, On
from gaugeblock.kinds.mesh.pairing import Pairing, Pairs
from gaugeblock.vectors import Array, as_float, concatenate, errors

# Where the components of a vector or a tensor in a plane go in space.
_IN_SPACE = {(2, 3): [0, 1], (4, 9): [0, 1, 3, 4]}


class Aligned(NamedTuple):
    """Two matrices of one shape, with a row for each point or cell."""

    reference: Array
    actual: Array
    at: Array | None = None  # the reference's points or cells; None for all
    missing: Array = np.empty(0, int)  # the reference's points or cells where only it has a value
    extra: Array = np.empty(0, int)  # and where only the actual has
    are_copies: bool = False  # several rows may stand for one point, and are then next to each other


class UnlikeError(Exception):
    """Its arguments are the problem, and what each side has."""


def is_text(values: Array) -> bool:
    return values.dtype.kind not in NUMERIC and (values.dtype != object or isinstance(next(values.flat, ""), str))


def aligned(ours: Field, theirs: Field, pairing: Pairing, counts: tuple[int, int]) -> Aligned:
    """`counts` are those of the points or cells on each side."""
    if ours.values.size and theirs.values.size and is_text(ours.values) != is_text(theirs.values):
        raise UnlikeError(
            "the types differ", *("text" if is_text(each.values) else "numbers" for each in (ours, theirs))
        )
    if ours.on is On.WHOLE:
        return _of_the_whole(ours, theirs)
    first, second = _equally_wide(ours.values, theirs.values)
    pairs = pairing.of(ours.on)
    if (ours.sides is None) != (theirs.sides is None):
        raise UnlikeError("it is a set on one side only", None, None)
    if ours.sides is not None:
        rows = _rows_of_a_set(ours, theirs, pairing)
    elif ours.at is not None or theirs.at is not None:
        rows = _rows_of_a_part(ours, theirs, pairs, counts)
    else:
        rows = _Rows(pairs.reference, pairs.actual, pairs.groups)
    first = first if rows.ours is None else first.take(rows.ours, 0)
    second = second if rows.theirs is None else second.take(rows.theirs, 0)
    return Aligned(first, second, rows.at, rows.missing, rows.extra, pairs.groups is not None)


class _Rows(NamedTuple):
    ours: Array | None
    theirs: Array | None
    at: Array | None
    missing: Array = np.empty(0, int)
    extra: Array = np.empty(0, int)


def _equally_wide(first: Array, second: Array) -> tuple[Array, Array]:
    narrow, wide = sorted((first.shape[1], second.shape[1]))
    if narrow == wide:
        return first, second
    if (narrow, wide) not in _IN_SPACE or is_text(first):
        raise UnlikeError("the numbers of components differ", first.shape[1], second.shape[1])

    def widened(values: Array) -> Array:
        if values.shape[1] == wide:
            return values
        in_space = np.zeros((len(values), wide), values.dtype)
        in_space[:, _IN_SPACE[narrow, wide]] = values
        return in_space

    return widened(first), widened(second)


def _of_the_whole(ours: Field, theirs: Field) -> Aligned:
    """Where one side has a single copy, each of the other's is held to it."""
    first, second = [ours.values, *ours.copies], [theirs.values, *theirs.copies]
    if len(first) != len(second):
        if min(len(first), len(second)) > 1:
            raise UnlikeError("it differs from piece to piece, and the pieces differ", len(first), len(second))
        first, second = first * len(second), second * len(first)
    for one, other in zip(first, second, strict=True):
        if one.shape != other.shape or (one.size and is_text(one) != is_text(other)):
            raise UnlikeError("the shapes differ", str(one.shape), str(other.shape))
    if len(first) == 1:
        return Aligned(first[0].reshape(1, -1), second[0].reshape(1, -1))
    if len({is_text(each) for each in first}) > 1:
        raise UnlikeError("it is text in one piece and numbers in another", None, None)
    rows = [concatenate([each.ravel() for each in side])[np.newaxis] for side in (first, second)]
    return Aligned(rows[0], rows[1])


def _rows_of_a_part(ours: Field, theirs: Field, pairs: Pairs, counts: tuple[int, int]) -> _Rows:
    """For a field that only some blocks have."""
    rows = []
    for each, count, indices in zip((ours, theirs), counts, pairs, strict=False):
        row_of = np.full(count, -1)
        row_of[slice(None) if each.at is None else each.at] = np.arange(len(each.values))
        rows.append(row_of if indices is None else row_of[indices])
    first, second = rows
    at = np.arange(counts[0]) if pairs.groups is None else pairs.groups
    if pairs.groups is not None:  # a copy whose own counterpart has no value is held to another that has one
        has_both = (first >= 0) & (second >= 0)
        stand_ins = []
        for own in rows:
            stand_ins.append(np.full(counts[0], -1))
            stand_ins[-1][at[own >= 0]] = own[own >= 0]
        first[~has_both & np.isin(first, first[has_both])] = -1
        second[~has_both & np.isin(second, second[has_both])] = -1
        has_one = (first >= 0) != (second >= 0)
        first, second = (
            np.where(has_one & (own < 0), other[at], own) for own, other in zip(rows, stand_ins, strict=True)
        )
    both = (first >= 0) & (second >= 0)
    missing, extra = np.unique(at[~both & (first >= 0)]), np.unique(at[~both & (second >= 0)])
    return _Rows(first[both], second[both], at[both], missing, extra)


def _rows_of_a_set(ours: Field, theirs: Field, pairing: Pairing) -> _Rows:
    """Only a mesh in one piece has such sets, so its points pair one to one."""

    def in_our_numbers(on: On) -> Callable[[Array], Array]:
        counterparts = pairing.of(on).actual
        if counterparts is None:
            return lambda indices: indices
        ours_of = np.empty(len(counterparts), int)
        ours_of[counterparts] = np.arange(len(counterparts))
        return lambda indices: np.where(indices < 0, indices, ours_of[indices.clip(0)])

    def members(at: Array, sides: Array) -> Array:
        return np.asarray(np.c_[at, sides[:, :1], np.sort(sides[:, 1:], axis=1)])

    assert ours.at is not None and ours.sides is not None and theirs.at is not None and theirs.sides is not None
    first = members(ours.at, ours.sides)
    second = members(in_our_numbers(ours.on)(theirs.at), in_our_numbers(On.POINTS)(theirs.sides))
    numbers = np.unique(np.r_[first, second], axis=0, return_inverse=True)[1].ravel()
    keys = [_numbered_apart(each, len(numbers)) for each in (numbers[: len(first)], numbers[len(first) :])]
    _, our_rows, their_rows = np.intersect1d(keys[0], keys[1], return_indices=True)
    missing, extra = np.delete(first[:, 0], our_rows), np.delete(second[:, 0], their_rows)
    return _Rows(our_rows, their_rows, first[our_rows, 0], missing, extra)


def _numbered_apart(keys: Array, limit: int) -> Array:
    """A member that is listed twice is two members."""
    order = np.argsort(keys, kind="stable")
    apart = keys.astype(np.int64) * limit
    apart[order] += np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return apart


def worst_copies(
    values: Aligned, agreeing: Callable[[Array, Array], Array], is_turned: bool
) -> tuple[Aligned, Aligned]:
    """One row for each point, with the worst of its copies, so that no figure depends on the partition.

    The second is for copies that hold a number where the worst does not. Where the judge is yet to turn the
    actual, by a sign or a period, nobody knows which is the worst, and the second has every copy that is another.
    """
    first, second, at = values.reference, values.actual, np.asarray(values.at)
    is_first = np.diff(at, prepend=-1) != 0
    ours, theirs = first[is_first], second[is_first]
    copies = np.flatnonzero(~is_first | np.r_[~is_first[1:], False])
    rows, is_hidden = (np.cumsum(is_first) - 1)[copies], np.zeros(len(copies), bool)
    for component in range(first.shape[1] if len(copies) else 0):
        one, other = first[copies, component], second[copies, component]
        if is_text(first):
            order = np.lexsort((one != other, rows))
        else:
            with np.errstate(all="ignore"):
                error = np.nan_to_num(errors(one, other), nan=np.inf, posinf=np.inf)
            order = np.lexsort((error, ~agreeing(one, other), rows))
        worst = order[np.diff(rows[order], append=-1) != 0]
        ours[rows[worst], component], theirs[rows[worst], component] = one[worst], other[worst]
        if not is_text(first):
            is_hidden |= np.isfinite(as_float(one)) & ~np.isfinite(as_float(ours[rows, component]))
        if is_turned:
            is_hidden |= (one != ours[rows, component]) | (other != theirs[rows, component])
    hidden = copies[is_hidden]
    return values._replace(reference=ours, actual=theirs, at=at[is_first]), Aligned(
        first[hidden], second[hidden], at[hidden]
    )
