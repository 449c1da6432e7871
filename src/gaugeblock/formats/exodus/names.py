"""Exodus stores results as `vals_nod_var3` and their names apart. Here they get those names."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from gaugeblock.formats.dataset import Dataset, Variable

_RESULT = re.compile(r"vals_(?P<entity>[a-z]+)_var(?:(?P<index>\d+)(?:(?P<set>[a-z]+)(?P<number>\d+))?)?")


def name_results(dataset: Dataset) -> None:
    variables = dataset.variables

    def whole(name: str) -> list[Any]:
        variable = variables.get(name)
        return [] if variable is None else list(np.ravel(variable.fetch((slice(None),) * len(variable.shape))).tolist())

    results: list[tuple[str, str, Variable]] = []  # field, where it lives, values
    entities = set()
    for stored, match in [(name, match) for name in variables if (match := _RESULT.fullmatch(name))]:
        entity, variable = match["entity"], variables[stored]
        names = [name.decode(errors="replace").strip() for name in whole(f"name_{entity}_var")]
        indices = [int(match["index"]) - 1] if match["index"] else list(range(variable.shape[1]))
        if not all(index < len(names) and names[index] and names.count(names[index]) == 1 for index in indices):
            continue  # nameless results keep their stored names, and are compared under those
        where = entity
        if match["set"]:
            ids, number = whole(f"{match['set']}_prop1"), int(match["number"])
            where = f"{'block' if match['set'] == 'eb' else entity} {ids[number - 1] if number <= len(ids) else number}"
        results += [(names[n], where, variable if match["index"] else variable.column(1, n)) for n in indices]
        entities.add(entity)
        del variables[stored]
    # The lists of names, and of which block has which, are now told by the variables themselves, in any order.
    for entity in entities:
        if not any(name.startswith(f"vals_{entity}_var") for name in variables):
            variables.pop(f"name_{entity}_var", None)
            variables.pop(f"{entity}_var_tab", None)
    uses = Counter(field for field, _, _ in results) + Counter(variables.keys())
    for field, where, variable in results:
        named = field if uses[field] == 1 else f"{field} ({where})"
        dataset.add(named, replace(variable, field_name=field), np.dtype(float))
    dataset.coordinates |= {"time_step": ["time_whole"], "num_nodes": ["coordx", "coordy", "coordz"]}
