"""A root as one variant sees it: the variant's files stand in for those with the same path."""

import posixpath
from collections.abc import Iterable
from functools import cached_property

from gaugeblock.formats import FORMATS
from gaugeblock.storage.source import Root, Source, join, prefix_of

_FOLDER = "variants"


def variant_folder(variant: str) -> str:
    return f"{_FOLDER}/{variant}"


def _is_within(name: str, paths: tuple[str, ...]) -> bool:
    return any(name == path or name.startswith(path + "/") for path in paths)


class Layered(Root):
    variant: str | None
    unlisted: tuple[str, ...]  # files and folders that no glob, and no comparison of a whole folder, takes in

    @classmethod
    def over(cls, root: Root, variant: str | None, unlisted: Iterable[str]) -> Root:
        layered = cls(root.path, root.inside)
        layered.variant, layered.unlisted = variant, tuple(unlisted)
        return layered if variant or layered.unlisted else root

    @property
    def plain(self) -> Root:
        return Root(self.path, self.inside)

    @cached_property
    def _stand_ins(self) -> frozenset[str]:
        if not self.variant:
            return frozenset()
        folder = variant_folder(self.variant)
        return frozenset(name[len(folder) + 1 :] for name in self.plain.files(folder))

    @cached_property
    def _stores(self) -> tuple[str, ...]:
        """A store stands in whole: a chunk that it lacks is empty, and not the other store's."""
        markers = {name for form in FORMATS for name in form.markers}
        return tuple({posixpath.dirname(name) for name in self._stand_ins if posixpath.basename(name) in markers})

    @cached_property
    def _folders(self) -> frozenset[str]:
        return frozenset(name[:n] for name in self._stand_ins for n, letter in enumerate(name) if letter == "/")

    def stands_in(self, name: str) -> bool:
        if name in self._stand_ins or _is_within(name, self._stores):
            return True
        return name in self._folders and not (self.plain / name).exists()

    def __truediv__(self, name: str) -> "LayeredSource":
        return LayeredSource(self, name)

    def files(self, folder: str = "", depth: int | None = None) -> list[str]:
        hidden, start = (*self.unlisted, *self._stores), prefix_of(folder)
        names = {name for name in self.plain.files(folder, depth) if not _is_within(name, hidden)}
        return sorted(names.union(name for name in self._stand_ins if name.startswith(start)))


class LayeredSource(Source):
    root: Layered

    def __str__(self) -> str:
        return str(as_stored(self))

    @property
    def path(self) -> str:
        return as_stored(self).path

    @property
    def member(self) -> str:
        return as_stored(self).member


def is_stand_in(source: Source) -> bool:
    return isinstance(source.root, Layered) and source.root.stands_in(source.name)


def as_stored(source: Source) -> Source:
    """The same file under the name that it has on the disk, and that its digest has."""
    root = source.root
    if not isinstance(root, Layered):
        return source
    if root.variant and root.stands_in(source.name):
        return root.plain / join(variant_folder(root.variant), source.name)
    return root.plain / source.name
