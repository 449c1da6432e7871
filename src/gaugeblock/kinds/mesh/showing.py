"""Showing where the worst step fails: a drawing for the report, and on request a file for a viewer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaugeblock.errors import GaugeblockError
from gaugeblock.figures import Drawing
from gaugeblock.formats.mesh.model import Field, On
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.mesh import differences
from gaugeblock.kinds.mesh.fields import FieldPair, Frame, Spot, agreeing
from gaugeblock.kinds.mesh.mismatch import OtherMeshError, coordinates
from gaugeblock.kinds.mesh.pairing import Pairing
from gaugeblock.kinds.mesh.spec import MeshSpec
from gaugeblock.kinds.mesh.values import Aligned, UnlikeError, is_text
from gaugeblock.kinds.mesh.views import views
from gaugeblock.run.job import Job
from gaugeblock.vectors import Array, as_float

_MOST_MARKS = 20_000
_ROWS_AT_ONCE = 1 << 15


class Shown(NamedTuple):
    frame: Frame
    fields: list[FieldPair]
    pairing: Pairing | OtherMeshError
    moved_cells: Array  # to another block
    unlike_terms: set[Term]
    worst: Spot | None = None


def show_nothing(job: Job[MeshSpec]) -> None:
    if job.options.report_differences is not None:
        differences.remove(job.options.report_differences, job.quantity)


def show(job: Job[MeshSpec], ledger: Ledger, shown: Shown) -> None:
    folder, frame, path = job.options.report_differences, shown.frame, None
    if folder is None or isinstance(shown.pairing, OtherMeshError):
        show_nothing(job)
    else:
        try:
            fields = list(_differences(shown, shown.pairing, ledger))
            path = differences.write(folder, job.quantity, frame.reference.mesh, fields, frame.time)
        except GaugeblockError as error:
            ledger.fail("environment", str(error))
    marks, worst = _failing_places(shown, ledger)
    ledger.draw(Drawing(frame.time, views(frame.reference.mesh, marks, worst), path))


def _values(shown: Shown, pairing: Pairing, ledger: Ledger) -> Iterator[tuple[FieldPair, Aligned]]:
    for pair in shown.fields:
        try:
            yield pair, shown.frame.values(pair, pairing, ledger)[0]
        except UnlikeError:
            continue


def _thinned(indices: Array) -> Array:
    if len(indices) <= _MOST_MARKS:
        return indices
    return np.random.default_rng(0).choice(indices, _MOST_MARKS)  # a stride could keep to one side of a regular mesh


def _failing_places(shown: Shown, ledger: Ledger) -> tuple[Array, Array | None]:
    """Their coordinates, and those of the worst."""
    if isinstance(shown.pairing, OtherMeshError):
        marks = [coordinates(each.mesh, each.on, _thinned(each.indices)) for each in shown.pairing.places]
        return np.concatenate([np.empty((0, 3)), *marks]), None
    mesh, worst = shown.frame.reference.mesh, None
    fails = {on: np.zeros(mesh.count(on), bool) for on in (On.POINTS, On.CELLS)}
    fails[On.CELLS][shown.moved_cells] = True
    for (term, field, _), values in _values(shown, shown.pairing, ledger):
        if field.on is On.WHOLE:
            continue
        own, width = fails[field.on], values.reference.shape[1]
        at = np.arange(len(own)) if values.at is None else values.at
        own[values.missing] = own[values.extra] = True
        if values.reference.size and (term in shown.unlike_terms or ledger.is_out_of_tolerance(term)):
            rows = np.flatnonzero(~own[at])  # what another field has marked needs no second look
            for some in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1) if len(rows) else ():
                is_wrong = ~agreeing(term, ledger, values.reference.take(some, 0), values.actual.take(some, 0))
                own[at[some[is_wrong.any(axis=1)]]] = True
        if shown.worst and shown.worst.term == term:
            worst = coordinates(mesh, field.on, at[[shown.worst.offset // width]])[0]
    return np.concatenate([coordinates(mesh, on, _thinned(np.flatnonzero(own))) for on, own in fails.items()]), worst


def _differences(shown: Shown, pairing: Pairing, ledger: Ledger) -> Iterator[Field]:
    """Actual minus reference, and NaN where a field has no value."""
    for pair, values in _values(shown, pairing, ledger):
        if not values.reference.size or is_text(values.reference):
            continue
        on = pair.reference.on
        with np.errstate(all="ignore"):
            difference = as_float(values.actual) - as_float(values.reference)
        if values.at is not None:
            everywhere = np.full((shown.frame.reference.mesh.count(on), difference.shape[1]), np.nan)
            everywhere[values.at] = difference
            if values.are_copies:
                everywhere[pairing.points.reference] = everywhere[pairing.points.groups]
            difference = everywhere
        yield Field(f"{pair.reference.name} difference", on, difference.T if on is On.WHOLE else difference)
