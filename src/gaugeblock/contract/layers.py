"""A comparison's keys, gathered from every place that may write them: variants, the contract and its shared files."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from gaugeblock.contract.comparison import SPELLINGS, Comparison
from gaugeblock.contract.document import Document, known_keys, mapping_at, problems_in, unknown_key
from gaugeblock.documents import Location
from gaugeblock.errors import GaugeblockError
from gaugeblock.kinds import BUILT_IN, DEFAULT_KIND, find_kind
from gaugeblock.names import nearest, suggestion

_NOT_OVERRIDABLE = ("reference", "actual", "reference_in", "overrides", "run", "exclude", "unmatched_actuals")

_A_SLIP_OF_THE_PEN = 0.88  # how alike `mode` is to `modes`


class Written(NamedTuple):
    """A value, and where it stands."""

    document: Document
    location: tuple[str | int, ...]
    value: Any

    def __truediv__(self, key: str) -> "Written":
        return Written(self.document, (*self.location, key), mapping_at(self.value).get(key))

    def entries(self) -> dict[str, "Written"]:
        return {key: self / key for key in mapping_at(self.value)}

    def complain(self, problem: str, below: Location = ()) -> None:
        self.document.complain((*self.location, *below), problem)

    def place(self) -> str:
        return f"{self.document.path}:{self.document.lines.get(self.document.written(self.location), 1)}"


class Layers:
    """`files` are the top levels of the contract and of the files that it extends, the nearest first."""

    def __init__(self, files: Sequence[Written], variant: str | None = None) -> None:
        self._files, self.variant = files, variant
        variants = [file / "variants" / variant for file in files] if variant else []
        sections = [*variants, *files]
        self._defaults = [section / "defaults" for section in sections]
        self._comparisons = [section / "comparisons" for section in sections]
        self._variants_own = len(variants)

    def under(self, variant: str | None) -> "Layers":
        return Layers(self._files, variant)

    def variants(self) -> list[str]:
        return _names(file / "variants" for file in self._files)

    def names(self) -> list[str]:
        return _names(self._comparisons)

    def variant_touches(self, name: str) -> bool:
        own = self._variants_own
        has_defaults = any(section.value for section in self._defaults[:own])
        return has_defaults or any(name in mapping_at(section.value) for section in self._comparisons[:own])

    def comparison(self, name: str, globs: Sequence[str] = ()) -> Comparison | None:
        """With these of its overrides applied. None, after a complaint, if it is invalid."""
        if (gathered := self._gather(name, globs)) is None:
            return None
        model, keys, inherited = gathered
        try:
            spec = model.model_validate({key: written.value for key, written in keys.items()})
        except ValidationError as invalid:
            for location, problem in problems_in(model, invalid):
                if location and location[0] in keys:
                    problem = _of_another_kind(str(location[0]), model) or problem
                    keys[str(location[0])].complain(problem, location[1:])
                else:
                    self._complain_of_the_whole(name, problem, location)
            return None
        spec.inherits(inherited)
        for key, problem in spec.idle_keys().items():
            keys[key].complain(problem)
        return spec

    def origins(self, name: str, globs: Sequence[str] = ()) -> dict[str, Written]:
        gathered = self._gather(name, globs)
        return gathered[1] if gathered else {}

    def check_defaults(self, used: Iterable[type[Comparison]]) -> None:
        given = [(key, written) for section in self._defaults for key, written in section.entries().items()]
        known = {*SPELLINGS, *(key for model in set(used) for key in known_keys(model))}
        if any(key not in known for key, _ in given):
            known.update(key for kind in BUILT_IN.values() for key in known_keys(kind.model))
        for key, written in given:
            if key not in known:
                written.complain(unknown_key(key, known))

    def check_variant_names(self) -> None:
        first: dict[str, str] = {}
        for name, written in (each for file in self._files for each in (file / "variants").entries().items()):
            if (other := first.setdefault(name.casefold(), name)) != name:
                written.complain(
                    f"this differs from {other!r} in letter case alone, so some disks give both one folder"
                )

    def _entries(self, name: str) -> list[Written]:
        return [section / name for section in self._comparisons if name in mapping_at(section.value)]

    def _gather(self, name: str, globs: Sequence[str]) -> tuple[type[Comparison], dict[str, Written], list[str]] | None:
        """The kind's model, the keys, and which of those came from `defaults`."""
        entries = self._entries(name)
        if malformed := [entry for entry in entries if not isinstance(entry.value, dict)]:
            malformed[0].complain("a comparison is a mapping, such as {reference: a.csv}")
            return None
        own = [_keys_of(section / name) for section in self._comparisons]
        defaults = [_keys_of(section) for section in self._defaults]
        holder = next((n for n, layer in enumerate([*own, *defaults]) if "overrides" in layer), 0) % len(own)
        # Overrides win over the keys beside them and farther off, and yield to those of a nearer file or variant.
        own[holder:holder] = [_overriding(_nearest([*own, *defaults], "overrides"), glob) for glob in globs]
        kind = _nearest([*own, *defaults], "kind")
        try:
            model = find_kind(DEFAULT_KIND if kind is None else str(kind.value)).model
        except GaugeblockError as error:
            (kind or entries[0]).complain(str(error))
            return None

        keys: dict[str, Written] = {}
        for layer in own:
            keys |= _not_yet_given(layer, keys, model)
        given = set(keys)
        for layer in defaults:
            keys |= _not_yet_given({key: each for key, each in layer.items() if key in model.model_fields}, keys, model)
        return model, keys, [key for key in keys if key not in given]

    def _complain_of_the_whole(self, name: str, problem: str, location: Location) -> None:
        """Such a fault may be in no one line, so say which contract and variant met it."""
        entry, contract = self._entries(name)[0], self._files[0].document
        others = Layers(self._files).names()
        if self.variant and name not in others:
            problem += f" (only the variant has this comparison{suggestion(name, others)})"
        elif self.variant:
            problem += f" (under the variant {self.variant!r})"
        if entry.document is not contract:
            problem += f" (for {contract.path})"
        entry.complain(problem, location)


def _of_another_kind(key: str, model: type[Comparison]) -> str | None:
    if key in known_keys(model) or nearest(key, known_keys(model), cutoff=_A_SLIP_OF_THE_PEN):
        return None
    kinds = [name for name, kind in BUILT_IN.items() if key in known_keys(kind.model)]
    if not kinds:
        return None
    return f"unknown key {key!r} for this comparison's kind; it needs 'kind' to be {' or '.join(kinds)}"


def _names(sections: Iterable[Written]) -> list[str]:
    """The farthest file's first."""
    return list(dict.fromkeys(name for section in reversed(list(sections)) for name in mapping_at(section.value)))


def _nearest(layers: Sequence[dict[str, Written]], key: str) -> Written | None:
    return next((layer[key] for layer in layers if key in layer), None)


def _keys_of(mapping: Written) -> dict[str, Written]:
    """Each under its usual spelling."""
    keys = mapping.entries()
    for spelling, key in SPELLINGS.items():
        if (written := keys.pop(spelling, None)) and keys.setdefault(key, written) is not written:
            written.complain(f"this is another spelling of {key!r}; keep one")
    return keys


def _overriding(overrides: Written | None, glob: str) -> dict[str, Written]:
    keys = _keys_of(overrides / glob) if overrides else {}
    for key in _NOT_OVERRIDABLE:
        if written := keys.pop(key, None):
            written.complain(f"{written.location[-1]!r} cannot be overridden; add a comparison")
    return keys


def _not_yet_given(layer: dict[str, Written], given: dict[str, Written], model: type[Comparison]) -> dict[str, Written]:
    return {key: each for key, each in layer.items() if key not in given and model.alternatives.get(key) not in given}
