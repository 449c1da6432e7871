"""On a failure: what has moved since the references were made, likeliest cause first. None of it causes a failure."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from gaugeblock.contract.load import Bundle
from gaugeblock.contract.model import Making
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.names import listing
from gaugeblock.provenance.digests import beside, differs_in_line_ends, digest, record_of
from gaugeblock.run.options import Options, as_words
from gaugeblock.run.plan import AnyJob, roots
from gaugeblock.shell import command_line
from gaugeblock.storage.source import Root, Source
from gaugeblock.storage.variants import is_stand_in, variant_folder

# Compilers and the tools that a user named come before all of these.
_LESS_LIKELY = ("numpy", "machine", "platform", "python", "python_implementation", "gaugeblock")


def what_moved(bundle: Bundle, options: Options, failed: Sequence[AnyJob]) -> list[str]:
    """`failed` are the bundle's failing jobs. Only the record of the references that they read has a say."""
    variant = bundle.variant
    reads_stand_in = {_reads_stand_in(job) for job in failed} if variant and failed else {False}
    lines = _told(bundle, options, record_of(bundle, None)) if False in reads_stand_in else []
    if variant and True in reads_stand_in:
        lines += [f"{variant_folder(variant)}: {line}" for line in _told(bundle, options, record_of(bundle, variant))]
    return [f"{bundle.prefix}: {line}" if bundle.prefix else line for line in lines]


def _reads_stand_in(job: AnyJob) -> bool:
    if job.reference_name is None:
        return False
    try:
        return any(map(is_stand_in, [*job.reference.files(), *job.files_named_by_inputs()]))
    except (GaugeblockError, OSError):
        return False


def _told(bundle: Bundle, options: Options, record: Making) -> list[str]:
    if not record.sources and not record.toolchain:
        is_sealed = bundle.contract.provenance is not None
        return ["no source or toolchain is recorded, so nothing is known to have moved"] if is_sealed else []
    try:
        return _moved(bundle, options, record)
    except (GaugeblockError, OSError) as error:
        return [f"cannot tell what moved: {describe(error)}"]


def _moved(bundle: Bundle, options: Options, record: Making) -> list[str]:
    from gaugeblock.provenance.toolchain import toolchain_of

    recorded = record.toolchain
    moved = list(_moved_sources(bundle, record.sources, roots(bundle, options)[1]))
    if not recorded:
        return [*(moved or ["nothing moved: the sources are as recorded"]), "no toolchain is recorded to compare with"]
    current, whose = toolchain_of(options.actual_root, bundle.prefix)
    for key in sorted(recorded, key=lambda key: _LESS_LIKELY.index(key) if key in _LESS_LIKELY else -1):
        if key in current and current[key] != recorded[key]:
            moved.append(f"{key} changed: {recorded[key] or 'none'} -> {current[key] or 'none'}")
    unknown = [key for key in recorded if key not in current]
    what = "the sources and the toolchain are" if record.sources else "the toolchain is"
    gaps = f", which does not tell {listing(unknown)}" if unknown else ""
    return [*(moved or [f"nothing moved: {what} as recorded"]), f"compared with {whose}{gaps}"]


def _moved_sources(bundle: Bundle, sources: Mapping[str, str | None], actual_root: Root) -> Iterator[str]:
    @cache
    def everywhere() -> dict[str, Source]:
        searched = (Root(os.fspath(bundle.folder)), actual_root)
        return {name.rpartition("/")[2]: root / name for root in searched for name in root.files(depth=4)}

    not_found = []
    for path, recorded in sources.items():
        source: Source | None = beside(bundle, path)
        if bundle.dialect.names_sources_loosely:
            places = (actual_root / path, beside(bundle, path))
            source = next((each for each in places if each.exists()), None) or everywhere().get(path)
        if source is None or not source.exists():
            not_found.append(path)
        elif recorded and digest(source).sha256 != recorded:
            how = ", in its line ends alone" if differs_in_line_ends(source, recorded) else ""
            yield f"the source changed: {path}{how}"
    if not_found:
        yield f"sources not found: {listing(not_found)}"


def how_to_accept(bundle: Bundle, metadata: str, options: Options) -> str | None:
    dialect = bundle.dialect
    if options.reference_root is not None or (dialect.cannot_be_sealed and not dialect.changed_by):
        return None
    if options.variant and not bundle.variant:
        return None  # accept would refuse: the references are those of every platform
    words = ["accept", *options.as_arguments(metadata, for_verify=False)]
    if dialect.changed_by:
        actual_root = roots(bundle, options)[1]
        words = [
            dialect.changed_by,
            *as_words("--metadata", bundle.document.path),
            *as_words("--actual-root", actual_root),
        ]
    return f"if the change is intended: {command_line(['gaugeblock', *words])} --reason TEXT"
