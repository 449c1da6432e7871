"""Accepting one check of a test: its value or file becomes the reference, by the rules of `accept`."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gaugeblock.commands.match import Side, session_for, source_of, verdict_on
from gaugeblock.errors import GaugeblockError, JobError, describe
from gaugeblock.formats import format_by_content, format_of
from gaugeblock.formats.members import is_store, named_files
from gaugeblock.kinds import find_kind
from gaugeblock.kinds.sketch import Wishes
from gaugeblock.names import listing
from gaugeblock.placeholders import Placeholders, hide
from gaugeblock.provenance.loss import losses
from gaugeblock.result import Result
from gaugeblock.run.plan import AnyJob
from gaugeblock.storage.memory import Value
from gaugeblock.storage.source import PENDING, Root, Source

if TYPE_CHECKING:
    from gaugeblock.provenance.update import Update

_SECONDS_BETWEEN_TRIES = 0.01


class RefusedError(GaugeblockError):
    def __init__(self, problem: str, result: Result | None = None) -> None:
        super().__init__(problem)
        self.result = result  # the failure that shows why


def _job(reference: Path, actual: Side, wishes: Wishes) -> AnyJob:
    """Of the kind that suits the actual, since the reference may be missing, or of another."""
    job = session_for(actual, actual, wishes).parts[0].everything[0]
    job.reference_root, job.reference_name = source_of(reference)
    return job


def place_for(actual: Side, place: Path, wishes: Wishes) -> Path:
    """A file keeps its suffix. One that names other files gets a folder, so that no two checks share those."""
    if isinstance(actual, Value):
        return place
    if not os.path.exists(actual):
        remedy = "a str is a path, so to check a text, pass its splitlines()"
        raise GaugeblockError(f"there is no file {str(actual)[:200]!r}; {remedy}")
    source = source_of(actual)
    if (Root.at(actual) / "").is_folder() and not is_store(source):
        raise GaugeblockError(f"{actual} is a folder or an archive; check each of its files, with a name of its own")
    suffix = source.suffix + (actual.suffix.lower() if source.codec else "")
    folder = place.with_name(f"{place.name}.files")
    file = place.with_name(place.name + (suffix or ".file"))
    return folder / actual.name if folder.is_dir() or _names_others(source, wishes) else file


def _names_others(source: Source, wishes: Wishes) -> bool:
    try:
        form = format_of(source, wishes.reading()) or format_by_content(source)
        return form is not None and bool(named_files(source, wishes.reading(), form.shape))
    except (JobError, OSError):  # the comparison will say what is wrong with it
        return False


@contextmanager
def _updating(folder: Path) -> Iterator["Update"]:
    """xdist's workers take turns. The lock goes with the process that holds it, so the wait ends."""
    from gaugeblock.provenance.update import BusyError, updating

    with ExitStack() as stack:
        while True:
            try:
                update = stack.enter_context(updating(folder))
                break
            except BusyError:
                time.sleep(_SECONDS_BETWEEN_TRIES)
        yield update


def finish_interrupted(folder: Path) -> None:
    if os.path.lexists(os.path.join(folder, PENDING)):
        with _updating(folder):
            pass


def renew(
    home: Path, old: Path, reference: Path, actual: Side, wishes: Wishes, drift: Result | None, allow_loss: bool
) -> Result:
    """The pass against the new reference, which is somewhere in `home`.

    `drift` is the failure against the old one. That is at the same path, unless a variant gets its first own.
    """
    from gaugeblock.provenance.update import replace_one

    job = _job(reference, actual, wishes)
    if drift is not None and (why := job.spec.not_a_copy()):
        raise RefusedError(f"{why}; delete the reference to start again", drift)

    def tried(candidates: Root) -> tuple[dict[str, Source], Result]:
        staged = _stage(job, candidates / reference.name, wishes)
        trial = verdict_on(Path(candidates.path, reference.name), actual, wishes)
        if trial.result != "pass":
            hide(trial, {os.path.join(candidates.path, reference.name): "the new reference"})
            raise RefusedError("it would not pass afterwards", trial)
        if drift is not None and not allow_loss:
            _refuse_loss(drift, source_of(old), staged[reference.name], job)
        return staged, trial

    try:
        if _is_one_file(job):  # one rename is all or nothing, so xdist's workers need not take turns
            with tempfile.TemporaryDirectory(prefix="gaugeblock-") as scratch:
                _, trial = tried(Root(scratch))
                replace_one(Path(scratch, reference.name), reference)
            return trial
        with _updating(home) as update:
            staged, trial = tried(Root(os.fspath(update.scratch("reference"))))
            for name, source in staged.items():
                target = (reference.parent / name).relative_to(home).as_posix()
                os.replace(source.path, update.stage(target, source.is_folder()))
            update.commit()
    except RefusedError:
        raise
    except (GaugeblockError, OSError) as error:
        raise RefusedError(describe(error), drift) from None
    return trial


def _is_one_file(job: AnyJob) -> bool:
    return isinstance(job.actual, Value) or not (job.actual.is_folder() or job.named_files(job.actual))


def _refuse_loss(drift: Result, old: Source, new: Source, job: AnyJob) -> None:
    if lost := losses(drift, old, new, job.spec):
        remedy = "if that is intended, add --gaugeblock-allow-loss"
        raise RefusedError(f"it would lose {listing(lost)}; {remedy}", drift)


def _stage(job: AnyJob, target: Source, wishes: Wishes) -> dict[str, Source]:
    from gaugeblock.formats.values.storing import store
    from gaugeblock.provenance.candidates import stage_reference

    if not isinstance(job.actual, Value):
        return stage_reference(job, target.root)
    shape = find_kind(job.spec.kind).reads
    placeholders = Placeholders(job.replacements, wishes.keys.get("replace_patterns"))
    with open(target.path, "wb") as stream:
        try:
            store(job.actual, shape, placeholders, stream)
        except ValueError as error:  # such as an integer that is too long for Python to write
            raise RefusedError(f"the value cannot be stored ({str(error).partition(';')[0]})") from error
    return {target.name: target}
