"""Comparing the bytes of two files, or of all the files in two folders."""

from collections.abc import Iterable

from gaugeblock.errors import JobError
from gaugeblock.formats.inventory import Inventory
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.files.spec import FilesSpec
from gaugeblock.limits import MIB
from gaugeblock.run.job import Job
from gaugeblock.storage.source import Source

_LEFT_OUT = {"names": "the files' content", "prefix": "bytes past the shorter file"}


def compare(job: Job[FilesSpec], ledger: Ledger) -> None:
    spec, reference, actual = job.spec, job.reference, job.actual
    if reference.is_folder() != actual.is_folder():
        raise JobError("environment", f"of {reference} and {actual}, one is a folder and the other is not")
    expected, found = (side.contents() if side.is_folder() else {reference.name: side} for side in (reference, actual))
    ledger.row_noun = "file"
    ledger.accounts.take(_inventory(reference, expected), _inventory(actual, found))
    ignored = [name for name in sorted({*expected, *found}) if spec.leaves_out(name)]
    if ignored:
        ledger.accounts.excuse("file", ignored, "ignore")
        ledger.saw_content()
    if spec.mode in _LEFT_OUT:
        ledger.leave_out(_LEFT_OUT[spec.mode], f"mode: {spec.mode}")
    for name in sorted({*expected, *found}.difference(ignored)):
        if name not in found:
            ledger.rows_unpaired(missing=1)
            ledger.fail("id-mismatch", "missing from the actual", name)
            continue
        if name not in expected:
            ledger.rows_unpaired(extra=1)
            ledger.fail("id-mismatch", "only in the actual", name)
            continue
        ledger.rows_paired(1)
        ledger.accounts.compared("file", [name])
        if not found[name].exists():
            ledger.fail("id-mismatch", "a link to nothing in the actual", name)
        elif spec.mode == "names":
            ledger.count()
        elif expected[name].is_same_file(found[name]) and not job.against_itself:
            ledger.fail("nothing-compared", "this file is the reference itself", name)
        else:
            _compare_bytes(expected[name], found[name], name, spec.mode == "prefix", ledger)


def _inventory(side: Source, names: Iterable[str]) -> Inventory:
    inventory = Inventory(side)
    inventory.holds("file", names)
    return inventory


def _compare_bytes(reference: Source, actual: Source, name: str, is_prefix: bool, ledger: Ledger) -> None:
    """Two empty files are equal, and prove nothing."""
    with reference.open() as first, actual.open() as second:
        offset = 0
        while (ours := first.read(MIB)) == (theirs := second.read(MIB)) and ours:
            offset += len(ours)
    # `ours` and `theirs` are now the first blocks that differ, or both empty.
    if not (offset or ours or theirs):
        if is_prefix and not ledger.spec.allow_empty:
            ledger.fail("content-mismatch", "both files are empty, so they share no prefix", name)
        return
    ledger.count()
    shared = min(len(ours), len(theirs))
    shares_a_prefix = offset + shared > 0 and ours[:shared] == theirs[:shared]
    if ours == theirs or (is_prefix and shares_a_prefix):
        return
    if not offset and not theirs:
        ledger.lose(f"the content of {name}")
    elif ours.startswith(theirs):
        ledger.lose(f"the end of {name}")
    elif 2 * _length(actual) < _length(reference):
        ledger.lose(f"over half of {name}")
    ledger.fail("content-mismatch", _difference(ours, theirs, offset), name, values=1)


def _difference(ours: bytes, theirs: bytes, offset: int) -> str:
    """Of two unequal blocks that start at this offset in their files."""
    shared = min(len(ours), len(theirs))
    first = next((n for n in range(shared) if ours[n] != theirs[n]), None)
    if first is None:
        shorter = "reference" if len(ours) < len(theirs) else "actual"
        return f"the {shorter} ends first, after {offset + shared} bytes"
    are_whole_files = not offset and max(len(ours), len(theirs)) < MIB
    if are_whole_files and ours.replace(b"\r", b"") == theirs.replace(b"\r", b""):
        return f"the bytes differ from offset {first}, in line ends alone"
    return f"the bytes differ from offset {offset + first}"


def _length(file: Source) -> int:
    if not file.codec:
        return file.size()
    with file.open() as stream:
        return sum(map(len, iter(lambda: stream.read(MIB), b"")))
