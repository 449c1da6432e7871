"""numpy's own files. Pickles are never loaded."""

import hashlib
import math
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from shutil import copyfileobj
from threading import Lock
from typing import Any

import numpy as np

from gaugeblock import limits
from gaugeblock.errors import unreadable
from gaugeblock.formats.dataset import SOLE_NAME, Dataset, Later, Slab, Variable, unreadable_variable
from gaugeblock.formats.opening import Opened, Request

_NPZ_AT_ONCE = 4 * limits.MIB
_NPZ_IN_MEMORY = 32 * limits.MIB  # of one array


def _add_mapped(dataset: Dataset, name: str, path: str) -> None:
    def mapped() -> Any:
        return np.lib.format.open_memmap(path, "r")

    def fetch(slab: Slab) -> Any:
        # A fresh map for each slab, so that pages already compared leave our memory.
        return np.array(mapped()[slab])

    whole = mapped()
    if os.path.getsize(path) > whole.offset + whole.nbytes:
        raise ValueError("more follows the first array, and would go unchecked")
    by_columns = (min(whole.shape[0], 1024), *[1] * (whole.ndim - 1)) if whole.flags.fnc else None
    dataset.add(name, Variable(whole.shape, fetch, chunks=by_columns), whole.dtype)


@contextmanager
def _unless_pickled(dataset: Dataset, name: str, request: Request) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if "allow_pickle" not in str(error) and "Python objects" not in str(error):
            raise
        problem = f"{name} holds pickled objects, and loading those would execute them; 'ignore' leaves it out"
        dataset.add(name, unreadable_variable(unreadable(request.source, problem)), np.dtype(float))


def open_npy(request: Request) -> Opened[Dataset]:
    dataset = Dataset()
    with _unless_pickled(dataset, SOLE_NAME, request):
        _add_mapped(dataset, SOLE_NAME, request.path)
    return dataset.opened(request)


class _Members:
    """Arrays of a large archive that are loaded when they are compared, one at a time."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._loaded: dict[zipfile.ZipInfo, Callable[[], Any]] = {}

    def described(self, entry: zipfile.ZipInfo) -> tuple[Variable, np.dtype[Any]] | None:
        """None unless it is the usual sort, and just as long as its header says."""
        with self._archive.open(entry) as member:
            if np.lib.format.read_magic(member) != (1, 0):
                return None
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            if dtype.hasobject or member.tell() + math.prod(shape) * dtype.itemsize != entry.file_size:
                return None
        return Variable(shape, partial(self._fetch, entry)), dtype

    def _fetch(self, entry: zipfile.ZipInfo, slab: Slab) -> Later:
        if entry not in self._loaded:
            self._loaded = {entry: _once(partial(self._load, entry))}
        whole = self._loaded[entry]
        return Later(lambda: whole()[slab])

    def _load(self, entry: zipfile.ZipInfo) -> Any:
        with self._archive.open(entry) as member:
            return np.lib.format.read_array(member, allow_pickle=False)


def _once(make: Callable[[], Any]) -> Callable[[], Any]:
    lock, made = Lock(), cache(make)

    def get() -> Any:
        with lock:
            return made()

    return get


def open_npz(request: Request) -> Opened[Dataset]:
    path, stack = request.path, request.stack
    dataset, archive = Dataset(), stack.enter_context(zipfile.ZipFile(path))
    limit = limits.expansion_limit(os.path.getsize(path))
    if sum(entry.file_size for entry in archive.infolist()) > limit:
        raise ValueError(f"it expands past the limit of {limit // limits.MIB} MiB; save it uncompressed")
    so_far, members = 0, _Members(archive)
    for entry in archive.infolist():
        name, so_far = entry.filename.removesuffix(".npy"), so_far + entry.file_size
        if entry.is_dir():
            continue
        with archive.open(entry) as member, _unless_pickled(dataset, name, request):
            if not entry.filename.endswith(".npy"):  # it is no array, so its bytes must be equal
                dataset.add_whole(name, np.array(hashlib.sha256(member.read()).hexdigest()))
            elif so_far <= _NPZ_AT_ONCE:
                dataset.add_whole(name, np.lib.format.read_array(member, allow_pickle=False))
                if member.read(1):
                    raise ValueError(f"more follows the array {name}, and would go unchecked")
            elif entry.file_size <= _NPZ_IN_MEMORY and (described := members.described(entry)):
                dataset.add(name, *described)
            else:
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gaugeblock-"))
                with open(copy := os.path.join(folder, "member.npy"), "wb") as stream:
                    copyfileobj(member, stream, limits.MIB)
                _add_mapped(dataset, name, copy)
    return dataset.opened(request)
