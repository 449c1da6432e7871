"""An actual tree as it should be stored for a reference: placeholders in, private details out."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from gaugeblock.errors import GaugeblockError
from gaugeblock.formats import format_of, named
from gaugeblock.formats.trees import leaves, read_tree
from gaugeblock.kinds.text.rewrite import placeholders_for, sparing_numbers
from gaugeblock.kinds.tree.spec import Redacted, TreeSpec
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job
from gaugeblock.storage.source import Source


def rewrite(job: Job[TreeSpec]) -> Iterable[bytes] | None:
    """JSON may escape a string, so it is rewritten as data and not as text."""
    spec = job.spec
    if format_of(job.actual, spec.read) is not named("json"):
        return _as_text(job)
    placeholders = Placeholders(job.replacements, spec.replace_patterns)
    if not placeholders and not spec.redacted:
        return None
    actual = read_tree(job.actual, spec.read)
    old = read_tree(job.reference, spec.read) if spec.redacted and job.reference.exists() else None
    stored = json.dumps(_as_reference(actual, old, placeholders, spec.redacted), indent=2)
    return None if stored == json.dumps(actual, indent=2) else [f"{stored}\n".encode()]


def _as_text(job: Job[TreeSpec]) -> Iterable[bytes] | None:
    def numbers_in(file: Source) -> Iterator[str]:
        return (str(leaf) for leaf in leaves(read_tree(file, job.spec.read)) if type(leaf) in (int, float))

    placeholders = placeholders_for(job)
    return sparing_numbers(job, placeholders, numbers_in) if placeholders else None


def _as_reference(actual: Any, old: Any, placeholders: Placeholders, redacted: Redacted | None) -> Any:
    """`old` is the reference so far: what it had redacted stays so."""
    fields = redacted.fields if redacted else {}

    def visit(value: Any, old: Any, field: str | None) -> Any:
        if isinstance(value, str):
            if field is not None and isinstance(old, str) and old in fields.values():
                return old
            return fields[field] if field in fields else placeholders.apply(value)
        if isinstance(value, list):
            olds = old if isinstance(old, list) else []
            return [visit(item, olds[n] if n < len(olds) else None, field) for n, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        stored = {}
        for key, item in value.items():
            if (new := placeholders.apply(key)) in stored:
                raise GaugeblockError(f"cannot accept: two keys of the actual become {new!r} after 'replace'")
            inner = (
                "" if redacted and key in redacted.under else None if field is None else f"{field}.{key}".lstrip(".")
            )
            stored[new] = visit(item, old.get(new) if isinstance(old, dict) else None, inner)
        return stored

    return visit(actual, old, None)
