"""The few bridges between Arrow and numpy. They copy nothing where they can, and never make pyarrow import pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

# pyarrow.compute re-exports this module, after spending a fifth of our start-up time on docstrings.
from pyarrow import _compute as kernels

from gaugeblock.vectors import Array

Strings = Any  # a pyarrow string array without nulls


def _call(function: str, *arguments: Any, options: Any = None) -> Any:
    return kernels.call_function(function, list(arguments), options)


def cast(array: Any, to: Any) -> Any:
    return _call("cast", array, options=kernels.CastOptions.safe(to))


def to_numpy(array: Any, dtype: Any) -> Array:
    """The values of a numeric array. Where it has nulls they are arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def _bits(array: Any, buffer: int) -> Array:
    if not len(array):
        return np.empty(0, bool)
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def to_mask(booleans: Any) -> Array:
    return _bits(booleans, 1)


def nulls(array: Any) -> Array | None:
    return ~_bits(array, 0) if array.null_count else None


def from_numpy(values: Array) -> Any:
    packed = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(packed)])


def from_offsets(offsets: Array, data: Any) -> Strings:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def from_texts(texts: Sequence[str]) -> Strings:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    return from_offsets(np.cumsum([0, *map(len, encoded)]), b"".join(encoded))


def scalar(text: str) -> Any:
    return from_texts([text])[0]


def parts(strings: Strings) -> tuple[Array, Array]:
    """Offsets from 0, and the bytes that they index."""
    _, offsets, data = strings.buffers()
    if not len(strings):
        return np.zeros(1, np.int32), np.empty(0, np.uint8)
    offsets = np.frombuffer(offsets, np.int32, len(strings) + 1, strings.offset * 4)
    start, end = offsets[0], offsets[-1]
    return offsets - start if start else offsets, np.frombuffer(data or b"", np.uint8, end - start, start)


def lengths(strings: Strings) -> Array:
    offsets = parts(strings)[0]
    return np.asarray(offsets[1:] - offsets[:-1])


def take(array: Any, indices: Array) -> Any:
    return _call("take", array, from_numpy(indices))


def trim(strings: Strings, characters: str | None = None) -> Strings:
    if characters is None:
        return _call("ascii_trim_whitespace", strings)
    return _call("ascii_trim", strings, options=kernels.TrimOptions(characters))


def is_in(strings: Strings, texts: Sequence[str]) -> Array:
    return to_mask(_call("is_in", strings, options=kernels.SetLookupOptions(from_texts(texts))))


def matches(strings: Strings, pattern: str) -> Array:
    return to_mask(_call("match_substring_regex", strings, options=kernels.MatchSubstringOptions(pattern)))


def substitute(strings: Strings, pattern: str, replacement: str) -> Strings:
    return _call("replace_substring_regex", strings, options=kernels.ReplaceSubstringOptions(pattern, replacement))


def replaced(strings: Strings, old: str, new: str) -> Strings:
    return _call("replace_substring", strings, options=kernels.ReplaceSubstringOptions(old, new))


def count(strings: Strings, text: str) -> Array:
    return to_numpy(_call("count_substring", strings, options=kernels.MatchSubstringOptions(text)), np.int32)


def trim_end(strings: Strings, characters: str) -> Strings:
    return _call("ascii_rtrim", strings, options=kernels.TrimOptions(characters))


def cut(strings: Strings, start: int, stop: int) -> Strings:
    return _call("utf8_slice_codeunits", strings, options=kernels.SliceOptions(start, stop))


def joined(columns: Sequence[Any], separator: str) -> Strings:
    return _call("binary_join_element_wise", *columns, scalar(separator))


def split(strings: Strings, separator: str) -> tuple[Array, Strings]:
    """How many members each string has, and all of them."""
    lists = _call("split_pattern", strings, options=kernels.SplitPatternOptions(separator))
    return np.diff(to_numpy(lists.offsets, np.int32)), lists.values


def members(lists: Any) -> Any:
    """`lists.flatten()`, which would import `pyarrow.compute`."""
    return _call("list_flatten", lists)


def list_offsets(lists: Any) -> Array:
    """Where each list starts among their `members`, and where the last ends."""
    sizes = cast(_call("list_value_length", lists), pa.int64())
    counts, is_null = to_numpy(sizes, np.int64), nulls(sizes)
    return np.cumsum(np.append(0, counts if is_null is None else counts * ~is_null))


def members_joined(offsets: Array, texts: Strings, separator: str) -> Strings:
    lists = pa.ListArray.from_arrays(from_numpy(offsets.astype(np.int32)), texts)
    return _call("binary_join", lists, scalar(separator))


def equal(first: Strings, second: Strings) -> Array:
    return to_mask(_call("equal", first, second))


def decoded(dictionary_array: Any) -> Any:
    return _call("dictionary_decode", dictionary_array)


def filled(strings: Any, for_null: str) -> Strings:
    return _call("coalesce", strings, scalar(for_null))


def where(mask: Array, if_true: Any, if_false: Any) -> Any:
    return _call("if_else", from_numpy(mask), if_true, if_false)


def distinct(strings: Strings) -> tuple[Array, Strings]:
    """Each string's index among the distinct ones, and those."""
    encoded = _call("dictionary_encode", strings)
    return to_numpy(encoded.indices, np.int32), encoded.dictionary


def encode(strings: Strings) -> tuple[Array, list[str]]:
    codes, texts = distinct(strings)
    return codes, texts.to_pylist()


def single(chunked: Any) -> Any:
    if chunked.num_chunks == 1:
        return chunked.chunk(0)
    return pa.concat_arrays(chunked.chunks) if chunked.num_chunks else pa.nulls(0, chunked.type)
