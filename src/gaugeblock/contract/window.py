"""`window`: the stretch of a named axis, such as time, that is compared."""

from typing import Annotated, Any, Final, Literal

from pydantic import AfterValidator, BeforeValidator

from gaugeblock.contract.base import Name, Number

LAST: Final = "last"
Bounds = tuple[Number | None, Number | None]  # both are included, and None leaves that end open


def _has_a_known_form(stretch: Any) -> Any:
    if stretch != LAST and not (isinstance(stretch, list | tuple) and len(stretch) == 2):
        raise ValueError("a window is [LOW, HIGH], with null for an open end, or else 'last'")
    return stretch


def _is_in_order(bounds: Bounds) -> Bounds:
    low, high = bounds
    if low is not None and high is not None and low > high:
        raise ValueError(f"a window is [LOW, HIGH], and {low:g} is above {high:g}")
    return bounds


Stretch = Annotated[
    Annotated[Bounds, AfterValidator(_is_in_order)] | Literal["last"], BeforeValidator(_has_a_known_form)
]
Window = dict[Name, Stretch]
