"""A quick look through an HDF5 file at all that is not data: what it holds, and which other files it names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any, NamedTuple

from gaugeblock.errors import import_extra
from gaugeblock.formats.opening import Request

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SMALLEST_USER_BLOCK = 512
_CACHED_BYTES = 1 << 19
_NETCDF_OWN = {"_NCProperties", "_nc3_strict", "_Netcdf4Dimid", "_Netcdf4Coordinates", "DIMENSION_LIST"}
_OF_A_SCALE = {"CLASS", "NAME", "REFERENCE_LIST"}
BARE_DIMENSION = "This is a netCDF dimension but not a netCDF variable"


class Entry(NamedTuple):
    is_dataset: bool
    attributes: frozenset[str]  # the names, bar those that NetCDF keeps for itself
    is_bare_dimension: bool = False  # a NetCDF dimension that has no variable


class _Outside(NamedTuple):
    """What an object shows without being opened, which costs several times as much."""

    is_dataset: bool
    has_attributes: bool
    leads_elsewhere: bool


class Listed(NamedTuple):
    """A dataset, by one of its names."""

    path: bytes
    address: int
    has_attributes: bool


_BARE = {is_dataset: Entry(is_dataset, frozenset()) for is_dataset in (False, True)}


@dataclass
class Survey:
    entries: dict[str, Entry] = field(default_factory=dict)  # by path, without the leading slash
    datasets: list[Listed] = field(default_factory=list)  # those that keep their values in this file
    paths: dict[str, None] = field(default_factory=dict)  # of other files, as this one spells them
    is_a_plain_tree: bool = True  # as NetCDF needs it: no links, no data elsewhere, and UTF-8 names


def decoded(name: bytes | str) -> str:
    return name if isinstance(name, str) else name.decode(errors="surrogateescape")


def is_hdf5(stream: IO[bytes]) -> bool:
    offset = 0
    while head := stream.read(len(_SIGNATURE)):
        if head == _SIGNATURE:
            return True
        offset = max(_SMALLEST_USER_BLOCK, 2 * offset)
        stream.seek(offset)
    return False


def named_paths(request: Request) -> list[str]:
    found = survey(request.path, with_attributes=False)
    return list(found.paths) if found else []


def survey(path: str, with_attributes: bool = True) -> Survey | None:
    """None if it is no HDF5 file, as a classic NetCDF file is not. Only NetCDF needs the attributes, which are slow."""
    status = os.stat(path)
    state = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return _survey(path, state, with_attributes)


@lru_cache(maxsize=8)
def _survey(path: str, state: tuple[int, ...], with_attributes: bool) -> Survey | None:
    with open(path, "rb") as stream:
        if not is_hdf5(stream):
            return None
    h5py = import_extra("h5py", "arrays")
    found, links, objects = Survey(), [], dict[int, _Outside]()

    def note(_: bytes, info: Any) -> None:
        is_dataset = info.type == h5py.h5o.TYPE_DATASET
        # The names of a dataset's other files are all that it keeps in a heap.
        objects[info.addr] = _Outside(is_dataset, info.num_attrs > 0, is_dataset and info.meta_size.obj.heap_size > 0)

    with h5py.File(path, "r") as file:
        root = with_a_small_cache(file.id)
        root.links.visit(lambda name, link: links.append((name, link.type, link.u)), info=True)  # follows no link
        h5py.h5o.visit(root, note, info=True)
        found.entries[""] = _entry(h5py.h5o.open(root, b"/"), h5py)
        seen = {h5py.h5o.get_info(root).addr}
        for name, link_type, address in links:
            if link_type == h5py.h5l.TYPE_EXTERNAL:
                found.paths[decoded(root.links.get_val(name)[0])] = None
            spelled = decoded(name)
            found.is_a_plain_tree &= name.isascii() or name.decode(errors="replace") == spelled
            if link_type != h5py.h5l.TYPE_HARD:
                found.is_a_plain_tree = False
                continue
            is_dataset, has_attributes, leads_elsewhere = objects.get(address) or _Outside(False, True, False)
            found.entries[spelled] = _BARE[is_dataset]
            if has_attributes and with_attributes:
                node = h5py.h5o.open(root, name)
                found.entries[spelled] = _entry(node, h5py)
                found.is_a_plain_tree &= _has_sound_scales(node, h5py)
            if not is_dataset:
                found.is_a_plain_tree &= address not in seen
                seen.add(address)
            elif not leads_elsewhere:
                found.datasets.append(Listed(b"/" + name, address, has_attributes))
            else:
                paths = _data_files(h5py.h5d.open(root, name).get_create_plist(), h5py)
                found.paths.update((each, None) for each in paths if each != ".")
                found.is_a_plain_tree = False
    return found


def with_a_small_cache(file: Any) -> Any:
    """We meet each object once, and the library holds ten times as much as it counts."""
    settings = file.get_mdc_config()
    settings.set_initial_size = True
    settings.initial_size = settings.min_size = settings.max_size = _CACHED_BYTES
    file.set_mdc_config(settings)
    return file


def _entry(node: Any, h5py: Any) -> Entry:
    is_dataset, stored_names = isinstance(node, h5py.h5d.DatasetID), list[bytes]()
    if h5py.h5a.get_num_attrs(node):
        h5py.h5a.iterate(node, stored_names.append)
    names = frozenset(map(decoded, stored_names)) - _NETCDF_OWN
    if is_dataset and {"CLASS", "NAME"} <= names and h5py.h5ds.is_scale(node):
        is_bare = decoded(h5py.h5ds.get_scale_name(node)).startswith(BARE_DIMENSION) and not node.get_storage_size()
        return Entry(True, names - _OF_A_SCALE, is_bare)
    return Entry(is_dataset, names)


def _has_sound_scales(node: Any, h5py: Any) -> bool:
    """The NetCDF library crashes on any other attribute of this name."""
    if not h5py.h5a.exists(node, b"DIMENSION_LIST"):
        return True
    return bool(h5py.h5a.open(node, b"DIMENSION_LIST").get_type().get_class() == h5py.h5t.VLEN)


def _data_files(properties: Any, h5py: Any) -> Iterator[str]:
    for n in range(properties.get_external_count()):
        yield decoded(properties.get_external(n)[0])
    if properties.get_layout() == h5py.h5d.VIRTUAL:
        names = (properties.get_virtual_filename(n) for n in range(properties.get_virtual_count()))
        yield from (name.replace("%%", "%") for name in names if not is_numbered(name))


def is_numbered(name: str) -> bool:
    """Whether a virtual dataset's source is a pattern, which stands for as many files as the library can find."""
    return "%b" in name.replace("%%", "")
