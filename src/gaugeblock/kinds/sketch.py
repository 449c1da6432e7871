"""Drafting a contract from references alone, for `init`, `diff` and `assert_matches`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import ValidationError

from gaugeblock.contract.base import Read
from gaugeblock.contract.document import problems_in
from gaugeblock.errors import GaugeblockError


class Wishes(NamedTuple):
    """What the user asked for."""

    relative: float | None = None
    absolute: float | None = None
    encoding: str | None = None
    key_columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    ignore_lines: Sequence[str] = ()
    allowances: bool = True
    keys: Mapping[str, Any] = {}
    propose_keys: bool = False

    @property
    def tolerance(self) -> dict[str, float]:
        return {key: value for key in ("relative", "absolute") if (value := getattr(self, key)) is not None}

    @property
    def read(self) -> dict[str, Any]:
        return {**({"encoding": self.encoding} if self.encoding else {}), **self.keys.get("read", {})}

    def reading(self) -> Read:
        try:
            return Read.model_validate(self.keys.get("reference_read") or self.read)
        except ValidationError as error:
            location, problem = problems_in(Read, error)[0]
            raise GaugeblockError(f"{'.'.join(map(str, ('read', *location)))}: {problem}") from error


@dataclass
class Sketch:
    """The comparison that suits one reference file."""

    keys: dict[str, Any]
    allowances: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # why each allowance, or none
    names: set[str] = field(default_factory=set)  # those of the wishes that this file has
    reasons: dict[str, str] = field(default_factory=dict)  # for the items of its keys' lists, such as masks
    inner: list["Sketch"] = field(default_factory=list)  # further comparisons, each for a part of the file


@dataclass
class Draft:
    """A contract's data, with comments to go above its top-level keys and its comparisons."""

    data: dict[str, Any]
    comments: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    reasons: dict[str, dict[str, str]] = field(default_factory=dict)  # by comparison, as in its sketch
