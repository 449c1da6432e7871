"""The fixture `gauge`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from gaugeblock.commands.match import Side, in_python, side_of, verdict_on, wishes_of
from gaugeblock.commands.renew import RefusedError, finish_interrupted, place_for, renew
from gaugeblock.errors import GaugeblockError
from gaugeblock.kinds.sketch import Wishes
from gaugeblock.provenance.loss import losses_found
from gaugeblock.pytest.journal import Journal
from gaugeblock.pytest.naming import SUFFIX, folder_for, folder_of_variant, names_in_file, stem_for
from gaugeblock.render.text import render_text
from gaugeblock.render.wording import FIGURES, printable
from gaugeblock.result import Finding, Report, Result
from gaugeblock.shell import command_line

_DRIFT_FIGURES = ("classification", "message", "failed_values", "compared_values", "worst_key", *FIGURES)


class Gauge:
    """Holds one test's values to their references."""

    def __init__(self, item: pytest.Item, journal: Journal) -> None:
        self._item, self._journal = item, journal
        self._names: set[str | None] = set()
        self._unnamed = 0

    @property
    def variant(self) -> str | None:
        """The run's variant, for a test that allows it another tolerance."""
        return self._journal.variant

    def check(
        self,
        value: Any,
        name: str | None = None,
        *,
        relative: float | None = None,
        absolute: float | None = None,
        key: Sequence[str] = (),
        ignore: Sequence[str] = (),
        encoding: str | None = None,
        **keys: Any,
    ) -> None:
        """Fail unless a value, or the file at a path, matches its reference. The keywords are `assert_matches`'s.

        `name` tells a test's checks apart; without it they are numbered.
        """
        __tracebackhide__ = True
        try:
            name = self._claim(name)
            wishes = wishes_of(relative=relative, absolute=absolute, key=key, ignore=ignore, encoding=encoding, **keys)
            result, failure = self._judge(side_of(value, "the value"), name, wishes)
        except GaugeblockError as error:
            raise error.with_traceback(None) from None  # the fault is in the call, so our frames would only hide it
        self._journal.record(self._item, result, name)
        if result.result == "not-validated" and not self._item.config.getoption("gaugeblock_strict"):
            pytest.skip(f"not validated: {result.message}")
        if result.result != "pass":
            raise AssertionError(failure)

    def _claim(self, name: str | None) -> str | None:
        if name is None:
            self._unnamed += 1
            name = str(self._unnamed) if self._unnamed > 1 else None
        else:
            name = str(name)
        if name in self._names:
            raise GaugeblockError(f"two checks of this test are named {name!r}; give each a name of its own")
        self._names.add(name)
        return name

    def _judge(self, actual: Side, name: str | None, wishes: Wishes) -> tuple[Result, str]:
        """The result, and what to say if it is no pass."""
        item, stem = self._item, stem_for(names_in_file(self._item), name)
        folder = folder_for(item.path)
        finish_interrupted(folder.parent)
        shared = place_for(actual, folder / (stem + SUFFIX), wishes)
        own = place_for(actual, folder_of_variant(folder, self.variant) / (stem + SUFFIX), wishes)
        reference = own if os.path.lexists(own) or not os.path.lexists(shared) else shared
        is_accepting = item.config.getoption("gaugeblock_accept")
        if is_accepting:
            used = (shared, own, shared.parent, own.parent)  # a file that names others has a folder
            self._journal["used"].extend(map(self._journal.shown, used))
        result = verdict_on(reference, actual, wishes)
        if result.result != "fail":
            return result, f"not validated: {result.message}"

        result.quantity, shown = stem, self._journal.shown(reference)
        if is_accepting and not _is_expected_to_fail(item):
            return self._accept(reference, own, actual, wishes, result)
        if not reference.exists():
            result = Result.failure(stem, None, Finding("missing-reference-artifact", f"{shown} does not exist"))
            return result, f"no reference yet: run '{' '.join(self._accepting())}' to write {shown}"
        has_tolerance = wishes.tolerance or wishes.keys.keys() & {"tolerance", "tolerances"}
        if result.classification == "tolerance-failure" and not has_tolerance:
            result.hints.append("this check asks for equal numbers; relative= or absolute= gives it a tolerance")
        return result, _told(f"the value does not match {shown}", result, self._advice(result))

    def _accept(self, old: Path, new: Path, actual: Side, wishes: Wishes, result: Result) -> tuple[Result, str]:
        shown, drift = self._journal.shown(new), result if old.exists() else None
        allow_loss = self._item.config.getoption("gaugeblock_allow_loss")
        try:
            passed = renew(self._item.path.parent, old, new, actual, wishes, drift, allow_loss)
        except RefusedError as error:
            self._journal["refused"].append(shown)
            cause = error.result or Result.failure("", None, Finding("environment", str(error)))
            cause.quantity = result.quantity
            return cause, _told(f"cannot accept {shown}: {error}", error.result)
        self._journal["accepted"].append([shown, drift and {name: vars(drift)[name] for name in _DRIFT_FIGURES}])
        return passed, ""

    def _advice(self, result: Result) -> str:
        if result.classification in ("upstream-contract", "nothing-compared", "nonfinite-result"):
            return ""  # the report names the keyword that would help
        test = "::".join([self._journal.shown(self._item.path), *names_in_file(self._item)])
        consent = ["--gaugeblock-allow-loss"] if losses_found(result) else []
        return f"if the change is intended, run: {command_line([*self._accepting(), *consent, test])}"

    def _accepting(self) -> list[str]:
        return ["pytest", "--gaugeblock-accept", *([f"--gaugeblock-variant={self.variant}"] if self.variant else [])]


def _told(heading: str, result: Result | None, advice: str = "") -> str:
    lines = []
    if result:
        lines = in_python(render_text(Report("", "", [result]))).splitlines()
        lines.pop()  # the totals, of which pytest has its own
    return "\n".join(filter(None, [printable(heading), *lines, printable(advice)]))


def _is_expected_to_fail(item: pytest.Item) -> bool:
    """Its value is known to be wrong. A condition that is given as text counts as true."""
    marks = item.iter_markers("xfail")
    return any(any(mark.args or [mark.kwargs.get("condition", True)]) for mark in marks)
