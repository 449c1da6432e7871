"""Writing a file so that a reader sees the old content or the new, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gaugeblock.errors import GaugeblockError
from gaugeblock.storage.source import OWN_PREFIX


@contextmanager
def durable(path: Path) -> Iterator[IO[bytes]]:
    """A new file whose bytes are on the disk when the block ends."""
    with path.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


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
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise GaugeblockError(f"cannot write {path}: {error.strerror}") from error
