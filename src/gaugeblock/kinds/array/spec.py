from typing import Self

from gaugeblock.contract.base import Name, Names
from gaugeblock.contract.comparison import Comparison
from gaugeblock.contract.window import Window


class ArraySpec(Comparison):
    """npy, npz, HDF5, NetCDF or Zarr."""

    takes_parts = reads_on_threads = True
    ignore_key = "ignore"

    variables: Names | None = None
    ignore: Names = []
    attributes: Names = []
    rename: dict[str, Name] = {}
    window: Window = {}

    def against_itself(self) -> Self:
        return super().against_itself().model_copy(update={"rename": {}})

    def declared_names(self) -> dict[str, list[str]]:
        return super().declared_names() | {
            "ignore": self.ignore,
            "attributes": self.attributes,
            "variables": self.variables or [],
        }
