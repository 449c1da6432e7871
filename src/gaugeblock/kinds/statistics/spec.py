from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gaugeblock.contract.base import Name, Names, OneOrMore
from gaugeblock.contract.window import Window
from gaugeblock.judge.forms import Tolerance
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.text.spec import TextRules

_TOLERANCE_KEYS = {"absolute", "relative", "relative_floor", "rule", "scale", "reason"}


def unsuited_keys(tolerance: Tolerance) -> list[str]:
    """Those that mean nothing for a mean or a standard deviation."""
    return sorted(tolerance.model_dump(exclude_defaults=True).keys() - _TOLERANCE_KEYS)


class StatisticsSpec(TextRules):
    """Columns that never repeat row by row, and must come from the same process as the reference's."""

    takes_parts = True
    can_be_calibrated = False
    ignore_key = "ignore_columns"

    value_columns: Names | None = None
    ignore_columns: Names = []
    required_columns: Names = []
    unit_column: Name | None = None
    coordinate_system_column: Name | None = None
    rename: dict[str, Name] = {}
    window: Window = {}
    compare_preamble: bool | None = None
    measures: Annotated[list[Literal["mean", "std"]], Field(min_length=1), OneOrMore] = ["mean", "std"]
    false_alarms: Annotated[float, Field(strict=True, ge=1e-9, le=0.5)] = 0.001

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        if len(set(self.measures)) < len(self.measures):
            raise ValueError("'measures' names one twice")
        for name in self.value_columns or []:
            if name in self.ignore_columns:
                raise ValueError(f"{name!r} is a value column, so it cannot be ignored")
        for tolerance in filter(None, [self.tolerance, *self.tolerances.values()]):
            if keys := unsuited_keys(tolerance):
                raise ValueError(f"a tolerance for statistics is 'absolute' or 'relative', and takes no {keys[0]!r}")
        return self

    def as_table(self) -> TableSpec:
        """The keys that say how the tables are read."""
        return TableSpec.model_construct(**{key: value for key, value in self if key in TableSpec.model_fields})

    def against_itself(self) -> Self:
        return super().against_itself().model_copy(update={"rename": {}})

    def declared_names(self) -> dict[str, list[str]]:
        return super().declared_names() | {"ignore_columns": self.ignore_columns}
