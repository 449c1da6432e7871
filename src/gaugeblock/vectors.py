"""What readers and the judge both need to know about numpy's vectors.

A vector of objects holds Python's numbers: integers that no machine type can, or integers beside floats that would
round them or hide that they are integers, or decimals with more digits than a double has.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
LARGEST_EXACT_INTEGER = 2**53  # in a double
_LARGEST_FLOAT = int(sys.float_info.max)


def are_integers(*vectors: Array) -> bool:
    """Among objects, a NaN or an infinity stands in an integer's place and makes no fraction."""
    for values in vectors:
        if values.dtype.kind == "O":
            integers = list(map(type, values.flat)).count(int)
            if integers < np.count_nonzero(np.isfinite(as_float(values))):
                return False
        elif values.dtype.kind not in "iu":
            return False
    return True


def as_float(values: Array) -> Array:
    """At least double precision, so that no sum or product loses digits that the file had."""
    if values.dtype.kind != "O":
        return values.astype(np.promote_types(values.dtype, np.float64), copy=False)
    try:
        return values.astype(np.float64)
    except OverflowError:
        return np.array([_within_floats(value) for value in values.flat], np.float64).reshape(values.shape)


def magnitudes(values: Array) -> Array:
    """Finite for finite values, since a share of an infinite modulus would allow any error."""
    found: Array = np.abs(as_float(values))
    return np.minimum(found, np.finfo(found.dtype).max, out=found) if values.dtype.kind == "c" else found


def _within_floats(value: int | float) -> int | float:
    return value if type(value) is not int else max(-_LARGEST_FLOAT, min(value, _LARGEST_FLOAT))


def concatenate(vectors: Sequence[Array]) -> Array:
    """numpy would round large integers beside floats, and signed ones beside unsigned ones."""
    kinds = {values.dtype.kind for values in vectors}
    if "c" in kinds:
        return np.concatenate([as_float(values) for values in vectors])
    if len(kinds) > 1 and ("O" in kinds or kinds <= {"i", "u"} or any(map(has_large_integers, vectors))):
        return np.concatenate(vectors, dtype=object)
    return np.concatenate(vectors)


def has_large_integers(values: Array) -> bool:
    """Whether a double might not hold every one of them."""
    if values.dtype.kind not in "iu" or not values.size:
        return values.dtype.kind == "O"
    return int(values.max()) > LARGEST_EXACT_INTEGER or int(values.min()) < -LARGEST_EXACT_INTEGER


def errors(reference: Array, actual: Array) -> Array:
    """`abs(actual - reference)`, zero only for equal numbers."""
    if np.promote_types(reference.dtype, actual.dtype).kind in "iu":
        # The larger minus the smaller is right modulo 2**64, and lies below it.
        larger, smaller = np.maximum(reference, actual), np.minimum(reference, actual)
        return np.asarray(larger.astype(np.uint64) - smaller.astype(np.uint64), np.float64)
    first, second = as_float(reference), as_float(actual)
    difference = second - first
    error = np.asarray(np.abs(difference, out=None if difference.dtype.kind == "c" else difference))
    if has_large_integers(reference) or has_large_integers(actual):
        is_rounded = np.maximum(np.abs(first), np.abs(second)) >= LARGEST_EXACT_INTEGER
        for values in (reference, actual):
            if values.dtype.kind == "O":
                is_rounded |= np.array([type(value) not in (int, float) for value in values], bool)
        for index in np.flatnonzero(is_rounded & np.isfinite(first) & np.isfinite(second)).tolist():
            error[index] = _exact_error(reference.item(index), actual.item(index))
    return error


def _exact_error(reference: Any, actual: Any) -> float:
    from decimal import Decimal  # rarely needed, and slow to import
    from fractions import Fraction

    sides = [reference.real, actual.real]
    if any(isinstance(side, Decimal) for side in sides):
        sides = [Decimal(str(side)) for side in sides]  # beside a decimal, a float is the decimal that it prints as
    first, second = (Fraction(*side.as_integer_ratio()) for side in sides)
    real = float(min(abs(second - first), Fraction(_LARGEST_FLOAT)))
    return math.hypot(real, float(actual.imag) - float(reference.imag))
