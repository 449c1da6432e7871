"""What calamine does not show of a worksheet. It reads an error, and a formula never computed, as an empty cell."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from gaugeblock.errors import JobError, unreadable
from gaugeblock.formats import scanning
from gaugeblock.storage.source import Source

# XML cannot spell an error's type or a formula without one of these. The zero is for UTF-16.
_WORTH_PARSING = (b'"e"', b"'e'", b"<f", b":f", b"&#", b"<!DOCTYPE", b"\0")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class Worksheet:
    def __init__(self, source: Source, package: zipfile.ZipFile, name: str) -> None:
        self._source, self._package = source, package
        self._stored_names = {part.lower().replace("\\", "/"): part for part in package.namelist()}
        books = [target for _, role, target in self._links("") if role == "officeDocument"]
        book = next(iter(books), "xl/workbook.xml")
        entry = next(each for each in self._parsed(book).iterfind(".//{*}sheet") if each.get("name") == name)
        link = next(value for key, value in entry.items() if _local(key) == "id")
        self._part = next(target for identity, _, target in self._links(book) if identity == link)

    def _read(self, part: str) -> bytes:
        return self._package.read(self._stored_names[part.lower()])

    def _parsed(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(part))

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The id, the role and the target of each of a part's relationships."""
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        for link in self._parsed(links) if links.lower() in self._stored_names else ():
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
            yield link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target

    def comments(self) -> list[str]:
        parts = (self._parsed(target) for _, role, target in self._links(self._part) if role == "comments")
        notes = (note for part in parts for note in part.iterfind(".//{*}comment"))
        return [f"{note.get('ref')}: {''.join(note.itertext())}" for note in notes]

    def refuse_broken_cells(self) -> None:
        content = self._read(self._part)
        if not any(scanning.count(content, mark[:2]) and mark in content for mark in _WORTH_PARSING):
            return
        number = 0
        for _, element in ElementTree.iterparse(io.BytesIO(content)):
            if _local(element.tag) == "row":
                number = int(element.get("r") or number + 1)
                for position, cell in enumerate(element, 1):
                    self._check(cell, cell.get("r") or f"{position} of row {number}")
                element.clear()

    def _check(self, cell: ElementTree.Element, place: str) -> None:
        texts = {_local(child.tag): (child.text or "").strip() for child in cell}
        cell_type, value = cell.get("t"), texts.get("v")
        if cell_type == "e" and value != "#N/A":  # which is how a workbook spells a missing number
            raise JobError("nonfinite-result", f"{self._source}: cell {place} holds {value or 'an error'}")
        has_result = bool(value) or "is" in texts or (cell_type == "str" and value is not None)
        if "f" in texts and not has_result:
            raise unreadable(
                self._source, f"the formula in cell {place} was never computed; open and save the workbook"
            )
