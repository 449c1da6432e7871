"""Zarr stores, of version 2 or 3."""

import base64
import json
import posixpath
import re
import struct
import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from gaugeblock.documents import parse_json
from gaugeblock.errors import import_extra
from gaugeblock.formats.dataset import SOLE_NAME, Dataset, Variable
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import well_formed
from gaugeblock.formats.zarr_chunks import refuse_cut_off
from gaugeblock.numerals import to_number
from gaugeblock.storage.source import Source

_NODE_FILES = ("zarr.json", ".zarray", ".zgroup")
_METADATA_FILES = (*_NODE_FILES, ".zmetadata")  # the last is a copy of the others, and is never trusted
_CHUNK = re.compile(r"c|(?:c[./])?[0-9]++(?:[./][0-9]++)*+")
_XARRAY_AXES = "_ARRAY_DIMENSIONS"


def open_arrays(request: Request) -> Opened[Dataset]:
    """The nodes are found from the store's files, since the library passes over those that no group leads to."""
    if not request.source.is_folder():
        raise ValueError("a store is a folder")
    zarr = import_extra("zarr", "arrays")
    files = request.source.contents()
    store = zarr.storage.LocalStore(request.path, read_only=True)
    dataset, arrays = Dataset(), {}
    nodes = _nodes(files)
    parents = {posixpath.dirname(path) for path in nodes}
    for path, described in nodes.items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about codecs and types that the specification has yet to take in
            if described.is_array:
                node = zarr.open_array(store, path=path, mode="r", zarr_format=described.version)
                dataset.add(path or SOLE_NAME, _variable(node, described.attributes), node.dtype)
                arrays[path] = node
            else:
                dataset.add_attributes(path, described.attributes)
                if path not in parents:
                    dataset.add_empty_group(path)
    for name, file in files.items():
        if (owner := _array_of_chunk(name, arrays)) is not None:
            refuse_cut_off(file, arrays[owner], nodes[owner].last_codec)
        elif not _is_metadata(name, nodes):
            dataset.add_whole(name, np.array(file.read_bytes().hex()))  # any other file is compared by its bytes
    for name, variable in dataset.variables.items():
        if variable.axes == (posixpath.basename(name),):
            dataset.coordinates[posixpath.basename(name)] = [name]
    return dataset.opened(request)


class _Node:
    def __init__(self, file: Source) -> None:
        metadata = _parsed(file)
        if re.search(r'"(?:id|name)": "(?:numcodecs\.)?pickle"', json.dumps(metadata)):
            raise ValueError(f"{file.name} stores pickles, and loading those would execute them")
        self.version = 3 if file.name.endswith("zarr.json") else 2
        self.is_array = file.name.endswith(".zarray") or metadata.get("node_type") == "array"
        if metadata.get("zarr_format") != self.version:
            raise ValueError(f"{file.name} does not say that it is of version {self.version}")
        self.last_codec = metadata.get("compressor") if self.version == 2 else (metadata.get("codecs") or [None])[-1]
        # The library would keep the last of two equal keys, and make one infinity of all numbers that overflow.
        beside = file.root / posixpath.join(posixpath.dirname(file.name), ".zattrs")
        if self.version == 3:
            self.attributes = dict(metadata.get("attributes") or {})
        else:
            self.attributes = dict(_parsed(beside)) if beside.exists() else {}


def _parsed(file: Source) -> Any:
    with well_formed(file):
        return parse_json(file.read_bytes())


def _nodes(files: Mapping[str, Source]) -> dict[str, _Node]:
    nodes = {}
    for name, file in files.items():
        path, base = posixpath.split(name)
        if base in _NODE_FILES:
            if path in nodes:
                raise ValueError(f"{name} describes a node that another file describes too")
            nodes[path] = _Node(file)
    if not nodes:
        raise ValueError("it holds no zarr.json, .zgroup or .zarray")
    return nodes


def _is_metadata(name: str, nodes: Mapping[str, _Node]) -> bool:
    path, base = posixpath.split(name)
    if base == ".zattrs":
        return path in nodes and nodes[path].version == 2
    return base in _METADATA_FILES


def _array_of_chunk(name: str, arrays: Collection[str]) -> str | None:
    steps = name.split("/")
    for depth in range(len(steps)):
        path = "/".join(steps[:depth])
        if path in arrays and _CHUNK.fullmatch("/".join(steps[depth:])):
            return path
    return None


def _variable(node: Any, attributes: dict[str, Any]) -> Variable:
    axes = attributes.pop(_XARRAY_AXES, None)
    if axes is not None and node.fill_value is not None:
        attributes["_FillValue"] = node.fill_value  # where xarray keeps it in version 2
    elif isinstance(attributes.get("_FillValue"), str) and node.dtype.kind == "f":
        attributes["_FillValue"] = _fill(attributes["_FillValue"])
    axes = axes or getattr(node.metadata, "dimension_names", None)
    named_axes = tuple(axes) if axes and all(axes) and len(axes) == len(node.shape) else None
    return Variable(node.shape, node.__getitem__, named_axes, attributes, node.chunks)


def _fill(text: str) -> float:
    """JSON has no NaN, so a writer spells the number out, or gives its bytes as xarray does."""
    number = to_number(text)
    return float(struct.unpack("<d", base64.b64decode(text))[0] if number is None else number)
