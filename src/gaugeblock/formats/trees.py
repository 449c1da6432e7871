"""JSON, YAML, TOML and values extracted from a log, as plain data."""

import re
from collections.abc import Iterator
from typing import Any

from gaugeblock import limits, numerals
from gaugeblock.contract.base import Read
from gaugeblock.documents import DocumentError, YamlReader, decode, parse_json
from gaugeblock.errors import JobError, unreadable
from gaugeblock.formats import format_of
from gaugeblock.storage.source import Source

Location = tuple[str | int, ...]


def read_tree(source: Source, read: Read) -> Any:
    if read.extract:
        return _extracted(source, read)
    form, data = format_of(source, read) or "json", source.read_bytes()
    encoding = "utf-8-sig" if read.encoding == "utf-8" else read.encoding
    try:
        if form == "yaml":
            tree = YamlReader().read(decode(data, encoding))
            return {} if tree is None else tree
        if form == "toml":
            return _toml(decode(data, encoding))
        data = data if read.encoding == "utf-8" else decode(data, encoding).encode()
        if form == "jsonl":
            return [json_line(line, n) for n, line in enumerate(data.split(b"\n"), 1) if line.strip()]
        if form == "json":
            return parse_json(data)
    except DocumentError as error:
        raise malformed(source, error) from error
    raise JobError("upstream-contract", f"{source} is {form}, not a tree; set 'kind', 'read.format' or 'read.extract'")


def malformed(source: Source, error: DocumentError) -> JobError:
    remedy = "; name its encoding with 'read.encoding'" if error.problem.endswith("encoding") else ""
    return JobError("schema-mismatch" if error.repeated_key else "environment", f"{source}:{error}{remedy}")


def json_line(line: bytes, number: int) -> Any:
    try:
        return parse_json(line)
    except DocumentError as error:
        raise DocumentError(number, error.problem.replace("line 1 ", ""), error.repeated_key) from error


def _toml(text: str) -> Any:
    import tomllib

    def plain(value: Any, depth: int) -> Any:
        if depth > limits.NESTING:
            raise RecursionError
        if isinstance(value, dict):
            return {key: plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [plain(item, depth + 1) for item in value]
        return value.isoformat() if hasattr(value, "isoformat") else value

    try:
        return plain(tomllib.loads(text), 0)
    except RecursionError as error:
        raise DocumentError(1, f"nested past the limit of {limits.NESTING} levels") from error
    except ValueError as error:
        position = re.search(r"at line (\d+)", str(error))
        line = int(position[1]) if position else text.count("\n") + 1
        is_repeated = "Cannot overwrite" in str(error) or "twice" in str(error)
        raise DocumentError(line, f"malformed TOML: {error}", is_repeated) from error


def _extracted(source: Source, read: Read) -> dict[str, list[Any]]:
    from gaugeblock.formats.lines import Lines, read_lines

    def value(text: str | None) -> Any:
        # A group that captures nothing has missed what stands where a number should.
        number = None if text is None else numerals.to_number(text.strip() or "nan")
        return number if number is not None else text and text.strip()

    text = Lines.joined(read_lines(source, read)).data.decode()
    found = {}
    for name, pattern in (read.extract or {}).items():
        captures = (match.groups() or (match[0],) for match in re.finditer(pattern, text, re.MULTILINE))
        found[name] = [value(groups[0]) if len(groups) == 1 else [*map(value, groups)] for groups in captures]
    return found


def select(query: str, tree: Any) -> Iterator[tuple[Location, Any]]:
    import jsonpath_rfc9535

    try:
        yield from ((tuple(node.location), node.value) for node in jsonpath_rfc9535.finditer(query, tree))
    except jsonpath_rfc9535.JSONPathError as error:
        raise unreadable(query, f"cannot be applied to this document: {error}") from error


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    else:
        yield tree


def json_path(location: Location) -> str:
    def escape(match: re.Match[str]) -> str:
        return f"\\{match[0]}" if match[0] >= " " else f"\\u{ord(match[0]):04x}"

    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return (
            f".{key}" if key.isascii() and key.isidentifier() else "['" + re.sub(r"[\\'\x00-\x1f]", escape, key) + "']"
        )

    return "$" + "".join(map(step, location))


def without_indices(path: str) -> str:
    """One name for the same key in every item of a list."""
    return re.sub(r"('(?:[^'\\]|\\.)*')|\[\d+\]", lambda match: match[1] or "[*]", path)
