"""A draft as commented YAML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.contract.rewrite import to_yaml
from gaugeblock.kinds.sketch import Draft
from gaugeblock.render.wording import printable

CONTRACT = "metadata.yaml"


def document_of(draft: Draft, folder: Path) -> Document:
    lines = ["# Drafted by 'gaugeblock init'. Review it, and commit it beside the references."]
    for key, value in draft.data.items():
        lines += _comments(draft, key, "")
        if key != "comparisons":
            lines += _entry(key, value, "")
            continue
        lines.append("comparisons:")
        for name, keys in value.items():
            lines += [*_comments(draft, f"comparisons.{name}", "  "), *_comparison(name, keys, draft.reasons.get(name))]
    return Document(folder / CONTRACT, "".join(f"{line}\n" for line in lines).encode())


def _comments(draft: Draft, key: str, indent: str) -> list[str]:
    return [f"{indent}# {printable(comment)}" for comment in draft.comments.get(key, [])]


def _entry(key: str, value: Any, indent: str) -> list[str]:
    return [indent + line for line in _yaml({key: value})]


def _yaml(data: Any) -> list[str]:
    return to_yaml(data).split("\n")[:-1]


def _comparison(name: str, keys: dict[str, Any], reasons: Mapping[str, str] | None) -> list[str]:
    """A list whose items have reasons takes a line for each, below its reason."""
    explained = {
        key: value for key, value in keys.items() if isinstance(value, list) and (reasons or {}).keys() & set(value)
    }
    lines = _entry(name, {key: value for key, value in keys.items() if key not in explained}, "  ")
    for key, items in explained.items():
        lines.append(f"    {key}:")
        for item in items:
            if reasons and item in reasons:
                lines.append(f"      # {printable(reasons[item])}")
            lines.append(f"      - {_yaml([item])[0][1:-1]}")
    return lines
