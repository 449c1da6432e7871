"""The files of a PyRETIS run."""

import math
import re
from functools import cached_property
from typing import Any, NamedTuple, get_args

import numpy as np

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats.batch import read_table
from gaugeblock.formats.cells import Numbers
from gaugeblock.formats.trees import read_tree
from gaugeblock.harnesses.pyretis.spec import PyretisSpec, Task
from gaugeblock.storage.source import Root, Source
from gaugeblock.vectors import Array, as_float

ENSEMBLE = "[0-9][0-9][0-9]"
PATH_COLUMNS = [
    *("Step", "No.-acc", "No.-shoot", "l", "m", "r", "Length", "Acc", "Mc"),
    *("Min-O", "Max-O", "Idx-Min", "Idx-Max", "O-shoot", "Idx-sh", "Idx-shN", "Weight"),
]
_CYCLE = re.compile(r"#\s*Cycle:\s*(\d+)")


class Path(NamedTuple):
    """One row of pathensemble.txt."""

    cycle: int
    start: str
    middle: str
    end: str
    length: int
    status: str
    move: str
    lowest: float
    highest: float


class Settings(NamedTuple):
    task: str
    interfaces: list[float] | None
    zero_left: float | None

    def span(self, ensemble: int, is_alone: bool) -> tuple[float, float, float]:
        """An ensemble's left, middle and right interfaces."""
        interfaces = self.interfaces
        if interfaces is None:
            raise JobError("upstream-contract", "give 'interfaces', or 'settings' with the run's .toml")
        if ensemble == 0:
            if self.zero_left is None:
                return -math.inf, interfaces[0], interfaces[0]
            return self.zero_left, (self.zero_left + interfaces[0]) / 2, interfaces[0]
        if self.task == "tis" and is_alone and len(interfaces) == 3:
            return interfaces[0], interfaces[1], interfaces[2]
        if ensemble >= len(interfaces):
            raise JobError("assertion-failure", f"ensemble {ensemble:03} lies beyond the {len(interfaces)} interfaces")
        if self.is_partial:
            return interfaces[max(0, ensemble - 2)], interfaces[ensemble - 1], interfaces[ensemble]
        return interfaces[0], interfaces[ensemble - 1], interfaces[-1]

    @property
    def is_partial(self) -> bool:
        return self.task in ("pptis", "repptis")


def settings_in(source: Source) -> dict[str, Any]:
    """What a .toml says of the simulation; nothing if it is not a run's."""
    data = read_tree(source, Read(format="toml"))
    simulation = data.get("simulation")
    if (
        not isinstance(simulation, dict)
        or simulation.get("task") not in get_args(Task)
        or "interfaces" not in simulation
    ):
        return {}
    stated = {key: simulation[key] for key in Settings._fields if simulation.get(key, False) is not False}
    try:
        PyretisSpec.model_validate({"checks": ["paths"], **stated})
    except ValueError as error:
        raise JobError("environment", f"{source}: its interfaces or zero_left are not ascending numbers") from error
    return stated


def stated_settings(folder: Root) -> list[dict[str, Any]]:
    """Each different one among the .toml files in a folder."""
    distinct: list[dict[str, Any]] = []
    for name in folder.files(depth=1):
        if name.endswith(".toml") and (stated := settings_in(folder / name)) and stated not in distinct:
            distinct.append(stated)
    return distinct


def cycle_of(line: str) -> int | None:
    return int(match[1]) if (match := _CYCLE.match(line.strip())) else None


def ensembles_in(root: Root) -> list[str]:
    return sorted({name[:3] for name in root.files(depth=5) if re.match(f"{ENSEMBLE}/", name)})


def path_names(source: Source) -> list[str]:
    """Older versions write no weight, and some no header."""
    return PATH_COLUMNS[: max(16, len(read_table(source, Read()).names))]


class Run:
    def __init__(self, root: Root, spec: PyretisSpec) -> None:
        self.root, self._spec = root, spec
        self.ensembles = ensembles_in(root)
        if not self.ensembles:
            raise JobError("missing-generated-output", f"{root} has no ensemble folder such as 001")
        self._paths: dict[str, list[Path]] = {}
        self._orders: dict[str, list[tuple[int, Array]]] = {}

    @cached_property
    def settings(self) -> Settings:
        spec, found = self._spec, {}
        if spec.settings:
            found = settings_in(self._existing(spec.settings))
        elif spec.interfaces is None or spec.task is None:
            stated = stated_settings(self.root)
            if len(stated) > 1:
                raise JobError(
                    "upstream-contract", f"the .toml files in {self.root} disagree; name one with 'settings'"
                )
            found = next(iter(stated), {})
        found |= {key: value for key in Settings._fields if (value := getattr(spec, key)) is not None}
        return Settings(found.get("task", "retis"), found.get("interfaces"), found.get("zero_left"))

    def _existing(self, name: str) -> Source:
        if not (source := self.root / name).exists():
            raise JobError("missing-generated-output", f"{source} does not exist")
        return source

    def paths(self, ensemble: str) -> list[Path]:
        if ensemble not in self._paths:
            source = self._existing(f"{ensemble}/pathensemble.txt")
            table = read_table(source, Read(names=path_names(source)))
            wanted = {"Step": False, "l": True, "m": True, "r": True, "Length": False, "Acc": True, "Mc": True}
            columns = table.whole(wanted | {"Min-O": False, "Max-O": False}).columns.values()
            cells = [
                column.values.tolist() if isinstance(column, Numbers) else column.to_pylist() for column in columns
            ]
            if table.trailer_line:
                raise JobError("schema-mismatch", f"{source}:{table.trailer_line}: this line is not a path")
            self._paths[ensemble] = [Path(*row) for row in zip(*cells, strict=True)]
        return self._paths[ensemble]

    def orders(self, ensemble: str) -> list[tuple[int, Array]]:
        """Each block of order.txt: its cycle, and its order parameters with a row for each frame."""
        if ensemble not in self._orders:
            table = read_table(self._existing(f"{ensemble}/order.txt"), Read())
            rows = table.whole(dict.fromkeys(table.names[1:], False))
            values = np.array([as_float(column.values) for column in rows.columns.values()]).T
            lines = sorted([*table.preamble, *table.asides], key=lambda aside: aside.line)
            heads = [(cycle, line.rows_before) for line in lines if (cycle := cycle_of(line.text)) is not None]
            ends = [*(start for _, start in heads), len(rows)][1:]
            self._orders[ensemble] = [
                (cycle, values[start:end]) for (cycle, start), end in zip(heads, ends, strict=True)
            ]
        return self._orders[ensemble]
