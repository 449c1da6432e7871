"""The Python interface."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from gaugeblock.errors import GaugeblockError
from gaugeblock.result import Report
from gaugeblock.run.execute.batches import can_fork
from gaugeblock.run.options import Options, chosen_variant
from gaugeblock.run.session import Session

StrPath = str | os.PathLike[str]


def verify(
    metadata: StrPath,
    actual_root: StrPath,
    *,
    quantities: Sequence[str] | None = None,
    variant: str | None = None,
    validate_artifacts: bool = True,
    reference_root: StrPath | None = None,
    replace: Mapping[str, str] | None = None,
    strict: bool = False,
    run: bool = False,
    installed: bool = False,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    scheduler: str | None = None,
    relative: float | None = None,
    absolute: float | None = None,
    producer: str | None = None,
) -> Report:
    """Run a contract, or a folder of them, as the `verify` command does. The report is true only if it passed.

    Raises GaugeblockError for an invalid contract or argument; every other fault is a result in the report.
    """
    options = Options(
        actual_root=os.fspath(actual_root) or ".",
        quantities=[quantities] if isinstance(quantities, str) else list(quantities or ()),
        reference_root=None if reference_root is None else os.fspath(reference_root),
        replace=dict(replace or {}),
        validate_artifacts=validate_artifacts,
        strict=strict,
        run=run,
        installed=installed,
        # Workers that cannot fork would import the caller's script again, so only an explicit number starts those.
        jobs=jobs if jobs is not None else 0 if can_fork() else 1,
        shard=shard,
        scheduler=scheduler,
        relative=relative,
        absolute=absolute,
        producer=producer,
        variant=chosen_variant(variant),
    )
    return Session(os.fspath(metadata), options).verify()


def assert_matches(
    reference: Any,
    actual: Any,
    *,
    relative: float | None = None,
    absolute: float | None = None,
    key: Sequence[str] = (),
    ignore: Sequence[str] = (),
    encoding: str | None = None,
    **keys: Any,
) -> Report:
    """Raise AssertionError unless the two sides match, as `diff` would judge them but with no allowances.

    A side is a value (a number, plain data, an array, a table or an xarray object), or the path of a file or a folder.
    Any other keyword is a key of a comparison, such as `nonfinite="match"` or `tolerances={...}`.
    """
    __tracebackhide__ = True
    from gaugeblock.commands.match import in_python, session_for, side_of, wishes_of
    from gaugeblock.render.text import render_text

    try:
        wishes = wishes_of(relative=relative, absolute=absolute, key=key, ignore=ignore, encoding=encoding, **keys)
        ours, theirs = side_of(reference, "the reference"), side_of(actual, "the actual")
        report = session_for(ours, theirs, wishes).verify()
    except GaugeblockError as error:
        raise error.with_traceback(None) from None  # the fault is in the call, so our frames would only hide it
    if not report:
        raise AssertionError(f"{theirs} does not match {ours}\n{in_python(render_text(report))}")
    return report
