"""Tarballs and zip files, read in place and rewritten reproducibly."""

import copy
import gzip
import io
import os
import posixpath
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import IO, cast

from gaugeblock import limits
from gaugeblock.errors import describe, unreadable

# A compressed tarball cannot seek backwards cheaply, so members are kept as they pass, up to this much.
_KEPT_BYTES = 64 * limits.MIB
_ENCRYPTED = 0x1  # among a zip member's flags
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


class Archive:
    """The checked index of an archive."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.sizes: dict[str, int] = {}
        self.folders = {""}
        self._is_zip = path.lower().endswith(".zip")
        self._entries: dict[str, zipfile.ZipInfo | tarfile.TarInfo] = {}
        self._kept: dict[str, bytes] = {}
        self._expanded = 0
        self._limit = limits.expansion_limit(os.path.getsize(path))
        try:
            self._index_zip() if self._is_zip else self._index_tar()
        except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise unreadable(path, f"is not a whole archive ({describe(error)})") from error

    def _index_zip(self) -> None:
        with zipfile.ZipFile(self.path) as archive:
            for entry in archive.infolist():
                is_file = not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16)
                name = self._admit(entry.filename, entry.file_size, is_file, entry.is_dir())
                if is_file and (entry.flag_bits & _ENCRYPTED or entry.compress_type not in _ZIP_METHODS):
                    problem = f"member {entry.filename!r} is encrypted, or compressed in a way that Python cannot read"
                    raise unreadable(self.path, f"{problem}; unpack it, or pack it again with plain deflate")
                self._keep(archive, name, entry)

    def _index_tar(self) -> None:
        with tarfile.open(self.path) as archive:
            for entry in archive:
                self._keep(archive, self._admit(entry.name, entry.size, entry.isfile(), entry.isdir()), entry)
            # tarfile stops quietly at a damaged header; reading on makes the checksum speak.
            assert archive.fileobj is not None
            if archive.fileobj.read(limits.MIB).strip(b"\0"):
                raise tarfile.ReadError("a damaged header")

    def _admit(self, stored_name: str, size: int, is_file: bool, is_folder: bool) -> str:
        windows_path = PureWindowsPath(stored_name)
        name = posixpath.normpath(stored_name.replace("\\", "/"))
        self._expanded += size
        if windows_path.anchor or ".." in windows_path.parts:
            raise unreadable(self.path, f"member {stored_name!r} points outside the archive; pack it again")
        if not is_file and not is_folder:
            raise unreadable(self.path, f"member {stored_name!r} is a link or a device; pack the file itself")
        if name in self.sizes:
            raise unreadable(self.path, f"member {stored_name!r} is repeated; pack it once")
        if self._expanded > self._limit or len(self.sizes) + len(self.folders) > limits.ARCHIVE_MEMBERS:
            allowed = f"{self._limit // limits.MIB} MiB or {limits.ARCHIVE_MEMBERS} members"
            raise unreadable(self.path, f"expands past the limit of {allowed}; keep these references in a folder")
        if is_file:
            self.sizes[name] = size
        folder = posixpath.dirname(name) if is_file else name
        while folder not in self.folders and folder != ".":
            self.folders.add(folder)
            folder = posixpath.dirname(folder)
        return name

    def _keep(
        self, archive: zipfile.ZipFile | tarfile.TarFile, name: str, entry: zipfile.ZipInfo | tarfile.TarInfo
    ) -> None:
        if name in self.sizes:
            self._entries[name] = entry
            if self._expanded <= _KEPT_BYTES:
                self._kept[name] = _open_entry(archive, entry).read()

    def open(self, name: str) -> IO[bytes]:
        if name in self._kept:
            return io.BytesIO(self._kept[name])
        archive = self._open_whole()
        return cast(IO[bytes], _Member(_open_entry(archive, self._entries[name]), archive))

    def _open_whole(self) -> zipfile.ZipFile | tarfile.TarFile:
        return zipfile.ZipFile(self.path) if self._is_zip else tarfile.open(self.path)

    def without(self, folders: Iterable[str]) -> "Archive":
        """This archive as it would be with nothing below these folders."""
        prefixes, rest = tuple(f"{folder}/" for folder in folders), copy.copy(self)
        rest.sizes = {name: size for name, size in self.sizes.items() if not name.startswith(prefixes)}
        rest.folders = {name for name in self.folders if not name.startswith(prefixes)}
        return rest

    def write_copy(self, target: IO[bytes], replacements: Mapping[str, Path]) -> None:
        """Write this archive with some members replaced or added. The same members always give the same bytes."""
        with ExitStack() as stack:
            if self._is_zip:
                packed = stack.enter_context(zipfile.ZipFile(target, "w"))
                for name, _, content in self._members(replacements):
                    entry = zipfile.ZipInfo(name)
                    entry.compress_type = zipfile.ZIP_DEFLATED
                    entry.external_attr = getattr(self._entries.get(name), "external_attr", 0o100644 << 16)
                    with packed.open(entry, "w", force_zip64=True) as member:
                        shutil.copyfileobj(content, member)
                for folder in self._empty_folders(replacements):
                    packed.mkdir(folder)
                return
            if not self.path.lower().endswith(".tar"):
                target = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", fileobj=target, mtime=0)))
            tarball = stack.enter_context(tarfile.open(fileobj=target, mode="w", format=tarfile.PAX_FORMAT))
            for name, size, content in self._members(replacements):
                header = tarfile.TarInfo(name)
                header.size, header.mode = size, getattr(self._entries.get(name), "mode", 0o644)
                tarball.addfile(header, content)
            for folder in self._empty_folders(replacements):
                header = tarfile.TarInfo(folder)
                header.type, header.mode = tarfile.DIRTYPE, 0o755
                tarball.addfile(header)

    def _members(self, replacements: Mapping[str, Path]) -> Iterator[tuple[str, int, IO[bytes]]]:
        for name in sorted({*self.sizes, *replacements}):
            new = replacements.get(name)
            with new.open("rb") if new else self.open(name) as content:
                yield name, new.stat().st_size if new else self.sizes[name], content

    def _empty_folders(self, added: Mapping[str, Path]) -> list[str]:
        return sorted(self.folders - {"", *map(posixpath.dirname, [*self.sizes, *added, *self.folders])})


def _open_entry(archive: zipfile.ZipFile | tarfile.TarFile, entry: zipfile.ZipInfo | tarfile.TarInfo) -> IO[bytes]:
    if isinstance(archive, zipfile.ZipFile):
        return archive.open(cast(zipfile.ZipInfo, entry))
    return cast(IO[bytes], archive.extractfile(cast(tarfile.TarInfo, entry)))


class _Member(io.BufferedReader):
    """A member's stream, which closes its archive with it."""

    def __init__(self, stream: IO[bytes], archive: zipfile.ZipFile | tarfile.TarFile) -> None:
        super().__init__(cast(io.RawIOBase, stream))
        self._archive = archive

    def close(self) -> None:
        super().close()
        self._archive.close()


def open_archive(path: str) -> Archive:
    status = os.stat(path)
    return _indexed(path, status.st_ino, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4)
def _indexed(path: str, *_state: int) -> Archive:
    return Archive(path)
