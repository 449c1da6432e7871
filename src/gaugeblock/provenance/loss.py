"""What would be lost if an actual took its reference's place."""

from contextlib import suppress

from gaugeblock.contract.base import Read
from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import JobError
from gaugeblock.names import counted
from gaugeblock.result import Result
from gaugeblock.storage.source import Source


def losses_found(result: Result) -> list[str]:
    """Those that the comparison saw."""
    rows = [counted(result.missing_rows, "row")] if result.missing_rows else []
    return [*rows, *result.lost]


def losses(result: Result, old: Source, new: Source, spec: Comparison) -> list[str]:
    """Also in what was not compared. Replacing the reference needs the user's consent unless this is empty."""
    lost = losses_found(result)
    if not all(side.exists() and not side.is_folder() for side in (old, new)):
        return lost
    if result.unchecked and 2 * new.size() < old.size():
        lost.append("over half of a file that is only partly compared")
    if spec.read.start and spec.read.occurrence not in (None, "all"):
        with suppress(JobError):  # the comparison has told what is wrong with such a file
            fewer = _parts(old, spec.read) - _parts(new, spec.read)
            if fewer > 0:
                lost.append(f"{counted(fewer, 'part')} that 'read.occurrence' passes over")
    return lost


def _parts(file: Source, read: Read) -> int:
    from gaugeblock.formats.lines import Text
    from gaugeblock.formats.window import count_parts

    return count_parts(Text(file, Read(encoding=read.encoding)).blocks(), read)
