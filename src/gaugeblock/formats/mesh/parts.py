"""Which files of a folder are only parts of a mesh or of an HDF5 file, and so need no comparison of their own."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats import Shape, format_of, named
from gaugeblock.formats.members import named_files
from gaugeblock.formats.opening import Request
from gaugeblock.storage.source import Root, Source

_PLAINLY = Read.model_construct()


def without_parts(names: Iterable[str], *roots: Root) -> list[str]:
    """A name is left out if, under each root that has such a file, one of the others reads the whole of it."""
    names = list(names)
    may_have_raw_files = any(format_of(roots[0] / name, _PLAINLY) is None for name in names)
    parts = [{part for name in names for part in _parts(root / name, may_have_raw_files)} for root in roots]
    candidates = set().union(*parts)

    def is_part(name: str) -> bool:
        return all(name in own or not (root / name).exists() for root, own in zip(roots, parts, strict=True))

    return [name for name in names if name not in candidates or not is_part(name)]


def _parts(source: Source, may_have_raw_files: bool) -> set[str]:
    read = _PLAINLY
    form = format_of(source, read)
    if may_have_raw_files and form is named("hdf5"):
        from gaugeblock.formats.hdf5_raw import raw_files_read_whole

        with suppress(JobError, OSError, RuntimeError, ValueError, KeyError):  # as h5py tells of damage
            return raw_files_read_whole(source)
    if form is None or form.shape is not Shape.MESH or not source.exists():
        return set()
    with suppress(JobError, OSError), ExitStack() as stack:  # its own comparison will say what is wrong
        if form is named("xdmf"):
            from gaugeblock.formats.vtk.xdmf import spare_datasets

            request = Request(source, read, stack)
            with request.refusing_damage(form):
                return {name for name, spare in spare_datasets(request).items() if not spare}
        others = named_files(source, read, Shape.MESH)
        # Indexes that name each other would leave nothing to compare.
        if form is named("vtk") and not any(source in named_files(each, read, Shape.MESH) for each in others):
            return {each.name for each in others}
    return set()
