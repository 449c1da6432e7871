"""Which variables of an Exodus file make up each of its results."""

import re
from typing import NamedTuple

import numpy as np

from gaugeblock.formats.exodus.stored import Stored
from gaugeblock.formats.mesh.model import Field, On
from gaugeblock.vectors import Array

_COMPONENT = re.compile(r"(.+?)_?(?:[xyz]{1,2})", re.IGNORECASE)
_HOLDERS = {"elem": "eb", "nset": "ns", "sset": "ss"}
_NOT_YET_READ = np.empty((0, 1))


class Place(NamedTuple):
    """A block or a set."""

    label: str
    on: On
    at: Array | None = None
    sides: Array | None = None


class Result(NamedTuple):
    field: Field  # without its values
    stored: list[tuple[str, tuple[int, ...]]]  # the variables that hold them, each with what follows the step's index


def results_of(stored: Stored, places: dict[tuple[str, int], Place]) -> list[Result]:
    def names(entity: str) -> list[str]:
        _take_truth_table(stored, entity)
        return stored.names(f"name_{entity}_var", stored.size(f"num_{entity}_var"), f"{entity} variable")

    def holders(entity: str, number: int, sort: str) -> dict[str, Place]:
        found = {f"vals_{entity}_var{number}{sort}{n}": place for (each, n), place in places.items() if each == sort}
        return {name: place for name, place in found.items() if name in stored}

    results = []
    for index, name in enumerate(names("glo")):
        results.append(Result(Field(name, On.WHOLE, _NOT_YET_READ), [("vals_glo_var", (index,))]))
    for index, name in enumerate(names("nod")):
        held = ("vals_nod_var", (index,)) if "vals_nod_var" in stored else (f"vals_nod_var{index + 1}", ())
        results.append(Result(Field(name, On.POINTS, _NOT_YET_READ), [held]))
    for number, name in enumerate(names("elem"), 1):
        if blocks := holders("elem", number, "eb"):
            at = np.concatenate([place.at for place in blocks.values() if place.at is not None])
            made = Field(name, On.CELLS, _NOT_YET_READ, None if len(at) == stored.size("num_elem") else at)
            results.append(Result(made, [(each, ()) for each in blocks]))
    _mark_vectors([each.field for each in results])
    for entity, sort in (("nset", "ns"), ("sset", "ss")):
        for number, name in enumerate(names(entity), 1):
            for each, place in holders(entity, number, sort).items():
                made = Field(f"{name} ({place.label})", place.on, _NOT_YET_READ, place.at, place.sides, within=name)
                results.append(Result(made, [(each, ())]))
    wanted = [name for each in results for name, _ in each.stored]
    if stored.size("time_step") and (missing := [name for name in wanted if name not in stored]):
        raise ValueError(f"it names a result whose variable {missing[0]} is missing")
    stored.take(*wanted)
    return results


def _take_truth_table(stored: Stored, entity: str) -> None:
    """It tells which block or set has which result. If the variables tell otherwise, it is left to be compared."""
    if (name := f"{entity}_var_tab") in stored and entity in _HOLDERS:
        table = np.atleast_2d(stored.file[name][...])
        held = (
            f"vals_{entity}_var{number + 1}{_HOLDERS[entity]}{n + 1}" in stored for n, number in np.ndindex(table.shape)
        )
        if not (np.fromiter(held, bool) & (table.ravel() != 1)).any():
            stored.take(name)


def _mark_vectors(fields: list[Field]) -> None:
    """Exodus stores a vector as `disp_x`, `disp_y` and `disp_z`, and a tensor likewise."""
    components: dict[tuple[str, On, int], list[Field]] = {}
    for each in fields:
        if match := _COMPONENT.fullmatch(each.name):
            components.setdefault((match[1], each.on, len(each.name)), []).append(each)
    for (stem, on, _), members in components.items():
        if len(members) > 1 and any(each.name.lower().endswith("x") for each in members):
            for each in members:
                each.vector = f"{stem} ({on.value})"
