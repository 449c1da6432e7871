"""JSON. A number too large for a double reads as infinity, until a comparison to which that matters asks again."""

from typing import Any

from gaugeblock.contract.base import Read
from gaugeblock.documents import decode, may_overflow, parse_json
from gaugeblock.formats import Shape, named
from gaugeblock.formats.opening import Opened, Request, format_for
from gaugeblock.formats.trees import as_document, well_formed
from gaugeblock.storage.source import Source


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        return as_document(request, parse_json(_content(request.source, request.read), finds_overflow=False))


def may_hide_overflow(source: Source, read: Read) -> bool:
    return format_for(Shape.TREE, source, read) is named("json") and may_overflow(_content(source, read))


def with_overflow_told(source: Source, read: Read) -> Any:
    return parse_json(_content(source, read))


def _content(source: Source, read: Read) -> bytes:
    data = source.read_bytes()
    return data if read.encoding == "utf-8" else decode(data, read.encoding).encode()
