"""Large datasets of plain numbers, taken as they are stored, since the library reads and inflates on one thread."""

import math
import zlib
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gaugeblock.formats.dataset import Later, Slab
from gaugeblock.vectors import Array

FEWEST_VALUES = 1 << 16  # for which it is worth asking
SMALLEST_CHUNK = 1 << 14  # bytes; smaller ones cost more in calls than the threads save


def direct_reader(h5py: Any, dataset: Any, path: str) -> "Direct | None":
    """None unless it holds NumPy's own numbers, in one stretch of the file at `path` or in deflated chunks."""
    stored_type, shape, h5z = dataset.get_type(), dataset.shape, h5py.h5z
    if stored_type.get_class() not in (h5py.h5t.INTEGER, h5py.h5t.FLOAT):
        return None
    dtype, properties = stored_type.dtype, dataset.get_create_plist()
    if dtype.itemsize > 8 or not stored_type.equal(h5py.h5t.py_create(dtype)):
        return None
    if properties.get_layout() == h5py.h5d.CONTIGUOUS:
        is_written = dataset.get_storage_size() == math.prod(shape) * dtype.itemsize
        is_here = is_written and not properties.get_external_count()
        return _Contiguous(shape, dtype, path, dataset.get_offset()) if is_here else None
    filters = [properties.get_filter(n) for n in range(properties.get_nfilters())]
    is_shuffled = len(filters) == 2 and (filters[0][0], *filters[0][2]) == (h5z.FILTER_SHUFFLE, dtype.itemsize)
    if len(filters) != 1 + is_shuffled or filters[-1][0] != h5z.FILTER_DEFLATE:
        return None
    deflated = _Deflated(shape, dtype, properties.get_chunk(), is_shuffled)
    # h5py makes up a size for a chunk that was never written.
    count = math.prod(math.ceil(size / chunk) for size, chunk in zip(shape, deflated.chunks, strict=True))
    return deflated if deflated.chunk_bytes >= SMALLEST_CHUNK and dataset.get_num_chunks() == count else None


def _spans(slab: Slab, shape: tuple[int, ...]) -> list[range]:
    return [range(size)[part] for part, size in zip(slab, shape, strict=True)]


class _Contiguous(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    path: str
    offset: int

    def fetch(self, dataset: Any, slab: Slab) -> Later | None:
        """None unless the slab is one stretch."""
        spans = _spans(slab, self.shape)
        if not all(spans):
            return None
        shape = tuple(map(len, spans))
        first, last = (int(np.ravel_multi_index([span[end] for span in spans], self.shape)) for end in (0, -1))
        if last - first + 1 != math.prod(shape):
            return None
        offset = self.offset + first * self.dtype.itemsize
        read = partial(np.fromfile, self.path, self.dtype, math.prod(shape), offset=offset)
        return Later(lambda: read().reshape(shape), inflates=False)


class _Deflated(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    chunks: tuple[int, ...]
    is_shuffled: bool

    @property
    def chunk_bytes(self) -> int:
        return math.prod(self.chunks) * self.dtype.itemsize

    def fetch(self, dataset: Any, slab: Slab) -> Later | None:
        """None unless the slab is whole chunks, each of them deflated."""
        spans = _spans(slab, self.shape)
        for span, size, chunk in zip(spans, self.shape, self.chunks, strict=True):
            if not span or span.start % chunk or (span.stop % chunk and span.stop < size):
                return None
        stored = {}
        for corner in product(*(span[::chunk] for span, chunk in zip(spans, self.chunks, strict=True))):
            skipped_filters, data = dataset.read_direct_chunk(corner)
            if skipped_filters or len(data) == self.chunk_bytes:  # a writer may leave those at an edge as they are
                return None
            stored[corner] = data
        return Later(partial(self._assembled, spans, stored))

    def _assembled(self, spans: list[range], stored: dict[tuple[int, ...], bytes]) -> Array:
        values = np.empty(tuple(map(len, spans)), self.dtype)
        while stored:
            corner, data = stored.popitem()
            starts = (first - span.start for first, span in zip(corner, spans, strict=True))
            part = values[tuple(slice(start, start + size) for start, size in zip(starts, self.chunks, strict=True))]
            self._inflate(data, part)
        return values

    def _inflate(self, data: bytes, part: Array) -> None:
        """A chunk is stored whole, even where it reaches past the end of the dataset."""
        inflated, inside = zlib.decompress(data, bufsize=self.chunk_bytes), tuple(map(slice, part.shape))
        if not self.is_shuffled:
            part[...] = np.frombuffer(inflated, self.dtype).reshape(self.chunks)[inside]
            return
        # The shuffle puts the first byte of every value first, then the second of each, and so on.
        planes = np.frombuffer(inflated, np.uint8).reshape(self.dtype.itemsize, *self.chunks)
        bytes_of_values = part[..., np.newaxis].view(np.uint8)
        for number, plane in enumerate(planes):
            bytes_of_values[..., number] = plane[inside]


Direct = _Contiguous | _Deflated
