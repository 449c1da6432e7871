"""The raw files in which an HDF5 file keeps the values of its datasets."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from gaugeblock.contract.base import Read
from gaugeblock.errors import import_extra
from gaugeblock.formats.hdf5_survey import decoded, survey
from gaugeblock.formats.members import resolve
from gaugeblock.formats.opening import Request
from gaugeblock.storage.source import Source


def raw_stretches(dataset: Any, properties: Any) -> Iterator[tuple[bytes, int, int]]:
    """Each raw file that holds some of a dataset's values, with the bytes at which those start and stop."""
    left = dataset.get_space().get_simple_extent_npoints() * dataset.get_type().get_size()
    for name, offset, room in map(properties.get_external, range(properties.get_external_count())):
        if size := min(left, room):
            yield name, offset, offset + size
            left -= size


def raw_files_read_whole(source: Source) -> set[str]:
    """Those in which each byte is a dataset's. One with a header or a tail needs a comparison of its own."""
    stretches: dict[Source, list[tuple[int, int]]] = {}
    with ExitStack() as stack:
        path = Request(source, Read(), stack).path
        if not (found := survey(path)) or not found.paths:
            return set()
        file = stack.enter_context(import_extra("h5py", "arrays").File(path, "r"))
        for name in (name for name, entry in found.entries.items() if entry.is_dataset):
            dataset = file[os.fsencode(name)].id
            for raw, start, stop in raw_stretches(dataset, dataset.get_create_plist()):
                stretches.setdefault(resolve(source, decoded(raw)), []).append((start, stop))
    return {raw.name for raw, each in stretches.items() if raw.exists() and _reach(each) >= raw.size()}


def _reach(stretches: list[tuple[int, int]]) -> int:
    """How far they cover the file from its start, with no gap."""
    reach = 0
    for start, stop in sorted(stretches):
        if start <= reach:
            reach = max(reach, stop)
    return reach
