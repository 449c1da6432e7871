"""`accept`: making the actual output the reference, once it is certain that it would then pass."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from gaugeblock.contract.load import Bundle
from gaugeblock.errors import GaugeblockError
from gaugeblock.names import counted, listing
from gaugeblock.provenance.candidates import copy, stage_reference, why_not_a_copy
from gaugeblock.provenance.check import digest_findings
from gaugeblock.provenance.digests import References, digest, name_from, record_of
from gaugeblock.provenance.loss import losses
from gaugeblock.provenance.seal import sealing, stage_contract
from gaugeblock.provenance.toolchain import toolchain_of
from gaugeblock.provenance.update import Update, updating
from gaugeblock.result import Report, Result
from gaugeblock.run.execute.one import run_job
from gaugeblock.run.options import Options
from gaugeblock.run.part import Part
from gaugeblock.run.plan import AnyJob
from gaugeblock.run.session import Session
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import Root, Source, join, prefix_of
from gaugeblock.storage.variants import as_stored, is_stand_in, variant_folder

Drift = list[tuple[AnyJob, Result]]
_UNMENDABLE = ("missing-generated-output", "upstream-contract")


def accept(
    metadata: str,
    options: Options,
    reason: str,
    allow_loss: bool,
    show: Callable[[Report], None],
    agree: Callable[[str], bool],
) -> list[str]:
    """Show the drift, prepare everything, ask, and only then change anything. Returns what was done."""
    session = Session(metadata, options._replace(validate_artifacts=False))
    _refuse(problem.message for check in session.problems if (problem := check.make()))
    states = {source: source.state() for part in session.parts for job in part.selected for source in job.inputs}
    drifts = [(part, drift) for part in session.parts if (drift := _drift(session, part))]
    failures = [result for _, drift in drifts for _, result in drift]
    if not drifts:
        for part in session.parts:
            _refuse_edited(part.bundle, set())
        return [*session.notes, "nothing to accept: no selected quantity fails"]
    show(Report(metadata, options.actual_root, failures, provenance=session.notes, variant=options.variant or None))
    _refuse(_refusal(part, job, result) for part, drift in drifts for job, result in drift)

    with ExitStack() as stack:
        _refuse(_reached_twice([part for part, _ in drifts]))
        updates = {folder: stack.enter_context(updating(folder)) for folder in {p.bundle.folder for p, _ in drifts}}
        contracts = {os.path.realpath(each.path) for part in session.parts for each in part.bundle.documents}
        told = [
            line
            for part, drift in drifts
            for line in _prepare(updates[part.bundle.folder], part, drift, reason, contracts)
        ]
        _refuse(_loss(job, result) for _, drift in drifts for job, result in drift if not allow_loss)
        if not agree("\n".join(told)):
            raise GaugeblockError("not accepted; nothing was changed")
        stale = [source for source, state in states.items() if source.state() != state and not source.is_folder()]
        stale += (source for part, _ in drifts for source in _changed_contracts(part.bundle))
        _refuse(f"{source} changed while accept was running; run it again" for source in stale)
        for update in updates.values():
            update.commit()
    return [f"accepted {listing([result.quantity for result in failures])}"]


def _reached_twice(parts: list[Part]) -> Iterator[str]:
    """A link gives one folder of references two names, and each name has outputs of its own."""
    first: dict[str, Path] = {}
    for folder in (part.bundle.folder for part in parts):
        if (other := first.setdefault(os.path.realpath(folder), folder)) != folder:
            yield f"cannot accept both {other} and {folder}, which are one folder; pick one with --quantity"


def _changed_contracts(bundle: Bundle) -> Iterator[Source]:
    for document in bundle.documents:
        source = Root(os.fspath(document.path.parent)) / document.path.name
        if source.read_bytes() != document.content:
            yield source


def _refuse(refusals: Iterable[str | None]) -> None:
    if given := list(dict.fromkeys(filter(None, refusals))):
        raise GaugeblockError("\n".join([*given, "nothing was changed"]))


def _drift(session: Session, part: Part) -> Drift:
    results = session.results([(part, job) for job in part.selected])
    return [
        (job, result) for job, result in zip(part.selected, results, strict=True) if result and result.result == "fail"
    ]


def _refusal(part: Part, job: AnyJob, result: Result) -> str | None:
    why = part.bundle.dialect.cannot_be_sealed or (result.message if job.settled else why_not_a_copy(job))
    why = why or (result.message if result.classification in _UNMENDABLE else None)
    if not why and (variant := part.options.variant) and not part.bundle.variant:
        why = (
            f"{part.bundle.document.path} does not declare the variant {variant!r}, so its references are those of "
            f"every platform; add 'variants: {{{variant}: {{}}}}', or change them for all with --variant ''"
        )
    return why and f"cannot accept {job.quantity}: {why} (--quantity picks the others)"


def _loss(job: AnyJob, result: Result) -> str | None:
    lost = losses(result, job.reference, job.actual, job.spec)
    if not lost:
        return None
    return f"cannot accept {job.quantity}: it would lose {listing(lost)}; if that is intended, add --allow-loss"


def _refuse_edited(bundle: Bundle, replaced: set[str]) -> None:
    """Renewing the digests must not bless an edit that nobody has looked at."""
    unsealed = {name for name, each in bundle.provenance.artifact_sets.items() if each.tree_sha256 is None}
    _refuse(
        each.message for each in digest_findings(bundle, References(bundle)) if each.place not in replaced | unsealed
    )


def _prepare(update: Update, part: Part, drift: Drift, reason: str, contracts: set[str]) -> Iterator[str]:
    """`contracts` are the real paths of the run's contracts and shared files."""
    bundle, variant = part.bundle, part.bundle.variant
    scratch = Root(os.fspath(update.scratch(bundle.document.path.name)))
    folder = variant_folder(variant) if variant else ""
    candidates = Root(join(scratch.path, folder))
    made: dict[str, Source] = {}
    for job, _ in drift:
        made |= stage_reference(job, candidates)
    _refuse(_is_a_contract(bundle.reference_root / join(folder, name), contracts) for name in made)
    _refuse(_would_not_pass(part, drift, candidates, made))
    if variant:  # of a folder or a mesh in several files, it keeps only those that differ
        _refuse(_behind_a_link(bundle.reference_root, join(folder, name)) for name in made)
        seen = drift[0][0].reference_root
        made = {name: new for name, new in made.items() if not _are_equal(seen / name, new)}
    staged = {join(folder, name): scratch / join(folder, name) for name in made}
    _refuse_edited(bundle, set(staged))

    sealed = sealing(bundle, staged, refresh=True)
    versions, whose = toolchain_of(part.options.actual_root, bundle.prefix)
    sealed.records[variant] |= {"toolchain": versions, "reason": reason}
    _stage_references(update, bundle, staged)
    stage_contract(update, bundle, sealed.block, changed=True)
    for verb, does_exist in (("replace", True), ("create", False)):
        if names := sorted(name for name in staged if (bundle.reference_root / name).exists() == does_exist):
            yield f"{bundle.document.path}: {counted(len(names), 'reference')} to {verb} ({listing(names)})"
    yield f"{bundle.document.path}: recording {whose}"
    if dropped := [tool for tool in record_of(bundle, variant).toolchain if tool not in versions]:
        yield f"{bundle.document.path}: that does not tell {listing(dropped)}; 'stamp --tool' would keep it on record"
    if not variant and (kept := _stand_ins_for(bundle, staged)):
        yield f"{bundle.document.path}: variants keep their own {listing(kept)}; accept those with --variant"


def _are_equal(old: Source, new: Source) -> bool:
    return old.exists() and digest(old) == digest(new)


def _behind_a_link(root: Root, name: str) -> str | None:
    """A variant's folder may be a link to another's, whose references must stay."""
    folders = (Path(root.path, folder) for folder in Path(name).parents[:-1] if root.inside is None)
    link = next((folder for folder in folders if folder.is_symlink()), None)
    return None if link is None else f"cannot accept: {link} is a link, and others may use what it points to"


def _is_a_contract(target: Source, contracts: set[str]) -> str | None:
    if os.path.realpath(target.path) not in contracts:
        return None
    return f"cannot accept: {target} is a contract, or a file that one extends, and an output would take its place"


def _stand_ins_for(bundle: Bundle, names: Iterable[str]) -> list[str]:
    views = [bundle.view(bundle.reference_root, variant) for variant in bundle.variants]
    return [as_stored(view / name).name for name in names for view in views if is_stand_in(view / name)]


def _would_not_pass(part: Part, drift: Drift, candidates: Root, staged: dict[str, Source]) -> Iterator[str]:
    """Also try the other comparisons that share a reference with one that is being replaced."""
    drifted = {id(job) for job, _ in drift}
    for job in part.everything:
        if job.settled or job.reference_name is None or job.spec.reference_in == "actual":
            continue
        if id(job) not in drifted:
            folder = prefix_of(job.reference_name)
            is_touched = job.reference.is_folder() and any(name.startswith(folder) for name in staged)
            named = [source.name for source in job.files_named_by_inputs() if source.root == job.reference.root]
            if not is_touched and not staged.keys() & {job.reference_name, *named}:
                continue
            if run_job(job).result.result != "pass":
                yield f"cannot accept: {job.quantity} shares a reference and fails too; select it as well"
                continue
            for source in (*job.reference.files(), *job.named_files(job.reference)):
                if not (candidates / source.name).exists():
                    copy(source, candidates / source.name)
        if (result := run_job(replace(job, reference_root=candidates)).result).result != "pass":
            message = str(result.message).replace(f"{candidates}/", "the new reference ")
            yield f"cannot accept {job.quantity}: it would not pass afterwards ({result.classification}: {message})"


def _stage_references(update: Update, bundle: Bundle, staged: dict[str, Source]) -> None:
    root = bundle.reference_root
    place = name_from(bundle.folder, root.path)
    if root.inside is None:
        for name, source in staged.items():
            os.replace(source.path, update.stage(join(place, name), source.is_folder()))
        return
    with durable(update.stage(place)) as stream:
        files = {(root / file.name).member: Path(file.path) for source in staged.values() for file in source.files()}
        stores = [(root / name).member for name, source in staged.items() if source.is_folder()]
        root.archive().without(stores).write_copy(stream, files)
