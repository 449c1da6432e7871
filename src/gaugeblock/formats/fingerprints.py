"""64-bit hashes of cells, in bulk. They only propose matches: whoever uses them confirms by the values."""

from typing import Any

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.arrow import Strings
from gaugeblock.vectors import Array

_ODD = np.uint64(0x9E37_79B9_7F4A_7C15)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_LONGEST_HASHED = 1024  # bytes; longer strings are rare enough for Python


def mix(words: Array, salt: int) -> Array:
    """Scramble in place. Zero stays zero, and no two words become one."""
    words *= np.uint64((0xBF58_476D_1CE4_E5B9 + 0x94D0_49BB_1331_11EA * salt) % 2**64)
    words ^= words >> np.uint64(32)
    words *= _ODD
    return words


def constant(strings: Strings) -> bool:
    """Whether all the strings are the same, as most key columns of a long table are within a block."""
    return bool(strings[1:].equals(strings[:-1]))


def of_counts(array: Any, salt: int) -> Array:
    """For integers, instants and durations of one type."""
    words = arrow.to_numpy(array, f"u{array.type.bit_width // 8}").astype(np.uint64)
    is_null = arrow.nulls(array)
    hashes = mix(words, salt)
    if is_null is not None:
        hashes[is_null] = _ODD
    return hashes


def of_strings(strings: Strings, salt: int = 0) -> Array:
    """One hash for each string, or a single one if they are all the same."""
    if len(strings) > 1 and constant(strings):
        strings = strings[:1]
    offsets, data = arrow.parts(strings)
    sizes = offsets[1:] - offsets[:-1]
    padded = np.zeros(len(data) + 8, np.uint8)
    padded[: len(data)] = data
    words_at = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    size = int(sizes.max(initial=0))
    if 0 < size <= 8 and len(data) == size * len(sizes):  # all are of one size, so none has to be looked for
        return mix(words_at[: len(data) : size] & _LOW_BYTES[size], salt)
    starts = offsets[:-1].astype(np.intp)
    hashes = mix(words_at[starts] & _LOW_BYTES.take(sizes, mode="clip"), salt)
    rows = np.flatnonzero(sizes > 8)
    for row in rows[sizes[rows] > _LONGEST_HASHED].tolist():
        hashes[row] = _of_long(data[offsets[row] : offsets[row + 1]].tobytes(), salt)
    rows = rows[sizes[rows] <= _LONGEST_HASHED]
    starts, sizes, running = starts[rows], sizes[rows], hashes[rows]
    while len(rows):
        starts += 8
        sizes -= 8
        running = mix(running + (words_at[starts] & _LOW_BYTES.take(sizes, mode="clip")), salt)
        if sizes.min() <= 8:
            hashes[rows] = running
            going = np.flatnonzero(sizes > 8)
            rows, starts, sizes, running = rows[going], starts[going], sizes[going], running[going]
    return hashes


def _of_long(data: bytes, salt: int) -> int:
    import hashlib

    return int.from_bytes(hashlib.sha256(str(salt).encode() + data).digest()[:8])
