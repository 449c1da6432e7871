"""Files that are made of several: a folder that is one store, and a file that names others."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from pathlib import PureWindowsPath

from gaugeblock.contract.base import Read
from gaugeblock.errors import unreadable
from gaugeblock.formats import FORMATS, Format, Shape, format_by_content, format_of, named
from gaugeblock.formats.opening import Request
from gaugeblock.loading import loaded
from gaugeblock.names import fixed_folder, path_matches, path_pattern
from gaugeblock.storage.source import Root, Source
from gaugeblock.storage.variants import Layered, is_stand_in


def _markers(shape: Shape | None = None) -> set[str]:
    return {name for form in FORMATS if shape is None or shape in form.readers for name in form.markers}


def is_store(source: Source) -> bool:
    """Whether this is a folder that is one file."""
    return source.is_folder() and format_by_content(source) is not None


def with_stores_whole(names: Iterable[str]) -> list[str]:
    """These sorted names of files, with each store's name in place of its members'."""
    names, markers = list(names), _markers()
    stores = {posixpath.dirname(name) for name in names if posixpath.basename(name) in markers} - {""}

    def outermost(name: str) -> str:
        steps = name.split("/")
        folders = ("/".join(steps[:depth]) for depth in range(1, len(steps)))
        return next((folder for folder in folders if folder in stores), name)

    return sorted(set(map(outermost, names))) if stores else names


def matches(root: Root, glob: str, shape: Shape | None = None) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The files that a glob names, each with what its wildcards stand for. As in a shell, those skip dot files.

    Letter case counts where the disk says so. Where they are to be read in a shape that a store can have, a store is
    one file.
    """
    folder, pattern, in_any_case = fixed_folder(glob), path_pattern(glob), path_pattern(glob, any_case=True)
    below = glob[len(folder) :].lstrip("/")
    wants_hidden = "/." in "/" + below
    depth = None if "**" in glob else below.count("/") + 1
    if shape is not None and _markers(shape):
        names = with_stores_whole(root.files(folder, depth and depth + 1))
    else:
        names = root.files(folder, depth)
    for name in names:
        match = pattern.fullmatch(name)
        if match is None and in_any_case.fullmatch(name) and (root / name).ignores_case():
            match = in_any_case.fullmatch(name)
        if match and (wants_hidden or "/." not in "/" + name[len(folder) :]):
            yield name, match.groups()


def covers(glob: str, source: Source) -> bool:
    """`path_matches`, with letter case counting where the disk says so."""
    if path_matches(glob, source.name):
        return True
    return path_matches(glob, source.name, any_case=True) and source.ignores_case()


def respellings(root: Root, names: Iterable[str], known: Collection[str]) -> set[str]:
    """Those of the names that are one of the known files in another letter case."""
    folded = {name.casefold(): name for name in known}
    alike = ((name, folded.get(name.casefold())) for name in names if name not in known)
    return {name for name, other in alike if other and (root / name).identity() == (root / other).identity()}


def resolve(source: Source, path: str) -> Source:
    """A path that a file names. It leads from that file's folder, and must stay within the same side's root."""
    root = source.root
    name = posixpath.normpath(joined := posixpath.join(posixpath.dirname(source.name), path.replace("\\", "/")))
    if root.inside is None and (os.path.isabs(path) or ".." in joined.split("/")):
        real = os.path.realpath(os.path.join(root.path, joined))
        # After a link, `..` leads above what the link points to.
        if os.path.isabs(path) or real != os.path.realpath(os.path.join(root.path, name)):
            try:
                name = os.path.relpath(real, os.path.realpath(root.path)).replace(os.sep, "/")
            except ValueError:  # it is on another drive
                name = real
    if PureWindowsPath(name).anchor or ".." in name.split("/"):
        raise unreadable(source, f"names {path}, which is outside {root}; keep the two together")
    return root / name


def named_files(source: Source, read: Read, shape: Shape | None) -> list[Source]:
    """The other files that this one names, and those that they name. Some may not exist."""
    if shape is None or not any(shape in form.readers for form in FORMATS if form.named_files):
        return []
    found, waiting = {source.name: source}, [(source, read)]
    while waiting:
        each, reading = waiting.pop()
        for other in (resolve(each, path) for path in _paths_in(each, reading, shape)):
            if other.name not in found:
                found[other.name] = other
                waiting.append((other, Read()))
    return list(found.values())[1:]


def _paths_in(source: Source, read: Read, shape: Shape) -> list[str]:
    if not source.exists():
        return []
    form: Format | None = format_of(source, read) or format_by_content(source)
    if form is None or form.named_files is None:
        return []
    # A damaged HDF5 file can crash its library, so under a mesh it is opened in a reader's process alone.
    is_under_a_mesh = shape is Shape.MESH and form.named_files == named("hdf5").named_files
    function = "mesh.linked:named_files" if is_under_a_mesh else form.named_files
    with ExitStack() as stack:
        request = Request(source, read, stack)
        with request.refusing_damage(form):
            return list(loaded(f"{__package__}.{function}")(request))


def lies_apart(source: Source, read: Read, shape: Shape) -> bool:
    """Whether a variant stands in for some of the files that make up this one, and not for the others."""
    if not isinstance(source.root, Layered) or not source.root.variant:
        return False
    return len({is_stand_in(file) for file in (source, *named_files(source, read, shape))}) > 1
