"""JSON."""

from typing import Any

from gaugeblock.documents import parse_json
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document, text_of, well_formed


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        data = request.source.read_bytes() if request.read.encoding == "utf-8" else text_of(request).encode()
        return as_document(request, parse_json(data))
