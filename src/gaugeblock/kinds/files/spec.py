from typing import Literal

from gaugeblock.contract.base import Names
from gaugeblock.contract.comparison import Comparison
from gaugeblock.names import CONTRACT_NAMES, path_matches


class FilesSpec(Comparison):
    """The bytes of a file, or of every file in a folder."""

    can_be_calibrated = False

    mode: Literal["bytes", "prefix", "names"] = "bytes"
    ignore: Names = []

    def leaves_out(self, name: str) -> bool:
        is_the_contract = self.reference == "." and name in CONTRACT_NAMES
        return is_the_contract or any(path_matches(glob, name) for glob in self.ignore)

    def compares_content(self) -> bool:
        return self.mode != "names"

    def not_a_copy(self) -> str | None:
        return "only a common prefix is compared" if self.mode == "prefix" else super().not_a_copy()
