"""The `files` kind: bytes, or names alone."""

from gaugeblock.errors import JobError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.files.spec import FilesSpec
from gaugeblock.limits import MIB
from gaugeblock.names import listing
from gaugeblock.run.job import Job
from gaugeblock.storage.source import Source


def compare(job: Job[FilesSpec], ledger: Ledger) -> None:
    spec, reference, actual = job.spec, job.reference, job.actual
    if reference.is_folder() != actual.is_folder():
        raise JobError("environment", f"of {reference} and {actual}, one is a folder and the other is not")
    expected, found = (side.contents() if side.is_folder() else {reference.name: side} for side in (reference, actual))
    if ignored := [name for name in sorted({*expected, *found}) if spec.leaves_out(name)]:
        ledger.leave_out(listing(ignored), "ignore")
        ledger.has_content = True
    if spec.mode != "bytes":
        ledger.leave_out(
            "the files' content" if spec.mode == "names" else "bytes past the shorter file", f"mode: {spec.mode}"
        )
    for name in sorted({*expected, *found}.difference(ignored)):
        if name not in found or name not in expected:
            ledger.missing_rows += name in expected
            ledger.extra_rows += name in found
            ledger.fail("id-mismatch", "missing from the actual" if name in expected else "only in the actual", name)
            continue
        ledger.compared_rows += 1
        if not found[name].exists():
            ledger.fail("id-mismatch", "a link to nothing in the actual", name)
        elif spec.mode == "names":
            ledger.count()
        elif expected[name].is_same_file(found[name]) and not job.against_itself:
            ledger.fail("nothing-compared", "this file is the reference itself", name)
        else:
            _compare_bytes(expected[name], found[name], name, spec.mode == "prefix", ledger)


def _compare_bytes(reference: Source, actual: Source, name: str, is_prefix: bool, ledger: Ledger) -> None:
    """Two empty files are equal, and prove nothing."""
    with reference.open() as first, actual.open() as second:
        offset = 0
        while (ours := first.read(MIB)) == (theirs := second.read(MIB)) and ours:
            offset += len(ours)
    shared = min(len(ours), len(theirs))
    ledger.count(bool(offset or ours or theirs))
    if is_prefix and not (offset or ours or theirs or ledger.spec.allow_empty):
        ledger.fail("content-mismatch", "both files are empty, so they share no prefix", name)
    if ours == theirs:
        return
    if ours[:shared] != theirs[:shared]:
        problem = f"the bytes differ from offset {offset + next(n for n in range(shared) if ours[n] != theirs[n])}"
        if not offset and max(len(ours), len(theirs)) < MIB and ours.replace(b"\r", b"") == theirs.replace(b"\r", b""):
            problem += ", in line ends alone"
    elif is_prefix and offset + shared:
        return
    else:
        problem = (
            f"the {'reference' if len(ours) < len(theirs) else 'actual'} ends first, after {offset + shared} bytes"
        )
    ledger.lost += [f"the content of {name}"] * (not offset and not theirs)
    ledger.fail("content-mismatch", problem, name, values=1)
