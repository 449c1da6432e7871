"""What would be lost if an actual took its reference's place."""

from gaugeblock.names import counted
from gaugeblock.result import Result


def losses(result: Result, sizes: tuple[int, int] | None = None) -> list[str]:
    """Replacing the reference needs the user's consent unless this is empty.

    `sizes` are the bytes of the old reference and of the new one, where both are single files.
    """
    lost = list(result.lost)
    if result.missing_rows:
        lost.insert(0, counted(result.missing_rows, "row"))
    if result.unchecked and sizes is not None and 2 * sizes[1] < sizes[0]:
        lost.append("over half of a file that is only partly compared")
    return lost
