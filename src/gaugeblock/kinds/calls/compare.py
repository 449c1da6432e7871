"""One recorded call against what the module answers now."""

import json
from typing import Any

from gaugeblock.errors import JobError
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.calls.golden import Entry, Golden
from gaugeblock.kinds.calls.replay import Answer, Target, replay
from gaugeblock.kinds.calls.spec import CallsSpec
from gaugeblock.kinds.tree.spec import TreeSpec
from gaugeblock.kinds.tree.walk import compare_trees
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job


def compare(job: Job[CallsSpec], ledger: Ledger) -> None:
    assert job.shared is not None
    golden: Golden = job.shared["golden"]
    entry = golden.entries[job.item]
    if job.against_itself:
        recorded = {"result": entry.result, "arguments": entry.argument_effects}
        _compare_data(recorded, recorded, ledger)
        return
    if "outcome" not in job.shared:
        target = Target(golden.service, job.actual_root.path, job.options.installed, job.spec.timeout)
        try:
            job.shared["outcome"] = replay(
                target, {name: call_of(each) for name, each in golden.entries.items()}
            ).answers
        except JobError as error:
            job.shared["outcome"] = error
    if isinstance(outcome := job.shared["outcome"], JobError):
        raise outcome
    judge_answer(entry, outcome[job.item], golden.format > 1, ledger)


def call_of(entry: Entry) -> dict[str, Any]:
    return entry.model_dump(by_alias=True, include={"kind", "owner", "name", "constructor_arguments", "arguments"})


def effects_of(answer: Answer) -> dict[str, Any]:
    """The arguments that the call changed in place. Compared as JSON, so that NaN equals NaN."""
    pairs = enumerate(zip(answer["before"], answer["after"], strict=True))
    return {str(index): after for index, (before, after) in pairs if json.dumps(before) != json.dumps(after)}


def judge_answer(entry: Entry, answer: Answer, records_effects: bool, ledger: Ledger) -> None:
    if "error" in answer:
        raise JobError("run-failure", f"{entry.name}: {answer['error']}")
    before, after = ({str(index): value for index, value in enumerate(answer[when])} for when in ("before", "after"))
    changed, expected = effects_of(answer), _unwrapped(entry.argument_effects)
    for index in expected.keys() - changed.keys():
        if index not in before or json.dumps(before[index]) != json.dumps(expected[index]):
            problem = f"argument {index} was written in place when recorded, and is now left alone"
            ledger.fail("content-mismatch", problem, f"$.arguments['{index}']")
    if records_effects or expected:
        expected = {index: before[index] for index in changed} | expected
    elif changed:
        ledger.leave_out("arguments changed in place", "format 1 does not record them; 'record' again")
    found = {index: after.get(index) for index in expected}
    _compare_data(
        {"result": entry.result, "arguments": expected}, {"result": answer["result"], "arguments": found}, ledger
    )


def _compare_data(recorded: dict[str, Any], answered: dict[str, Any], ledger: Ledger) -> None:
    spec = TreeSpec.model_construct(tolerances=ledger.spec.tolerances)
    compare_trees(_unwrapped(recorded), _unwrapped(answered), spec, Placeholders({}), ledger)
    ledger.rows_paired(1)
    if not ledger.values:
        ledger.count()  # a NaN or an empty list is still the call's answer


def _unwrapped(value: Any) -> Any:
    """A struct is its fields, however it was written down."""
    if isinstance(value, dict):
        fields = value.get("fields", {}) if "__struct__" in value else value
        return {key: _unwrapped(item) for key, item in fields.items()}
    return [_unwrapped(item) for item in value] if isinstance(value, list) else value
