"""`record`: a module's answers as a golden file."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.errors import GaugeblockError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.calls.compare import call_of, effects_of, judge_answer
from gaugeblock.kinds.calls.golden import DEFAULT_ATOL, DEFAULT_RTOL, Golden
from gaugeblock.kinds.calls.replay import Answer, Target, replay
from gaugeblock.kinds.calls.spec import CallsSpec
from gaugeblock.names import counted, listing
from gaugeblock.provenance.digests import digest, name_from
from gaugeblock.provenance.toolchain import toolchain_of
from gaugeblock.provenance.update import updating
from gaugeblock.run.options import Options
from gaugeblock.storage.atomic import durable
from gaugeblock.storage.source import Root

_LANGUAGES = {
    "fortran": ".f .for .f77 .f90 .f95 .f03 .f08 .inc .pyf",
    "cpp": ".c .cc .cpp .cxx .h .hh .hpp",
    "python": ".py .pyx",
}
_LANGUAGE_OF = {suffix: language for language, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}
# How the reasons start for which `record` itself skips a call.
_OUR_REASONS = (
    "it raised",
    "it gave no answer",
    "the process",
    "parameter ",
    "the type ",
    "has no signature",
    "takes a callback",
)
_OTHER_RECORDERS = ("nativegate", "native2py")  # their versions say nothing of answers that we record
_NOT_SOURCES = ("site-packages", "node_modules", "CMakeFiles")


def record(path: Path, options: Options, module: str | None, reason: str | None, sources: Sequence[str]) -> list[str]:
    if not path.exists() and module is None:
        raise GaugeblockError(f"{path} does not exist; name the module to record with --module")
    if path.suffix != ".json":
        raise GaugeblockError(f"{path}: a golden file is JSON; name it golden.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    with updating(path.parent) as update:
        document = Document.read(path) if path.exists() else _empty_golden(path, module)
        old, data = document.require(Golden), document.data
        if module not in (None, old.service):
            raise GaugeblockError(
                f"{path} records {old.service}, not {module}; give the other module a file of its own"
            )

        timeout = CallsSpec.model_fields["timeout"].default
        calls, answers, skipped = _ask(old, Target(old.service, options.actual_root, options.installed, timeout))
        changed = [name for name in old.entries if name not in calls or not _stands(old, name, answers[name])]
        if changed and reason is None:
            told = [f"{name} ({skipped[name]})" if name in skipped else name for name in changed]
            raise GaugeblockError(
                f"the answer of {listing(told)} would be changed or dropped; if that is intended, say why with --reason"
            )
        if not calls:
            raise GaugeblockError(
                f"nothing in {old.service} can be called: {listing([f'{n} ({why})' for n, why in skipped.items()])}"
            )

        entries = {
            name: _entry(data["entries"].get(name), call, answers[name], name in changed)
            for name, call in calls.items()
        }
        provenance = _provenance(path, options, old, sources, reason)
        languages = {_LANGUAGE_OF.get(Path(name).suffix.lower()) for name in provenance["sources"]}
        language = old.language or next((each for each in _LANGUAGES if each in languages), "python")
        data |= {"format": 2, "language": language, "provenance": provenance, "entries": entries, "skipped": skipped}
        Document(path, content := json.dumps(data, indent=2).encode() + b"\n").require(Golden)
        with durable(update.stage(path.name)) as stream:
            stream.write(content)
        update.commit()
    news = f"{len(calls.keys() - old.entries.keys())} new, {len(changed)} changed or dropped, {len(skipped)} skipped"
    return [
        *update.notes,
        *(f"skipped {name}: {why}" for name, why in skipped.items()),
        f"wrote {path}: {counted(len(calls), 'call')} ({news})",
    ]


def _empty_golden(path: Path, module: str | None) -> Document:
    data = {
        "format": 2,
        "service": module,
        "language": None,
        "tolerance": {"rtol": DEFAULT_RTOL, "atol": DEFAULT_ATOL},
        "provenance": {},
        "entries": {},
    }
    return Document(path, json.dumps(data).encode())


def _ask(old: Golden, target: Target) -> tuple[dict[str, dict[str, Any]], dict[str, Answer], dict[str, str]]:
    """A call that fails may have left state behind, so the rest are made again without it."""
    found = replay(target, {}, discover=True).discovered
    calls = {name: call_of(entry) for name, entry in old.entries.items()}
    # A call that somebody set aside stays so. One that failed last time is tried again.
    set_aside = {name: why for name, why in old.skipped.items() if not why.startswith(_OUR_REASONS)}
    recorded = {(call["class"], call["name"]) for call in calls.values()}
    for name, call in found["entries"].items():
        if name not in calls and name not in set_aside and (call["class"], call["name"]) not in recorded:
            calls[name] = call
    skipped = {name: why for name, why in (found["skipped"] | set_aside).items() if name not in calls}
    while True:
        _, answers, fatal = replay(target, calls)
        reached = list(calls)[: list(calls).index(fatal) + 1] if fatal else list(calls)
        if not (failed := [name for name in reached if "error" in answers[name]]):
            return calls, answers, skipped
        for name in failed:
            skipped[name] = answers[name]["error"].partition("; it last printed")[0]
            del calls[name]


def _stands(golden: Golden, name: str, answer: Answer) -> bool:
    """Whether the recorded answer would still pass. If so it is kept, so that noise never builds up."""
    entry = golden.entries[name]
    ledger = Ledger(
        CallsSpec(kind="calls", reference=".", tolerance=golden.tolerance_of(entry, None), nonfinite="match-all")
    )
    judge_answer(entry, answer, golden.format > 1, ledger)
    return ledger.result(name).result == "pass"


def _entry(old: dict[str, Any] | None, call: dict[str, Any], answer: Answer, is_changed: bool) -> dict[str, Any]:
    entry = dict(old or call)
    if old is None or is_changed:
        entry["result"] = answer["result"]
        entry.pop("argument_effects", None)
    if effects := effects_of(answer) | entry.get("argument_effects", {}):
        entry["argument_effects"] = effects
    return entry


def _provenance(path: Path, options: Options, old: Golden, named: Sequence[str], reason: str | None) -> dict[str, Any]:
    """Sources are named from the actual root where they lie under it, and else from the golden file's folder."""
    before = old.provenance or {}
    roots = Root(options.actual_root), Root(str(path.parent))
    names = [*old.sources, *(name_from(path.parent, name) for name in named)]
    sources = {}
    for name in sorted({*names, *_source_files(roots)}):
        if source := next((root / name for root in roots if (root / name).exists()), None):
            sources[name] = digest(source).sha256
    if missing := [name for name in named if not os.path.isfile(name)]:
        raise GaugeblockError(f"--source {listing(missing)}: no such file")
    reason = reason or before.get("reason")
    return {
        **{key: value for key, value in before.items() if key not in _OTHER_RECORDERS},
        **toolchain_of(options.actual_root, "").versions,
        "sources": sources,
        **({"reason": reason} if reason else {}),
    }


def _source_files(roots: Sequence[Root]) -> Iterator[str]:
    for name in (name for root in roots for name in root.files(depth=3)):
        is_foreign = any(part.startswith(".") or part in _NOT_SOURCES for part in name.split("/"))
        if Path(name).suffix.lower() in _LANGUAGE_OF and not is_foreign:
            yield name
