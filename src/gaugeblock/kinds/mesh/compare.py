"""One step after another: read both sides, pair their points and cells, and judge their fields."""

import numpy as np

from gaugeblock.formats import Shape
from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.mesh.apart import have_readers
from gaugeblock.formats.mesh.model import Field, Mesh, On
from gaugeblock.formats.mesh.series import Series, Step
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.alike import reads_alike
from gaugeblock.kinds.mesh import runs
from gaugeblock.kinds.mesh.choice import Choice
from gaugeblock.kinds.mesh.fields import FieldJudge, Frame
from gaugeblock.kinds.mesh.joining import Joined, joined
from gaugeblock.kinds.mesh.labels import Labels
from gaugeblock.kinds.mesh.mismatch import OtherMeshError, Where, place_of
from gaugeblock.kinds.mesh.nearby import on_two_threads
from gaugeblock.kinds.mesh.pairing import Pairing, pair
from gaugeblock.kinds.mesh.showing import Shown, show, show_nothing
from gaugeblock.kinds.mesh.spec import MeshSpec
from gaugeblock.kinds.mesh.steps import paired_steps
from gaugeblock.names import counted
from gaugeblock.result import Classification
from gaugeblock.run.job import Job

_TIME_FIELD = ("TimeValue", On.WHOLE)
_PLACES_TOLD = 5


def compare(job: Job[MeshSpec], ledger: Ledger) -> None:
    have_readers(2)
    reference: Series = ledger.accounts.open_reference(job, Shape.MESH)
    if reads_alike(job):
        actual = reference
        ledger.accounts.actual_is_alike()
    else:
        [actual] = ledger.accounts.open_actuals(job, Shape.MESH)
    steps = paired_steps(reference, actual, job.spec, ledger)
    run = _Run(job, ledger, reference, actual)
    unlike = run.compare_all(steps)
    run.choice.close(has_read=bool(steps))
    ledger.assessor.confirm_assumptions()

    # A difference of another sort leads the report, and so its step is the one to show.
    worst = run.judge.worst()
    number = unlike[0] if unlike else worst and worst.step
    if number is None:
        show_nothing(job)
        return
    if number != len(steps) - 1:
        run.last = None
        run = _Run(job, Ledger(job.spec, ledger.assumptions), reference, actual)  # reads it again, for no verdict
        run.compare(number, *steps[number])
    assert run.last is not None
    show(job, ledger, run.last._replace(worst=worst if worst and worst.step == number else None))


class _Run:
    def __init__(self, job: Job[MeshSpec], ledger: Ledger, reference: Series, actual: Series) -> None:
        self._job, self._ledger, self._series = job, ledger, (reference, actual)
        self.choice = Choice(job.spec, ledger)
        self._labels = Labels(job.spec.ignore, self.choice, ledger, reference.source.suffix == actual.source.suffix)
        self.judge = FieldJudge(ledger)
        self._geometry: tuple[Joined, Joined] | None = None  # of the last step, which the next is likely to share
        self._pairing: Pairing | OtherMeshError | None = None
        self._moved_cells = np.empty(0, int)
        self.last: Shown | None = None

    def compare_all(self, steps: list[tuple[Step, Step]]) -> list[int]:
        """The steps that differ in a place, other than by a tolerance. The last always goes alone, to be shown."""
        unlike: list[int] = []
        number, alone_until = 0, runs.STEPS_ALONE
        while number < len(steps):
            if number >= alone_until and self.last and unlike[-1:] != [number - 1]:
                count = min(runs.steps_in_a_run(self.last.frame), len(steps) - 1 - number)
                if count >= runs.FEWEST_STEPS and self._compare_together(number, steps[number : number + count]):
                    number += count
                    continue
                alone_until = number + count
            if self.compare(number, *steps[number]):
                unlike.append(number)
            number += 1
        return unlike

    def _compare_together(self, number: int, steps: list[tuple[Step, Step]]) -> bool:
        """Steps that are like the last but for their numbers. False, with nothing judged, if they may not be."""
        ours, theirs = map(runs.reader, self._series, zip(*steps, strict=True))
        if ours is None or theirs is None or self.last is None:
            return False
        frame = Frame(None, *on_two_threads(lambda read: self._joined([read()]), ours, theirs))
        if not (fields := runs.fields_over_steps(frame, len(steps), self.last, self.choice, self._ledger)):
            return False
        self.judge.step = number
        self.judge.judge_steps(frame.reference.mesh, fields, [step.time for step, _ in steps])
        self._ledger.accounts.compared("step", reference=len(steps), actual=len(steps))
        return True

    def _joined(self, pieces: list[Mesh]) -> Joined:
        return joined(pieces, self._job.spec.unused_points == "ignore")

    def _read(self, ours: Step, theirs: Step) -> Frame:
        def read(side: int) -> Joined:
            return self._joined(self._series[side].read((ours, theirs)[side]))

        if self._job.against_itself or ours is theirs:
            reference = actual = read(0)
        else:
            reference, actual = on_two_threads(read, 0, 1)
        # VTK repeats a step's time as a field, and other writers do not.
        for side, other, time in ((reference, actual, ours.time), (actual, reference, theirs.time)):
            if time is not None and _TIME_FIELD in other.fields:
                side.fields.setdefault(_TIME_FIELD, Field(*_TIME_FIELD, np.array([[time]])))
        return Frame(theirs.time if ours.time is None else ours.time, reference, actual)

    def compare(self, number: int, ours: Step, theirs: Step) -> bool:
        """Whether the step differs in a place, other than by a tolerance."""
        self.last, self.judge.step = None, number
        ledger, frame = self._ledger, self._read(ours, theirs)
        unlike_before = ledger.unlike_values
        fields = frame.chosen(self.choice, ledger)
        self.choice.pass_over([*frame.reference.unread, *frame.actual.unread])
        self._labels.compare(frame, fields)
        self._note_what_was_dropped(frame)
        pairing = self._paired(frame)
        if isinstance(pairing, Pairing):
            for each in fields:
                self.judge.judge(frame, each, pairing)
        ledger.accounts.compared("step")
        self.last = Shown(frame, fields, pairing, self._moved_cells, self.judge.unlike_terms)
        return isinstance(pairing, OtherMeshError) or ledger.unlike_values > unlike_before

    def _note_what_was_dropped(self, frame: Frame) -> None:
        if frame.reference.has_ghosts or frame.actual.has_ghosts:
            self._ledger.accounts.note_default(Excuse.GHOSTS)
        if frame.reference.unused_points or frame.actual.unused_points:
            self._ledger.leave_out("points that no cell uses", "'unused_points: ignore'")

    def _paired(self, frame: Frame) -> Pairing | OtherMeshError:
        sides, ledger = (frame.reference, frame.actual), self._ledger
        if self._pairing and self._geometry and all(map(Joined.has_the_geometry_of, sides, self._geometry)):
            return self._pairing
        self._geometry = (
            Joined(sides[0].mesh, piece_of=sides[0].piece_of),
            Joined(sides[1].mesh, piece_of=sides[1].piece_of),
        )
        by_blocks, self._moved_cells = self._labels.compares_blocks(frame), np.empty(0, int)
        classification: Classification = "nonfinite-result"
        try:
            _refuse_nonfinite(frame.reference.mesh, frame.actual.mesh)
            classification = "id-mismatch"
            self._pairing = pairing = pair(*sides, self._job.spec, by_blocks)
        except OtherMeshError as error:
            self._pairing = error.with_traceback(None)
            _tell(error, classification, frame, ledger)
            return error
        groups = pairing.points.groups
        points = len(sides[0].mesh.points) if groups is None else np.count_nonzero(np.diff(groups, prepend=-1))
        ledger.count(int(points) + len(sides[0].mesh.cells))
        ledger.pairing_needed(("point_tolerance",), pairing.distance)
        if by_blocks:
            self._moved_cells = self._labels.compare_blocks(frame, pairing)
        return pairing


def _refuse_nonfinite(reference: Mesh, actual: Mesh) -> None:
    for mesh, side in ((reference, "reference"), (actual, "actual")):
        if not np.isfinite(mesh.points).all():
            points = np.flatnonzero(~np.isfinite(mesh.points).all(axis=1))
            problem = f"the coordinates of {counted(len(points), 'point')} of the {side} are not finite numbers"
            raise OtherMeshError(problem, Where("not a place", mesh, On.POINTS, points))


def _tell(error: OtherMeshError, classification: Classification, frame: Frame, ledger: Ledger) -> None:
    first = next((each for each in error.places if len(each.indices)), None)
    ledger.fail(classification, error.summary, first and place_of(first.mesh, first.on, first.indices[0], frame.time))
    for problem, mesh, on, indices in error.places:
        for index in indices[:_PLACES_TOLD].tolist():
            ledger.fail(classification, problem, place_of(mesh, on, index, frame.time))
    if error.hint:
        ledger.hint(error.hint)
    ours, theirs = frame.reference.mesh, frame.actual.mesh
    on = On.CELLS if len(ours.cells) else On.POINTS  # the number of points depends on the partition
    if theirs.count(on) < ours.count(on):
        ledger.lose(counted(ours.count(on) - theirs.count(on), on.value[:-1]))
