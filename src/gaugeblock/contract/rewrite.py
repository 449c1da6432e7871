"""Setting top-level keys of a contract file, leaving every other byte as it is."""

import json
import re
from functools import cache
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.documents import json_members
from gaugeblock.documents.yaml import yaml_scalar
from gaugeblock.errors import ContractError, GaugeblockError

_BOM = b"\xef\xbb\xbf"


@cache
def _dumper() -> Any:
    import yaml

    class Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def text(dumper: Any, value: str) -> Any:
        # PyYAML would leave `1e10` bare, and we would read that as a number.
        return dumper.represent_scalar("tag:yaml.org,2002:str", value, None if yaml_scalar(value) == value else "'")

    def items(dumper: Any, value: list[Any]) -> Any:
        is_flat = not any(isinstance(item, list | dict) for item in value)
        return dumper.represent_sequence("tag:yaml.org,2002:seq", value, flow_style=is_flat)

    Dumper.add_representer(str, text)
    Dumper.add_representer(list, items)
    return Dumper


def to_yaml(data: Any) -> str:
    import yaml

    return str(yaml.dump(data, Dumper=_dumper(), sort_keys=False, allow_unicode=True, width=100_000))


def with_keys(document: Document, keys: dict[str, Any]) -> bytes:
    """The file's new content. It is read back, and refused unless it says exactly what it should."""
    has_bom, current = document.content.startswith(_BOM), document
    newline = "\r\n" if "\r\n" in document.text else "\n"
    try:
        for key, value in keys.items():
            if key not in current.data or current.data[key] != value:
                text = (_in_json if document.is_json else _in_yaml)(current, key, value, newline)
                current = Document(document.path, _BOM * has_bom + text.encode())
        is_right = json.dumps(current.data, sort_keys=True) == json.dumps(document.data | keys, sort_keys=True)
    except (ContractError, UnicodeError):
        is_right = False
    if not is_right:
        remedy = "write its top level as a block mapping, with no anchor in 'provenance'"
        raise GaugeblockError(f"{document.path}: cannot rewrite {', '.join(keys)} alone; {remedy}")
    return current.content


def _in_json(document: Document, key: str, value: Any, newline: str) -> str:
    text = document.text
    members = list(json_members(text))
    before_first = text[: members[0].start].rpartition("\n") if members else ("", "", "")
    indent = before_first[2] if before_first[1] and before_first[2].isspace() else None
    written = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline + (indent or ""))
    if member := next((member for member in members if member.key == key), None):
        return text[: member.value_start] + written + text[member.end :]
    end = members[-1].end if members else text.index("{") + 1
    gap = "," * bool(members) + (newline + indent if indent else " ")
    return f"{text[:end]}{gap}{json.dumps(key)}: {written}{text[end:]}"


def _in_yaml(document: Document, key: str, value: Any, newline: str) -> str:
    lines = re.findall(r"[^\n]*\n|[^\n]+", document.text)
    starts = {location[0]: line - 1 for location, line in document.lines.items() if len(location) == 1}
    first = lines[min(starts.values(), default=0)]
    indent = first[: len(first) - len(first.lstrip(" "))]
    after_last_key = range(max(starts.values(), default=0), len(lines))
    document_end = next((n for n in after_last_key if lines[n].startswith("...")), len(lines))
    start = starts.get(key, document_end)
    end = min((line for line in starts.values() if line > start), default=document_end)
    # Comments at the margin just before the next key belong to that key.
    while end > start + 1 and (not lines[end - 1].strip() or lines[end - 1].startswith(indent + "#")):
        end -= 1
    block = [indent + line + newline for line in to_yaml({key: value}).split("\n")[:-1]]
    if start and not lines[start - 1].endswith("\n"):
        lines[start - 1] += newline
    return "".join([*lines[:start], *block, *lines[end:]])
