"""A contract file's text and data, and its errors as `FILE:LINE: key: problem`."""

import copy
import json
import typing
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gaugeblock import limits
from gaugeblock.contract.comparison import Comparison
from gaugeblock.documents import DocumentError, Location, decode, json_lines, parse_json, yaml
from gaugeblock.errors import ContractError, JobError, describe
from gaugeblock.names import nearest
from gaugeblock.storage.source import Root, Source

AnyModel = TypeVar("AnyModel", bound=BaseModel)
_MOST_ERRORS = 200
_OTHER_WORDS = {"rtol": "relative", "rel": "relative", "atol": "absolute", "abs": "absolute", "key": "key_columns"}
_EXAMPLES = {
    "comparisons": "{NAME: {reference: a.csv}}",
    "tolerance": "{relative: 1e-6}",
    "tolerances": "{NAME: {relative: 1e-6}}",
    "skip": "{reason: TEXT}",
    "command": "[solver, model.inp], since there is no shell",
}


class Document:
    """A parsed file that gathers problems, so that all of them are told at once."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.path, self.content = path, content
        self.is_json = path.suffix.lower() == ".json"
        self._problems: list[tuple[Location, str]] = []
        try:
            self.data = parse_json(content) if self.is_json else self._yaml.read(self.text)
        except DocumentError as error:
            raise ContractError(f"{path}:{error}") from error
        if not isinstance(self.data, dict):
            raise ContractError(
                f"{path}:1: a contract is one mapping, such as 'comparisons: {{NAME: {{reference: a.csv}}}}'"
            )

    @classmethod
    def read(cls, path: Path, source: Source | None = None) -> "Document":
        return cls(path, content_of(path, source))

    def afresh(self) -> "Document":
        """The same parsed file, with none of the problems that another contract had with it."""
        twin = copy.copy(self)
        twin._problems = []
        return twin

    @cached_property
    def _yaml(self) -> "yaml.YamlReader":
        return yaml.YamlReader(keep_lines=True)

    @cached_property
    def text(self) -> str:
        return decode(self.content)

    @cached_property
    def lines(self) -> dict[tuple[str | int, ...], int]:
        return json_lines(self.text) if self.is_json else self._yaml.lines

    def complain(self, location: Location, problem: str) -> None:
        self._problems.append((location, problem))

    def validate(self, model: type[AnyModel], data: Any, at: Location = ()) -> AnyModel | None:
        try:
            return model.model_validate(data)
        except ValidationError as invalid:
            for location, problem in problems_in(model, invalid):
                self.complain((*at, *location), problem)
            return None

    def require(self, model: type[AnyModel]) -> AnyModel:
        """The whole file as this model."""
        valid = self.validate(model, self.data)
        self.raise_problems()
        assert valid is not None
        return valid

    def written(self, location: Location) -> tuple[str | int, ...]:
        """As much of a location as is in the file. pydantic names a union's branches in one, too."""
        written = tuple(location)
        while written and written not in self.lines:
            written = written[:-1]
        return written

    def problems(self) -> list[str]:
        located: dict[tuple[int, str], str] = {}
        for location, problem in self._problems[:_MOST_ERRORS]:
            written = self.written(location)
            key = ".".join(map(str, written))
            is_branch = len(written) < len(location) and problem.startswith("should be")
            located.setdefault((self.lines.get(written, 1), key + ("" if is_branch else problem)), f"{key}: {problem}")
        told = sorted(located.items(), key=lambda item: item[0][0])
        return [f"{self.path}:{line}: {text.removeprefix(': ')}" for (line, _), text in told]

    def raise_problems(self, *others: "Document") -> None:
        if problems := [problem for document in (self, *others) for problem in document.problems()]:
            raise ContractError("\n".join(problems))


def content_of(path: Path, source: Source | None = None) -> bytes:
    try:
        with (source or Root(str(path.parent)) / path.name).open_stored() as stream:
            content = stream.read(limits.CONTRACT_BYTES + 1)
    except (OSError, JobError) as error:
        raise ContractError(describe(error)) from error
    if len(content) > limits.CONTRACT_BYTES:
        limit = limits.CONTRACT_BYTES // limits.MIB
        raise ContractError(f"{path}:1: larger than the limit of {limit} MiB; use globs and artifact sets")
    return content


def problems_in(model: type[BaseModel], invalid: ValidationError) -> list[tuple[Location, str]]:
    errors = invalid.errors(include_url=False)[:_MOST_ERRORS]
    return [(error["loc"], _explain(model, dict(error))) for error in errors]


def mapping_at(data: Any, *keys: str) -> dict[str, Any]:
    """The mapping at these keys, or an empty one: its absence or wrong type is reported elsewhere."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def unknown_key(key: str, known: typing.Collection[str]) -> str:
    close = _OTHER_WORDS.get(key) if _OTHER_WORDS.get(key) in known else nearest(key, known, cutoff=0.6)
    advice = f"the nearest known key is {close!r}" if close else f"the keys here are: {', '.join(sorted(known))}"
    return f"unknown key {key!r}; {advice}"


def _misplaced(key: str, model: type[BaseModel]) -> str | None:
    """Where a key belongs that is written one level too high."""
    if "defaults" in model.model_fields and key in Comparison.model_fields:
        return f"{key!r} belongs in a comparison, or under 'defaults'"
    for name in ("tolerance", "read"):
        inner = _model_in(model.model_fields[name].annotation) if name in model.model_fields else None
        if inner and (spelled := _OTHER_WORDS.get(key, key)) in inner.model_fields:
            return f"{key!r} belongs under {name!r}, as in '{name}: {{{spelled}: ...}}'"
    return None


def known_keys(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def _explain(model: type[BaseModel], error: dict[str, Any]) -> str:
    location, given = error["loc"], error["input"]
    if error["type"] == "extra_forbidden":
        for key in location[:-1]:
            field = model.model_fields.get(key)
            model = (field and _model_in(field.annotation)) or model
        return _misplaced(str(location[-1]), model) or unknown_key(str(location[-1]), known_keys(model))
    if error["type"] == "missing":
        return f"{location[-1]!r} is missing"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    found = f"not {json.dumps(given, ensure_ascii=False) if isinstance(given, bool | None) else repr(given)[:60]}"
    example = _EXAMPLES.get(str(location[-1])) if location else None
    if location[-2:-1] == ("tolerances",):
        example = _EXAMPLES["tolerance"]
    if example and error["type"] in ("model_type", "dict_type", "list_type"):
        return f"should be a {'list' if error['type'] == 'list_type' else 'mapping'}, {found}; write {example}"
    if error["type"] in ("model_type", "dict_type"):
        inner = model.model_fields.get(location[-1]) if location else None
        nested = _model_in(inner.annotation) if inner else None
        keys = f" with keys such as {', '.join(known_keys(nested)[:2])}" if nested else ""
        return f"should be a mapping{keys}, {found}"
    wanted = error["msg"].removeprefix("Input ").replace("a valid string", "text").replace("a valid ", "a ")
    return f"{wanted.replace('a integer', 'a whole number')}, {found}"


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if typing.get_origin(annotation) is None:
        return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)
