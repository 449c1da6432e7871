from typing import Literal, Self

from pydantic import model_validator

from gaugeblock.contract.base import Name, Names
from gaugeblock.contract.window import Window
from gaugeblock.judge.forms import Tolerance
from gaugeblock.kinds.text.spec import TextRules


class TableSpec(TextRules):
    """Rows and columns: CSV, whitespace or fixed-width columns, xyz frames, Parquet, JSON Lines or xlsx."""

    takes_parts = reads_on_threads = True
    ignore_key = "ignore_columns"
    alternatives = {"value_column": "value_columns", "value_columns": "value_column"}

    required_columns: Names = []
    key_columns: Names = []
    key_tolerances: dict[str, Tolerance] = {}
    duplicate_keys: Literal["fail", "in-order"] = "fail"
    value_column: Name | None = None
    value_columns: Names | None = None
    ignore_columns: Names = []
    unit_column: Name | None = None
    coordinate_system_column: Name | None = None
    rename: dict[str, Name] = {}
    interpolate: Name | None = None
    window: Window = {}
    compare_preamble: bool | None = None

    @model_validator(mode="after")
    def _roles_fit(self) -> Self:
        if self.value_column is not None and self.value_columns is not None:
            raise ValueError("give 'value_column' or 'value_columns', not both")
        for name, tolerance in self.key_tolerances.items():
            if self.interpolate and name != self.interpolate:
                raise ValueError(f"with 'interpolate', 'key_tolerances' takes {self.interpolate!r} alone, as a tube")
            if name not in (*self.key_columns, self.interpolate):
                raise ValueError(f"'key_tolerances' names {name!r}, which is not in 'key_columns'")
            tolerance.require_plain("key_tolerances")
        numeric = [*(self.values or ()), *self.key_tolerances, self.interpolate]
        for name in filter(None, (self.unit_column, self.coordinate_system_column)):
            if name.casefold() in (each.casefold() for each in numeric if each):
                raise ValueError(f"{name!r} cannot hold both numbers and their unit or coordinate system")
        for name in self.values or []:
            if name in self.key_columns or name in self.ignore_columns:
                raise ValueError(f"{name!r} is a value column, so it cannot be a key or be ignored")
        return self

    @property
    def values(self) -> list[str] | None:
        return self.value_columns if self.value_column is None else [self.value_column]

    def against_itself(self) -> Self:
        return super().against_itself().model_copy(update={"rename": {}})

    def declared_names(self) -> dict[str, list[str]]:
        return super().declared_names() | {"ignore_columns": self.ignore_columns}

    def not_a_copy(self) -> str | None:
        return "its actual is interpolated" if self.interpolate else super().not_a_copy()
