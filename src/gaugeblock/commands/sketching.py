"""Choosing the kind for one reference file, and the allowances that it needs."""

import re
from contextlib import suppress

import numpy as np

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats import KINDS, array_format, arrow, format_of
from gaugeblock.formats.lexer import lex
from gaugeblock.formats.lines import read_lines
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds import find_kind
from gaugeblock.kinds.gaps import GapLedger, Gaps
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.kinds.table.sketch import sketch_table
from gaugeblock.run.execute.one import run_job
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Source

_EXODUS_RECORDS = ("info_records", "qa_records")  # the date, the host and the input deck


def sketch(source: Source, wishes: Wishes, is_alone: bool = False, propose_keys: bool = False) -> Sketch:
    """A file that cannot be read gets the kind that its name suggests, and the comparison then says what is wrong."""
    read = wishes.reading()
    kind = wishes.keys.get("kind") or ("tree" if read.extract else KINDS.get(format_of(source, read) or ""))
    made = Sketch({"kind": kind or "text"})
    with suppress(JobError, OSError):
        if kind is None and (kind := _kind_by_content(source, read, is_alone)):
            made.keys["kind"] = kind
        if kind in ("tree", "array"):
            _study(source, read, wishes, made)
        elif kind == "files":
            made.allowances |= {} if source.size() else {"allow_empty": True}
        elif kind != "text" and (table := sketch_table(source, read, wishes, propose_keys)):
            made = table
        else:
            made.keys["kind"] = "text"
            _study_text(source, read, made)
    if made.keys["kind"] in ("table", "text") and wishes.ignore_lines:
        made.keys["ignore_lines"] = list(wishes.ignore_lines)
    if made.allowances.pop("allow_empty", False) and not is_alone:
        made.allowances["allow_empty"] = True
        made.remarks.append("allow_empty, since the reference is empty")
    if not wishes.allowances:
        made.allowances, made.remarks = {}, []
    return made


def _kind_by_content(source: Source, read: Read, is_alone: bool) -> str | None:
    """None for text, which may yet be a table."""
    if array_format(source):
        return "array"
    try:
        next(read_lines(source, read, 1 << 16), None)
    except JobError:
        # Where one file is all that was asked about, text in another encoding is better refused than compared as bytes.
        with source.open() as stream:
            is_binary = re.search(rb"\0\0|[\x01-\x08]", stream.read(4096))
        return "files" if is_binary or not is_alone else "text"
    return None


def _study(source: Source, read: Read, wishes: Wishes, made: Sketch) -> None:
    kind = made.keys["kind"]
    ignore = [*wishes.ignore, *(_EXODUS_RECORDS if kind == "array" else ())]
    spec = find_kind(kind).model.model_validate(
        {"kind": kind, "reference": source.name, "read": read, "ignore": ignore}
    )
    job = Job("", "", "", spec, source.root, source.root, Options(), source.name, (source.name,)).on_its_reference()
    result = run_job(job, ledger := GapLedger(job.spec)).result
    if found := [name for name in ignore if ("ignore", name) in ledger.rules.matched]:
        made.keys["ignore"] = found
        made.names.update(found)
    ledger.gaps.allow(made, has_terms=kind == "array")
    if result.classification == "nothing-compared" and not ledger.has_content:
        made.allowances["allow_empty"] = True


def _study_text(source: Source, read: Read, made: Sketch) -> None:
    """A log has no columns, so each place for a number in lines of one shape is taken as a term."""
    has_words = has_content = False
    for block in read_lines(source, read):
        has_content = has_content or not block.data.isspace()
        has_words = has_words or len(lex(block, with_numbers=False).values) > 0
    made.allowances |= {} if has_content else {"allow_empty": True}
    if not has_words:
        return
    gaps = Gaps()
    for lexed in map(lex, read_lines(source, read)):
        codes, shapes = arrow.encode(lexed.skeletons)
        order = np.argsort(codes, kind="stable")
        for lines in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            shape = shapes[codes[lines[0]]].replace("\0", " _ ").replace("  ", " ").strip()
            for slot in range(lexed.first[lines[0] + 1] - lexed.first[lines[0]]):
                chosen = lexed.first[lines] + slot
                values = lexed.values[chosen]
                # INF beside a few plain numbers is a setting echoed from an input deck, and no result.
                is_computed = np.count_nonzero(np.isfinite(values) & ~lexed.is_integer[chosen]) > 1
                is_setting = None if is_computed or np.isnan(values).any() else np.isfinite(values)
                gaps.note(f"number {slot + 1} of the lines like {shape!r}", Side.of(values, is_setting))
    gaps.allow(made, has_terms=False)
