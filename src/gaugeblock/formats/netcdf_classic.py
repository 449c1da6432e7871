"""How long a classic NetCDF file must be. The library reads past the end as zeros, and tells no offsets."""

import math
from typing import IO, NamedTuple

_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 4, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8}  # by the type's code


class _Stored(NamedTuple):
    start: int
    size: int  # of one record, where it has records
    has_records: bool


def _padded(size: int) -> int:
    return -(-size // 4) * 4


def least_size(stream: IO[bytes]) -> int:
    """Of a file whose header the library has accepted."""
    header = _Header(stream)
    records = header.count()
    lengths = [header.dimension() for _ in header.items()]
    header.skip_attributes()
    variables = [header.variable(lengths) for _ in header.items()]
    ends = [each.start + each.size for each in variables if not each.has_records]
    sizes = [each.size for each in variables if each.has_records]
    if records and not header.is_unknown(records):
        stride = sizes[0] if len(sizes) == 1 else sum(map(_padded, sizes))
        ends += [each.start + (records - 1) * stride + each.size for each in variables if each.has_records]
    return max([stream.tell(), *ends])


class _Header:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        version = stream.read(4)[3]
        self._count_bytes = 8 if version == 5 else 4
        self._offset_bytes = 4 if version == 1 else 8

    def _number(self, size: int) -> int:
        start = self._stream.tell()
        data = self._stream.read(size).ljust(size, b"\0")
        self._stream.seek(start + size)
        return int.from_bytes(data)

    def count(self) -> int:
        return self._number(self._count_bytes)

    def is_unknown(self, count: int) -> bool:
        """A writer that cannot go back leaves all bits set."""
        return count == (1 << 8 * self._count_bytes) - 1

    def items(self) -> range:
        self._number(4)  # which list this is
        return range(self.count())

    def _skip_values(self, item_bytes: int = 1) -> None:
        self._stream.seek(_padded(self.count() * item_bytes), 1)

    def dimension(self) -> int:
        self._skip_values()  # its name
        return self.count()

    def skip_attributes(self) -> None:
        for _ in self.items():
            self._skip_values()
            self._skip_values(_ITEM_BYTES[self._number(4)])

    def variable(self, lengths: list[int]) -> _Stored:
        self._skip_values()
        shape = [lengths[self.count()] for _ in range(self.count())]
        self.skip_attributes()
        item_bytes = _ITEM_BYTES[self._number(4)]
        self.count()  # its size, which overflows for a large variable
        has_records = shape[:1] == [0]
        size = item_bytes * math.prod(shape[1:] if has_records else shape)
        return _Stored(self._number(self._offset_bytes), size, has_records)
