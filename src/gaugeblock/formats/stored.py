"""From stored values to what they stand for, by the conventions that NetCDF, HDF5 and Zarr files share."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gaugeblock.formats.attributes import text_of
from gaugeblock.vectors import Array

PACKING = ("scale_factor", "add_offset")
_SIGNEDNESS = {"true": "u", "false": "i"}  # by the attribute `_Unsigned`


def packing_of(attributes: Mapping[str, Any]) -> tuple[np.float64, np.float64] | None:
    """The scale and the offset, unless applying them would hide the stored values, as a scale of zero does."""
    if "scale_factor" not in attributes and "add_offset" not in attributes:
        return None
    given = np.ravel(attributes.get("scale_factor", 1)), np.ravel(attributes.get("add_offset", 0))
    if not all(each.size == 1 and each.dtype.kind in "iuf" and np.isfinite(each[0]) for each in given):
        return None
    scale, offset = (np.float64(each[0]) for each in given)
    return None if offset + scale == offset else (scale, offset)


def unpacked(
    stored: Array, missing: Array | None, attributes: Mapping[str, Any], default_fill: Any
) -> tuple[Array, Array | None]:
    """The numbers, and which of them are missing."""
    values = stored = stored.astype(stored.dtype.newbyteorder("="), copy=False)
    if "_Unsigned" in attributes and stored.dtype.kind in "iu":
        kind = _SIGNEDNESS.get(text_of(attributes["_Unsigned"]).lower(), stored.dtype.kind)
        values = stored.view(f"{kind}{stored.itemsize}")
    if not attributes and default_fill is None:
        return values, missing
    is_retyped = values.dtype != stored.dtype
    # The default fill of the stored type lies in the middle of the other type's range.
    fill = attributes.get("_FillValue", None if is_retyped else default_fill)
    for mark in _marks((fill, attributes.get("missing_value")), stored.dtype):
        found = np.asarray(np.isnan(values) if np.isnan(mark) else values == mark)
        if is_retyped:
            found = np.asarray(found | (stored == mark))
        if found.any():
            missing = found if missing is None else missing | found
    if packing := packing_of(attributes):
        with np.errstate(all="ignore"):
            values = np.asarray(values * packing[0] + packing[1])
    return values, missing


def _marks(stated: tuple[Any, ...], dtype: np.dtype[Any]) -> Iterator[Any]:
    for each in stated:
        if each is not None and (marks := np.ravel(each)).dtype.kind in "iuf":
            with np.errstate(all="ignore"):
                marks = marks.astype(dtype) if dtype.kind in "fc" else marks
            yield from marks


def as_instants(values: Array) -> Array:
    """Dates and durations as text that is the same at any resolution."""
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    unit = np.datetime_data(values.dtype)[0]
    if values.dtype.kind == "M":
        return np.asarray(np.datetime_as_string(values, "auto"))
    text = values.astype("U40")
    finest_first = ["as", "fs", "ps", "ns", "us", "ms", "s", "m", "h", "D", "W"]
    is_whole = np.ones(values.shape, bool)
    for coarser in finest_first[finest_first.index(unit) :] if unit in finest_first else ():
        rounded = values.astype(f"m8[{coarser}]")
        is_whole &= rounded == values
        text, values = np.where(is_whole, rounded.astype("U40"), text), rounded
    return text
