"""An actual output in the form in which it would be stored as a reference."""

import gzip
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, cast

from gaugeblock.errors import GaugeblockError
from gaugeblock.formats import format_of
from gaugeblock.formats.members import is_store, resolve
from gaugeblock.kinds import find_kind
from gaugeblock.names import listing
from gaugeblock.run.plan import AnyJob
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import Root, Source, join


def why_not_a_copy(job: AnyJob) -> str | None:
    if why := job.spec.not_a_copy():
        return why
    if len(job.actual_names) != 1:
        return "its actual is not one file"
    if format_of(job.reference, job.spec.read) is not format_of(job.actual, job.spec.read):
        return f"{job.actual} is in another format than its reference"
    return None


def stage_reference(job: AnyJob, candidates: Root) -> dict[str, Source]:
    """Write the job's new reference under `candidates`, and return the files by name."""
    reference, actual = job.reference, job.actual
    target = candidates / reference.name
    if find_kind(job.spec.kind).reads and is_store(actual):
        for name, member in actual.contents().items():
            copy(member, target.child(name))
        return {target.name: target}
    if not actual.is_folder():
        _write(job, target)
        return {target.name: target, **_stage_named_files(job, target)}
    old, new = (
        {n: s for n, s in side.contents().items() if not job.spec.leaves_out(n)} for side in (reference, actual)
    )
    if gone := sorted(old.keys() - new.keys()):
        raise GaugeblockError(
            f"cannot accept {job.quantity}: accept deletes nothing, and {listing(gone)} would have to go"
        )
    if not job.spec.compares_content():
        new |= old  # their content was never compared, so it is not what has been reviewed
    staged = [copy(source, candidates / join(reference.name, name)) for name, source in new.items()]
    return {source.name: source for source in staged}


def _stage_named_files(job: AnyJob, target: Source) -> dict[str, Source]:
    """Each keeps its place beside the file that names it."""
    folder = posixpath.dirname(job.actual.name) or "."
    places = {source: resolve(target, posixpath.relpath(source.name, folder)) for source in job.named_files(job.actual)}
    return {place.name: copy(source, place) for source, place in places.items()}


def copy(source: Source, target: Source) -> Source:
    with source.open_stored() as content, _storing(target) as stream:
        shutil.copyfileobj(content, stream)
    return target


def _storing(target: Source) -> AbstractContextManager[IO[bytes]]:
    Path(target.path).parent.mkdir(parents=True, exist_ok=True)
    return durable(Path(target.path))


@contextmanager
def _packing(stream: IO[bytes], codec: str | None) -> Iterator[IO[bytes]]:
    if codec is None:
        yield stream
    elif codec == "gzip":
        with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed:
            yield cast(IO[bytes], packed)
    else:
        import pyarrow

        # Arrow closes the stream that it is given, and ours has yet to be synced.
        with (
            open(stream.fileno(), "wb", buffering=0, closefd=False) as twin,
            pyarrow.CompressedOutputStream(twin, codec) as packed,
        ):
            yield packed


def _write(job: AnyJob, target: Source) -> None:
    kind, actual = find_kind(job.spec.kind), job.actual
    rewritten = kind.function("rewrite")(job) if kind.rewrite else None
    if rewritten is None and target.codec == actual.codec:
        copy(actual, target)
        return
    with _storing(target) as stream, _packing(stream, target.codec) as packed:
        if rewritten is None:
            with actual.open() as content:
                shutil.copyfileobj(content, packed)
        else:
            for data in rewritten:
                packed.write(data)
