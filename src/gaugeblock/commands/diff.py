"""`diff`: a contract drafted in memory for two files or folders."""

import json
import os
import re
from pathlib import Path
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.contract.load import load_document
from gaugeblock.errors import ContractError, GaugeblockError
from gaugeblock.formats.members import is_store, with_stores_whole
from gaugeblock.harnesses import is_surely_contract
from gaugeblock.kinds import find_kind
from gaugeblock.kinds.choice import sketch
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.names import listing, path_matches
from gaugeblock.run.options import Options
from gaugeblock.run.session import Session
from gaugeblock.storage.source import Root

_NAME = "drafted.json"


def diff_session(reference: Path, actual: Path, wishes: Wishes, jobs: int) -> Session:
    sides = [Root.at(path) for path in (reference, actual)]
    are_folders = [(side / "").is_folder() and not is_store(side / "") for side in sides]
    if are_folders[0] != are_folders[1] and reference.exists() and actual.exists():
        raise GaugeblockError(f"of {reference} and {actual}, one is a folder and the other is not")
    if any(are_folders):
        names = with_stores_whole(sorted({name for side in sides for name in side.files()}))
        names = [name for name in names if not path_matches(".git", name)]
        names = [name for name in names if not is_surely_contract(name) or (sides[1] / name).exists()]
        ignored = {wish: [name for name in names if path_matches(wish, name)] for wish in wishes.ignore}
        left_out = {name for found in ignored.values() for name in found}
        pairs = {name: name for name in names if name not in left_out}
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
    comparisons = {
        name: _comparison(name, pairs[name], each, wishes, is_alone=len(pairs) == 1) for name, each in sketches.items()
    }

    defaults = {**wishes.keys, "read": wishes.read}  # so that --encoding is no error for a binary file
    options = Options(str(sides[1]), reference_root=str(sides[0]), jobs=jobs)
    try:
        bundle = load_document(
            Document(reference / _NAME, json.dumps({"defaults": defaults, "comparisons": comparisons}).encode()),
            options,
        )
    except ContractError as error:
        raise GaugeblockError(
            re.sub(f"{re.escape(os.fspath(reference / _NAME))}:1: comparisons.", "", str(error))
        ) from error
    session = Session(f"(drafted from {reference})", options, [bundle])
    session.remarks = [f"{name}: {remark}" for name, each in sketches.items() for remark in each.remarks]
    if left_out:
        session.remarks.append(f"{listing(sorted(left_out))}: --ignore")
    return session


def _comparison(reference: str, actual: str, made: Sketch, wishes: Wishes, is_alone: bool) -> dict[str, Any]:
    keys = {"reference": reference, "actual": actual, **made.keys, **made.allowances}
    if wishes.tolerance:
        keys["tolerance"] = wishes.tolerance
    if is_alone:
        keys |= wishes.keys
    if "read" in keys:
        keys["read"] = {**keys["read"], **wishes.read}
    return keys
