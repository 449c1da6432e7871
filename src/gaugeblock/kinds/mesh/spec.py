from typing import Literal, Self

from pydantic import model_validator

from gaugeblock.contract.base import Amount, Names
from gaugeblock.contract.comparison import Comparison
from gaugeblock.contract.window import Window
from gaugeblock.judge.forms import EXACT, Tolerance

TIME = "time"
_WIDEST_SCATTER = 1e-4  # of the places and times of runs that are still the same run


class MeshSpec(Comparison):
    """A mesh with its fields: VTK's formats, XDMF or Exodus."""

    reads_on_threads = True
    ignore_key = "ignore"
    _is_calibrating: bool = False

    variables: Names | None = None
    ignore: Names = []
    point_tolerance: Amount | None = None
    unused_points: Literal["compare", "ignore"] = "compare"
    key_tolerances: dict[str, Tolerance] = {}
    window: Window = {}

    @model_validator(mode="after")
    def _only_time_is_a_key(self) -> Self:
        for key, names in (("key_tolerances", self.key_tolerances), ("window", self.window)):
            if others := names.keys() - {TIME}:
                raise ValueError(f"{key!r} names {min(others)!r}, and the steps of a mesh have only a {TIME!r}")
        for tolerance in self.key_tolerances.values():
            tolerance.require_plain("key_tolerances")
        return self

    @property
    def pairing_tolerance(self) -> Tolerance:
        """What places and times pair under, where no key of their own is given."""
        if self._is_calibrating:
            return Tolerance(relative=_WIDEST_SCATTER)
        general = self.tolerance or EXACT
        return Tolerance.model_construct(**general.model_dump(exclude={"period", "up_to_sign"}))

    def for_calibrating(self) -> Self:
        spec = super().for_calibrating()
        spec._is_calibrating = True
        return spec

    def declared_names(self) -> dict[str, list[str]]:
        return super().declared_names() | {"ignore": self.ignore, "variables": self.variables or []}
