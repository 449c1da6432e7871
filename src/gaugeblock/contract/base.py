"""The model base class and the value types that contracts share."""

import codecs
import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from gaugeblock.formats import FORMATS


class Model(BaseModel):
    # Validators are built on first use, so a run pays only for the kinds that it has.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _relative_path(path: str) -> str:
    parsed = PureWindowsPath(path)  # takes both separators
    is_absolute = parsed.root or (parsed.drive and os.name == "nt")
    if not path or "\0" in path or is_absolute or ".." in parsed.parts:
        remedy = "--reference-root and --actual-root can name a folder elsewhere"
        raise ValueError(f"{path!r} must be a relative path without '..'; {remedy}")
    return parsed.as_posix()


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
    return pattern


def _json_path(query: str) -> str:
    import jsonpath_rfc9535

    try:
        jsonpath_rfc9535.compile(query)
    except (jsonpath_rfc9535.JSONPathError, RecursionError) as error:
        raise ValueError(f"{query!r} is not a JSONPath such as $.a[0] or $..['a-b']: {error}") from error
    return query


def json_path_or_name(name: str) -> str:
    return _json_path(name) if name.startswith("$") else name


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise ValueError(f"unknown encoding {name!r}; try utf-8, cp1252 or utf-16") from error
    return codecs.lookup(name).name


def _delimiter(text: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "whitespace": " ", "space": " "}.get(text, text)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '\0\r\n"':
        raise ValueError("a delimiter is one ASCII character, 'tab' or 'whitespace'")
    return delimiter


def _date_format(text: str) -> str:
    moment = datetime(2001, 2, 3, 4, 5, 6, tzinfo=UTC)
    try:
        is_format = datetime.strptime(moment.strftime(text), text) != datetime.strptime("", "")
    except (ValueError, re.error):
        is_format = False
    if not is_format:
        raise ValueError(f"{text!r} is not a strptime format such as '%d/%m/%Y %H:%M'")
    return text


def _in_lower_case(text: str) -> str:
    return text.lower()  # given `str.lower` itself, pydantic would load a tokenizer to read its signature


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    """A whole number or a truth value that YAML took for one where a name or a setting was meant."""
    return str(value).lower() if isinstance(value, int) else value


OneOrMore = BeforeValidator(_listed, json_schema_input_type=str | list[str | int])
Name = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | int | bool)]
Names = Annotated[list[Name], OneOrMore]
Text = Annotated[str, Field(min_length=1)]
RelativePath = Annotated[str, AfterValidator(_relative_path)]
Regex = Annotated[str, AfterValidator(_regex)]
Regexes = Annotated[list[Regex], OneOrMore]
JsonPath = Annotated[str, AfterValidator(_json_path)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Amount = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Positive = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(strict=True, ge=0)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(_in_lower_case)]


class Skip(Model):
    """When not to validate. With no condition, always."""

    reason: Text
    if_env: dict[str, Name] = {}
    unless_env: dict[str, Name] = {}

    def applies(self, environment: Mapping[str, str]) -> bool:
        def holds(condition: dict[str, str]) -> bool:
            return all(environment.get(name) == value for name, value in condition.items())

        return holds(self.if_env) and not (self.unless_env and holds(self.unless_env))


_FORMAT_NAMES = [form.name for form in FORMATS if not form.value_types]


def _format_name(name: str) -> str:
    if name not in _FORMAT_NAMES:
        raise ValueError(f"unknown format {name!r} (there are: {', '.join(_FORMAT_NAMES)})")
    return name


FormatName = Annotated[str, AfterValidator(_format_name), WithJsonSchema({"enum": _FORMAT_NAMES, "type": "string"})]


class Read(Model):
    """How to read a file, where its name and content do not settle it."""

    format: FormatName | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    decimal: Literal[".", ","] | None = None
    dates: Annotated[str, AfterValidator(_date_format)] | None = None
    comment: Names | None = None
    skip_rows: Count | None = None
    names: Names | None = None
    widths: Annotated[list[Annotated[Count, Field(ge=1, le=10_000)]], Field(min_length=1)] | None = None
    start: Regex | None = None
    end: Regex | None = None
    occurrence: Annotated[Count, Field(ge=1)] | Literal["all", "last"] | None = None
    sheet: str | Count | None = None
    extract: Annotated[dict[str, Regex], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if self.format == "fixed" and not self.widths:
            raise ValueError("'format: fixed' needs 'widths'")
        if self.occurrence and not (self.start or self.extract):
            raise ValueError("'occurrence' counts the parts after 'start', or else the matches of 'extract'; give one")
        return self

    def given_keys(self) -> list[str]:
        return [key for key in sorted(self.model_fields_set) if getattr(self, key) is not None]


class CountedWork(Model):
    """The length of a list in a document that the command wrote."""

    count: JsonPath
    actual: RelativePath


class Run(Model):
    """A command that makes the actual output, and floors on its speed."""

    command: Annotated[list[Name], Field(min_length=1)]
    timeout: Positive = 3600.0
    repeats: Annotated[Count, Field(ge=1)] = 1
    warm_ups: Count = 0
    max_seconds: Positive | None = None
    min_rate: Positive | None = None
    work: Positive | None = None
    work_from: CountedWork | None = None
    skip_floors: Skip | None = None

    @model_validator(mode="after")
    def _rate_needs_work(self) -> Self:
        if self.min_rate is not None and self.work is None and self.work_from is None:
            raise ValueError("'min_rate' needs 'work', the amount that one run does")
        return self
