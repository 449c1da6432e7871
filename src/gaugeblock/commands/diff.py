"""`diff`: a contract drafted in memory for two files or folders."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.contract.load import Bundle, load_document
from gaugeblock.contract.suite import undeclared
from gaugeblock.errors import ContractError, GaugeblockError
from gaugeblock.formats.members import is_store, with_stores_whole
from gaugeblock.formats.mesh.parts import without_parts
from gaugeblock.harnesses import is_surely_contract
from gaugeblock.kinds import find_kind
from gaugeblock.kinds.choice import sketch
from gaugeblock.kinds.guesses import Guess, guesses_for
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.names import listing, path_matches
from gaugeblock.result import Report
from gaugeblock.run.execute import Progress
from gaugeblock.run.options import Options
from gaugeblock.run.session import Session
from gaugeblock.storage.source import Root, Source

_NAME = "drafted.json"


def diff_session(reference: Path, actual: Path, wishes: Wishes, options: Options) -> Session:
    """A variant counts only where the folder of references holds the contract that declares it."""
    sides = [Root.at(path) for path in (reference, actual)]
    are_folders = [(side / "").is_folder() and not is_store(side / "") for side in sides]
    if are_folders[0] != are_folders[1] and reference.exists() and actual.exists():
        raise GaugeblockError(f"of {reference} and {actual}, one is a folder and the other is not")
    remarks = []
    variant = None
    if any(are_folders):
        if own := _own_contract(sides[0]):
            variant = options.variant
            if problem := undeclared(variant, own.variants):
                raise GaugeblockError(problem)
            sides = [own.view(sides[0], variant), own.view(sides[1], None)]
        names = with_stores_whole(sorted({name for side in sides for name in side.files()}))
        if any(path_matches(".git", name) for name in names):
            remarks.append(".git: version control's own files")
        contracts = [name for name in names if _contract(sides[0] / name) and not (sides[1] / name).exists()]
        remarks += (f"{name}: a contract, which only the reference has" for name in contracts)
        names = [name for name in names if not path_matches(".git", name) and name not in contracts]
        ignored = {wish: _ignored_by(wish, names) for wish in wishes.ignore}
        left_out = {name for found in ignored.values() for name in found}
        pairs = {name: name for name in without_parts((name for name in names if name not in left_out), *sides)}
    else:
        sides, ignored, left_out = [Root.at(path.parent) for path in (reference, actual)], {}, set()
        pairs = {reference.name: actual.name}

    if left_out:
        remarks.append(f"{listing(sorted(left_out))}: --ignore")

    options = options._replace(actual_root=str(sides[1]), reference_root=str(sides[0]), variant=variant)
    drafter = _Drafter(reference, sides[0], pairs, wishes, options, is_one_file=not any(are_folders))
    guesses: dict[str, Guess] = {}
    # Only a file's content tells whether it has a name that was asked for, and a file of differences is written once.
    if not (wishes.key_columns or options.report_differences or (wishes.ignore and any(are_folders))):
        guesses = guesses_for(pairs, sides[0], wishes)
    sketches = {
        name: drafter.finished(guesses[name].sketch) if name in guesses else drafter.sketch(name) for name in pairs
    }

    found = {name for each in sketches.values() for name in each.names} | {wish for wish in ignored if ignored[wish]}
    typos = [name for name in (*wishes.key_columns, *wishes.ignore) if name not in found]
    if typos and all((sides[0] / name).exists() for name in pairs):
        raise GaugeblockError(f"--key or --ignore {listing(typos)}: nothing in {reference} is named so")
    return _DraftedSession(drafter, sketches, guesses, remarks)


@dataclass
class _Drafter:
    reference: Path
    root: Root
    pairs: dict[str, str]
    wishes: Wishes
    options: Options
    is_one_file: bool
    _sketches: dict[str, Sketch] = field(default_factory=dict)

    def sketch(self, name: str) -> Sketch:
        if name not in self._sketches:
            self._sketches[name] = self.finished(sketch(self.root / name, self.wishes, len(self.pairs) == 1))
        return self._sketches[name]

    def finished(self, made: Sketch) -> Sketch:
        """What is to be ignored may be new in the actual. The comparison itself tells if it is in neither."""
        if self.is_one_file and (key := find_kind(made.keys["kind"]).model.ignore_key):
            made.keys[key] = list(dict.fromkeys([*made.keys.get(key, ()), *self.wishes.ignore]))
            made.names.update(self.wishes.ignore)
        return made

    def bundle(self, sketches: dict[str, Sketch]) -> Bundle:
        comparisons = {name: _comparison(each, self.wishes, len(self.pairs) == 1) for name, each in sketches.items()}
        return _bundle(self.reference / _NAME, comparisons, self.pairs, self.wishes, self.options)


class _DraftedSession(Session):
    """A guessed comparison is drafted in earnest, and run again, only if its result leaves a doubt."""

    def __init__(
        self, drafter: _Drafter, sketches: dict[str, Sketch], guesses: dict[str, Guess], remarks: list[str]
    ) -> None:
        metadata = f"(drafted from {drafter.reference})"
        super().__init__(metadata, drafter.options, [drafter.bundle(sketches)], has_globs=False)
        self._drafter, self._sketches, self._guesses = drafter, sketches, guesses
        self.remarks = remarks

    def verify(self, progress: Progress | None = None) -> Report:
        report, guesses = super().verify(progress), self._guesses
        doubted = [
            each.quantity
            for each in report.quantities
            if each.quantity in guesses and not guesses[each.quantity].stands(each)
        ]
        sketches = self._sketches | {name: self._drafter.sketch(name) for name in doubted}
        changed = {
            name: sketches[name]
            for name in doubted
            if sketches[name].allowances or sketches[name].keys != self._sketches[name].keys
        }
        if changed:
            again = Session(self.metadata, self.options, [self._drafter.bundle(changed)], has_globs=False).verify()
            results = {result.quantity: result for result in again.quantities}
            report.quantities = [results.get(result.quantity, result) for result in report.quantities]
        report.unchecked[:0] = [f"{name}: {remark}" for name, each in sketches.items() for remark in each.remarks]
        return report


def _contract(source: Source) -> Bundle | None:
    """A solver may well write a `metadata.json` of its own."""
    if not is_surely_contract(source.name):
        return None
    try:
        bundle = load_document(Document.read(Path(str(source)), source), Options())
    except GaugeblockError:
        return None
    return bundle if bundle.comparisons else None


def _own_contract(folder: Root) -> Bundle | None:
    """The one in this folder that has its references here too."""
    found = filter(None, (_contract(folder / name) for name in folder.files(depth=1)))
    return next((bundle for bundle in found if bundle.reference_root == folder), None)


def _ignored_by(wish: str, names: list[str]) -> list[str]:
    """Where a file has this very name, it is no glob."""
    literally = [name for name in names if wish in (name, *name.split("/"))] if "[" in wish else []
    return literally or [name for name in names if path_matches(wish, name)]


def _bundle(
    path: Path, comparisons: dict[str, dict[str, Any]], actuals: dict[str, str], wishes: Wishes, options: Options
) -> Bundle:
    """The files' names go in after the keys have been checked, since a contract cannot spell every name."""
    alike: dict[str, list[str]] = {}  # so that the keys of many files are checked once
    for name, keys in comparisons.items():
        alike.setdefault(json.dumps(keys), []).append(name)
    names = [first for first, *_ in alike.values()]
    defaults = {**wishes.keys, "read": wishes.read}  # so that --encoding is no error for a binary file
    data = {"defaults": defaults, "comparisons": {n: comparisons[name] for n, name in enumerate(names)}}
    if options.variant:
        data["variants"] = {options.variant: {}}
    try:
        bundle = load_document(Document(path, json.dumps(data).encode()), options)
    except ContractError as error:
        place = rf"{re.escape(os.fspath(path))}:1: comparisons\.([0-9]+)"
        raise GaugeblockError(re.sub(place, lambda match: names[int(match[1])], str(error))) from error
    bundle.contract.comparisons.update(comparisons)  # from which `overrides` are applied
    specs = {
        name: spec for each, spec in zip(alike.values(), bundle.comparisons.values(), strict=True) for name in each
    }
    bundle.comparisons = {
        name: specs[name].model_copy(update={"reference": name, "actual": [actuals[name]]}) for name in comparisons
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
