"""The elements of one of VTK's XML files, without their data. They tell what a reader should have delivered."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

from gaugeblock import limits

_BLOCK = 1 << 16
_HEAD = 1 << 10
APPENDED = "AppendedData"


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    start: int  # the first byte of its start tag
    end: int = 0  # the first byte of its end tag
    children: list["Element"] = field(default_factory=list)

    def named(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()


class _NoMoreXmlError(Exception):
    """What follows need not be XML."""


def outline(stream: IO[bytes], root_only: bool = False) -> Element:
    parser = expat.ParserCreate()
    open_elements = [Element("", {}, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, parser.CurrentByteIndex)
        open_elements[-1].children.append(element)
        open_elements.append(element)
        if len(open_elements) > limits.NESTING:
            raise ValueError(f"its elements nest deeper than the limit of {limits.NESTING}")
        if root_only or tag == APPENDED:
            raise _NoMoreXmlError

    def end(_: str) -> None:
        open_elements.pop().end = parser.CurrentByteIndex

    def refuse_entity(*_: object) -> None:
        raise ValueError("it declares an XML entity")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    try:
        with suppress(_NoMoreXmlError):
            while block := stream.read(_HEAD if root_only else _BLOCK):
                parser.Parse(block, False)
            parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise ValueError(f"it is damaged or cut off: {error}") from error
    root = open_elements[0].children[0]
    if root.tag != "VTKFile" or "type" not in root.attributes:
        raise ValueError("it does not start with a VTKFile element")
    return root
