"""What the formats of nested data share, and places in such data."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from gaugeblock.contract.base import Read
from gaugeblock.documents import DocumentError, decode
from gaugeblock.errors import JobError, unreadable
from gaugeblock.formats import Shape
from gaugeblock.formats.inventory import Excuse, Inventory
from gaugeblock.formats.opening import Opened, Request, read_whole
from gaugeblock.storage.source import Source

Location = tuple[str | int, ...]
COMPLEX = "#complex"  # the one key of a complex number, which holds its two parts
ORDER = "#order"  # the key of a mapping's `KeyOrder`


class KeyOrder(list[str]):
    """A mapping's keys in their order, repeats included, for a format in which that order means something."""


def read_tree(source: Source, read: Read) -> Any:
    return read_whole(Shape.TREE, source, read)


def text_of(request: Request) -> str:
    encoding = request.read.encoding
    return decode(request.source.read_bytes(), "utf-8-sig" if encoding == "utf-8" else encoding)


def as_document(request: Request, tree: Any, comments: Sequence[str] = ()) -> Opened[Any]:
    inventory = Inventory(request.source)
    inventory.holds("document")
    if comments:
        inventory.excuses(Excuse.COMMENTS, "", list(comments))
    return Opened(tree, inventory)


def hash_comments(text: str) -> list[str]:
    """The comments of YAML or TOML. A `#` within a string may add one, which only makes a pass say more."""
    return [comment.strip() for comment in re.findall("#.*", text)] if "#" in text else []


@contextmanager
def well_formed(source: Source) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        remedy = "; name its encoding with 'read.encoding'" if error.problem.endswith("encoding") else ""
        raise JobError(
            "schema-mismatch" if error.repeated_key else "environment", f"{source}:{error}{remedy}"
        ) from error


def select(query: str, tree: Any) -> Iterator[tuple[Location, Any]]:
    import jsonpath_rfc9535

    try:
        yield from ((tuple(node.location), node.value) for node in jsonpath_rfc9535.finditer(query, tree))
    except jsonpath_rfc9535.JSONPathError as error:
        raise unreadable(query, f"cannot be applied to this document: {error}") from error


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    else:
        yield tree


def json_path(location: Location, any_index: bool = False) -> str:
    """With `any_index`, one name for the same key in every item of a list."""
    return "$" + "".join(
        [_step(key) if isinstance(key, str) else "[*]" if any_index else f"[{key}]" for key in location]
    )


@lru_cache(maxsize=1024)
def _step(key: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return f"\\{match[0]}" if match[0] >= " " else f"\\u{ord(match[0]):04x}"

    if key.isascii() and key.isidentifier():
        return f".{key}"
    return "['" + re.sub(r"[\\'\x00-\x1f]", escape, key) + "']"
