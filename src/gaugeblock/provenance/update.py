"""Changing several files of a bundle, all or nothing.

New content is staged in a pending folder. Writing the journal is the one step that decides: before it, the bundle is
wholly old and the pending folder is rubbish; after it, any command finishes the moves.
"""

import errno
import json
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from filelock import FileLock, Timeout

from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.storage.atomic import durable, held_open, replace
from gaugeblock.storage.source import OWN_PREFIX, PENDING

_JOURNAL = "journal.json"


class BusyError(GaugeblockError):
    pass


class Update:
    def __init__(self, folder: Path, notes: list[str]) -> None:
        self.folder, self.notes = folder, notes
        self.pending = folder / PENDING
        self._targets: dict[str, None] = {}

    def scratch(self, name: str) -> Path:
        """A place to prepare content, which goes with the pending folder."""
        return self.pending / "scratch" / name

    def stage(self, name: str, is_folder: bool = False) -> Path:
        """Where to write the new content of a file or of a store, named from the contract's folder."""
        _refuse_unwritable(self.folder / name, is_folder)
        if name in self._targets:
            raise GaugeblockError(f"two contracts would both change {self.folder / name}; accept them one at a time")
        self._targets[name] = None
        path = self.pending / "new" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def commit(self) -> None:
        if not self._targets:
            return
        for name in self._targets:
            _refuse_in_use(self.folder / name)
            with suppress(FileNotFoundError):
                shutil.copymode(self.folder / name, self.pending / "new" / name)
        with durable(self.pending / "draft") as stream:
            stream.write(json.dumps(list(self._targets)).encode())
        _sync_folders(Path(folder) for folder, _, _ in os.walk(self.pending / "new"))
        replace(self.pending / "draft", self.pending / _JOURNAL)
        _finish(self.folder)


def replace_one(new: Path, target: Path) -> None:
    """A single file needs no journal and no lock. One that replaces nothing is not worth the wait for the disk."""
    _refuse_unwritable(target, is_folder=False)
    _refuse_in_use(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    near, is_new = target.with_name(f"{OWN_PREFIX}-{os.urandom(8).hex()}"), not target.exists()
    try:
        with new.open("rb") as content, near.open("wb") if is_new else durable(near) as copy:
            shutil.copyfileobj(content, copy)
        if not is_new:
            shutil.copymode(target, near)
        replace(near, target)
    finally:
        near.unlink(missing_ok=True)


def _refuse_unwritable(target: Path, is_folder: bool) -> None:
    if target.is_symlink():
        raise GaugeblockError(f"{target} is a link, and others may use what it points to; nothing was changed")
    parent = next(folder for folder in target.parents if folder.exists())
    for path, kind in ((target, stat.S_ISDIR if is_folder else stat.S_ISREG), (parent, stat.S_ISDIR)):
        if path.exists() and not (kind(mode := path.stat().st_mode) and mode & 0o222 and os.access(path, os.W_OK)):
            raise GaugeblockError(f"{path} is read-only, or not a plain file or folder; nothing was changed")
    _refuse_in_use(target)


def _refuse_in_use(target: Path) -> None:
    if file := held_open(target):
        raise GaugeblockError(f"{file} is open in another program; close it and try again; nothing was changed")


def _sync_folders(folders: Iterable[Path]) -> None:
    for folder in set(folders):
        with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _finish(folder: Path) -> None:
    """Safe to repeat: a staged file that is gone has been moved."""
    pending = folder / PENDING
    try:
        names = json.loads((pending / _JOURNAL).read_bytes())
        if any(PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts for name in names):
            raise ValueError("it names a file outside the bundle")
        _sync_folders([pending, folder])
        for name in names:
            if (staged := pending / "new" / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                if staged.is_dir() and (folder / name).exists():  # a store is replaced whole
                    (pending / "old" / name).parent.mkdir(parents=True, exist_ok=True)
                    replace(folder / name, pending / "old" / name)
                _move(staged, folder / name)
        _sync_folders((folder / name).parent for name in names)
        (pending / _JOURNAL).unlink()
    except (OSError, ValueError, TypeError) as error:
        remedy = "remove the cause, and the next gaugeblock command on this contract will finish it"
        raise GaugeblockError(f"the update in {pending} is half done ({describe(error)}); {remedy}") from error


def _move(staged: Path, target: Path) -> None:
    try:
        replace(staged, target)
    except OSError as error:
        if error.errno != errno.EXDEV or staged.is_dir():
            raise
        near = target.with_name(f"{OWN_PREFIX}-moving")
        with staged.open("rb") as content, durable(near) as copy:
            shutil.copyfileobj(content, copy)
        shutil.copymode(staged, near)
        replace(near, target)


@contextmanager
def updating(folder: Path) -> Iterator[Update]:
    """Hold the bundle's lock. Whatever was staged and not committed is discarded on leaving."""
    pending, lock_path = folder / PENDING, folder / f"{OWN_PREFIX}-lock"
    lock = FileLock(lock_path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise BusyError(f"another gaugeblock command is changing {folder}; try again when it has ended") from None
    try:
        notes = []
        if (pending / _JOURNAL).exists():
            _finish(folder)
            notes.append(f"{folder}: an interrupted update was found and has been finished; the bundle is wholly new")
        elif pending.exists():
            notes.append(f"{folder}: what an interrupted update left behind has been removed; the bundle is whole")
        shutil.rmtree(pending, ignore_errors=True)
        yield Update(folder, notes)
    finally:
        if not (pending / _JOURNAL).exists():
            shutil.rmtree(pending, ignore_errors=True)
        with suppress(OSError):  # filelock sees a lock file that was removed under it, and starts again
            lock_path.unlink()
        lock.release()


def tidy(folder: Path) -> list[str]:
    try:
        with updating(folder) as update:
            return update.notes
    except (BusyError, OSError) as error:
        if (folder / PENDING / _JOURNAL).exists():
            raise GaugeblockError(f"{folder} is in the middle of an update: {describe(error)}") from error
        return []  # nothing has been decided yet, so the bundle is still wholly old
