"""Values in memory, and the files in which the fixture stores them. No module here imports the value's library."""

from collections.abc import Callable
from typing import Any, TypeVar

from gaugeblock.errors import GaugeblockError, JobError
from gaugeblock.formats.opening import Request
from gaugeblock.storage.memory import Value

Converted = TypeVar("Converted")
SUPPORTED = (
    "numbers; nested dicts, lists, tuples and dataclasses; NumPy arrays; pandas, polars and Arrow tables and series; "
    "xarray objects; and a Path or str that names a file"
)


class UnsupportedValueError(GaugeblockError, TypeError):
    """A value, or a part of one, that cannot be compared without losing some of it."""


class WrongShapeError(JobError):
    """The value is fine, but is not the table or the array that it is to be compared as."""

    def __init__(self, problem: str) -> None:
        super().__init__("schema-mismatch", problem)


def type_name(value: Any) -> str:
    package = type(value).__module__.partition(".")[0]
    return f"{package}.{type(value).__name__}".removeprefix("builtins.")


def value_of(request: Request, convert: Callable[[Any], Converted]) -> Converted:
    assert isinstance(request.source, Value)
    return request.source.converted(convert)
