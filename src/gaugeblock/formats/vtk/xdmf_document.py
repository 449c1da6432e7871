"""The XML of an XDMF file, with what it includes and refers to put in place."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from gaugeblock import limits
from gaugeblock.errors import import_extra, unreadable
from gaugeblock.formats.members import resolve
from gaugeblock.storage.source import Source

Element = Any
SOURCE = "gaugeblock-source"  # marks an item with the file that it was written in, from which its paths lead


def given(element: Element, *keys: str, default: str = "") -> str:
    """XDMF's keywords may be in any case, and several have an older name."""
    return str(next((element.get(key) for key in keys if element.get(key)), default)).strip().lower()


def elements(parent: Element) -> list[Element]:
    return [child for child in parent if isinstance(child.tag, str)]


def parsed(source: Source) -> Element:
    etree = import_extra("lxml.etree", "mesh")
    # Solvers name their heavy data in entities. Only those that the file itself spells out are expanded.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True)
    try:
        root = etree.fromstring(source.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise unreadable(source, f"cannot be read as a mesh (it is damaged or cut off: {error.msg})") from error
    for item in root.iter("DataItem"):
        item.set(SOURCE, source.name)
    return root


def heavy_data(item: Element) -> tuple[str, str] | None:
    """The file that holds an item's values, and their name in it."""
    if item.get("Reference") or elements(item):
        return None
    form, text = given(item, "Format"), (item.text or "").strip()
    if form.startswith("h"):
        path, name = re.split(r":(?![\\/].*:)", text, maxsplit=1)
        return path.strip(), name.strip()
    return (text, "") if form == "binary" else None


def named_paths(root: Element) -> Iterator[str]:
    yield from (each.get("href") for each in root.iter("{*}include") if each.get("href"))
    yield from (found[0] for found in map(heavy_data, root.iter("DataItem")) if found)


class Document:
    def __init__(self, source: Source) -> None:
        self._roots: dict[Source, Element] = {}
        self._copied = 0
        self.root = self._included(source)
        for item in list(self.root.iter()):
            if isinstance(item.tag, str) and item.get("Reference"):
                self._dereference(item, 0)
        if self.root.xpath("boolean(" + "/*" * (limits.NESTING + 1) + ")"):
            raise ValueError(f"its elements nest deeper than the limit of {limits.NESTING}")

    def _included(self, source: Source, depth: int = 0) -> Element:
        if depth > limits.NESTING:
            raise ValueError(f"its includes nest deeper than the limit of {limits.NESTING}")
        if source not in self._roots:
            self._roots[source] = root = parsed(source)
            for include in list(root.iter("{*}include")):
                other = self._included(resolve(source, include.get("href")), depth + 1) if include.get("href") else root
                found = _pointed_at(other, include.get("xpointer"))
                if not found or any(each.tag.endswith("}include") for one in found for each in one.iter("*")):
                    raise ValueError(f"an include leads nowhere: {include.get('xpointer') or include.get('href')}")
                for element in found:
                    include.addprevious(self._copy(element))
                include.getparent().remove(include)
        return self._roots[source]

    def _dereference(self, item: Element, depth: int) -> None:
        if depth > limits.NESTING:
            raise ValueError(f"its references lead round in a circle, or deeper than the limit of {limits.NESTING}")
        target = item
        for _ in range(limits.NESTING):
            query = (target.text or "").strip() if given(target, "Reference") == "xml" else target.get("Reference")
            found = self.root.xpath(query)
            if not found:
                raise ValueError(f"a reference leads nowhere: {query}")
            target = found[0]
            if not target.get("Reference"):
                break
        copy = self._copy(target)
        own = {key: text for key, text in item.items() if key not in ("Reference", SOURCE)}
        item.clear()
        item.attrib.update({**copy.attrib, **own} if item.tag != "DataItem" else {**own, **copy.attrib})
        item.text = copy.text
        item.extend(copy)
        for inner in item.iter("*"):
            if inner.get("Reference"):
                self._dereference(inner, depth + 1)

    def _copy(self, element: Element) -> Element:
        self._copied += sum(1 for _ in element.iter())
        if self._copied > limits.ALIASED_NODES:
            raise ValueError(f"its includes and references expand past the limit of {limits.ALIASED_NODES:,}")
        return deepcopy(element)


def _pointed_at(root: Element, pointer: str | None) -> list[Element]:
    if not pointer:
        return [root]
    scheme, _, query = pointer.strip().removesuffix(")").partition("(")
    if scheme == "element":
        query = re.sub(r"\d+", r"*[\g<0>]", query)
    return list(root.xpath(query))
