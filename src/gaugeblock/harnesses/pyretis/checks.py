"""The checks that need no reference: what must hold of any sound path-sampling run."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from gaugeblock.errors import JobError
from gaugeblock.harnesses.pyretis.run import Path, Run, Settings
from gaugeblock.harnesses.pyretis.spec import PyretisSpec
from gaugeblock.judge.forms import EXACT
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.measure import agree
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array

Rule = tuple[bool, str, str]  # whether it holds, where, and what is wrong if not
_LOADED = "ld"
_ACCEPTANCE_FACTOR = 3


def compare(job: Job[PyretisSpec], ledger: Ledger) -> None:
    if job.item == "coverage":
        ledger.count()  # planning has found every committed file covered, or this job would not run
        return
    run = Run(job.actual_root.below(job.actual_names[0] if job.actual_names else ""), job.spec)
    if job.item == "zero-left":
        rules = _zero_left(run, Run(job.actual_root.below(str(job.spec.other_run)), job.spec))
    elif job.item in ("paths", "relaxed-paths"):
        rules = _paths(run, is_relaxed=job.item == "relaxed-paths")
    else:
        rules = _swaps(run) if job.item == "swaps" else _structural(run)
    for holds, place, problem in rules:
        ledger.count()
        if not holds:
            ledger.fail("assertion-failure", problem, place, values=1)
    ledger.rows_paired(sum(len(run.paths(ensemble)) for ensemble in run.ensembles))


def _accepted(run: Run, ensemble: str) -> list[Path]:
    return [path for path in run.paths(ensemble) if path.status == "ACC"]


def _place(ensemble: str, path: Path) -> str:
    return f"{ensemble}, cycle {path.cycle}"


def _folders(run: Run) -> Iterator[Rule]:
    task, interfaces, _ = run.settings
    if task != "tis":  # a TIS run may make any of the ensembles
        count = len(interfaces) if interfaces else int(run.ensembles[-1]) + 1
        first = 1 if task == "explore" else 0
        for number in range(first, count):
            yield f"{number:03}" in run.ensembles, f"{number:03}", "this ensemble's folder is missing"
    if task == "explore":
        yield "000" not in run.ensembles, "000", "an explore run has no such ensemble"


def _paths(run: Run, is_relaxed: bool) -> Iterator[Rule]:
    yield from _folders(run)
    for ensemble in run.ensembles:
        span = run.settings.span(int(ensemble), len(run.ensembles) == 1)
        yield bool(accepted := _accepted(run, ensemble)), ensemble, "no path is accepted"
        for path in accepted:
            for holds, problem in _path_rules(
                path, int(ensemble), span, run.settings, is_relaxed and path.move == _LOADED
            ):
                yield holds, _place(ensemble, path), problem


def _path_rules(
    path: Path, ensemble: int, span: tuple[float, float, float], settings: Settings, is_excused: bool
) -> Iterator[tuple[bool, str]]:
    left, middle, right = span
    is_two_sided = settings.zero_left is not None if ensemble == 0 else settings.is_partial
    usual_start = "R" if ensemble == 0 else "L"
    starts = ("L", "R") if is_two_sided else (usual_start,)
    ends = starts if ensemble == 0 else ("L", "R")
    yield path.length >= 3, f"Length is {path.length}, below 3"
    yield path.start in starts, f"the path starts at {path.start}, not {' or '.join(starts)}"
    yield path.end in ends, f"the path ends at {path.end}, not {' or '.join(ends)}"
    if is_excused:
        return
    yield path.middle == "M", f"m is {path.middle}, not M"
    # A path that may start on either side crosses the outer interfaces that it starts or ends beyond.
    sides = {path.start, path.end} if is_two_sided else set(starts)
    outer = [interface for side, interface in (("L", left), ("R", right)) if side in sides]
    for interface in (middle, *outer):
        yield (
            path.lowest < interface < path.highest,
            f"Min-O {path.lowest} to Max-O {path.highest} does not cross {interface:g}",
        )


def _same(first: Array, second: Array) -> bool:
    if first.shape != second.shape or not first.size or not np.isfinite(first).all():
        return False
    return bool(agree(first.ravel(), second.ravel(), EXACT).all())


def _swaps(run: Run) -> Iterator[Rule]:
    accepted = {ensemble: _accepted(run, ensemble) for ensemble in run.ensembles}
    cycles = {ensemble: [path.cycle for path in paths] for ensemble, paths in accepted.items()}
    swaps = [(ensemble, path) for ensemble, paths in accepted.items() for path in paths if path.move in ("s+", "s-")]
    yield bool(swaps), "all ensembles", "the run has no accepted swap"
    blocks = {ensemble: dict(run.orders(ensemble)) for ensemble in (run.ensembles if swaps else ())}
    for ensemble, path in swaps:
        place, neighbour = _place(ensemble, path), f"{int(ensemble) + (1 if path.move == 's+' else -1):03}"
        earlier = bisect_left(cycles.get(neighbour, []), path.cycle)
        parent_cycle = cycles[neighbour][earlier - 1] if earlier else -1
        own, parent = blocks[ensemble].get(path.cycle), blocks.get(neighbour, {}).get(parent_cycle)
        if own is None or parent is None:
            yield False, place, f"order.txt lacks the swap's {'own path' if own is None else f'parent in {neighbour}'}"
            continue
        if (ensemble, path.move) == ("000", "s+"):
            own, parent = own[-2:], parent[:2]
        elif (ensemble, path.move) == ("001", "s-"):
            own, parent = own[:2], parent[-2:]
        yield _same(own, parent), place, f"the swapped path does not continue cycle {parent_cycle} of {neighbour}"


def _structural(run: Run) -> Iterator[Rule]:
    yield from _folders(run)
    is_explore, least = run.settings.task == "explore", 2 if run.settings.is_partial else 3
    for ensemble in run.ensembles:
        for path in _accepted(run, ensemble):
            yield path.length >= least, _place(ensemble, path), f"Length is {path.length}, below {least}"
            yield path.highest >= path.lowest, _place(ensemble, path), "Max-O is not at or above Min-O"
        blocks, rows = run.orders(ensemble), run.paths(ensemble)
        yield bool(rows), ensemble, "pathensemble.txt has no rows"
        yield (
            len(blocks) == len(rows),
            ensemble,
            f"order.txt has {len(blocks)} blocks for {len(rows)} rows of pathensemble.txt",
        )
        for cycle, values in blocks if is_explore else ():
            yield bool(np.isfinite(values).all()), f"{ensemble}, cycle {cycle}", "an order parameter is not finite"
    moves = {path.move for ensemble in run.ensembles for path in run.paths(ensemble)}
    yield bool(moves - {_LOADED}), "all ensembles", "every path is a loaded one, so nothing was sampled"


def _zero_left(run: Run, without: Run) -> Iterator[Rule]:
    if (run.root / "").is_same_file(without.root / ""):
        raise JobError("nothing-compared", "'other_run' is the run itself")
    yield run.ensembles == without.ensembles, "all ensembles", "the two runs do not have the same ensembles"
    for ensemble in (each for each in run.ensembles if each in without.ensembles):
        ours, theirs = ({path.status for path in each.paths(ensemble)} for each in (run, without))
        if int(ensemble) > 1:
            yield "0-L" not in ours | theirs, ensemble, "the status 0-L belongs to the first two ensembles alone"
        for status in ("FTX", "BTX") if ensemble == "000" else ():
            yield status not in ours - theirs, ensemble, f"the status {status} appears only with zero_left"
        fewer, more = sorted(len(_accepted(each, ensemble)) for each in (run, without))
        problem = f"the accepted counts, {fewer} and {more}, are not within a factor of {_ACCEPTANCE_FACTOR}"
        yield fewer > 0 and more <= _ACCEPTANCE_FACTOR * fewer, ensemble, problem
