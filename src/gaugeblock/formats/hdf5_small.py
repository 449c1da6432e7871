"""The small, plain datasets of a file that has many. Opening one costs more than reading it, so that is done once."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gaugeblock import limits
from gaugeblock.formats.dataset import NUMERIC
from gaugeblock.formats.forking import in_halves
from gaugeblock.formats.hdf5_survey import Listed
from gaugeblock.vectors import Array

MANY = 100
_WORTH_A_FORK = 1000
_LARGEST = 1 << 13  # bytes of one
_MOST = 8 * limits.MIB  # of each half of them


class Small(NamedTuple):
    listed: Listed
    values: Array


class _Packed(NamedTuple):
    """Many in one piece, as that is quick to hand over."""

    described: dict[bytes, tuple[tuple[int, ...], str, int]]  # each one's shape, type and first byte
    data: Array


def small_datasets(h5py: Any, file: Any, datasets: list[Listed]) -> dict[bytes, Small]:
    """Those of these datasets that are. Any other is left to the general reader, which also tells what is wrong."""
    if len(datasets) < MANY:
        return {}
    found = {}
    for half, (described, data) in in_halves(partial(_read, h5py, file), datasets, len(datasets) >= _WORTH_A_FORK):
        for each in half:
            if each.path in described:
                shape, code, start = described[each.path]
                found[each.path] = Small(each, np.ndarray(shape, code, data, start))
    return found


def _read(h5py: Any, file: Any, datasets: Sequence[Listed]) -> _Packed:
    described, data, start = {}, np.zeros(_MOST + _LARGEST, np.uint8), 0
    types: dict[bytes, tuple[np.dtype[Any], Any] | None] = {}
    for path, _, _ in datasets:
        if start > _MOST:
            break
        with suppress(OSError, KeyError, ValueError, TypeError, RuntimeError):
            dataset = h5py.h5d.open(file, path)
            stored_type, shape = dataset.get_type(), dataset.shape
            if (spelled := stored_type.encode()) not in types:
                types[spelled] = _as_plain_numbers(h5py, stored_type.dtype)
            if (plain := types[spelled]) is None or shape is None:
                continue
            dtype, memory_type = plain
            if 0 < (size := math.prod(shape) * dtype.itemsize) <= _LARGEST and _is_within_its_file(h5py, dataset):
                dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, data[start : start + size], memory_type)
                described[path] = shape, dtype.str, start
                start += -(-size // 16) * 16  # so that the next is aligned
    return _Packed(described, data[:start])


def _as_plain_numbers(h5py: Any, dtype: np.dtype[Any]) -> tuple[np.dtype[Any], Any] | None:
    return (dtype, h5py.h5t.py_create(dtype)) if dtype.kind in NUMERIC and not dtype.metadata else None


def _is_within_its_file(h5py: Any, dataset: Any) -> bool:
    if dataset.get_offset() is not None:
        return True
    properties = dataset.get_create_plist()
    return bool(properties.get_layout() != h5py.h5d.VIRTUAL and not properties.get_external_count())
