"""The words of an array in ASCII. VTK reads each only as far as it parses, and stops once it has enough numbers."""

import mmap
import re

from gaugeblock.formats.vtk.outline import Element
from gaugeblock.formats.vtk.xml_copies import START_TAG

_AS_SHAPE = bytes.maketrans(b"123456789", b"0" * 9)
_WHOLE = re.compile(rb"[-+]?0+")
_REAL = re.compile(rb"[-+]?(?:(?:0+\.?0*|\.0+)(?:e[-+]?0+)?|nan|inf|infinity)", re.IGNORECASE)
_BLANK = re.compile(rb"\s")
_STRETCH = 1 << 20


def count_numbers(array: Element, content: mmap.mmap) -> int:
    """Raises for a word that VTK would cut short, such as `7.25D+09`, `6.5+100` or `1.#INF`."""
    tag = START_TAG.match(content, array.start)
    if tag is None:
        return 0
    number = _REAL if array.attributes.get("type", "").startswith("Float") else _WHOLE
    count, start, end = 0, tag.end(), content.find(b"<", tag.end())
    while start < end:
        blank = _BLANK.search(content, min(start + _STRETCH, end), end)
        text = content[start : blank.end() if blank else end]
        shapes = text.translate(_AS_SHAPE).split()
        if odd := {shape for shape in set(shapes) if not number.fullmatch(shape)}:
            word = next(word for word in text.split() if word.translate(_AS_SHAPE) in odd)[:40].decode(errors="replace")
            raise ValueError(f"{array.attributes.get('Name', 'an array')} holds {word!r}, which VTK would misread")
        count, start = count + len(shapes), start + len(text)
    return count
