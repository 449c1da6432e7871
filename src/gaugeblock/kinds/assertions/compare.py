"""Holding the actual to each check."""

from gaugeblock.formats import Shape
from gaugeblock.formats.trees import json_path, select
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.assertions.checker import Checker, Subject
from gaugeblock.kinds.assertions.spec import AssertSpec
from gaugeblock.run.job import Job


def compare(job: Job[AssertSpec], ledger: Ledger) -> None:
    checks = job.spec.checks
    if not checks:
        ledger.fail("nothing-compared", "there is no rule to check")
    if on_values := [check for check in checks if check.select]:
        [document] = ledger.accounts.open_actuals(job, Shape.TREE)
        for name in (name for name in job.spec.read.extract or () if not document[name]):
            ledger.fail("nothing-compared", f"read.extract: the pattern for {name!r} matches nothing in {job.actual}")
        for check in on_values:
            found = [Subject(value, json_path(at)) for at, value in select(str(check.select), document)]
            Checker(check, job.reference_root, ledger).run(dict.fromkeys(check.rules, found))
    if on_columns := [check for check in checks if check.select is None]:
        from gaugeblock.kinds.assertions.columns import ColumnSelection  # rules on JSON need no Arrow

        columns = ColumnSelection(job, on_columns, ledger)
        ledger.rows_paired(len(columns.rows))
        for check in on_columns:
            Checker(check, job.reference_root, ledger).run({rule: columns.select(check, rule) for rule in check.rules})
    ledger.accounts.excuse_the_rest("what no check looks at", "kind: assert")
