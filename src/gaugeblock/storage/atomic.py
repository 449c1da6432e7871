"""Writing a file so that a reader sees the old content or the new, never a part."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gaugeblock import windows
from gaugeblock.errors import GaugeblockError
from gaugeblock.storage.source import OWN_PREFIX

_PAUSES = (0.01, 0.05, 0.2, 0.75)  # seconds


@contextmanager
def durable(path: Path) -> Iterator[IO[bytes]]:
    """A new file whose bytes are on the disk when the block ends."""
    with path.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def replace(new: Path, target: Path) -> None:
    """On Windows a virus scanner or an indexer holds a fresh file for a moment, so this waits a little."""
    for pause in _PAUSES if os.name == "nt" else ():
        with suppress(PermissionError):
            return os.replace(new, target)
        time.sleep(pause)
    return os.replace(new, target)


def held_open(path: Path) -> Path | None:
    """The file, or one in the folder, that another program keeps from being replaced."""
    for file in [path, *path.rglob("*")] if os.name == "nt" else ():
        for pause in _PAUSES:
            if not windows.is_in_use(os.fspath(file)):
                break
            time.sleep(pause)
        else:
            return file
    return None


def write_atomically(path: Path, text: str) -> None:
    content = text.encode(errors="backslashreplace")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # renaming over /dev/stdout or a pipe would destroy it
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f"{OWN_PREFIX}-{os.getpid()}-{os.urandom(4).hex()}")
        try:
            with durable(temporary) as stream:
                stream.write(content)
            replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)
    except FileExistsError as error:
        raise GaugeblockError(f"cannot write {path}: {error.filename} is a file, not a folder") from error
    except OSError as error:
        raise GaugeblockError(f"cannot write {path}: {error.strerror}") from error
