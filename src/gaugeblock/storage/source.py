"""Roots, and the files under them."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, TYPE_CHECKING, Any, NamedTuple, cast

from gaugeblock import limits
from gaugeblock.errors import unreadable
from gaugeblock.storage.streams import noted

if TYPE_CHECKING:
    from gaugeblock.storage.archive import Archive

ARCHIVE_SUFFIXES = (".tgz", ".tar.gz", ".tar", ".zip")
CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
# Our own locks, pending updates and stamps are never anybody's output.
OWN_PREFIX = ".gaugeblock"
PENDING = f"{OWN_PREFIX}-pending"
STAMP = "gaugeblock-stamp.json"
# The last is how Windows answers a name that no file can have, such as a glob.
_NO_SUCH_FILE = (errno.ENOENT, errno.ENOTDIR, errno.EINVAL)


_joined = lru_cache(maxsize=16)(os.path.join)  # a job asks for the paths of its files again and again


def join(*parts: str) -> str:
    return "/".join(part for part in parts if part and part != ".")


def prefix_of(folder: str) -> str:
    """What the names of the files below a folder start with. For the root itself, nothing."""
    return f"{folder}/" if join(folder) else ""


class Root(NamedTuple):
    """A folder, or with `inside` set, a folder in the archive at `path`."""

    path: str
    inside: str | None = None

    @classmethod
    def at(cls, location: str | os.PathLike[str]) -> Root:
        """A folder, an archive, or a path that runs on into one, such as `results.tgz/results`."""
        path = os.path.normpath(location)
        # After a link, `..` leads above what the link points to.
        if ".." in os.fspath(location) and os.path.realpath(location) != os.path.realpath(path):
            path = os.path.realpath(location)
        outer = path
        while not (outer.lower().endswith(ARCHIVE_SUFFIXES) and os.path.isfile(outer)):
            if outer == os.path.dirname(outer):
                return cls(path)
            outer = os.path.dirname(outer)
        return cls(outer, join(*path[len(outer) :].split(os.sep)))

    def __str__(self) -> str:
        return join(self.path, self.inside or "") or "."

    def __truediv__(self, name: str) -> Source:
        return Source(self, name)

    def below(self, folder: str) -> Root:
        if self.inside is None:
            return Root.at(os.path.join(self.path, folder))
        return Root(self.path, join(self.inside, folder))

    def archive(self) -> Archive:
        from gaugeblock.storage.archive import open_archive

        return open_archive(self.path)

    def files(self, folder: str = "", depth: int | None = None) -> list[str]:
        """The sorted names, from this root, of the files below a folder. A folder on disk is walked to `depth` only."""
        if self.inside is None:
            path = os.path.join(self.path, folder)
            return sorted(_walk(path, join(folder), depth, (os.path.realpath(path),))) if os.path.isdir(path) else []
        prefix, start = join(self.inside, folder), len(self.inside) + 1 if self.inside else 0
        return sorted(name[start:] for name in self.archive().sizes if not prefix or name.startswith(prefix + "/"))


def _walk(path: str, prefix: str, depth: int | None, real_paths: tuple[str, ...]) -> Iterator[str]:
    """`real_paths` are those of the folders above, and last of this one. A link may lead back to one of them."""
    if depth == 0 or real_paths[-1] in real_paths[:-1]:
        return
    with os.scandir(path) as listed:
        entries = [entry for entry in listed if not entry.name.startswith(OWN_PREFIX) and entry.name != STAMP]
    for entry in entries:
        name = f"{prefix}/{entry.name}" if prefix else entry.name
        if not entry.is_dir():
            yield name
            continue
        may_be_a_link = entry.is_symlink() or os.name == "nt"  # a junction is no symbolic link
        real = os.path.realpath(entry.path) if may_be_a_link else os.path.join(real_paths[-1], entry.name)
        yield from _walk(entry.path, name, depth and depth - 1, (*real_paths, real))


class Source(NamedTuple):
    """One file or folder under a root."""

    root: Root
    name: str

    def __str__(self) -> str:
        return join(str(self.root), self.name) or "."

    @property
    def path(self) -> str:
        """The file on disk that holds the bytes."""
        return _joined(self.root.path, self.name) if self.root.inside is None else self.root.path

    @property
    def member(self) -> str:
        return join(self.root.inside or "", self.name)

    @property
    def codec(self) -> str | None:
        return CODECS.get(self.name[self.name.rfind(".") :].lower())

    @property
    def suffix(self) -> str:
        """The suffix that tells the format: `.csv` for `a.CSV.gz`."""
        return os.path.splitext(self.name.rpartition(".")[0] if self.codec else self.name)[1].lower()

    def child(self, name: str) -> Source:
        return self.root / join(self.name, name)

    def is_folder(self) -> bool:
        if self.root.inside is None:
            return os.path.isdir(self.path)
        return self.member in self.root.archive().folders

    def exists(self) -> bool:
        if self.root.inside is None:
            return self.state() is not None
        return self.member in self.root.archive().sizes or self.is_folder()

    def files(self) -> list[Source]:
        """The files below this folder, or else this file if it exists."""
        if self.is_folder():
            return [self.root / name for name in self.root.files(self.name)]
        return [self] if self.exists() else []

    def contents(self) -> dict[str, Source]:
        """The files below this folder, by their names from it."""
        start = len(prefix_of(self.name))
        return {source.name[start:]: source for source in self.files()}

    def is_same_file(self, other: Source) -> bool:
        in_one_place = self.root.inside is other.root.inside is None or self.member == other.member
        return in_one_place and os.path.samefile(self.path, other.path)

    def size(self) -> int:
        return os.stat(self.path).st_size if self.root.inside is None else self.root.archive().sizes[self.member]

    def state(self) -> tuple[int, ...] | None:
        """Device, inode, size and times: equal for one untouched file, and None where there is none."""
        try:
            status = os.stat(self.path)
        except OSError as error:
            if error.errno in _NO_SUCH_FILE:
                return None
            raise
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def identity(self) -> tuple[int, ...] | str | None:
        """The same for every spelling of one file's name, such as `a.csv` and `A.CSV` on Windows and macOS."""
        if not self.exists() or (state := self.state()) is None:
            return None
        if self.root.inside is not None:
            return str(self)
        device, inode = state[:2]
        return (device, inode) if inode else str(self).casefold()  # some network drives number no files

    def ignores_case(self) -> bool:
        """Whether this file answers to its name in the other letter case too. Each disk or folder has its own rule."""
        swapped = os.fsdecode(os.fsencode(self.name).swapcase())  # ASCII first: disks disagree about `ß` and `µ`
        if swapped == self.name:
            swapped = self.name.swapcase()
        return swapped != self.name and self.exists() and (self.root / swapped).identity() == self.identity()

    def open_stored(self) -> IO[bytes]:
        """The bytes as they are stored, which is what digests cover."""
        if self.root.inside is not None:
            if self.is_folder():
                raise unreadable(self, "is a folder where a file should be")
            return noted(self.root.archive().open(self.member), self.path)
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(mode := os.stat(self.path).st_mode):
            found = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
            raise unreadable(self, f"is {found} where a file should be")
        return noted(open(self.path, "rb"), self.path)

    def open(self) -> IO[bytes]:
        """The content, decompressed where the suffix says so."""
        stored = self.open_stored()
        return cast(IO[bytes], io.BufferedReader(_Expanding(self, stored))) if self.codec else stored

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """A path to the content, for libraries that read nothing else."""
        is_folder = self.is_folder()
        if self.root.inside is None and not self.codec:
            if not is_folder:
                self.open_stored().close()  # refuses a pipe, which the library would wait on
            yield self.path
            return
        import tempfile

        with tempfile.TemporaryDirectory(prefix="gaugeblock-") as folder:
            path = os.path.join(folder, "content" + self.suffix)
            if is_folder:
                for name, file in self.contents().items():
                    file.unpack(path, name, as_stored=True)
            else:
                self.unpack(folder, os.path.basename(path))
            yield path

    def unpack(self, folder: str, name: str, as_stored: bool = False) -> None:
        """Write the content as a new file. It never replaces another, whose name may differ in letter case alone."""
        import shutil

        target = os.path.normpath(f"{folder}/{name}")  # joining would take `c:x` for a path on another drive
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.lexists(target):
            raise unreadable(self, "cannot be unpacked: this disk takes its name for another file's; rename one")
        with self.open_stored() if as_stored else self.open() as stream, open(target, "xb") as copy:
            shutil.copyfileobj(stream, copy)


class _Expanding(io.RawIOBase):
    """Decompresses a source, and refuses to go past the expansion limit."""

    def __init__(self, source: Source, stored: IO[bytes]) -> None:
        import pyarrow

        self._source, self._stream = source, pyarrow.CompressedInputStream(stored, source.codec)
        self._allowance = self._limit = limits.expansion_limit(source.size())

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = int(self._stream.readinto(buffer))
        except OSError as error:
            raise unreadable(self._source, f"cannot be decompressed: {error}") from error
        self._allowance -= count
        if self._allowance < 0:
            problem = f"expands past the limit of {self._limit // limits.MIB} MiB; store it uncompressed"
            raise unreadable(self._source, problem)
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()
