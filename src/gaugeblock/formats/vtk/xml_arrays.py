"""The numbers of a `DataArray`, decoded without VTK. Anything unusual or amiss raises, and is left to VTK."""

import mmap
import re

import numpy as np

from gaugeblock.formats.inflating import inflated
from gaugeblock.formats.vtk.outline import APPENDED, Element
from gaugeblock.formats.vtk.xml_copies import START_TAG
from gaugeblock.vectors import Array

try:
    from pybase64 import b64decode  # ten times as fast, and lets the other side's thread run meanwhile
except ImportError:
    from base64 import b64decode

_TYPES = {
    **{f"Float{bits}": f"f{bits // 8}" for bits in (32, 64)},
    **{f"Int{bits}": f"i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"UInt{bits}": f"u{bits // 8}" for bits in (8, 16, 32, 64)},
}
_HEADER_TYPES = {"UInt32": "<u4", "UInt64": "<u8"}
_IS_COMPRESSED = {None: False, "vtkZLibDataCompressor": True}
_BLANKS = re.compile(rb"\s*")
_DATA_MARK = re.compile(rb"\s*_")


class UnusualError(Exception):
    pass


def expect(is_usual: object) -> None:
    if not is_usual:
        raise UnusualError


class Decoder:
    def __init__(self, root: Element, content: mmap.mmap) -> None:
        given, self._content = root.attributes, content
        expect(given["byte_order"] == "LittleEndian" and re.fullmatch(r"[012]\.[0-9]", given["version"]))
        self._header_type = np.dtype(_HEADER_TYPES[given.get("header_type", "UInt32")])
        self._is_compressed = _IS_COMPRESSED[given.get("compressor")]
        self._appended = root.named(APPENDED)

    def values(self, array: Element, count: int) -> Array:
        """So many numbers, which must be all that it holds."""
        dtype, form = np.dtype("<" + _TYPES[array.attributes["type"]]), array.attributes["format"]
        expect(count > 0)
        if form == "ascii":
            start = self._after_tag(array, _BLANKS)
            values = _parsed(self._content[start : self._content.find(b"<", start)], dtype)
        elif form == "binary":
            values = self._unpacked(self._after_tag(array, _BLANKS), True, count * dtype.itemsize).view(dtype)
        else:
            [appended], offset = self._appended, array.attributes["offset"].strip()
            expect(form == "appended" and offset.isdigit())
            is_encoded = {"base64": True, "raw": False}[appended.attributes["encoding"]]
            start = self._after_tag(appended, _DATA_MARK) + int(offset)
            values = self._unpacked(start, is_encoded, count * dtype.itemsize).view(dtype)
        expect(len(values) == count)
        self._let_go_of_pages()
        return values

    def _let_go_of_pages(self) -> None:
        if hasattr(mmap, "MADV_DONTNEED"):
            self._content.madvise(mmap.MADV_DONTNEED)

    def _after_tag(self, element: Element, lead: re.Pattern[bytes]) -> int:
        tag = START_TAG.match(self._content, element.start)
        found = lead.match(self._content, tag.end()) if tag and tag[1] == b">" else None
        if found is None:
            raise UnusualError
        return found.end()

    def _bytes(self, start: int, size: int, is_encoded: bool) -> tuple[bytes, int]:
        """At least so many, and where they end in the file."""
        end = start + (-(-size // 3) * 4 if is_encoded else size)
        with memoryview(self._content) as whole, whole[start:end] as stored:
            data = b64decode(stored, validate=True) if is_encoded else bytes(stored)
        expect(len(data) >= size)
        return data, end

    def _header(self, start: int, count: int, is_encoded: bool) -> tuple[list[int], int]:
        data, end = self._bytes(start, count * self._header_type.itemsize, is_encoded)
        return np.frombuffer(data, self._header_type, count).tolist(), end

    def _unpacked(self, start: int, is_encoded: bool, size: int) -> Array:
        [first], _ = self._header(start, 1, is_encoded)
        if not self._is_compressed:
            expect(first == size)
            data, _ = self._bytes(start, self._header_type.itemsize + size, is_encoded)
            return np.frombuffer(data, np.uint8, size, self._header_type.itemsize).copy()
        (blocks, block_size, last_size, *packed_sizes), start = self._header(start, 3 + first, is_encoded)
        expect(last_size <= block_size and (blocks - 1) * block_size + (last_size or block_size) == size)
        packed = memoryview(self._bytes(start, sum(packed_sizes), is_encoded)[0])
        values = np.empty(size, np.uint8)
        for place, packed_size in zip(range(0, size, block_size), packed_sizes, strict=True):
            block = values.data[place : place + block_size]
            block[:] = inflated(packed[:packed_size], len(block))
            packed = packed[packed_size:]
        return values


def _parsed(text: bytes, dtype: np.dtype[np.generic]) -> Array:
    import pyarrow as pa  # a binary file has no need of it

    from gaugeblock.formats import arrow

    expect(len(text) < 2**31 and not text.translate(None, b"0123456789+-.eE \t\r\n"))
    is_word = np.frombuffer(text, np.uint8) > 32
    bounds = np.concatenate([[0], np.flatnonzero(is_word[1:] > is_word[:-1]) + 1, [len(text)]], dtype=np.int32)
    words = arrow.trim(arrow.from_offsets(bounds, text))
    values = arrow.to_numpy(arrow.cast(words, pa.from_numpy_dtype(dtype)), dtype).copy()
    expect(np.isfinite(values).all())
    return values
