"""The `.gauge` file: a JSON document, or for a large value, a zip of that document and of its numbers as npy files."""

import json
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from gaugeblock.documents import parse_json
from gaugeblock.errors import unreadable
from gaugeblock.formats.opening import Request
from gaugeblock.formats.trees import well_formed
from gaugeblock.vectors import Array

VERSION = 1
MOST_VALUES_AS_TEXT = 50_000


class Lines(list[Any]):
    """A list that is written with each item on one line, so that a diff shows the rows that changed."""


class OneLine(dict[str, Any]):
    """A mapping that is written on one line."""


class Members(dict[str, Array]):
    """The arrays that are kept out of the document."""

    def keep(self, array: Array) -> str:
        name = f"{len(self)}.npy"
        self[name] = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        return name


def members_for(values: int) -> Members | None:
    """None where so many values are written as text."""
    return Members() if values > MOST_VALUES_AS_TEXT else None


_compact = json.JSONEncoder(ensure_ascii=False).encode


def _written(value: Any, indent: str = "") -> Iterator[str]:
    inner = indent + "  "
    if isinstance(value, Lines) and value:
        yield f"[\n{inner}" + f",\n{inner}".join(map(_compact, value)) + f"\n{indent}]"
    elif isinstance(value, tuple | OneLine) or not isinstance(value, dict | list) or not value:
        yield _compact(value)
    else:
        is_mapping = isinstance(value, dict)
        yield "{" if is_mapping else "["
        for n, item in enumerate(value):
            yield f"{',' if n else ''}\n{inner}" + (f"{_compact(item)}: " if is_mapping else "")
            yield from _written(value[item] if is_mapping else item, inner)
        yield f"\n{indent}" + ("}" if is_mapping else "]")


def write(stream: IO[bytes], content: str, document: dict[str, Any], members: Members | None = None) -> None:
    """Nothing in the file depends on the time, the platform or a library's version."""
    head = f'{{"gaugeblock": "{content}", "version": {VERSION},'
    text = (head + "".join(_written(document))[1:] + "\n").encode(errors="backslashreplace")
    if members is None:
        stream.write(text)
        return
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(_entry(f"gaugeblock-{content}.json"), text)
        for name, array in members.items():
            with archive.open(_entry(name), "w", force_zip64=array.nbytes > 1 << 30) as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.create_system = 3
    return entry


def read(request: Request, *contents: str) -> tuple[str, dict[str, Any], Members]:
    """Which of these it holds, its document, and its arrays."""
    source, members = request.source, Members()
    with source.open() as stream:
        head = stream.read(2)
        text = _unpacked(request.path, members) if head == b"PK" else head + stream.read()
    with well_formed(source):
        document = parse_json(text)
    if not isinstance(document, dict) or "gaugeblock" not in document:
        raise unreadable(source, "is not a value that gaugeblock stored")
    if (version := document.pop("version", None)) != VERSION:
        raise unreadable(source, f"is of version {version}, and this gaugeblock reads {VERSION}; upgrade gaugeblock")
    if (found := document.pop("gaugeblock")) not in contents:
        raise unreadable(source, f"holds {found}, not {contents[0]}; was its first line reformatted?")
    return found, document, members


def _unpacked(path: str, members: Members) -> bytes:
    with zipfile.ZipFile(path) as archive:
        first, *others = archive.infolist()
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in (first, *others)):
            raise ValueError("a member is compressed")
        for entry in others:
            with archive.open(entry) as member:
                members[entry.filename] = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):
                    raise ValueError(f"more follows the array in {entry.filename}")
        return archive.read(first)


def refuse_leftovers(*leftovers: dict[str, Any]) -> None:
    """What nobody took from a document would go unchecked."""
    if names := [name for each in leftovers for name in each]:
        raise ValueError(f"it holds {names[0]!r}, which is no part of this format")
