"""`init`: a short, commented, sealed contract for a folder of references."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from glob import escape
from pathlib import Path
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.contract.load import load_document
from gaugeblock.contract.rewrite import to_yaml, with_keys
from gaugeblock.errors import GaugeblockError
from gaugeblock.formats.members import with_stores_whole
from gaugeblock.formats.mesh.parts import without_parts
from gaugeblock.harnesses import is_surely_contract
from gaugeblock.kinds import DEFAULT_KIND, find_kind, kind_names
from gaugeblock.kinds.choice import sketch
from gaugeblock.kinds.sketch import Draft, Sketch, Wishes
from gaugeblock.names import counted, is_glob, listing, path_pattern
from gaugeblock.provenance.seal import refuse_unspellable, sealed_block
from gaugeblock.provenance.update import updating
from gaugeblock.render.wording import printable
from gaugeblock.run.options import Options
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import Root

_CONTRACT = "metadata.yaml"
_HOUSEKEEPING = re.compile(
    r"(?:^|/)\.(?:git[^/]*|hg[a-z]*|svn|DS_Store|_[^/]*|editorconfig|ipynb_checkpoints|venv|[a-z]+_cache)(?=/|$)"
)
_NO_TOLERANCE = [
    "Every number must be equal. To allow for round-off, state a tolerance ('gaugeblock calibrate' proposes one):",
    "defaults: {tolerance: {relative: R, absolute: A, reason: why that is enough}}",
]


def init(folder: Path, wishes: Wishes) -> list[str]:
    if not folder.is_dir():
        raise GaugeblockError(f"{folder} is not a folder; give the one that holds the references")
    with updating(folder) as update:
        if existing := [path for path in folder.iterdir() if is_surely_contract(path.name)]:
            raise GaugeblockError(
                f"{existing[0]} is a contract already, and init overwrites none; edit it, then 'seal'"
            )
        recognised = (kind.function("draft")(folder, wishes) for kind in map(find_kind, kind_names()) if kind.draft)
        draft = next(filter(None, recognised), None) or _draft(Root(str(folder)), wishes)
        document = Document(folder / _CONTRACT, _text(draft).encode())
        block = sealed_block(load_document(document, Options()), None, (), made_here=False).block
        with durable(update.stage(_CONTRACT)) as stream:
            stream.write(with_keys(document, {"provenance": block}))
        update.commit()
    comparisons, references = len(draft.data["comparisons"]), len(block["artifacts"])
    counts = f"{counted(comparisons, 'comparison')}, {counted(references, 'reference')} sealed"
    return [*draft.remarks, f"wrote {document.path}: {counts}"]


def _draft(root: Root, wishes: Wishes) -> Draft:
    housekeeping = {name: _HOUSEKEEPING.search(name) for name in with_stores_whole(root.files())}
    names = [name for name, match in housekeeping.items() if not match]
    refuse_unspellable(names)
    if not names:
        raise GaugeblockError(f"{root} holds no reference files")
    if inner := [name for name in names if is_surely_contract(posixpath.basename(name)) and not _is_hidden(name)]:
        raise GaugeblockError(
            f"{root / inner[0]} is a contract already; 'verify --metadata {root}' runs all that are below"
        )
    parts = set(names).difference(without_parts(names, root))
    names = [name for name in names if name not in parts]
    sketches = {name: sketch(root / name, wishes._replace(propose_keys=True), len(names) == 1) for name in names}
    defaults = {key: value for key, value in (("tolerance", wishes.tolerance), ("read", wishes.read)) if value}
    draft = Draft({"version": 1, **({"defaults": defaults} if defaults else {}), "comparisons": {}})
    draft.comments["comparisons"] = [] if wishes.tolerance else _NO_TOLERANCE
    if left_out := sorted({name[: match.end()] for name, match in housekeeping.items() if match}):
        draft.remarks.append(f"left out, since no solver writes them: {listing(left_out)}")
        draft.comments["version"] = [f"Left out, since no solver writes them: {listing(left_out)}"]
    for path, members in sorted(_groups(sketches, parts)):
        add_comparison(draft, _name(path, draft.data["comparisons"]), path, {name: sketches[name] for name in members})
    return draft


def _is_hidden(name: str) -> bool:
    return "/." in f"/{name}"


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
    draft.data["comparisons"][name] = keys
    files_of: dict[str, list[str]] = {}
    for file, each in sketches.items():
        for remark in each.remarks:
            files_of.setdefault(remark, []).append(file)
            draft.remarks.append(f"{file}: {remark}")
    comments = [f"{listing(files, 3)}: {remark}" for remark, files in files_of.items()]
    if "key_columns" in keys:
        comments.append("These key columns are a proposal: they tell the rows apart, in any order.")
    draft.comments[f"comparisons.{name}"] = comments


def _groups(sketches: dict[str, Sketch], parts: set[str]) -> Iterator[tuple[str, list[str]]]:
    """The widest globs whose files all get the same keys, and then the files that are left.

    No glob may match one of the `parts` of a mesh, which another run may cut otherwise.
    """
    yield from ((name, [name]) for name in sketches if _is_hidden(name))  # a glob skips these
    sketches = {name: each for name, each in sketches.items() if not _is_hidden(name)}
    left = dict.fromkeys(sketches)
    ending = {name: "".join(re.findall(r"\.[^./]+(?:\.gz|\.bz2|\.zst)?$", name)) for name in sketches}
    forms = (
        lambda name: "*/" * name.count("/") + f"*{ending[name]}",
        lambda name: "*/" * name.count("/") + posixpath.basename(name),
        lambda name: posixpath.join(posixpath.dirname(name), f"*{ending[name]}"),
    )
    for form in forms:
        for glob, count in Counter(form(name) for name in left if ending[name]).items():
            if count > 1 and not is_glob(glob.replace("*", "")) and not path_pattern(glob).fullmatch(_CONTRACT):
                members = list(filter(path_pattern(glob).fullmatch, [*sketches, *parts]))
                if all(name in left for name in members) and len({json.dumps(sketches[n].keys) for n in members}) == 1:
                    yield glob, members
                    for name in members:
                        del left[name]
    yield from ((name, [name]) for name in left)


def _name(path: str, taken: dict[str, Any]) -> str:
    stem, _, ending = path.rpartition(".")
    words = (re.sub(r"[^\w.-]+", "-", text).strip("-.") for text in (stem or path, f"{stem} {ending}"))
    names = [*filter(None, words), "files"]
    free = (name for name in [*names, *(f"{names[-2]}-{n}" for n in range(2, len(taken) + 3))] if name not in taken)
    return next(name for name in free if name not in ("run", "provenance"))


def _text(draft: Draft) -> str:
    def commented(key: str, indent: str) -> list[str]:
        return [f"{indent}# {printable(comment)}\n" for comment in draft.comments.get(key, [])]

    def entry(key: str, value: Any, indent: str) -> list[str]:
        return [f"{indent}{line}\n" for line in to_yaml({key: value}).split("\n")[:-1]]

    lines = ["# Drafted by 'gaugeblock init'. Review it, and commit it beside the references.\n"]
    for key, value in draft.data.items():
        lines += commented(key, "")
        if key != "comparisons":
            lines += entry(key, value, "")
            continue
        lines.append("comparisons:\n")
        for name, keys in value.items():
            lines += [*commented(f"comparisons.{name}", "  "), *entry(name, keys, "  ")]
    return "".join(lines)
