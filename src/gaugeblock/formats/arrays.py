"""Files of named arrays, opened so that any slab of a variable can be read alone."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gaugeblock.contract.base import Read
from gaugeblock.errors import GaugeblockError, describe, unreadable
from gaugeblock.formats import KINDS, array_format, format_of
from gaugeblock.formats.dataset import Dataset
from gaugeblock.storage.source import Source


@contextmanager
def open_arrays(source: Source, read: Read) -> Iterator[Dataset]:
    named = format_of(source, read)
    form = named if KINDS.get(named or "") == "array" else array_format(source)
    if form is None:
        raise unreadable(source, "is in no array format that its name or its first bytes tell; set 'read.format'")
    with ExitStack() as stack:
        path = stack.enter_context(source.on_disk())
        try:
            dataset = _open(path, form, form != named, stack)
        except GaugeblockError:
            raise
        except Exception as error:  # these libraries raise all sorts on a damaged file
            problem = describe(error).replace(path, source.name)
            raise unreadable(source, f"cannot be read as {form} ({problem})") from error
        yield dataset


def _open(path: str, form: str, is_guess: bool, stack: ExitStack) -> Dataset:
    if form in ("npy", "npz"):
        from gaugeblock.formats.npy import open_npy, open_npz

        return open_npy(path) if form == "npy" else open_npz(path, stack)
    if form == "vtk":
        from gaugeblock.formats.vtk import open_mesh

        return open_mesh(path)
    from gaugeblock.formats.hdf5 import open_hdf5, open_netcdf

    return open_hdf5(path, stack, is_guess) if form == "hdf5" else open_netcdf(path, stack)
