"""The kinds of comparison. Each built-in one is a folder here and a line of `BUILT_IN`; others are entry points."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.formats import FORMATS, Shape
from gaugeblock.loading import loaded
from gaugeblock.names import suggestion

ENTRY_POINT = "gaugeblock.comparators"


class Kind(NamedTuple):
    """A model of the kind's keys and a function `compare(job, ledger)`, each given directly or as `module:name`.

    The rest are optional. `reads` is the shape in which it opens files. `split(job, bundle) -> jobs` turns one planned
    job into several. `sketch(source, wishes) -> Sketch | None` drafts a comparison for one reference, and
    `draft(folder, wishes) -> Draft | None` a contract for a whole layout of them. `rewrite(job)` gives the bytes that
    `accept` stores, or None for a plain copy of the actual. `learn(sketch, source, others, wishes)` adds to a sketch
    what the same file of other good runs teaches, and `illustrate(job, result)` adds axes or excerpts to a failure.
    """

    spec: type[Comparison] | str
    compare: Callable[..., None] | str
    split: Callable[..., Any] | str | None = None
    draft: Callable[..., Any] | str | None = None
    reads: Shape | None = None
    sketch: Callable[..., Any] | str | None = None
    rewrite: Callable[..., Any] | str | None = None
    learn: Callable[..., Any] | str | None = None
    illustrate: Callable[..., Any] | str | None = None

    @property
    def model(self) -> type[Comparison]:
        model: type[Comparison] = loaded(self.spec)
        return model

    def function(self, role: str) -> Callable[..., Any]:
        function: Callable[..., Any] = loaded(getattr(self, role))
        return function


def _built_in(folder: str, model: str, reads: Shape | None, *roles: str) -> Kind:
    """Each role is a function in the folder's module of the same name."""
    package = f"{__name__}.{folder}"
    functions = {role: f"{package}.{role}:{role}" for role in ("compare", *roles)}
    return Kind(f"{package}.spec:{model}", reads=reads, **functions)


DEFAULT_KIND = "table"
# Where two kinds read one shape, the first is its usual one.
BUILT_IN = {
    "table": _built_in("table", "TableSpec", Shape.ROWS, "sketch", "rewrite", "learn", "illustrate"),
    "text": _built_in("text", "TextSpec", Shape.LINES, "sketch", "rewrite", "learn", "illustrate"),
    "tree": _built_in("tree", "TreeSpec", Shape.TREE, "sketch", "rewrite"),
    "array": _built_in("array", "ArraySpec", Shape.ARRAYS, "sketch", "illustrate"),
    "mesh": _built_in("mesh", "MeshSpec", Shape.MESH, "sketch"),
    "statistics": _built_in("statistics", "StatisticsSpec", Shape.ROWS, "rewrite"),
    "files": _built_in("files", "FilesSpec", None, "sketch"),
    "assert": _built_in("assertions", "AssertSpec", None),
    "calls": _built_in("calls", "CallsSpec", None, "split"),
}


def kind_reading(shape: Shape) -> str:
    """The kind that `diff` and `init` choose for a file of this shape."""
    return next(name for name, kind in BUILT_IN.items() if kind.reads is shape)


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
        advice = suggestion(name, known)
        if form := next((form for form in FORMATS if form.name == name), None):
            advice = f"; {name} is a format, which 'kind: {kind_reading(form.shape)}' reads"
        raise GaugeblockError(f"unknown kind {name!r} (installed: {', '.join(known)}){advice}")
    try:
        kind = _entry_points()[name].load()
        if not isinstance(kind, Kind) or not issubclass(kind.model, Comparison):
            raise TypeError("the entry point must be a Kind whose spec is a Comparison")
    except Exception as error:
        raise GaugeblockError(f"the plug-in for kind {name!r} does not load: {describe(error)}") from error
    return kind
