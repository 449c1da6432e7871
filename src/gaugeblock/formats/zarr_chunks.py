"""Whether a Zarr chunk is whole. Blosc believes the length in a header, and reads on past the end of a cut-off one."""

import math
from typing import Any

import numpy as np

from gaugeblock.storage.source import Source

_BLOSC_HEADER_BYTES = 16
_INDEX_ENTRY_BYTES = 16  # an offset and a length
_ABSENT = 2**64 - 1


def refuse_cut_off(chunk: Source, array: Any, last_codec: dict[str, Any] | None) -> None:
    name = _name(last_codec or {})
    if name == "blosc":
        is_whole = _blosc_length(chunk) == chunk.size()
    elif name == "sharding_indexed" and last_codec:
        is_whole = _holds_all_in_its_index(chunk, array.metadata.chunk_grid.chunk_shape, last_codec["configuration"])
    else:
        return
    if not is_whole:
        raise ValueError(f"the chunk {chunk.name} is not as long as it says; was it cut off?")


def _name(codec: dict[str, Any]) -> str:
    return str(codec.get("id") or codec.get("name")).removeprefix("numcodecs.")


def _blosc_length(chunk: Source) -> int:
    with chunk.open_stored() as stream:
        return int.from_bytes(stream.read(_BLOSC_HEADER_BYTES)[-4:], "little")


def _holds_all_in_its_index(shard: Source, shape: tuple[int, ...], sharding: dict[str, Any]) -> bool:
    index_codecs = {_name(codec): codec.get("configuration", {}) for codec in sharding["index_codecs"]}
    if "crc32c" in index_codecs and sharding.get("index_location") != "start":
        return True  # the library checks the sum, which is the first thing to be lost
    index_bytes = _INDEX_ENTRY_BYTES * math.prod(shape) // math.prod(sharding["chunk_shape"])
    content = shard.read_bytes()
    if len(content) < index_bytes:
        return False
    index = content[:index_bytes] if sharding.get("index_location") == "start" else content[-index_bytes:]
    order = ">" if index_codecs.get("bytes", {}).get("endian") == "big" else "<"
    entries = np.frombuffer(index, f"{order}u8").reshape(-1, 2).tolist()
    return all(offset + length <= len(content) for offset, length in entries if offset != _ABSENT)
