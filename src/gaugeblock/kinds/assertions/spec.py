from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gaugeblock.contract.base import Count, JsonPath, Model, Name, Names, Number, RelativePath
from gaugeblock.contract.comparison import Comparison
from gaugeblock.contract.window import Window

OF_SEQUENCES = ("increasing", "constant")
ON_NUMBERS = ("min", "max", *OF_SEQUENCES)
_SUBJECT_KEYS = {"select", "column", "where", "reason"}


def _as_range(count: Any) -> Any:
    return [count, count] if isinstance(count, int) else count


Bound = Annotated[int, Field(strict=True)] | Number
Range = tuple[Count, Count | None]


class Check(Model):
    """Rules on what a JSONPath selects, or on a table's column."""

    select: JsonPath | None = None
    column: Name | None = None
    where: dict[str, Any] = {}
    min: Bound | None = None
    max: Bound | None = None
    equals: Any = None
    one_of: list[Any] | None = None
    count: Annotated[Range, BeforeValidator(_as_range, json_schema_input_type=Count | Range)] | None = None
    contains: Any = None
    not_contains: Any = None
    type: Literal["number", "string", "boolean", "list", "mapping"] | None = None
    has_keys: Names | None = None
    increasing: bool = False
    constant: bool = False
    schema_file: Annotated[RelativePath | None, Field(alias="schema")] = None
    reason: str | None = None

    @model_validator(mode="after")
    def _is_a_check(self) -> Self:
        if (self.select is None) == (self.column is None):
            raise ValueError("a check takes either 'select' or 'column'")
        if self.where and self.column is None:
            raise ValueError("'where' goes with 'column'; in 'select', use a JSONPath filter")
        if self.type and self.column is not None:
            raise ValueError("'type' goes with 'select'")
        if not self.rules:
            raise ValueError("this check has no rule, so it could never fail; add one such as 'min' or 'equals'")
        return self

    @property
    def rules(self) -> dict[str, Any]:
        """The rules that say something, in the order of the fields above."""
        given = {name: value for name, value in self if name in self.model_fields_set - _SUBJECT_KEYS}
        return {
            name: value
            for name, value in given.items()
            if name == "equals" or not (value is None or value == [] or (name in OF_SEQUENCES and not value))
        }


class AssertSpec(Comparison):
    """Rules on the actual output alone."""

    needs_reference = False

    checks: list[Check]
    window: Window = {}

    @model_validator(mode="after")
    def _has_an_actual_alone(self) -> Self:
        if self.actual is None or self.reference is not None:
            raise ValueError("kind 'assert' takes an 'actual' and no 'reference'")
        if self.window and any(check.select for check in self.checks):
            raise ValueError("'window' keeps rows, so it goes with 'column'; in 'select', use a JSONPath filter")
        return self

    def declared_names(self) -> dict[str, list[str]]:
        return {"tolerances": list(self.tolerances)}

    def reference_names(self) -> list[str]:
        return [check.schema_file for check in self.checks if check.schema_file]
