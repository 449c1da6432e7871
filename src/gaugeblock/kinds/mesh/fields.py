"""Judging the fields of one step."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from gaugeblock.formats.mesh.model import Field, Mesh, On
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.kinds.mesh.choice import Choice
from gaugeblock.kinds.mesh.joining import Joined
from gaugeblock.kinds.mesh.mismatch import place_of
from gaugeblock.kinds.mesh.pairing import Pairing
from gaugeblock.kinds.mesh.values import Aligned, UnlikeError, aligned, is_text, worst_copies
from gaugeblock.names import counted
from gaugeblock.result import Classification
from gaugeblock.vectors import Array

_PIECE_VALUES = 1 << 16  # small enough to stay in the processor's cache
_NO_MESH = Mesh()


class FieldPair(NamedTuple):
    term: Term
    reference: Field
    actual: Field


class OverSteps(NamedTuple):
    """One field's values, with a row for each step."""

    term: Term
    on: On
    reference: Array
    actual: Array
    one_step: Aligned


@dataclass
class Frame:
    """One step of both sides."""

    time: float | None
    reference: Joined
    actual: Joined

    def chosen(self, choice: Choice, ledger: Ledger) -> list[FieldPair]:
        """The fields that both sides have and the contract wants. Any other that it wants fails."""
        ours, theirs = self.reference.fields, self.actual.fields
        uses = Counter(name for name, _ in ours | theirs)
        terms = {key: _term(each, is_alone=uses[each.name] == 1) for key, each in (theirs | ours).items()}
        choice.meet(name for term in terms.values() for name in term.names)
        pairs = []
        for key in ours | theirs:
            term, found = terms[key], [side[key] for side in (ours, theirs) if key in side]
            is_numbering = all(map(choice.only_numbers_the_mesh, found))
            if key not in theirs and not is_numbering:
                ledger.lose(f"variable {term.name}")
            if not choice.takes(term):
                ledger.accounts.compared("variable", term.names)
            elif is_numbering:
                ledger.accounts.compared("variable", term.names)
                if len(found) == 1 or not np.array_equal(found[0].values, found[1].values):
                    choice.excuse_numbering(key[0])
            elif len(found) == 2:
                pairs.append(FieldPair(term, *found))
            else:
                problem = "is missing from" if key in ours else "is only in"
                ledger.fail("schema-mismatch", f"the variable {term.name!r} {problem} the actual", self.when)
        return pairs

    @property
    def when(self) -> str | None:
        return None if self.time is None else f"time={self.time:.10g}"

    def values(self, pair: FieldPair, pairing: Pairing, ledger: Ledger) -> tuple[Aligned, Aligned | None]:
        """As `worst_copies` gives them."""
        on = pair.reference.on
        is_numbered_alike = pairing.is_by_position and self.reference.dropped_points == self.actual.dropped_points
        if (pair.reference.holds_numbering or pair.actual.holds_numbering) and not is_numbered_alike:
            problem = (
                "it may hold the numbers of points or cells, which differ on the two sides; 'ignore' leaves it out"
            )
            raise UnlikeError(problem, None, None)
        values = aligned(
            pair.reference, pair.actual, pairing, (self.reference.mesh.count(on), self.actual.mesh.count(on))
        )
        if not values.are_copies:
            return values, None
        tolerance = ledger.rules.tolerance(ledger.rules.of(pair.term))
        is_turned = bool(tolerance.up_to_sign or tolerance.period)
        return worst_copies(values, partial(agreeing, pair.term, ledger), is_turned)


def _term(each: Field, is_alone: bool) -> Term:
    if is_alone:
        return Term(each.name, each.within, vector=each.vector)
    where = "global" if each.on is On.WHOLE else each.on.value
    return Term(f"{each.name} ({where})", each.name, vector=each.vector)


def agreeing(term: Term, ledger: Ledger, reference: Array, actual: Array) -> Array:
    """For each of these values, whether it would pass."""
    if is_text(reference):
        return np.asarray(reference == actual)
    piece = Piece([term], reference.reshape(1, -1), actual.reshape(1, -1), range(reference.size), str)
    is_close = ledger.assessor.agrees(piece).reshape(reference.shape)
    if ledger.spec.nonfinite == "fail" and reference.dtype.kind == "f" and not ledger.rules.of(term).unavailable:
        is_close &= np.isfinite(reference)
    return is_close


class _Namer:
    """The ledger keeps some pieces to the end. This lets go of the mesh once they have been judged."""

    def __init__(self, name: str, mesh: Mesh, on: On, values: Aligned, times: Sequence[float | None]) -> None:
        """`values` are those of one step."""
        self._name, self._mesh, self._on, self._times = name, mesh, on, times
        self._at, self._size, self._width = values.at, values.reference.size, values.reference.shape[1]

    def of_value(self, start: int, offset: int) -> str:
        step, within = divmod(start + offset, self._size)
        row, component = divmod(within, self._width)
        place = place_of(self._mesh, self._on, row if self._at is None else int(self._at[row]), self._times[step])
        name = f"{self._name}[{component}]" if self._width > 1 else self._name
        return f"{name} ({place})" if place else name

    def let_go(self) -> None:
        self._mesh, self._on, self._at = _NO_MESH, On.WHOLE, None


class Spot(NamedTuple):
    step: int
    term: Term | None
    offset: int  # among the term's values of that step


class FieldJudge:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._position = 0  # counts the numbers of all fields and steps
        self._starts: list[tuple[int, int, Term | None]] = []  # of each field: its position, its step and its term
        self.step = 0
        self.unlike_terms: set[Term] = set()  # those that failed for another reason than their tolerance

    def worst(self) -> Spot | None:
        position = self._ledger.worst_position()
        if position is None:
            return None
        start, step, term = self._starts[bisect_right(self._starts, position, key=itemgetter(0)) - 1]
        return Spot(step, term, position - start)

    def judge(self, frame: Frame, pair: FieldPair, pairing: Pairing) -> None:
        ledger, term, on = self._ledger, pair.term, pair.reference.on
        try:
            values, hidden = frame.values(pair, pairing, ledger)
        except UnlikeError as error:
            problem, ours, theirs = error.args
            ledger.fail("schema-mismatch", f"{term.name}: {problem}", frame.when, term.name, ours, theirs)
            if pair.actual.values.size < pair.reference.values.size:
                ledger.lose(f"part of variable {term.name}")
            return
        if len(values.missing) > len(values.extra):
            ledger.lose(f"part of variable {term.name}")
        for indices, side in ((values.missing, "reference"), (values.extra, "actual")):
            problem = f"{term.name} covers {counted(len(indices), on.value[:-1])} in the {side} alone"
            self.fail_at("id-mismatch", problem, term.name, frame, on, indices)
        if not values.reference.shape[1]:  # a set, which has members and no values
            ledger.count(len(values.reference))
        unlike_before = ledger.unlike_values
        self._starts.append((self._position, self.step, term))
        self._judge_values(frame, term, on, values)
        if hidden is not None:
            self._starts.append((self._position, self.step, None))
            with ledger.uncounted():
                self._judge_values(frame, term, on, hidden)
        if ledger.unlike_values > unlike_before:
            self.unlike_terms.add(term)
        ledger.accounts.compared("variable", term.names)

    def judge_steps(self, mesh: Mesh, fields: Sequence[OverSteps], times: Sequence[float | None]) -> None:
        """Several steps from `step` on. Each value has the position that it would have if they came one by one."""
        sizes = [0 if is_text(each.reference) else each.reference.shape[1] for each in fields]
        starts = self._position + np.cumsum([0, *sizes * len(times)])[:-1].reshape(len(times), -1)
        for step, row in enumerate(starts.tolist(), self.step):
            self._starts += [(start, step, each.term) for start, each in zip(row, fields, strict=True)]
        self._position += sum(sizes) * len(times)
        for each, size, own_starts in zip(fields, sizes, starts.T, strict=True):
            if not size:  # a set or a text, which is as it was in the step before
                rows, width = each.one_step.reference.shape
                self._ledger.count(rows * max(1, width) * len(times))
                continue
            namer = _Namer(each.term.name, mesh, each.on, each.one_step, times)
            positions = np.ravel(own_starts[:, np.newaxis] + np.arange(size))
            lines = each.reference.reshape(1, -1), each.actual.reshape(1, -1)
            self._ledger.judge(Piece([each.term], *lines, positions, partial(namer.of_value, 0)))
            namer.let_go()

    def fail_at(
        self, classification: Classification, problem: str, name: str, frame: Frame, on: On, indices: Array
    ) -> None:
        def describe(index: int) -> tuple[str, None, None]:
            return f"{name} ({place_of(frame.reference.mesh, on, index, frame.time)})", None, None

        self._ledger.fail_each(classification, problem, name, indices, describe)

    def _judge_values(self, frame: Frame, term: Term, on: On, values: Aligned) -> None:
        ledger, first, second = self._ledger, values.reference.ravel(), values.actual.ravel()
        if not first.size:
            return
        namer = _Namer(term.name, frame.reference.mesh, on, values, [frame.time])
        if is_text(first):
            ledger.count(first.size)
            unlike = np.flatnonzero(first != second)
            ledger.fail_each(
                "content-mismatch",
                "the value differs",
                term.name,
                unlike,
                lambda n: (namer.of_value(0, n), first[n], second[n]),
            )
            return
        for some in self._stretches(term, first.size):
            positions = range(self._position + some.start, self._position + some.stop)
            ledger.judge(
                Piece(
                    [term],
                    first[np.newaxis, some],
                    second[np.newaxis, some],
                    positions,
                    partial(namer.of_value, some.start),
                )
            )
        self._position += first.size
        namer.let_go()

    def _stretches(self, term: Term, size: int) -> Iterator[slice]:
        """A peak that rose from one stretch to the next would have the files read again."""
        rules = self._ledger.rules
        step = size if rules.tolerance(rules.of(term)).form.needs_peak else _PIECE_VALUES
        return (slice(start, min(start + step, size)) for start in range(0, size, step))
