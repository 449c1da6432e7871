"""YAML, built from the parser's events."""

import io
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gaugeblock import limits
from gaugeblock.documents.faults import DocumentError
from gaugeblock.numerals import fortran_float, is_nonfinite_word, to_number

_YAML_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,4000})")
_YAML_FLOAT = re.compile(r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)")
_YAML_NONFINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_TAG_KEY = "#tag"
_CORE_TAG = "tag:yaml.org,2002:"
_CORE_TYPES = {"int": int, "float": float, "bool": bool, "null": type(None), "map": dict, "seq": list}


def yaml_scalar(text: str) -> Any:
    """An unquoted scalar as YAML 1.2 reads it, except that `007` stays text: `1e-8` is a number and `no` is a word."""
    if _YAML_INTEGER.fullmatch(text):
        return int(text)
    if _YAML_FLOAT.fullmatch(text):
        return fortran_float(text)
    if _YAML_NONFINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return _YAML_WORDS.get(text.lower(), text)


def _tagged_scalar(text: str, tag: str | None, is_quoted: bool) -> Any:
    if tag is None:
        return text if is_quoted else yaml_scalar(text)
    if tag in ("!", f"{_CORE_TAG}str"):
        return text
    if tag == f"{_CORE_TAG}float" and _YAML_INTEGER.fullmatch(text):
        return fortran_float(text)
    return _tagged(text if is_quoted and not _core_type(tag) else yaml_scalar(text), tag)


def _core_type(tag: str) -> type | None:
    return _CORE_TYPES.get(tag.removeprefix(_CORE_TAG))


def _tagged(value: Any, tag: str | None) -> Any:
    """A tag that says more than the value's own type becomes a key: `#tag` in a mapping, and else one above it."""
    if tag is None or tag == "!" or _core_type(tag) is type(value):
        return value
    tag = tag.replace(_CORE_TAG, "!!")
    return {_TAG_KEY: tag, **value} if isinstance(value, dict) and _TAG_KEY not in value else {tag: value}


@dataclass(eq=False, repr=False)
class _Open:
    """A mapping or a sequence that is still being read."""

    value: dict[str, Any] | list[Any]
    location: tuple[str | int, ...]
    anchor: str | None
    nodes_before: int
    tag: str | None = None
    key: str | None = None
    merges: bool = False  # it has the key `<<`, and not in quotes
    depth: int = 1


class YamlReader:
    """Builds plain data from the parser's events, so that limits hold before any recursion or expansion."""

    def __init__(self, keep_lines: bool = False, is_output: bool = False) -> None:
        """In a solver's output, a bare `nan` or `inf` is the number, as C and Fortran print it."""
        self._is_output = is_output
        self.lines: dict[tuple[str | int, ...], int] = {}
        self._keep_lines = keep_lines
        self._documents: list[Any] = []
        self._open = [_Open(self._documents, (), None, 0)]
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._nodes = self._aliased = 0

    @property
    def documents(self) -> int:
        return len(self._documents)

    def read(self, text: str) -> Any:
        """The document, or a list of them where the text holds several."""
        import yaml

        try:
            for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
                self._take(type(event).__name__, event, event.start_mark.line + 1 if event.start_mark else 1)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = f"{error.problem} {error.context or ''}".strip()
            written = _quoting(text, line)
            raise DocumentError(line, f"malformed YAML: {problem}{written}{_usual_remedy(problem, written)}") from error
        except (yaml.YAMLError, ValueError) as error:
            line = text.count("\n", 0, getattr(error, "position", 0)) + 1
            raise DocumentError(line, f"malformed YAML: {str(error).splitlines()[0]}") from error
        return self._documents[0] if len(self._documents) == 1 else self._documents or None

    def _take(self, kind: str, event: Any, line: int) -> None:
        top = self._open[-1]
        wants_key = isinstance(top.value, dict) and top.key is None
        if kind in ("MappingEndEvent", "SequenceEndEvent"):
            done = self._open.pop()
            if done.merges:
                _merge(done.value, line)
            self._place(_tagged(done.value, done.tag), done.anchor, self._nodes - done.nodes_before, done.depth)
        elif kind not in ("ScalarEvent", "AliasEvent", "MappingStartEvent", "SequenceStartEvent"):
            return
        elif wants_key:
            self._take_key(kind, event, line)
        else:
            self._take_value(kind, event, line, self._note(top, line))

    def _take_key(self, kind: str, event: Any, line: int) -> None:
        if kind != "ScalarEvent":
            raise DocumentError(line, "a key must be text; put it in quotes")
        top, value = self._open[-1], _tagged_scalar(event.value, event.tag, bool(event.style))
        key = f"{next(iter(value))} {event.value}" if isinstance(value, dict) else event.value
        if key in top.value:
            raise DocumentError(line, f"repeated key {key!r}; keep one", repeated_key=True)
        if event.anchor:
            self._anchors[event.anchor] = value, 1, 0
        top.key = key
        top.merges |= key == "<<" and not event.style
        self._note(top, line)

    def _take_value(self, kind: str, event: Any, line: int, location: tuple[str | int, ...]) -> None:
        self._nodes += 1
        depth = 1
        if kind == "ScalarEvent":
            self._place(self._scalar(event), event.anchor, 1, 0)
        elif kind == "AliasEvent":
            if event.anchor not in self._anchors:
                raise DocumentError(line, f"the alias *{event.anchor} has no finished anchor; quote a glob: '*.csv'")
            value, nodes, depth = self._anchors[event.anchor]
            self._nodes, self._aliased = self._nodes + nodes, self._aliased + nodes
            if self._aliased > limits.ALIASED_NODES:
                raise DocumentError(line, f"aliases expand past the limit of {limits.ALIASED_NODES} values")
            self._place(value, None, nodes, depth)
        else:
            empty: Any = {} if kind == "MappingStartEvent" else []
            self._open.append(_Open(empty, location, event.anchor, self._nodes, event.tag))
        if len(self._open) + depth - 2 > limits.NESTING:
            raise DocumentError(line, f"nested past the limit of {limits.NESTING} levels")

    def _scalar(self, event: Any) -> Any:
        value = _tagged_scalar(event.value, event.tag, bool(event.style))
        is_bare_word = type(value) is str and not event.style and event.tag is None
        return to_number(value) if self._is_output and is_bare_word and is_nonfinite_word(value) else value

    def _note(self, top: _Open, line: int) -> tuple[str | int, ...]:
        if not self._keep_lines or top.value is self._documents:
            return ()
        location = (*top.location, len(top.value) if top.key is None else top.key)
        self.lines.setdefault(location, line)
        return location

    def _place(self, value: Any, anchor: str | None, nodes: int, depth: int) -> None:
        top = self._open[-1]
        top.depth = max(top.depth, depth + 1)
        if anchor:
            self._anchors[anchor] = value, nodes, depth
        if isinstance(top.value, list):
            top.value.append(value)
        else:
            top.value[str(top.key)], top.key = value, None


def _merge(mapping: Any, line: int) -> None:
    """Apply a mapping's `<<` key."""
    bases = mapping.pop("<<")
    for base in bases if isinstance(bases, list) else [bases]:
        if not isinstance(base, dict):
            raise DocumentError(line, "'<<' takes a mapping or a list of mappings")
        mapping.update({key: item for key, item in base.items() if key not in mapping and key != _TAG_KEY})


def _usual_remedy(problem: str, written: str) -> str:
    if "scanning an alias" in problem:
        return "; quote a glob: '*.csv'"
    if "unknown escape" in problem:
        return "; write a regex or a Windows path in single quotes"
    return "; indent with blanks, not tabs" if re.match(r", in ['\"] *\\t", written) else ""


def _quoting(text: str, line: int) -> str:
    """The line at fault, spelled so that a tab or an odd blank in it shows."""
    written = next(islice(io.StringIO(text), line - 1, None), "").rstrip("\r\n")
    return f", in {written[:80]!r}" if written else ""
