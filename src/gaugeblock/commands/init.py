"""`init`: a short, commented, sealed contract for a folder of references."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from glob import escape
from itertools import chain, count
from pathlib import Path

from gaugeblock.commands.drafting.globs import Group, groups, is_hidden
from gaugeblock.commands.drafting.outputs import outputs_of
from gaugeblock.commands.drafting.reruns import learn_from, run_roots, trial
from gaugeblock.commands.drafting.writing import CONTRACT, document_of
from gaugeblock.contract.load import load_document
from gaugeblock.contract.rewrite import with_keys
from gaugeblock.errors import GaugeblockError, JobError
from gaugeblock.formats import format_of
from gaugeblock.formats.members import with_stores_whole
from gaugeblock.formats.mesh.parts import without_parts
from gaugeblock.harnesses import is_surely_contract
from gaugeblock.kinds import DEFAULT_KIND, find_kind, kind_names
from gaugeblock.kinds.choice import sketch
from gaugeblock.kinds.sketch import Draft, Sketch, Wishes
from gaugeblock.names import counted, listing
from gaugeblock.provenance.seal import refuse_unspellable, sealed_block
from gaugeblock.provenance.update import updating
from gaugeblock.run.options import Options
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import Root

_HOUSEKEEPING = re.compile(
    r"(?:^|/)\.(?:git[^/]*|hg[a-z]*|svn|DS_Store|_[^/]*|editorconfig|ipynb_checkpoints|venv|[a-z]+_cache)(?=/|$)"
)
_NO_TOLERANCE = [
    "Every number must be equal. To allow for round-off, state a tolerance ('gaugeblock calibrate' proposes one):",
    "defaults: {tolerance: {relative: R, absolute: A, reason: why that is enough}}",
]
_NO_OTHER_TOLERANCE = [
    "A number that has no tolerance below must be equal, as it was in the other runs.",
]


def init(folder: Path, wishes: Wishes, runs: Sequence[Path] = (), margin: float = 3.0) -> tuple[list[str], int]:
    """The lines, and the exit code: 1 if one of the other good `runs` fails the contract that was written."""
    if not folder.is_dir():
        raise GaugeblockError(f"{folder} is not a folder; give the one that holds the references")
    roots = run_roots(folder, runs)
    with updating(folder) as update:
        if existing := [path for path in folder.iterdir() if is_surely_contract(path.name)]:
            raise GaugeblockError(
                f"{existing[0]} is a contract already, and init overwrites none; edit it, then 'seal'"
            )
        recognised = (kind.function("draft")(folder, wishes) for kind in map(find_kind, kind_names()) if kind.draft)
        if not (draft := next(filter(None, recognised), None)):
            draft = _draft(Root(str(folder)), wishes._replace(propose_keys=True), roots)
            if runs:
                learn_from(runs, draft, folder, margin)
        failures = trial(runs, draft, folder) if runs else []
        document = document_of(draft, folder)
        block = sealed_block(load_document(document, Options()), None, (), made_here=False).block
        with durable(update.stage(CONTRACT)) as stream:
            stream.write(with_keys(document, {"provenance": block}))
        update.commit()
    comparisons, references = len(draft.data["comparisons"]), len(block["artifacts"])
    written = f"wrote {document.path}: {counted(comparisons, 'comparison')}, {counted(references, 'reference')} sealed"
    if runs:
        written += "; edit it, since a good run fails it" if failures else f"; {listing(list(map(str, runs)))} passed"
    return [*draft.remarks, *failures, written], int(bool(failures))


def _draft(root: Root, wishes: Wishes, runs: Sequence[Root]) -> Draft:
    defaults = {key: value for key, value in (("tolerance", wishes.tolerance), ("read", wishes.read)) if value}
    draft = Draft({"version": 1, **({"defaults": defaults} if defaults else {}), "comparisons": {}})
    if not wishes.tolerance:
        draft.comments["comparisons"] = _NO_OTHER_TOLERANCE if runs else _NO_TOLERANCE
    files = _files(root, draft)
    outputs = outputs_of(files, runs)
    beside = set(outputs.values()).intersection(files).difference(outputs)
    _leave_out(draft, "since each is the output that another file is the reference for", sorted(beside))
    names = without_parts((name for name in files if name not in beside), root)
    for run in runs:
        if not any((run / outputs.get(name, name)).exists() for name in names):
            raise GaugeblockError(f"--other-run {run} has none of the files in {root}, such as {names[0]}")
    sketches = {name: _sketch(root, name, outputs.get(name, name), wishes, runs, len(names) == 1) for name in names}
    taken = _Names()
    for group in sorted(groups(sketches, outputs, set(files).difference(names))):
        _add_group(draft, taken, group, [sketches[name] for name in group.members])
    if outputs:
        draft.remarks.append(f"paired by name: {listing([f'{name} with {outputs[name]}' for name in outputs], 3)}")
    return draft


def _files(root: Root, draft: Draft) -> list[str]:
    housekeeping = {name: _HOUSEKEEPING.search(name) for name in with_stores_whole(root.files())}
    names = [name for name, match in housekeeping.items() if not match]
    refuse_unspellable(names)
    if not names:
        raise GaugeblockError(f"{root} holds no reference files")
    if inner := [name for name in names if is_surely_contract(posixpath.basename(name)) and not is_hidden(name)]:
        raise GaugeblockError(
            f"{root / inner[0]} is a contract already; 'verify --metadata {root}' runs all that are below"
        )
    left_out = sorted({name[: match.end()] for name, match in housekeeping.items() if match})
    _leave_out(draft, "since no solver writes them", left_out)
    return names


def _leave_out(draft: Draft, why: str, names: list[str]) -> None:
    if names:
        draft.remarks.append(f"left out, {why}: {listing(names)}")
        draft.comments.setdefault("version", []).append(f"Left out, {why}: {listing(names)}")


def _sketch(root: Root, name: str, output: str, wishes: Wishes, runs: Sequence[Root], is_alone: bool) -> Sketch:
    form = format_of(root / output, wishes.reading())
    told = wishes
    if form and form is not format_of(root / name, wishes.reading()):  # as for `a.json.ref`
        told = wishes._replace(keys={"read": {"format": form.name}})
    made = sketch(root / name, told, is_alone)
    kind = find_kind(made.keys["kind"])
    if told is not wishes and form and kind.reads in form.readers:
        wishes = told
        made.keys["read"] = {key: value for key, value in told.read.items() if key in form.read_keys}
    if kind.learn and (others := [run / output for run in runs if (run / output).exists()]):
        with suppress(JobError, OSError):  # the trial will say what is wrong with the file
            kind.function("learn")(made, root / name, others, wishes)
    return made


def _add_group(draft: Draft, taken: "_Names", group: Group, sketches: list[Sketch]) -> None:
    name = taken.for_path(group.actual)
    parts = [(name, sketches)]
    parts += (
        (taken.free([f"{name}-table"]), list(inner)) for inner in zip(*(each.inner for each in sketches), strict=True)
    )
    for name, alike in parts:
        if group.actual != group.reference:
            alike[0].keys = {"actual": group.actual, **alike[0].keys}
        add_comparison(draft, name, group.reference, dict(zip(group.members, alike, strict=True)))


def add_comparison(draft: Draft, name: str, path: str, sketches: dict[str, Sketch]) -> None:
    """One comparison for files with like keys. Each gets the allowances that it needs, and no others."""
    first = next(iter(sketches.values()))
    keys = {
        "reference": path,
        **{key: value for key, value in first.keys.items() if (key, value) != ("kind", DEFAULT_KIND)},
    }
    if all(each.allowances == first.allowances for each in sketches.values()):
        keys |= first.allowances
    else:
        keys["overrides"] = {
            escape(n if "/" in n else f"/{n}"): each.allowances for n, each in sketches.items() if each.allowances
        }
    draft.data["comparisons"][name], draft.reasons[name] = keys, dict(first.reasons)
    files_of: dict[str, list[str]] = {}
    for file, each in sketches.items():
        for remark in each.remarks:
            files_of.setdefault(remark, []).append(file)
            draft.remarks.append(f"{file}: {remark}")
    comments = [f"{listing(files, 3)}: {remark}" for remark, files in files_of.items()]
    if "key_columns" in keys:
        comments.append("These key columns are a proposal: they tell the rows apart, in any order.")
    draft.comments[f"comparisons.{name}"] = comments


class _Names:
    """Those of the comparisons."""

    def __init__(self) -> None:
        self._taken = {"run", "provenance"}
        self._numbers: dict[str, Iterator[int]] = {}

    def for_path(self, path: str) -> str:
        stem, _, ending = path.rpartition(".")
        words = (re.sub(r"[^\w.-]+", "-", text).strip("-.") for text in (stem or path, f"{stem} {ending}"))
        return self.free([*filter(None, words)] or ["files"])

    def free(self, wanted: list[str]) -> str:
        numbered = (f"{wanted[-1]}-{n}" for n in self._numbers.setdefault(wanted[-1], count(2)))
        name = next(name for name in chain(wanted, numbered) if name not in self._taken)
        self._taken.add(name)
        return name
