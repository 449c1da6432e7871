"""XML as plain data.

An element with text alone is that text. Any other is a mapping of `@attribute`, `#text` and its children's tags, where
a tag that repeats has a list. Text that spells a number is that number, and text with several is a list of them.
"""

import re
from functools import lru_cache
from typing import Any
from xml.parsers import expat

from gaugeblock import limits, numerals
from gaugeblock.documents import DocumentError
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.trees import ORDER, KeyOrder, as_document, text_of, well_formed

_TEXT = "#text"
# A comma between two whole numbers may be a decimal one, so it parts nothing.
_BETWEEN_ITEMS = re.compile(r"\s*+[,;]\s++|\s++")
_LABEL = re.compile(r"[-+]?0[0-9]+")  # 007 is not 7
_FLOAT = r"-?[0-9]{1,99}+\.[0-9]*+(?:[eE][-+]?[0-9]{1,2}+)?+"
_USUAL = re.compile(
    rf"(?![nNiI])[A-Za-z_]*+|[ \n]*+{_FLOAT}(?:(?P<floats>(?:[ \t\n]++{_FLOAT})++)|(?P<float>))[ \t\n]*+"
    r"|(?P<count>0|[1-9][0-9]{0,17})"
)
_OWN_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z_][\w.-]*+;")
_attribute_key = lru_cache(maxsize=1024)("@{}".format)  # so that its string is held once


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        # The parser follows the file's own declaration, unless the contract names an encoding.
        content = request.source.read_bytes() if request.read.encoding == "utf-8" else text_of(request)
        builder = _Builder(content)
        return as_document(request, builder.document(), builder.comments)


class _Builder:
    """The parser calls it twice for each element, so it makes as few calls of its own as it can."""

    def __init__(self, content: bytes | str) -> None:
        self._content = content
        self._characters: list[str] = []  # since the last tag
        self._keys: list[str] = []  # of what the open elements hold so far
        self._values: list[Any] = []
        self._open: list[tuple[dict[str, str], int]] = []  # each one's attributes, and where its keys start
        self.comments: list[str] = []
        parser = self._parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters.append
        parser.ProcessingInstructionHandler = lambda target, text: self._add(f"?{target}", text)
        parser.CommentHandler = self.comments.append
        parser.StartDoctypeDeclHandler = self._doctype
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def document(self) -> Any:
        try:
            self._parser.Parse(self._content, True)
        except expat.ExpatError as error:
            raise DocumentError(error.lineno, f"malformed XML: {expat.errors.messages[error.code]}") from error
        except (ValueError, LookupError) as error:
            raise DocumentError(1, "declares what the XML parser does not read as its encoding") from error
        return self._with_children({}, 0)

    def _add(self, key: str, value: Any) -> None:
        self._end_text()
        self._keys.append(key)
        self._values.append(value)

    def _end_text(self) -> None:
        if text := "".join(self._characters).strip():
            self._keys.append(_TEXT)
            self._values.append(_value(text))
        self._characters.clear()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= limits.NESTING:
            raise DocumentError(self._parser.CurrentLineNumber, f"nested past the limit of {limits.NESTING} levels")
        self._end_text()
        self._open.append((attributes, len(self._keys)))

    def _end(self, tag: str) -> None:
        attributes, first = self._open.pop()
        value: Any = {}
        for name in attributes:
            value[_attribute_key(name)] = _value(attributes[name])
        if first < len(self._keys):
            self._end_text()
            self._with_children(value, first)
        else:
            text = "".join(self._characters).strip()
            self._characters.clear()
            if not attributes:
                value = _value(text)
            elif text:
                value[_TEXT] = _value(text)
        self._keys.append(tag)
        self._values.append(value)

    def _with_children(self, mapping: dict[str, Any], first: int) -> dict[str, Any]:
        keys, values = self._keys[first:], self._values[first:]
        del self._keys[first:], self._values[first:]
        size = len(mapping) + len(keys)
        mapping.update(zip(keys, values, strict=True))
        if len(mapping) < size:
            repeats: dict[str, list[Any]] = {}
            for key, value in zip(keys, values, strict=True):
                repeats.setdefault(key, []).append(value)
            mapping.update((key, each) for key, each in repeats.items() if len(each) > 1)
        mapping[ORDER] = KeyOrder(keys)
        return mapping

    def _doctype(self, name: str, system: str | None, public: str | None, has_subset: int) -> None:
        self._add("#doctype", " ".join(filter(None, (name, public, system))))
        # Where a DTD that it has not read might declare it, the parser drops an entity from an attribute in silence.
        text = self._content if isinstance(self._content, str) else self._content.replace(b"\0", b"").decode("latin-1")
        if entity := _OWN_ENTITY.search(text):
            self._refuse_entity(entity[0])

    def _refuse_entity(self, name: str, *_: object) -> None:
        problem = f"the entity {name} is refused, since one can hide or multiply content; write it out"
        raise DocumentError(self._parser.CurrentLineNumber, problem)


def _value(text: str) -> Any:
    usual = _USUAL.fullmatch(text)
    if usual is None:
        return _any_value(text)
    sort = usual.lastgroup
    if sort == "float":
        return float(text)
    if sort == "floats":
        return list(map(float, text.split()))
    return int(text) if sort == "count" else text


def _any_value(text: str) -> Any:
    words = _BETWEEN_ITEMS.split(text.strip())
    if len(words) == 1 and text.count(".") > text.count(",") > 0:
        words = text.strip().split(",")
    items = [_item(word) for word in words]
    types = set(map(type, items))
    if str in types and (float not in types or len(items) == 1):
        return text
    return items[0] if len(items) == 1 else items


def _item(word: str) -> str | int | float:
    number = numerals.to_number(word)
    if number is None or (type(number) is int and _LABEL.fullmatch(word)):
        return word
    return number
