"""`diff`: a contract drafted in memory for two files or folders."""

import json
import os
import re
from pathlib import Path
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.contract.load import Bundle, load_document
from gaugeblock.errors import ContractError, GaugeblockError
from gaugeblock.formats.members import is_store, with_stores_whole
from gaugeblock.formats.mesh.parts import without_parts
from gaugeblock.harnesses import is_surely_contract
from gaugeblock.kinds import find_kind
from gaugeblock.kinds.choice import sketch
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.names import listing, path_matches
from gaugeblock.run.options import Options
from gaugeblock.run.session import Session
from gaugeblock.storage.source import Root, Source

_NAME = "drafted.json"


def diff_session(reference: Path, actual: Path, wishes: Wishes, jobs: int, differences: str | None = None) -> Session:
    sides = [Root.at(path) for path in (reference, actual)]
    are_folders = [(side / "").is_folder() and not is_store(side / "") for side in sides]
    if are_folders[0] != are_folders[1] and reference.exists() and actual.exists():
        raise GaugeblockError(f"of {reference} and {actual}, one is a folder and the other is not")
    remarks = []
    if any(are_folders):
        names = with_stores_whole(sorted({name for side in sides for name in side.files()}))
        if any(path_matches(".git", name) for name in names):
            remarks.append(".git: version control's own files")
        contracts = [name for name in names if _is_contract(sides[0] / name) and not (sides[1] / name).exists()]
        remarks += (f"{name}: a contract, which only the reference has" for name in contracts)
        names = [name for name in names if not path_matches(".git", name) and name not in contracts]
        ignored = {wish: _ignored_by(wish, names) for wish in wishes.ignore}
        left_out = {name for found in ignored.values() for name in found}
        pairs = {name: name for name in without_parts((name for name in names if name not in left_out), *sides)}
    else:
        sides, ignored, left_out = [Root.at(path.parent) for path in (reference, actual)], {}, set()
        pairs = {reference.name: actual.name}

    sketches = {name: sketch(sides[0] / name, wishes, is_alone=len(pairs) == 1) for name in pairs}
    for only in sketches.values() if not any(are_folders) else ():
        # What is to be ignored may be new in the actual. The comparison itself tells if it is in neither.
        if key := find_kind(only.keys["kind"]).model.ignore_key:
            only.keys[key] = list(dict.fromkeys([*only.keys.get(key, ()), *wishes.ignore]))
            only.names.update(wishes.ignore)
    found = {name for each in sketches.values() for name in each.names} | {wish for wish in ignored if ignored[wish]}
    is_readable = all((sides[0] / name).exists() for name in pairs)
    if is_readable and (typos := [name for name in (*wishes.key_columns, *wishes.ignore) if name not in found]):
        raise GaugeblockError(f"--key or --ignore {listing(typos)}: nothing in {reference} is named so")

    options = Options(str(sides[1]), reference_root=str(sides[0]), jobs=jobs, report_differences=differences)
    comparisons = {name: _comparison(each, wishes, is_alone=len(pairs) == 1) for name, each in sketches.items()}
    bundle = _bundle(reference / _NAME, comparisons, pairs, wishes, options)
    session = Session(f"(drafted from {reference})", options, [bundle], has_globs=False)
    session.remarks = [f"{name}: {remark}" for name, each in sketches.items() for remark in each.remarks] + remarks
    if left_out:
        session.remarks.append(f"{listing(sorted(left_out))}: --ignore")
    return session


def _is_contract(source: Source) -> bool:
    """A solver may well write a `metadata.json` of its own."""
    if not is_surely_contract(source.name):
        return False
    try:
        return bool(load_document(Document.read(Path(str(source)), source), Options()).comparisons)
    except GaugeblockError:
        return False


def _ignored_by(wish: str, names: list[str]) -> list[str]:
    """Where a file has this very name, it is no glob."""
    literally = [name for name in names if wish in (name, *name.split("/"))] if "[" in wish else []
    return literally or [name for name in names if path_matches(wish, name)]


def _bundle(
    path: Path, comparisons: dict[str, dict[str, Any]], actuals: dict[str, str], wishes: Wishes, options: Options
) -> Bundle:
    """The files' names go in after the keys have been checked, since a contract cannot spell every name."""
    names = list(comparisons)
    defaults = {**wishes.keys, "read": wishes.read}  # so that --encoding is no error for a binary file
    data = {"defaults": defaults, "comparisons": dict(enumerate(comparisons.values()))}
    try:
        bundle = load_document(Document(path, json.dumps(data).encode()), options)
    except ContractError as error:
        place = rf"{re.escape(os.fspath(path))}:1: comparisons\.([0-9]+)"
        raise GaugeblockError(re.sub(place, lambda match: names[int(match[1])], str(error))) from error
    bundle.contract.comparisons.update(comparisons)  # from which `overrides` are applied
    bundle.comparisons = {
        name: spec.model_copy(update={"reference": name, "actual": [actuals[name]]})
        for name, spec in zip(names, bundle.comparisons.values(), strict=True)
    }
    return bundle


def _comparison(made: Sketch, wishes: Wishes, is_alone: bool) -> dict[str, Any]:
    keys = {"reference": _NAME, **made.keys, **made.allowances}
    if wishes.tolerance:
        keys["tolerance"] = wishes.tolerance
    if is_alone:
        keys |= wishes.keys
    if "read" in keys:
        keys["read"] = {**keys["read"], **wishes.read}
    return keys
