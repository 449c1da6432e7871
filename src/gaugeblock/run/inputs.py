"""Whether a path is an input of a run, so that no report takes its place."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from gaugeblock import limits
from gaugeblock.contract.extends import extended_paths
from gaugeblock.contract.load import Bundle
from gaugeblock.names import path_matches
from gaugeblock.run.options import Options
from gaugeblock.run.part import Part
from gaugeblock.run.plan import AnyJob, roots
from gaugeblock.storage.reports import is_report
from gaugeblock.storage.source import STAMP, Root, Source
from gaugeblock.storage.variants import variant_folder

_COMMENT = re.compile(r"(?<!\S)# .*")
_WORD = re.compile(r"[^\s\"',:{}]+")


def is_read_by(path: str, parts: Sequence[Part], invalid: Sequence[Path], options: Options) -> bool:
    """`invalid` are the run's contracts that did not load."""
    target = os.path.realpath(path)
    given = list(filter(None, (options.actual_root, options.reference_root)))
    folders = [str(contract.parent) for contract in invalid]
    for part in parts:
        reference_root, actual_root = roots(part.bundle, options)
        folders.append(str(part.bundle.folder))
        if part.has_globs:  # else the root may be just the folder of one file
            folders.append(reference_root.path)
        if any(not job.actual_names for job in part.everything):  # such a job may read anything there
            folders.append(actual_root.path)
    if _is_someones_file(target, folders):
        return True
    if os.path.exists(target) and any(may_be_named(target, contract, given) for contract in invalid):
        return True
    return any(_is_input(target, part.bundle, options, part.everything) for part in parts)


def _is_input(target: str, bundle: Bundle, options: Options, jobs: Sequence[AnyJob]) -> bool:
    """`target` is a real path. True also where a file written there would become an input."""
    reference_root, actual_root = roots(bundle, options)
    stored_roots = dict.fromkeys([bundle.reference_root, Root(*reference_root)])
    # Any file in a variant's folder may stand in for a reference.
    if any(
        _name_under((root / variant_folder(name)).path, target) for root in stored_roots for name in bundle.variants
    ):
        return True
    sources = [*_beside(bundle), *(root / name for root in stored_roots for name in _stored_names(bundle))]
    sources += [source for job in jobs for source in job.inputs]
    if not os.path.exists(target):
        folders = (source for source in sources if os.path.isdir(source.path))
        references = (root / name for root in stored_roots for name in _reference_names(bundle))
        return any(_name_under(each.path, target) for each in folders) or any(
            os.path.realpath(each.path) == target for each in references
        )
    sources += [root / STAMP for root in (*stored_roots, actual_root)]
    if any(_is_within(target, source.path) for source in sources):
        return True
    # These need no plan, so they hold for a comparison that could not be planned as well.
    actual_names = [name for job in jobs if not job.inputs for name in job.spec.actual or [job.spec.reference or ""]]
    if any(_covers(root, _reference_names(bundle), target) for root in stored_roots):
        return True
    if _covers(actual_root, actual_names, target):
        return True
    if is_report(target) or not any(_name_under(root.path, target) for root in (*stored_roots, actual_root)):
        return False
    named = (source for job in jobs for source in job.files_named_by_inputs())
    return any(_is_within(target, source.path) for source in named)


def _is_someones_file(target: str, folders: Iterable[str]) -> bool:
    """A file among references that is no report may be the reference of a comparison outside this run."""
    is_below = any(_name_under(folder, target) for folder in folders)
    return is_below and os.path.isfile(target) and os.path.getsize(target) > 0 and not is_report(target)


def may_be_named(target: str, contract: Path, folders: Iterable[str]) -> bool:
    """For a contract that does not load: whether any word in it, taken as a path or a glob, could mean this file."""
    shared = extended_paths(contract) if contract.is_file() else []
    if any(_is_same_file(target, str(path)) for path in shared):
        return True
    names = list(filter(None, (_name_under(folder, target) for folder in (str(contract.parent), *folders))))
    if not names or not contract.is_file():
        return False
    text = "\n".join(_text_of(path) for path in (contract, *shared) if path.is_file())
    words = _WORD.findall(_COMMENT.sub("", text))
    compares_everything = any(
        word == "." and key.startswith(("reference", "actual")) and key != "reference_root"
        for key, word in pairwise(words)
    )
    file_name = os.path.basename(target)
    if compares_everything or (file_name in text and not _WORD.fullmatch(file_name)):
        return True
    globs = {f"/{spelled.removeprefix('./')}" for word in words for spelled in (word, word.strip("[]"))} - {"/"}
    for name in names:  # it grows: in a folder of contracts, each one's files are below its own folder's name
        first, _, rest = name.partition("/")
        if rest and first in contract.parent.parts:
            names.append(rest)
    return any(path_matches(glob, name) for glob in globs for name in names)


def _text_of(contract: Path) -> str:
    with contract.open("rb") as stream:
        return stream.read(limits.CONTRACT_BYTES).decode(errors="replace")


def _beside(bundle: Bundle) -> Iterator[Source]:
    names = [bundle.document.path.name, *bundle.provenance.sources]
    names += [os.path.abspath(document.path) for document in bundle.shared]
    if required := bundle.contract.requires:
        names += [*required.files, *required.sources]
    return (Root(str(bundle.folder)) / name for name in names)


def _stored_names(bundle: Bundle) -> Iterator[str]:
    yield from bundle.provenance.artifacts or {}
    yield from (name for each in bundle.provenance.artifact_sets.values() for name in each.paths)


def _reference_names(bundle: Bundle) -> list[str]:
    specs = (spec for comparisons in (bundle.comparisons, *bundle.by_variant.values()) for spec in comparisons.values())
    return list(dict.fromkeys(name for spec in specs for name in spec.reference_names()))


def _name_under(folder: str, target: str) -> str | None:
    prefix = os.path.join(os.path.realpath(folder), "")
    return target[len(prefix) :].replace(os.sep, "/") if target.startswith(prefix) else None


def _covers(root: Root, globs: Iterable[str], target: str) -> bool:
    name = _name_under(root.path, target)
    return any(_is_same_file(target, (root / glob).path) or (name and path_matches(f"/{glob}", name)) for glob in globs)


def _is_same_file(target: str, path: str) -> bool:
    return os.path.exists(path) and os.path.samefile(target, path)


def _is_within(target: str, path: str) -> bool:
    return _name_under(path, target) is not None if os.path.isdir(path) else _is_same_file(target, path)
