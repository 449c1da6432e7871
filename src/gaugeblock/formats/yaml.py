"""YAML."""

from typing import Any

from gaugeblock.documents.yaml import YamlReader
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import as_document, hash_comments, text_of, well_formed


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        text, reader = text_of(request), YamlReader(is_output=True)
        tree = reader.read(text)
    opened = as_document(request, {} if tree is None else tree, hash_comments(text))
    # Several documents are read as a list, which one document may be as well.
    opened.inventory.must_be_alike("only one side is several documents", "several" if reader.documents > 1 else "one")
    return opened
