"""The Python interface."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gaugeblock.contract.base import Model
from gaugeblock.errors import GaugeblockError
from gaugeblock.result import Report
from gaugeblock.run.execute.batches import can_fork
from gaugeblock.run.options import Options
from gaugeblock.run.session import Session

StrPath = str | os.PathLike[str]


def verify(
    metadata: StrPath,
    actual_root: StrPath,
    *,
    quantities: Sequence[str] | None = None,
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
    )
    return Session(os.fspath(metadata), options).verify()


def assert_matches(
    reference: StrPath,
    actual: StrPath,
    *,
    relative: float | None = None,
    absolute: float | None = None,
    key: Sequence[str] = (),
    ignore: Sequence[str] = (),
    encoding: str | None = None,
    **keys: Any,
) -> Report:
    """Raise AssertionError unless two files or folders match, as `diff` would judge them but with no allowances.

    Any other keyword is a key of a comparison, such as `nonfinite="match"` or `tolerances={...}`.
    """
    __tracebackhide__ = True
    from gaugeblock.commands.diff import diff_session
    from gaugeblock.kinds.choice import kind_for_keys
    from gaugeblock.kinds.sketch import Wishes
    from gaugeblock.render.text import render_text

    key, ignore = ([each] if isinstance(each, str) else list(each) for each in (key, ignore))
    for keyword, is_given in (
        ("tolerance", (relative, absolute) != (None, None)),
        ("key_columns", key),
        ("ignore_columns", ignore),
    ):
        if is_given and keyword in keys:
            raise GaugeblockError(f"{keyword!r} would override a shorter keyword that is given too; give one")
    if kind := kind_for_keys(keys):
        keys.setdefault("kind", kind)
    relative, absolute, keys = json.loads(json.dumps([relative, absolute, keys], default=_as_data))
    wishes = Wishes(relative, absolute, encoding, key, ignore, allowances=False, keys=keys)
    report = diff_session(Path(reference), Path(actual), wishes, jobs=0 if can_fork() else 1).verify()
    if not report:
        raise AssertionError(f"{os.fspath(actual)} does not match {os.fspath(reference)}\n{render_text(report)}")
    return report


def _as_data(value: Any) -> Any:
    """What a Python caller might pass where a contract has plain data."""
    if isinstance(value, Model):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, re.Pattern):
        return value.pattern
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)
