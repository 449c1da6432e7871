"""A contract's `run`: making the actual output, and holding the command to its floors."""

import os
import statistics
import time
from collections.abc import Container, Hashable

from gaugeblock.contract.base import Run
from gaugeblock.errors import JobError, describe
from gaugeblock.processes import finishes, started
from gaugeblock.result import Finding, Result
from gaugeblock.run.plan import AnyJob, expand_variables
from gaugeblock.storage.source import Root


def run_command(run: Run, name: str, actual_root: Root, contract_folder: str) -> list[Result]:
    """The command's own result, and a second one if its floors are not being enforced."""
    folders = {"ACTUAL_ROOT": actual_root, "CONTRACT_DIR": Root.at(contract_folder)}
    variables = {variable: os.path.abspath(root.path) for variable, root in folders.items()}
    command = [expand_variables(word, variables) for word in run.command]
    skip = run.skip_floors if run.skip_floors and run.skip_floors.applies(os.environ) else None
    try:
        os.makedirs(actual_root.path, exist_ok=True)
        rounds = 1 if skip else run.warm_ups + run.repeats
        seconds = [_timed(command, actual_root.path, run.timeout) for _ in range(rounds)]
        result = Result(name, "run", "pass")
        if skip:
            return [result, Result(f"{name}:performance", "run", "not-validated", message=skip.reason)]
        _hold_to_floors(result, run, statistics.median(seconds[run.warm_ups :]), actual_root)
    except JobError as error:
        return [Result.failure(name, "run", error.finding)]
    except OSError as error:
        problem = f"cannot run {command[0]}: {describe(error).removeprefix(f'{command[0]}: ')}"
        if isinstance(error, FileNotFoundError):
            problem += "; it must be on PATH, or have a path such as ${CONTRACT_DIR}/solver"
        return [Result.failure(name, "run", Finding("run-failure", problem))]
    return [result]


def _timed(command: list[str], folder: str, timeout: float) -> float:
    start = time.perf_counter()
    with started(command, folder) as child:
        if not finishes(child.process, timeout):
            raise JobError(
                "run-failure", f"{command[0]} was stopped after its timeout of {timeout:g} s{child.last_words()}"
            )
        seconds = time.perf_counter() - start
        if child.process.returncode:
            raise JobError("run-failure", f"{command[0]} {child.ending()}{child.last_words()}")
    return seconds


def _hold_to_floors(result: Result, run: Run, median: float, actual_root: Root) -> None:
    if run.max_seconds is not None:
        result.compared_values += 1
        if median > run.max_seconds:
            slow = f"the median time is {median:.3g} s, above max_seconds of {run.max_seconds:g}"
            result.add(Finding("performance-regression", slow, actual=median, allowed=run.max_seconds))
    if run.min_rate is not None:
        result.compared_values += 1
        if (rate := _work(run, actual_root) / median) < run.min_rate:
            slow = f"the median rate is {rate:.3g} a second, below min_rate of {run.min_rate:g}"
            result.add(Finding("performance-regression", slow, actual=rate, allowed=run.min_rate))
    result.failed_values = len(result.findings)


def _work(run: Run, actual_root: Root) -> float:
    if run.work_from is None:
        return run.work or 0.0
    from gaugeblock.contract.base import Read
    from gaugeblock.formats.trees import read_tree, select

    source = actual_root / run.work_from.actual
    if not source.exists():
        raise JobError("missing-generated-output", f"the command did not write {source}")
    found = select(run.work_from.count, read_tree(source, Read()))
    if not (lists := [value for _, value in found if isinstance(value, list | dict)]):
        raise JobError("run-failure", f"{source} has no list at {run.work_from.count} to count the work by")
    return sum(map(len, lists))


def file_states(root: Root) -> dict[Hashable, tuple[int, ...]]:
    """By identity, since a contract may spell a name otherwise than the disk does.

    Without the time of the last change of status, which a mere chmod would move.
    """
    files = (root / name for name in root.files())
    return {file.identity(): state[:-1] for file in files if (state := file.state())}


def fail_if_stale(job: AnyJob, untouched: Container[Hashable]) -> None:
    """Output left over from an earlier run must not pass for the command's."""
    if job.settled or not job.spec.has_actual_file:
        return
    # A job that looks at the whole root, inputs and all, needs only some file there to be new.
    is_whole_root = job.actual_names in ((), (".",))
    if is_whole_root:
        outputs = [job.actual_root / ""]
    else:
        outputs = job.inputs if job.spec.reference_in == "actual" else job.actuals
        outputs += [source for source in job.files_named_by_inputs() if source.root is job.actual_root]
    files = [
        source
        for output in outputs
        for name, source in (output.contents() if output.is_folder() else {"": output}).items()
        if not (name and job.spec.leaves_out(name))
    ]
    stale = [source for source in files if source.identity() in untouched]
    if stale and (len(stale) == len(files) or not is_whole_root):
        job.settled = job.failure("missing-generated-output", f"the command did not rewrite {stale[0]}")
