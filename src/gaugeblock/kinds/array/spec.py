from gaugeblock.contract.base import Name, Names
from gaugeblock.contract.comparison import Comparison


class ArraySpec(Comparison):
    """npy, npz, HDF5, NetCDF, Exodus or a VTK mesh."""

    takes_parts = True

    variables: Names | None = None
    ignore: Names = []
    attributes: Names = []
    rename: dict[str, Name] = {}

    def declared_names(self) -> dict[str, list[str]]:
        return super().declared_names() | {"ignore": self.ignore, "attributes": self.attributes}
