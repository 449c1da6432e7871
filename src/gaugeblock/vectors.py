"""What readers and the judge both need to know about numpy's vectors."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


def are_integers(reference: Array, actual: Array) -> bool:
    """Object arrays hold Python integers that no machine type can."""
    return reference.dtype.kind in "iuO" and actual.dtype.kind in "iuO"


def as_float(values: Array) -> Array:
    """At least double precision, so that no sum or product below loses digits that the file had."""
    if values.dtype.kind == "O":
        largest = int(sys.float_info.max)
        return np.asarray(np.clip(values, -largest, largest), np.float64)
    return values.astype(np.promote_types(values.dtype, np.float64), copy=False)


def concatenate(values: Sequence[Array]) -> Array:
    """numpy would turn signed and unsigned 64-bit integers together into floats."""
    kinds = {array.dtype.kind for array in values}
    if kinds & {"f", "c"}:
        return np.concatenate([array.astype(np.float64) if array.dtype == object else array for array in values])
    return np.concatenate(values, dtype=object if len(kinds) > 1 else None)
