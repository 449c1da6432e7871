"""YAML."""

from typing import Any

from gaugeblock.documents import YamlReader
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document, hash_comments, text_of, well_formed


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        text = text_of(request)
        tree = YamlReader().read(text)
    return as_document(request, {} if tree is None else tree, hash_comments(text))
