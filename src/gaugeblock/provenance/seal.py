"""Making the provenance block."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gaugeblock.contract.load import Bundle
from gaugeblock.contract.rewrite import with_keys
from gaugeblock.errors import GaugeblockError
from gaugeblock.names import listing
from gaugeblock.provenance.digests import References, beside, digest, digests, name_from, record_of, set_figures
from gaugeblock.provenance.toolchain import local, read_stamp
from gaugeblock.provenance.update import Update
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import STAMP, Source
from gaugeblock.storage.variants import variant_folder

_UNSPELLABLE = re.compile(r"[\\\ud800-\udfff]")


class Sealing(NamedTuple):
    artifacts: dict[str, str]
    sets: dict[str, Any]
    records: dict[str | None, dict[str, Any]]  # by variant: `sources`, `toolchain` and `reason`
    added: list[str]
    changed: list[str]  # or dropped
    notes: list[str]

    @property
    def block(self) -> dict[str, Any]:
        records = {variant: _without_blanks(record) for variant, record in self.records.items()}
        rest = {"artifact_sets": self.sets, **records.pop(None), "variants": _without_blanks(records)}
        return {"artifacts": self.artifacts} | _without_blanks(rest)


def _without_blanks(mapping: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: value for key, value in mapping.items() if value}


def sealing(
    bundle: Bundle, staged: Mapping[str, Source], new_sources: Sequence[str] = (), refresh: bool = False
) -> Sealing:
    """The block for the references as they are, or will be with `staged` in place. `refresh` renews the sources'."""
    old, stored = bundle.provenance, References(bundle)
    root, sealed = stored.root, old.artifacts or {}
    references, absent = stored.compared()
    if absent and not staged:
        problem = f"no reference at {listing([str(root / path) for path in absent])}"
        raise GaugeblockError(f"{bundle.document.path}: {problem}; restore it, or create it with 'gaugeblock accept'")
    names = {name for name in sealed if name in staged or (root / name).exists()}
    names.update(stored.uncovered([*references, *staged]))
    refuse_unspellable(names)
    staged_files = {file.name: file for source in staged.values() for file in source.files()}
    staged_stores = tuple(f"{name}/" for name in staged if name not in staged_files)
    members = {}
    for name, each in old.artifact_sets.items():
        kept = [member for member in stored.members(each) if not member.startswith(staged_stores)]
        members[name] = {*kept, *filter(each.covers, staged_files)}
    new = {**staged_files, **staged}
    found = digests({name: new.get(name, root / name) for name in names.union(*members.values())})
    artifacts = {name: found[name].sha256 for name in sorted(names)}
    added = [name for name in artifacts if name not in sealed]
    changed = [name for name in sealed if artifacts.get(name) != sealed[name]]
    sets = {}
    for name, each in old.artifact_sets.items():
        if missing := [path for path in each.paths if not (root / path).exists()]:
            raise GaugeblockError(f"{bundle.document.path}: the artifact set {name!r} lacks {listing(missing)}")
        figures = set_figures(members[name], found)
        sets[name] = each.model_dump(exclude_none=True) | figures
        if each.tree_sha256 is None:
            added.append(name)
        if any(getattr(each, key) not in (None, value) for key, value in figures.items()):
            changed.append(name)
    record = record_of(bundle, bundle.variant)
    # A variant's references come from the same sources as the others, as those were at another time.
    wanted = [*(name_from(bundle.folder, path) for path in new_sources), *(old.sources if staged else ())]
    sources = dict(_sources(bundle, dict.fromkeys(wanted) | record.sources, refresh))
    added += [path for path in sources if record.sources.get(path) is None]
    records = {variant: record_of(bundle, variant).model_dump() for variant in (*bundle.by_variant, *old.variants)}
    records[bundle.variant]["sources"] = sources
    return Sealing(artifacts, sets, records, added, changed, stored.for_want_of_a_library())


def refuse_unspellable(names: Iterable[str]) -> None:
    """A contract is UTF-8, and takes a backslash for a separator of folders."""
    if odd := sorted(name for name in names if _UNSPELLABLE.search(name)):
        raise GaugeblockError(
            f"a contract cannot name {listing(odd)}: a file's name must be UTF-8, with no backslash; rename it"
        )


def _sources(bundle: Bundle, sources: Mapping[str, str | None], refresh: bool) -> Iterator[tuple[str, str | None]]:
    """A source that has changed keeps its old digest, which is what will explain a failure."""
    for path, recorded in sources.items():
        source = beside(bundle, path)
        yield path, digest(source).sha256 if recorded is None or (refresh and source.exists()) else recorded


def stage_contract(update: Update, bundle: Bundle, block: dict[str, Any], changed: bool) -> bool:
    """False if the contract already says this."""
    document = bundle.document
    content = with_keys(document, bundle.dialect.sealed_keys(document, block, changed))
    if content != document.content:
        with durable(update.stage(document.path.name)) as stream:
            stream.write(content)
    return content != document.content


def sealed_block(bundle: Bundle, reason: str | None, sources: Sequence[str], made_here: bool) -> Sealing:
    made = sealing(bundle, {}, sources, refresh=reason is not None)
    if made.changed and reason is None:
        problem = f"the digest of {listing(made.changed)} would be changed or dropped"
        raise GaugeblockError(f"{bundle.document.path}: {problem}; if that is intended, say why with --reason")
    record = made.records[bundle.variant]
    outdated = {_owner(name, made.records) for name in made.changed}
    if any(
        old not in (None, record["sources"][path]) for path, old in record_of(bundle, bundle.variant).sources.items()
    ):
        outdated.add(bundle.variant)
    for variant in outdated:
        made.records[variant] |= {"toolchain": {}, "reason": reason}  # the recorded one made the old references
    stamp, plain = bundle.reference_root / STAMP, made.records[None]
    if bundle.provenance.artifacts is None and not plain["toolchain"] and (bundle.variant or not made_here):
        plain["toolchain"] = read_stamp(stamp) if stamp.exists() else {}
    if made_here:
        record["toolchain"] = local()
    if reason is not None:
        record["reason"] = reason
    for variant in made.records.keys() - bundle.by_variant.keys():
        if not any(_owner(name, [variant]) for name in made.artifacts):
            del made.records[variant]  # neither declared nor holding a file any more
    return made


def _owner(name: str, variants: Iterable[str | None]) -> str | None:
    return next((variant for variant in variants if variant and name.startswith(variant_folder(variant) + "/")), None)
