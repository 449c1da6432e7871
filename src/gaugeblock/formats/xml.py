"""XML as plain data.

An element with text alone is that text. Any other is a mapping of `@attribute`, `#text` and its children's tags, where
a tag that repeats has a list. Text that spells a number is that number, and text with several is a list of them.
"""

import re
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
    rf"(?P<floats>[ \n]*+(?:{_FLOAT}(?:[ \t\n]++|\Z))++)|(?P<count>0|[1-9][0-9]{{0,17}})|(?![nNiI])[A-Za-z_]*+"
)
_OWN_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z_][\w.-]*+;")


def open_tree(request: Request) -> Opened[Any]:
    with well_formed(request.source):
        # The parser follows the file's own declaration, unless the contract names an encoding.
        content = request.source.read_bytes() if request.read.encoding == "utf-8" else text_of(request)
        builder = _Builder(content)
        return as_document(request, builder.document(), builder.comments)


class _Element:
    __slots__ = ("_attributes", "_children", "_order", "characters")

    def __init__(self, attributes: dict[str, str]) -> None:
        self._attributes = attributes
        self._children: dict[str, list[Any]] = {}
        self._order: list[str] = []
        self.characters: list[str] = []

    def add(self, key: str, value: Any) -> None:
        if self.characters:
            self._end_text()
        self._children.setdefault(key, []).append(value)
        self._order.append(key)

    def _end_text(self) -> None:
        text, self.characters = "".join(self.characters).strip(), []
        if text:
            self.add(_TEXT, _value(text))

    def value(self) -> Any:
        if not self._attributes and not self._order:
            return _value("".join(self.characters).strip())
        self._end_text()
        mapping = {f"@{name}": _value(text) for name, text in self._attributes.items()}
        for key, values in self._children.items():
            mapping[key] = values[0] if len(values) == 1 else values
        if self._order not in ([], [_TEXT]):
            mapping[ORDER] = KeyOrder(self._order)
        return mapping


class _Builder:
    def __init__(self, content: bytes | str) -> None:
        self._content = content
        self._open = [_Element({})]
        self.comments: list[str] = []
        parser = self._parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self._open[-1].characters.append(text)
        parser.ProcessingInstructionHandler = lambda target, text: self._open[-1].add(f"?{target}", text)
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
        return self._open[0].value()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > limits.NESTING:
            raise DocumentError(self._parser.CurrentLineNumber, f"nested past the limit of {limits.NESTING} levels")
        self._open.append(_Element(attributes))

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        self._open[-1].add(tag, element.value())

    def _doctype(self, name: str, system: str | None, public: str | None, has_subset: int) -> None:
        self._open[0].add("#doctype", " ".join(filter(None, (name, public, system))))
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
    if usual.lastgroup == "floats":
        floats = list(map(float, text.split()))
        return floats[0] if len(floats) == 1 else floats
    return int(text) if usual.lastgroup == "count" else text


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
