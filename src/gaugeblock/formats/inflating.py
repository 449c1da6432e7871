"""Undoing zlib's compression. Threads can do it side by side."""

try:
    from isal.isal_zlib import decompress  # nearly twice as fast, but not built for every processor
except ImportError:
    from zlib import decompress


def inflated(packed: bytes | memoryview, size: int) -> bytes:
    data: bytes = decompress(packed, bufsize=size)
    if len(data) != size:
        raise ValueError(f"a compressed block holds {len(data)} bytes where {size} belong")
    return data
