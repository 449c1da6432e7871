"""An Exodus file's mesh, sets and results. This runs in a reader's process."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from gaugeblock.formats.exodus.elements import Block, block_of, sides_of
from gaugeblock.formats.exodus.results import Place, Result, results_of
from gaugeblock.formats.exodus.stored import Stored
from gaugeblock.formats.hdf5_survey import survey
from gaugeblock.formats.mesh import cell_types as types
from gaugeblock.formats.mesh.model import Cells, Faces, Field, Mesh, On, as_rows, narrowed
from gaugeblock.formats.netcdf import open_whole, shows_all
from gaugeblock.vectors import Array

_STORAGE = re.compile(
    r"(?:api[_ ])?version|floating.point.word.size|file_size|int64_status|maximum_name_length|last_written_time"
)
_OF_VARIABLES = ("_FillValue", "elem_type", "name", "entity_type1", "entity_type2")
_MEMBERS = {"eb": "num_el_in_blk", "ns": "num_nod_ns", "ss": "num_side_ss"}
_NUMBERING = {"node_num_map": On.POINTS, "elem_num_map": On.CELLS, "elem_map": On.CELLS}
_NO_SIDES = np.empty((0, 0), int)


@contextmanager
def _opened(path: str) -> Iterator[Stored]:
    with open_whole(path) as file:
        yield Stored(file)


def read_model(path: str) -> tuple[Mesh, list[float], list[Result]]:
    """All that does not change with time, the times, and where each result is stored."""
    with _opened(path) as stored:
        held = survey(path)
        if held and not (held.is_a_plain_tree and shows_all(stored.file, held)):
            raise ValueError("netCDF4 passes over a part of it; 'kind: array' compares it as HDF5")
        if "num_dim" not in stored.file.dimensions:
            raise ValueError("it is NetCDF, but not Exodus")
        model = _Model(stored)
        times = stored.numbers("time_whole").tolist() if "time_whole" in stored else []
        results = results_of(stored, model.places)
        model.add_the_rest()
        model.mesh.checked()
        return model.mesh, times, results


def read_results(path: str, results: list[list[tuple[str, tuple[int, ...]]]], steps: range) -> list[Array]:
    """For each result, a row for each step."""
    with _opened(path) as stored:
        span = slice(steps.start, steps.stop)
        parts = ([stored.numbers(name, (span, *index)) for name, index in each] for each in results)
        return [np.concatenate([part.reshape(len(steps), -1) for part in each], axis=1) for each in parts]


class _Model:
    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.mesh = Mesh(self._points())
        self.places: dict[tuple[str, int], Place] = {}
        self._blocks: list[Block] = []
        self._add_blocks()
        for number, label in self._entities("ns", "num_node_sets", "node set"):
            nodes = stored.indices(f"node_ns{number}")
            self._add_set("ns", number, Field(label, On.POINTS, _NO_SIDES, nodes, np.empty((len(nodes), 0), int)))
        for number, label in self._entities("ss", "num_side_sets", "side set"):
            self._add_side_set(number, label)
        self._add_attributes()
        for name, on in _NUMBERING.items():
            if name in stored:
                self.mesh.fields.append(Field(name, on, as_rows(stored.numbers(name))))

    def _points(self) -> Array:
        stored = self._stored
        axes = list(stored.numbers("coord")) if "coord" in stored else []
        axes = axes or [stored.numbers(f"coord{axis}") for axis in "xyz" if f"coord{axis}" in stored]
        if stored.size("num_nodes") and len(axes) != stored.size("num_dim"):
            raise ValueError(f"it has {len(axes)} coordinates in {stored.size('num_dim')} dimensions")
        points = np.zeros((stored.size("num_nodes"), 3), np.result_type(np.float32, *axes))
        for number, values in enumerate(axes):
            points[:, number] = values
        return points

    def _entities(self, prefix: str, dimension: str, sort: str) -> Iterator[tuple[int, str]]:
        """Each block's or set's number in the file, and its label, which goes by its id."""
        stored, count = self._stored, self._stored.size(dimension)
        if not count:
            return
        ids, names = stored.numbers(f"{prefix}_prop1").tolist(), stored.texts(f"{prefix}_names") or [""] * count
        others = [name for name in stored.left() if re.fullmatch(rf"{prefix}_prop\d+", name)]
        properties = {name: stored.numbers(name) for name in others}
        statuses = stored.numbers(f"{prefix}_status").tolist() if f"{prefix}_status" in stored else [1] * count
        for index in range(count):
            label = f"{sort} {ids[index]}"
            if statuses[index] != 1 and stored.size(f"{_MEMBERS[prefix]}{index + 1}"):  # readers pass over such a one
                self.mesh.labels[f"the status of {label}"] = str(statuses[index])
            if names[index]:
                self.mesh.labels[f"the name of {label}"] = names[index]
            for name, values in properties.items():
                self.mesh.labels[f"{stored.file[name].getncattr('name')} of {label}"] = str(values[index])
            yield index + 1, label

    def _add_blocks(self) -> None:
        stored, first, faces = self._stored, 0, []
        for number, label in self._entities("eb", "num_el_blk", "block"):
            if f"facconn{number}" in stored:
                block, own = self._polyhedra(number)
                faces.append(Faces(own.owners + first, own.polygons))
            elif f"ebepecnt{number}" in stored:
                block = Block(self._polygons(f"connect{number}", f"ebepecnt{number}"), None)
            elif f"connect{number}" in stored:
                element_type = stored.file[f"connect{number}"].getncattr("elem_type")
                block = block_of(element_type, narrowed(stored.indices(f"connect{number}")), stored.size("num_dim"))
                self.mesh.labels[f"the elements of {label}"] = _sort_of_element(element_type)
            else:
                self.mesh.labels[label] = "empty"
                continue
            self._blocks.append(block)
            self.mesh.blocks.append((label.removeprefix("block "), len(block.cells)))
            self.places["eb", number] = Place(label, On.CELLS, np.arange(first, first + len(block.cells)))
            first += len(block.cells)
        self.mesh.cells = Cells.joined([block.cells for block in self._blocks])
        if faces:
            owners, polygons = zip(*faces, strict=True)
            self.mesh.faces = Faces(np.concatenate(owners), Cells.joined(polygons))

    def _polygons(self, nodes: str, counts: str) -> Cells:
        sizes = self._stored.numbers(counts)
        return Cells.sized(np.full(len(sizes), types.POLYGON, np.uint8), sizes, self._stored.indices(nodes))

    def _polyhedra(self, number: int) -> tuple[Block, Faces]:
        stored = self._stored
        lists = (self._polygons(f"fbconn{n}", f"fbepecnt{n}") for n in range(1, stored.size("num_fa_blk") + 1))
        stored.take("fa_prop1", "fa_names")  # the blocks of faces are only where their nodes are kept
        if "fa_status" in stored and (statuses := stored.numbers("fa_status")).min(initial=1) != 1:
            self.mesh.labels["fa_status"] = str(statuses.tolist())
        counts = stored.numbers(f"ebepecnt{number}")
        faces = Faces(
            np.repeat(np.arange(len(counts)), counts),
            Cells.joined(list(lists)).take(stored.indices(f"facconn{number}")),
        )
        owners, nodes = np.unique(np.c_[np.repeat(faces.owners, faces.polygons.sizes), faces.polygons.points], axis=0).T
        sizes = np.bincount(owners, minlength=len(counts))
        return Block(Cells.sized(np.full(len(counts), types.POLYHEDRON, np.uint8), sizes, nodes), None), faces

    def _add_side_set(self, number: int, label: str) -> None:
        elements, numbers = self._stored.indices(f"elem_ss{number}"), self._stored.indices(f"side_ss{number}") + 1
        sides = sides_of(self._blocks, elements, numbers)
        if sides is None:
            self.mesh.fields.append(Field(label, On.WHOLE, np.c_[elements, numbers], holds_numbering=True))
        else:
            self._add_set("ss", number, Field(label, On.CELLS, _NO_SIDES, elements, sides))

    def _add_set(self, prefix: str, number: int, members: Field) -> None:
        assert members.at is not None and members.sides is not None
        count, stored_name = len(members.at), f"dist_fact_{prefix}{number}"
        self.mesh.fields.append(replace(members, values=np.empty((count, 0))))
        self.places[prefix, number] = Place(members.name, members.on, members.at, members.sides)
        factors = self._stored.numbers(stored_name) if stored_name in self._stored else np.ones(count)
        if (factors == 1).all():  # which is what their absence means
            return
        named = replace(members, name=f"distribution factors ({members.name})", within=members.name)
        if len(factors) % max(count, 1) or (prefix == "ss" and len(set((members.sides >= 0).sum(axis=1))) > 1):
            self.mesh.fields.append(Field(named.name, On.WHOLE, as_rows(factors), holds_numbering=True))
            return
        named.values, named.sides = factors.reshape(count, -1), members.sides.copy()
        if prefix == "ss":  # factors that differ within a side follow its nodes, so it must start at the same one
            are_uneven = (named.values != named.values[:, :1]).any(axis=1) & (named.sides[:, 1] >= 0)
            named.sides[are_uneven, 0] = named.sides[are_uneven, 1]
            named.holds_numbering = bool((members.sides[:, 1] < 0).any() and np.ptp(named.values, axis=1).any())
        self.mesh.fields.append(named)

    def _add_attributes(self) -> None:
        stored = self._stored
        holders = [(f"attrib{n}", f"attrib_name{n}", place) for (sort, n), place in self.places.items() if sort == "eb"]
        for name, names, place in [*holders, ("nattrib", "nattrib_name", Place("nodes", On.POINTS))]:
            if name in stored:
                values = stored.numbers(name)
                for column, title in enumerate(stored.names(names, values.shape[1], "attribute")):
                    made = Field(f"{title} ({place.label})", place.on, values[:, [column]], place.at, within=title)
                    self.mesh.fields.append(made)

    def add_the_rest(self) -> None:
        """What has no place in a mesh is compared as it is stored."""
        stored, mesh = self._stored, self.mesh
        for name in ("qa_records", "info_records"):
            mesh.records[name] = "\n".join(stored.texts(name))
        axes = [name.lower() for name in stored.texts("coor_names")]
        if any(name not in ("", axis) for name, axis in zip(axes, "xyz", strict=False)):
            mesh.labels["the names of the coordinates"] = ", ".join(axes)
        for key in stored.file.ncattrs():
            if not _STORAGE.fullmatch(key):
                (mesh.records if key == "title" else mesh.labels)[key] = str(
                    np.asarray(stored.file.getncattr(key)).tolist()
                )
        for name, variable in stored.file.variables.items():
            for key in (key for key in variable.ncattrs() if key not in _OF_VARIABLES):
                mesh.labels[f"{name}:{key}"] = str(np.asarray(variable.getncattr(key)).tolist())
        mesh.unread += [f"the group {name}" for name in stored.file.groups]
        for name in stored.left():
            dtype = stored.file[name].dtype
            if dtype == "S1":
                mesh.fields.append(Field(name, On.WHOLE, as_rows(np.array(stored.texts(name), object))))
            elif isinstance(stored.file[name].datatype, np.dtype):
                mesh.fields.append(Field(name, On.WHOLE, as_rows(stored.numbers(name)), holds_numbering=True))
            else:
                mesh.unread.append(name)


def _sort_of_element(element_type: str) -> str:
    """What the type of its cells leaves unsaid."""
    return next((word.lower() for word in ("SHELL", "BEAM") if word in element_type.upper()), "plain")
