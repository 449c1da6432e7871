"""What `init` learns by trying its draft on other good runs: which terms are clocks, and how far the rest differ."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gaugeblock.commands.drafting.writing import document_of
from gaugeblock.commands.proposals import WHEN_WIDE, WHEN_WITHHELD, Calibration, first_few
from gaugeblock.contract.load import Bundle, load_document
from gaugeblock.errors import GaugeblockError
from gaugeblock.kinds.clocks import Sort, is_no_result, names_a_stamp, sort_of
from gaugeblock.kinds.sketch import Draft
from gaugeblock.kinds.table.excuses import Masking
from gaugeblock.names import counted
from gaugeblock.result import Finding
from gaugeblock.run.options import Options
from gaugeblock.run.session import Session
from gaugeblock.storage.source import Root

_MOST_ROUNDS = 4  # a result lists only so many differences, and leaving those out may show more
_LISTED_FAILURES = 10


@dataclass
class _Lesson:
    """What the runs show of one comparison."""

    ignore_key: str | None
    calibration: Calibration = field(default_factory=Calibration)
    texts: list[Finding] = field(default_factory=list)  # that differ
    matched: set[str] = field(default_factory=set)  # of the names under `ignore_key`


def run_roots(folder: Path, runs: Sequence[Path]) -> list[Root]:
    for run in runs:
        if not (Root.at(run) / "").is_folder():
            raise GaugeblockError(f"--other-run {run} is not a folder; give the output of another good run")
        if Path(os.path.realpath(run)).is_relative_to(os.path.realpath(folder)):
            raise GaugeblockError(f"--other-run {run} is among the references in {folder}; give a folder outside it")
    return list(map(Root.at, runs))


def learn_from(runs: Sequence[Path], draft: Draft, folder: Path, margin: float) -> None:
    lessons = _lessons(runs, draft, folder)
    for _ in range(_MOST_ROUNDS):
        if not sum(_ignore_clocks(draft, name, lesson) for name, lesson in lessons.items()):
            break
        lessons = _lessons(runs, draft, folder)
    withheld: list[str] = []
    for name, lesson in lessons.items():
        _drop_unmatched(draft, name, lesson)
        withheld += (f"{name}: {why}." for why in _add_tolerances(draft, name, lesson.calibration, len(runs), margin))
    if withheld:
        draft.remarks += [*(f"WITHHELD {line}" for line in first_few(withheld)), WHEN_WITHHELD]


def trial(runs: Sequence[Path], draft: Draft, folder: Path) -> list[str]:
    """A line for each result that fails when the runs are put to the draft."""
    bundle, lines = _bundle(draft, folder), []
    for run in runs:
        failures = [result for result in _session(bundle, run).verify().quantities if result.result == "fail"]
        for result in failures[:_LISTED_FAILURES]:
            place = f" at {result.worst_key}" if result.worst_key else ""
            lines.append(f"FAIL {run}: {result.quantity}: {result.classification}{place}: {result.message}")
        if len(failures) > _LISTED_FAILURES:
            lines.append(f"FAIL {run}: and {counted(len(failures) - _LISTED_FAILURES, 'more result')}")
    return lines


def _bundle(draft: Draft, folder: Path) -> Bundle:
    return load_document(document_of(draft, folder), Options())


def _session(bundle: Bundle, run: Path) -> Session:
    return Session(str(bundle.document.path), Options(str(run), validate_artifacts=False), [bundle])


def _lessons(runs: Sequence[Path], draft: Draft, folder: Path) -> dict[str, _Lesson]:
    bundle = _bundle(draft, folder)
    lessons = {name: _Lesson(spec.ignore_key) for name, spec in bundle.comparisons.items() if spec.can_be_calibrated}
    for run in runs:
        for job in _session(bundle, run).parts[0].everything:
            if lesson := lessons.get(job.comparison):
                result, unmatched, _ = lesson.calibration.learn(job)
                lesson.texts += (each for each in result.findings if each.classification == "content-mismatch")
                lesson.matched.update(
                    name for key, name in job.spec.must_match() - unmatched if key == lesson.ignore_key
                )
    return lessons


def _ignore_clocks(draft: Draft, name: str, lesson: _Lesson) -> int:
    """Returns how many more names the comparison now leaves out."""
    if lesson.ignore_key is None:
        return 0
    keys, scatters = draft.data["comparisons"][name], lesson.calibration.scatters
    ignored = keys.get(lesson.ignore_key, [])
    clocks = {}
    for term, scatter in scatters.items():
        if not term or not scatter.spread or (sort := sort_of(term)) is None:
            continue
        if is_no_result(sort, scatter.spread, scatter.has_differing_integers):
            clocks[term] = sort.value
    if clocks and scatters.keys() - {None} <= clocks.keys():
        _remark(draft, name, "CHECK", "its numbers all look like timings, and init leaves out no whole table")
        clocks = {}
    found = {term: why for term, why in (clocks | dict(_stamps(lesson.texts))).items() if term not in ignored}
    if found:
        keys[lesson.ignore_key] = [*ignored, *found]
        draft.reasons.setdefault(name, {}).update({term: f"{why}, which varies" for term, why in found.items()})
    return len(found)


def _stamps(texts: list[Finding]) -> Iterator[tuple[str, str]]:
    """The columns and keys whose text is a date, a time of day or a path, or whose name says that it is no result."""
    for finding in texts:
        name = finding.component or (finding.place if str(finding.place).startswith("$") else None)
        if name and isinstance(finding.reference, str) and isinstance(finding.actual, str):
            name = re.sub(r"\[\d+\]", "[*]", name) if name.startswith("$") else name
            if names_a_stamp(name):
                yield name, Sort.JOB.value
            elif _is_a_stamp(finding.reference) and _is_a_stamp(finding.actual):
                yield name, "a date, a time, a path or a version"


def _is_a_stamp(text: str) -> bool:
    blanked = Masking().apply(text)
    return blanked != text and re.fullmatch(r"<\w+>", blanked) is not None


def _drop_unmatched(draft: Draft, name: str, lesson: _Lesson) -> None:
    """Not every term can be left out by its name: one that is a value of the key `component` cannot."""
    keys = draft.data["comparisons"][name]
    if lesson.ignore_key in keys and draft.reasons.get(name):
        keys[lesson.ignore_key] = [
            each for each in keys[lesson.ignore_key] if each in lesson.matched or each not in draft.reasons[name]
        ]
        if not keys[lesson.ignore_key]:
            del keys[lesson.ignore_key]


def _add_tolerances(draft: Draft, name: str, calibration: Calibration, runs: int, margin: float) -> list[str]:
    """Returns why some are withheld."""
    proposal = calibration.proposal(runs, margin, draft.data.get("defaults", {}).get("tolerance", {}))
    draft.data["comparisons"][name] |= proposal.keys
    if proposal.keys:
        comment = "The tolerances are proposed from the other runs. More runs make them more reliable."
        draft.comments.setdefault(f"comparisons.{name}", []).append(comment)
    if proposal.withheld:
        comments = [*(f"WITHHELD: {why}." for why in proposal.withheld), WHEN_WITHHELD]
        draft.comments.setdefault(f"comparisons.{name}", []).extend(comments)
    elif proposal.keys and calibration.wide:
        quantity, place = next(iter(calibration.wide.items()))
        _remark(draft, name, "CHECK", f"the runs differ at {place} of {quantity} by more than round-off. {WHEN_WIDE}")
    return proposal.withheld


def _remark(draft: Draft, name: str, label: str, text: str) -> None:
    comments = draft.comments.setdefault(f"comparisons.{name}", [])
    if f"{label}: {text}" not in comments:
        comments.append(f"{label}: {text}")
        draft.remarks.append(f"{label} {name}: {text}")
