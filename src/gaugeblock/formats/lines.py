"""A text file as blocks of whole lines: UTF-8, each ending in a line feed."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from gaugeblock import limits
from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError, unreadable
from gaugeblock.formats import scanning
from gaugeblock.formats.inventory import Inventory
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.window import within_window
from gaugeblock.storage.source import Source
from gaugeblock.vectors import Array

BLOCK_BYTES = limits.MIB
_STEP_BYTES = 1 << 16
_LINES_IN_A_QUOTE = 1000
_NAME_THE_ENCODING = "name its encoding, such as 'read: {encoding: cp1252}' or --encoding utf-16"


class EncodingError(JobError):
    def __init__(self, where: str, problem: str) -> None:
        super().__init__("environment", f"{where}: {problem} {_NAME_THE_ENCODING}")


class Lines(NamedTuple):
    data: bytes
    numbers: Array | range  # of the lines in their file, from 1

    @classmethod
    def of(cls, texts: Sequence[str], numbers: Iterable[int]) -> "Lines":
        data = "\n".join([*texts, ""]).encode(errors="backslashreplace")
        return cls(data, numbers if isinstance(numbers, range) else np.fromiter(numbers, np.int64, len(texts)))

    @classmethod
    def joined(cls, blocks: Iterable["Lines"]) -> "Lines":
        blocks = list(blocks)
        if len(blocks) == 1:
            return blocks[0]
        numbers = [np.empty(0, np.int64), *(block.number_array() for block in blocks)]
        return cls(b"".join(block.data for block in blocks), np.concatenate(numbers))

    def number_array(self) -> Array:
        return np.arange(self.numbers.start, self.numbers.stop) if isinstance(self.numbers, range) else self.numbers

    def texts(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    def offsets(self) -> Array:
        return np.array([0, len(self.data)]) if len(self.numbers) == 1 else line_offsets(self.data)

    def between(self, start: int, stop: int, offsets: Array) -> "Lines":
        return Lines(self.data[offsets[start] : offsets[stop]], self.numbers[start:stop])

    def after(self, count: int) -> "Lines":
        """Without the first lines."""
        return Lines(self.data.split(b"\n", count)[-1], self.numbers[count:]) if count else self


def line_offsets(data: bytes | Array) -> Array:
    """Where each line starts, and where the last ends."""
    return np.concatenate([[0], np.flatnonzero(np.frombuffer(data, np.uint8) == 10) + 1])


class Text:
    """The lines of a file that `start`, `skip_rows` and `end` leave. They can be read any number of times."""

    def __init__(self, source: Source, read: Read, opener: Callable[[], IO[bytes]] | None = None) -> None:
        """`opener` gives the text of a file that is not stored as text."""
        self.source, self.read, self._open = source, read, opener or source.open
        self.line_count = 0  # once all have been read
        self.inventory = Inventory(source)
        self.inventory.is_read(to_the_end=False)
        if keys := [f"read.{key}" for key in ("start", "skip_rows", "end") if getattr(read, key)]:
            self.inventory.leaves_out("the rest of the file", f"cut off by {' and '.join(keys)}")

    def blocks(self, size: int | None = None, quoted: bool = False) -> Generator[Lines, None, None]:
        """With `quoted`, no block ends inside quotes."""

        def everything() -> Generator[Lines, None, None]:
            with self._open() as stream:
                yield from _blocks(stream, str(self.source), self.read.encoding, size or BLOCK_BYTES, quoted)

        count = 0
        for block in within_window(everything, self.read, self.inventory):
            count += len(block.numbers)
            yield block
        self.line_count = count
        self.inventory.holds("line", count=count)
        self.inventory.is_read(to_the_end=True)


def open_text(request: Request) -> Opened[Text]:
    text = Text(request.source, request.read)
    return Opened(text, text.inventory)


def _blocks(stream: IO[bytes], label: str, encoding: str, size: int, quoted: bool) -> Iterator[Lines]:
    line = 1
    try:
        for data in _chunks(stream, encoding, size, quoted):
            if line == 1:
                data = data.removeprefix(b"\xef\xbb\xbf")
            if data:
                block = _checked(data, line, label)
                line += len(block.numbers)
                yield block
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError) and encoding == "utf-8":
            line += error.object.count(b"\n", 0, error.start)
        raise EncodingError(f"{label}:{line}", f"is not {encoding} text;") from error
    except _LongLineError:
        limit = limits.LINE_BYTES // limits.MIB
        raise unreadable(label, f"a line from line {line} on is longer than the limit of {limit} MiB") from None


class _LongLineError(Exception):
    pass


def _chunks(stream: IO[bytes], encoding: str, size: int, quoted: bool) -> Iterator[bytes]:
    if encoding != "utf-8":
        stream = io.BufferedReader(_Transcoded(io.TextIOWrapper(stream, encoding, newline="")))
    rest = b""
    while data := rest + (fresh := stream.read(size)):
        rest = b""
        if len(fresh) == size:
            # A file whose lines end in a lone carriage return has no line feed to read up to.
            if b"\n" not in data and (cut := data.rfind(b"\r", 0, -1) + 1):
                yield data[:cut]
                rest = data[cut:]
                continue
            data = _with_rest_of_line(data, stream)
            if quoted and scanning.count(data, b'"') % 2:
                data += _rest_of_quote(stream)
        yield data


def _with_rest_of_line(start: bytes, stream: IO[bytes]) -> bytes:
    """In steps, so that a very long line is held only once."""
    more = stream.readline(_STEP_BYTES)
    if more.endswith(b"\n"):
        return start + more
    whole = io.BytesIO()
    whole.writelines([start, more])
    while more and not more.endswith(b"\n"):
        whole.write(more := stream.readline(_STEP_BYTES))
        if whole.tell() - len(start) >= limits.LINE_BYTES:
            raise _LongLineError
    return whole.getvalue()


def _rest_of_quote(stream: IO[bytes]) -> bytes:
    lines = [_with_rest_of_line(b"", stream)]
    while lines[-1] and not lines[-1].count(b'"') % 2 and len(lines) < _LINES_IN_A_QUOTE:
        lines.append(_with_rest_of_line(b"", stream))
    return b"".join(lines)


class _Transcoded(io.RawIOBase):
    """Decoded text as UTF-8 bytes."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._waiting = text, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        """The buffer may have no room for a whole character, and to give nothing would mean the end of the file."""
        waiting = self._waiting or self._text.read(len(buffer) // 4 + 1).encode()
        data, self._waiting = waiting[: len(buffer)], waiting[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _checked(data: bytes, first_line: int, label: str) -> Lines:
    data = scanning.with_line_feeds(data)
    if not data.endswith(b"\n"):
        data += b"\n"
    if not data.isascii():
        data.decode()
    if b"\0" in data:
        line = first_line + data.count(b"\n", 0, data.index(b"\0"))
        raise EncodingError(f"{label}:{line}", "holds a NUL byte; if it is text at all,")
    count = scanning.count(data, b"\n")
    return Lines(data, range(first_line, first_line + count))
