"""Choosing the kind for one reference file."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats import Shape, format_by_content, format_of
from gaugeblock.formats.lines import Text
from gaugeblock.kinds import BUILT_IN, find_kind
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source

_HEAD_BYTES = 1 << 16


def sketch(source: Source, wishes: Wishes, is_alone: bool = False) -> Sketch:
    """A file that cannot be read gets the kind that its name suggests, and the comparison then says what is wrong."""
    made = Sketch({"kind": _kind_by_name(source, wishes) or "text"})
    with suppress(JobError, OSError):
        for name in _candidates(source, wishes, is_alone):
            made.keys["kind"] = name
            kind = find_kind(name)
            if kind.sketch is None:
                break
            if suited := kind.function("sketch")(source, wishes):
                made = suited
                made.keys = {"kind": name, **made.keys}
                break
    if wishes.ignore_lines and "ignore_lines" in find_kind(made.keys["kind"]).model.model_fields:
        made.keys["ignore_lines"] = list(wishes.ignore_lines)
    if made.allowances.pop("allow_empty", False) and not is_alone:
        made.allowances["allow_empty"] = True
        made.remarks.append("allow_empty, since the reference is empty")
    if not wishes.allowances:
        made.allowances, made.remarks = {}, []
    return made


def kind_for_keys(keys: Mapping[str, Any]) -> str | None:
    """`table` where some of these keys make sense for nothing else."""
    others = {key for name, kind in BUILT_IN.items() if name != "table" for key in kind.model.model_fields}
    return "table" if keys.keys() & (BUILT_IN["table"].model.model_fields.keys() - others) else None


def _kind_reading(shape: Shape) -> str:
    return next(name for name, kind in BUILT_IN.items() if kind.reads is shape)


def _kind_by_name(source: Source, wishes: Wishes) -> str | None:
    form = format_of(source, wishes.reading())
    return wishes.keys.get("kind") or (form and _kind_reading(form.shape))


def _candidates(source: Source, wishes: Wishes, is_alone: bool) -> Iterator[str]:
    if kind := _kind_by_name(source, wishes):
        yield kind
    elif form := format_by_content(source):
        yield _kind_reading(form.shape)
    elif _is_text(source, wishes.reading()):
        yield "table"
    elif _is_binary(source) or not is_alone:
        yield "files"
    # Where one file is all that was asked about, text in another encoding is better refused than compared as bytes.
    yield "text"


def _is_text(source: Source, read: Read) -> bool:
    try:
        with closing(Text(source, read).blocks(_HEAD_BYTES)) as blocks:
            next(blocks, None)
    except JobError:
        return False
    return True


def _is_binary(source: Source) -> bool:
    with source.open() as stream:
        return re.search(rb"\0\0|[\x01-\x08]", stream.read(4096)) is not None
