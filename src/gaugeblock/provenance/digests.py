"""SHA-256 of files and of sets of files, and the references that a contract names."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.contract.load import Bundle
from gaugeblock.contract.model import ArtifactSet, Making
from gaugeblock.errors import GaugeblockError, JobError
from gaugeblock.formats.members import is_store, named_files
from gaugeblock.kinds import find_kind
from gaugeblock.limits import MIB
from gaugeblock.names import is_glob, listing
from gaugeblock.run.execute.batches import cores
from gaugeblock.run.globs import Glob
from gaugeblock.storage.source import Root, Source
from gaugeblock.storage.variants import as_stored, variant_folder

_WORTH_A_THREAD = MIB


class Digest(NamedTuple):
    sha256: str
    size: int


def digest(source: Source) -> Digest:
    """A store, which is a folder, has the digest of its files as a set."""
    import hashlib

    if source.is_folder():
        members = digests(source.contents())
        return Digest(str(set_figures(members, members)["tree_sha256"]), sum(each.size for each in members.values()))
    hasher, size = hashlib.sha256(), 0
    with source.open_stored() as stream:
        while block := stream.read(MIB // 4):
            hasher.update(block)
            size += len(block)
    return Digest(hasher.hexdigest(), size)


def digests(sources: Mapping[str, Source]) -> dict[str, Digest]:
    """Large files are hashed on threads; for small ones, handing them over would cost more than hashing."""
    large = [name for name, source in sources.items() if not source.is_folder() and source.size() > _WORTH_A_THREAD]
    found: dict[str, Digest] = {}
    if len(large) > 1:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(cores()) as pool:
            found.update(zip(large, pool.map(digest, [sources[name] for name in large]), strict=True))
    return {name: found.get(name) or digest(source) for name, source in sources.items()}


def differs_in_line_ends(source: Source, expected: str) -> bool:
    """Whether the file would have the expected digest with the other kind of line end."""
    import hashlib

    if source.is_folder():
        return False
    unix, windows = hashlib.sha256(), hashlib.sha256()
    with source.open_stored() as stream:
        while block := stream.read(MIB):
            block = (block + stream.read(1) if block.endswith(b"\r") else block).replace(b"\r\n", b"\n")
            unix.update(block)
            windows.update(block.replace(b"\n", b"\r\n"))
    return expected in (unix.hexdigest(), windows.hexdigest())


def set_figures(members: Iterable[str], known: Mapping[str, Digest]) -> dict[str, str | int]:
    import hashlib

    names = sorted(members)
    manifest = "".join(f"{known[name].sha256}  {known[name].size}  {name}\n" for name in names)
    return {
        "tree_sha256": hashlib.sha256(manifest.encode(errors="surrogateescape")).hexdigest(),
        "file_count": len(names),
        "byte_count": sum(known[name].size for name in names),
    }


class References:
    """The files under a bundle's reference root. The contract is never one of them: it cannot hold its own digest."""

    def __init__(self, bundle: Bundle, root: Root | None = None) -> None:
        self.root = root or bundle.reference_root
        self._bundle = bundle
        self._own = set(bundle.shared_among_references)
        if self.root.inside is None and bundle.contract.reference_root in (None, "."):
            self._own.add(bundle.document.path.name)
        self.unopened: dict[str, JobError] = {}  # files that may name others, with why that cannot be told
        self.lacking: dict[str, None] = {}  # files that others name, and that do not exist

    def members(self, artifact_set: ArtifactSet) -> list[str]:
        files = (source for path in artifact_set.paths for source in (self.root / path).files())
        return [source.name for source in files if source.name not in self._own]

    def named(self, spec: Comparison, path: str, view: Root | None = None) -> list[str] | None:
        """The stored files that one of a comparison's paths or globs stands for; None if there is nothing there."""
        view = view or self._bundle.view(self.root, self._bundle.variant)
        source, shape = view / path, find_kind(spec.kind).reads
        if source.is_folder() and not (shape and is_store(source)):
            files = [each for name, each in source.contents().items() if not spec.leaves_out(name)]
        elif source.exists():
            files = [source]
        else:
            matched = Glob(spec, path).matches(view) if is_glob(path) else []
            if not matched:
                return None
            files = [view / each.name for each in matched if not each.is_excluded]
        for file in list(files):
            for other in self._named_by(file, spec):
                if other.exists():
                    files.append(other)
                else:
                    self.lacking[as_stored(other).name] = None
        return [name for file in files if (name := as_stored(file).name) not in self._own]

    def _named_by(self, source: Source, spec: Comparison) -> list[Source]:
        """A file that cannot be opened here still has a digest, and comparing it will say what is wrong."""
        try:
            return named_files(source, spec.reference_reading, find_kind(spec.kind).reads)
        except JobError as error:
            if error.__cause__ is None:
                raise
            self.unopened[as_stored(source).name] = error
            return []

    def for_want_of_a_library(self) -> list[str]:
        """A note, if the files that some references name could not be listed on this machine."""
        errors = {name: error for name, error in self.unopened.items() if isinstance(error.__cause__, ImportError)}
        if not errors:
            return []
        return [f"whether {listing(errors, 3)} names other files is unchecked: {next(iter(errors.values()))}"]

    def compared(self) -> tuple[list[str], list[str]]:
        """The files that the comparisons read under any variant, and the paths or globs that name none."""
        found: dict[str, None] = {}
        absent: dict[str, None] = {}
        plain = self._bundle.by_variant[None]
        for variant, comparisons in self._bundle.by_variant.items():
            view = self._bundle.view(self.root, variant)
            sees_the_same = variant is not None and not (self.root / variant_folder(variant)).exists()
            for name, spec in comparisons.items():
                if sees_the_same and spec is plain.get(name):
                    continue
                is_always_skipped = spec.skip is not None and not (spec.skip.if_env or spec.skip.unless_env)
                for path in spec.reference_names():
                    if (names := self.named(spec, path, view)) is not None:
                        found.update(dict.fromkeys(names))
                    elif not is_always_skipped:
                        absent[path] = None
        return list(found), list(absent)

    def uncovered(self, names: Iterable[str]) -> list[str]:
        provenance = self._bundle.provenance
        sets = provenance.artifact_sets.values()
        return [n for n in names if n not in (provenance.artifacts or {}) and not any(each.covers(n) for each in sets)]


def record_of(bundle: Bundle, variant: str | None) -> Making:
    """What made a variant's own references, or with None, the others."""
    provenance = bundle.provenance
    if variant is None:
        return Making.model_construct(None, **{key: getattr(provenance, key) for key in Making.model_fields})
    return provenance.variants.get(variant) or Making.model_construct()


def beside(bundle: Bundle, path: str) -> Source:
    """A file named from the contract's folder, which may lie outside it."""
    return Root(os.fspath(bundle.folder)) / path


def name_from(folder: Path, path: str) -> str:
    try:
        name = os.path.relpath(path, folder)
        if os.path.realpath(folder / name) != os.path.realpath(path):  # after a link, `..` leads elsewhere
            name = os.path.relpath(os.path.realpath(path), os.path.realpath(folder))
        return Path(name).as_posix()
    except ValueError as error:
        raise GaugeblockError(f"{path} is on another drive than {folder}, so no relative path names it") from error
