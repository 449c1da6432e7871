"""An actual tree as it should be stored for a reference: placeholders in, private details out."""

from typing import Any

from gaugeblock.errors import GaugeblockError
from gaugeblock.kinds.tree.spec import Redacted
from gaugeblock.placeholders import Placeholders


def as_reference(actual: Any, old: Any, placeholders: Placeholders, redacted: Redacted | None) -> Any:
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
