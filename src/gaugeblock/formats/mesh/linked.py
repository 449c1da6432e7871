"""HDF5 files under a mesh, which may lead on to other files."""

import os
import tempfile
from contextlib import ExitStack
from importlib.util import find_spec

from gaugeblock.contract.base import Read
from gaugeblock.errors import import_extra
from gaugeblock.formats import Shape, members
from gaugeblock.formats.hdf5_survey import Survey, is_hdf5
from gaugeblock.formats.mesh.apart import read_apart
from gaugeblock.formats.opening import Request
from gaugeblock.storage.source import Source


def survey(request: Request) -> Survey | None:
    """None if it is no HDF5 file."""
    with open(request.path, "rb") as stream:
        if not is_hdf5(stream):
            return None
    if find_spec("h5py") is None:
        import_extra("h5py", "mesh")  # refused here, where the caller can tell a missing library from damage
    found: Survey | None = read_apart(request.source, "hdf5_survey:survey", os.path.abspath(request.path))
    return found


def named_files(request: Request) -> list[str]:
    found = survey(request)
    return list(found.paths) if found else []


def on_disk(source: Source, read: Read, stack: ExitStack) -> str:
    """A path from which the file's links lead where they do on its own side."""
    is_packed = source.root.inside is not None or source.codec or members.lies_apart(source, read, Shape.MESH)
    if not is_packed or not (others := members.named_files(source, read, Shape.MESH)):
        return os.path.abspath(stack.enter_context(source.on_disk()))
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gaugeblock-"))
    for each in (source, *others):
        each.unpack(folder, each.name)
    return os.path.join(folder, source.name)
