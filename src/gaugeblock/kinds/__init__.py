"""The kinds of comparison: built-ins by import path, others through the `gaugeblock.comparators` entry point."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.loading import loaded
from gaugeblock.names import suggestion

ENTRY_POINT = "gaugeblock.comparators"


class Kind(NamedTuple):
    """A model of the kind's keys and a function `compare(job, ledger)`, each given directly or as `module:name`.

    `split(job, bundle) -> jobs` turns one planned job into several. `draft(folder, wishes) -> Draft | None` lets
    `init` recognise a whole layout of references.
    """

    spec: type[Comparison] | str
    compare: Callable[..., None] | str
    split: Callable[..., Any] | str | None = None
    draft: Callable[..., Any] | str | None = None

    @property
    def model(self) -> type[Comparison]:
        model: type[Comparison] = loaded(self.spec)
        return model

    def function(self, role: str) -> Callable[..., Any]:
        function: Callable[..., Any] = loaded(getattr(self, role))
        return function


BUILT_IN = {
    "table": Kind("gaugeblock.kinds.table.spec:TableSpec", "gaugeblock.kinds.table.compare:compare"),
    "text": Kind("gaugeblock.kinds.text.spec:TextSpec", "gaugeblock.kinds.text.compare:compare"),
    "tree": Kind("gaugeblock.kinds.tree.spec:TreeSpec", "gaugeblock.kinds.tree.compare:compare"),
    "array": Kind("gaugeblock.kinds.array.spec:ArraySpec", "gaugeblock.kinds.array.compare:compare"),
    "files": Kind("gaugeblock.kinds.files.spec:FilesSpec", "gaugeblock.kinds.files.compare:compare"),
    "assert": Kind("gaugeblock.kinds.assertions.spec:AssertSpec", "gaugeblock.kinds.assertions.compare:compare"),
    "calls": Kind(
        "gaugeblock.kinds.calls.spec:CallsSpec",
        "gaugeblock.kinds.calls.compare:compare",
        "gaugeblock.kinds.calls.split:split",
    ),
}


@cache
def _entry_points() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINT)}


def kind_names() -> list[str]:
    return [*BUILT_IN, *sorted(_entry_points().keys() - BUILT_IN.keys())]


@cache
def find_kind(name: str) -> Kind:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name not in _entry_points():
        known = kind_names()
        raise GaugeblockError(f"unknown kind {name!r} (installed: {', '.join(known)}){suggestion(name, known)}")
    try:
        kind = _entry_points()[name].load()
        if not isinstance(kind, Kind) or not issubclass(kind.model, Comparison):
            raise TypeError("the entry point must be a Kind whose spec is a Comparison")
    except Exception as error:
        raise GaugeblockError(f"the plug-in for kind {name!r} does not load: {describe(error)}") from error
    return kind
