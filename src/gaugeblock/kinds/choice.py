"""Choosing the kind for one reference file."""

import re
from collections.abc import Mapping
from typing import Any

from gaugeblock.errors import JobError
from gaugeblock.formats import format_by_content, format_of
from gaugeblock.formats.lines import EncodingError
from gaugeblock.kinds import BUILT_IN, find_kind, kind_reading
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source


def sketch(source: Source, wishes: Wishes, is_alone: bool = False) -> Sketch:
    """A file that cannot be read gets the kind that its name suggests, and the comparison then says what is wrong."""
    made = unread_sketch(source, wishes)
    try:
        made = _first_that_suits(source, wishes)
    except EncodingError:
        made = _not_in_the_encoding(source, wishes, is_alone)
    except (JobError, OSError):
        pass
    _add_ignore_lines(made, wishes)
    if made.allowances.pop("allow_empty", False) and not is_alone:
        made.allowances["allow_empty"] = True
        made.remarks.append("allow_empty, since the reference is empty")
    if not wishes.allowances:
        made.allowances, made.remarks = {}, []
    return made


def unread_sketch(source: Source, wishes: Wishes) -> Sketch:
    """As far as the file's name tells."""
    made = Sketch({"kind": _kind_by_name(source, wishes) or "text"})
    _add_ignore_lines(made, wishes)
    return made


def _add_ignore_lines(made: Sketch, wishes: Wishes) -> None:
    if wishes.ignore_lines and "ignore_lines" in find_kind(made.keys["kind"]).model.model_fields:
        made.keys["ignore_lines"] = list(wishes.ignore_lines)


def kind_for_keys(keys: Mapping[str, Any]) -> str | None:
    """`table` where some of these keys make sense for nothing else."""
    others = {key for name, kind in BUILT_IN.items() if name != "table" for key in kind.model.model_fields}
    return "table" if keys.keys() & (BUILT_IN["table"].model.model_fields.keys() - others) else None


def _kind_by_name(source: Source, wishes: Wishes) -> str | None:
    form = format_of(source, wishes.reading())
    return wishes.keys.get("kind") or (form and kind_reading(form.shape))


def _first_that_suits(source: Source, wishes: Wishes) -> Sketch:
    name = _kind_by_name(source, wishes)
    if name is None:
        form = format_by_content(source)
        name = kind_reading(form.shape) if form else "table"
    made = _sketched(name, source, wishes) or _sketched("text", source, wishes)
    assert made is not None  # any text suits that kind
    return made


def _sketched(name: str, source: Source, wishes: Wishes) -> Sketch | None:
    kind = find_kind(name)
    made: Sketch | None = kind.function("sketch")(source, wishes) if kind.sketch else Sketch({})
    if made is not None:
        made.keys = {"kind": name, **made.keys}
    return made


def _not_in_the_encoding(source: Source, wishes: Wishes, is_alone: bool) -> Sketch:
    """Where one file is all that was asked about, text in another encoding is better refused than compared as bytes."""
    named = _kind_by_name(source, wishes)
    if named is None and _is_binary(source):
        return Sketch({"kind": "files"})
    problem = f"it is not in the {wishes.reading().encoding} encoding"
    if named is None and not is_alone:
        remark = f"{problem}, so it is compared byte for byte, with no tolerance; --encoding reads its numbers"
        return Sketch({"kind": "files"}, remarks=[remark])
    return Sketch({"kind": named or "text"}, remarks=[f"{problem}; name its own with --encoding or 'read.encoding'"])


def _is_binary(source: Source) -> bool:
    with source.open() as stream:
        return re.search(rb"\0\0|[\x01-\x08]", stream.read(4096)) is not None
