"""An actual output in the form in which it would be stored as a reference."""

import gzip
import io
import json
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, cast

from gaugeblock.errors import GaugeblockError
from gaugeblock.formats import TEXT_TABLES, format_of
from gaugeblock.kinds.files.spec import FilesSpec
from gaugeblock.kinds.text.spec import Rewriting
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.names import listing
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.plan import AnyJob
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import Root, Source, join

_TEXT_FORMATS = (None, *TEXT_TABLES, "jsonl", "json", "yaml", "toml")


def why_not_a_copy(job: AnyJob) -> str | None:
    if why := job.spec.not_a_copy():
        return why
    if len(job.actual_names) != 1:
        return "its actual is not one file"
    if len({format_of(source, job.spec.read) for source in job.inputs}) > 1:
        return f"{job.actual} is in another format than its reference"
    return None


def stage_reference(job: AnyJob, candidates: Root) -> dict[str, Source]:
    """Write the job's new reference under `candidates`, and return the files by name."""
    reference, actual = job.reference, job.actual
    if not actual.is_folder():
        _write(job, candidates / reference.name)
        return {reference.name: candidates / reference.name}
    old, new = (
        {n: s for n, s in side.contents().items() if not job.spec.leaves_out(n)} for side in (reference, actual)
    )
    if gone := sorted(old.keys() - new.keys()):
        raise GaugeblockError(
            f"cannot accept {job.quantity}: accept deletes nothing, and {listing(gone)} would have to go"
        )
    if isinstance(job.spec, FilesSpec) and job.spec.mode == "names":
        new |= old  # their content was never compared, so it is not what has been reviewed
    staged = [copy(source, candidates / join(reference.name, name)) for name, source in new.items()]
    return {source.name: source for source in staged}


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
    spec, actual = job.spec, job.actual
    placeholders = (
        Placeholders(job.replacements, spec.replace_patterns) if isinstance(spec, Rewriting) else Placeholders({})
    )
    form = format_of(actual, spec.read)
    rewrites = bool(placeholders or getattr(spec, "redacted", None)) and form in _TEXT_FORMATS
    if not rewrites and target.codec == actual.codec:
        copy(actual, target)
        return
    with _storing(target) as stream, _packing(stream, target.codec) as packed, actual.open() as content:
        if not rewrites:
            shutil.copyfileobj(content, packed)
        elif isinstance(spec, TreeSpec) and form == "json":
            packed.write(_rewritten_json(job, spec, placeholders) or content.read())
        else:
            text = io.TextIOWrapper(packed, spec.read.encoding, newline="")
            text.writelines(map(placeholders.apply, io.TextIOWrapper(content, spec.read.encoding, newline="")))
            text.detach()


def _rewritten_json(job: AnyJob, spec: TreeSpec, placeholders: Placeholders) -> bytes | None:
    """None if nothing changes. JSON may escape a string, so it is rewritten as data and not as text."""
    from gaugeblock.formats.trees import read_tree
    from gaugeblock.kinds.tree.storing import as_reference

    actual = read_tree(job.actual, spec.read)
    old = read_tree(job.reference, spec.read) if spec.redacted and job.reference.exists() else None
    stored = json.dumps(as_reference(actual, old, placeholders, spec.redacted), indent=2)
    return None if stored == json.dumps(actual, indent=2) else f"{stored}\n".encode()
