"""The kinds of comparison: built-ins by import path, others through the `gaugeblock.comparators` entry point."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.names import suggestion

ENTRY_POINT = "gaugeblock.comparators"


def _loaded(target: Any) -> Any:
    if not isinstance(target, str):
        return target
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)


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
        model: type[Comparison] = _loaded(self.spec)
        return model

    def function(self, role: str) -> Callable[..., Any]:
        function: Callable[..., Any] = _loaded(getattr(self, role))
        return function


BUILT_IN = {
    "table": Kind("gaugeblock.contract.kinds.table:TableSpec", "gaugeblock.compare.table:compare"),
    "text": Kind("gaugeblock.contract.kinds.text:TextSpec", "gaugeblock.compare.text:compare"),
    "tree": Kind("gaugeblock.contract.kinds.tree:TreeSpec", "gaugeblock.compare.tree:compare"),
    "array": Kind("gaugeblock.contract.kinds.array:ArraySpec", "gaugeblock.compare.array:compare"),
    "files": Kind("gaugeblock.contract.kinds.files:FilesSpec", "gaugeblock.compare.files:compare"),
    "assert": Kind("gaugeblock.contract.kinds.assertions:AssertSpec", "gaugeblock.compare.assertions:compare"),
    "calls": Kind(
        "gaugeblock.contract.kinds.calls:CallsSpec", "gaugeblock.calls.compare:compare", "gaugeblock.calls.split:split"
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
