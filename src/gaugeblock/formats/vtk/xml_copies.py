"""Copies of parts of an XML file, for what VTK reads wrongly or not at all where it stands."""

import mmap
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from gaugeblock.formats.mesh.serving import scratch_folder
from gaugeblock.formats.vtk.outline import APPENDED, Element

START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*?(/?>)""")
END = b"</VTKFile>"


def flat_points(piece: Element) -> Element | None:
    """Its `Points`, if they have fewer than the three coordinates that VTK insists on."""
    for holder in piece.named("Points")[:1]:
        if holder.children and int(holder.children[0].attributes.get("NumberOfComponents", 1)) < 3:
            return holder if int(piece.attributes.get("NumberOfPoints", 0)) else None
    return None


def _open_tag(tag: str, attributes: dict[str, str]) -> bytes:
    return " ".join([f"<{tag}", *(f'{key}="{escape(text)}"' for key, text in attributes.items())]).encode()


def _offsets(element: Element) -> list[int]:
    appended = (each for each in element.descendants() if each.attributes.get("format") == "appended")
    return [int(each.attributes["offset"]) for each in appended]


@contextmanager
def _temporary_path() -> Iterator[str]:
    with scratch_folder() as folder:
        yield os.path.join(folder, "copy")


class Copies:
    def __init__(self, path: str, root: Element, content: mmap.mmap) -> None:
        self._path, self._root, self._content = path, root, content

    def _slice(self, start: int, end: int) -> bytes:
        """VTK would take the end tag for a part of a last `nan` or `inf`."""
        return self._content[start:end].replace(b"</DataArray", b" </DataArray")

    def piece_by_piece(self, grid: Element) -> Iterator[str]:
        """For each piece, a file with no other. VTK would merge seams, and give all the first piece's arrays."""
        pieces = grid.named("Piece")
        arrays = (each for each in grid.descendants() if each.attributes.get("format") == "ascii")
        ends_in_a_word = any(self._content[each.end - 1 : each.end].isalpha() for each in arrays)
        if not pieces or not (len(pieces) > 1 or ends_in_a_word or flat_points(pieces[0])):
            yield from [self._path] * len(pieces)
            return
        stretches = list(zip(pieces, [*(piece.start for piece in pieces[1:]), grid.end], strict=True))
        room = max(len(self._piece(*each)) for each in stretches)
        with _temporary_path() as path, open(path, "wb") as copy:
            copy.writelines([self._content[: pieces[0].start], b" " * room, self._content[grid.end :]])
            for each in stretches:
                copy.seek(pieces[0].start)
                copy.write(self._piece(*each).ljust(room))
                copy.flush()
                yield path

    def _piece(self, piece: Element, end: int) -> bytes:
        holder = flat_points(piece)
        if holder is None:
            return self._slice(piece.start, end)
        count = int(piece.attributes["NumberOfPoints"])
        if count > 1000 * len(self._content):
            raise ValueError("it is too short for its number of points")
        stand_in = b'<Points><DataArray type="Float32" NumberOfComponents="3" format="ascii">%b</DataArray>'
        return self._slice(piece.start, holder.start) + stand_in % (b"0 0 0 " * count) + self._slice(holder.end, end)

    @contextmanager
    def as_field_data(self, holder: Element, more: dict[str, str]) -> Iterator[str]:
        """A file with no grid, whose field data are this element's arrays, with some more attributes."""
        head = _open_tag("VTKFile", self._root.attributes | {"type": "PolyData"}) + b"><PolyData><FieldData>"
        ends = [*(each.start for each in holder.children[1:]), holder.end]
        with _temporary_path() as path:
            with open(path, "wb") as copy:
                copy.write(head)
                for array, end in zip(holder.children, ends, strict=True):
                    tag = START_TAG.match(self._content, array.start)
                    assert tag is not None
                    copy.writelines([_open_tag(array.tag, array.attributes | more), self._slice(tag.start(1), end)])
                copy.write(b'</FieldData><Piece NumberOfPoints="0"/></PolyData>')
                copy.writelines([self._appended_data_of(holder), END, b"\n"])
            yield path

    def _appended_data_of(self, holder: Element) -> bytes:
        """As far as this element's arrays reach into it."""
        appended, ours = self._root.named(APPENDED), _offsets(holder)
        if not appended or not ours:
            return b""
        later = [offset for offset in _offsets(self._root) if offset > max(ours)]
        if not later:
            return self._content[appended[0].start : self._content.rfind(END)]
        first = self._content.find(b"_", appended[0].start) + 1
        return self._content[appended[0].start : first + min(later)] + b"\n</AppendedData>"
