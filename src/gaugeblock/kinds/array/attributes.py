"""Comparing attributes: numbers are terms, text that gives them meaning must be equal, and the rest is named."""

import math
from collections.abc import Sequence

from gaugeblock.formats.attributes import Attribute, Attributes, Role
from gaugeblock.formats.inventory import Excuse
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Piece, Term
from gaugeblock.judge.sequences import as_piece
from gaugeblock.kinds.array.small import SmallPieces
from gaugeblock.names import listing
from gaugeblock.numerals import to_number
from gaugeblock.result import Classification
from gaugeblock.vectors import Array

_EXCUSES = {Role.DESCRIPTION: Excuse.DESCRIPTIONS, Role.STORAGE: Excuse.STORAGE}
_REMEDY = "'ignore' leaves an attribute out"


class AttributeComparison:
    """`listed` names attributes to compare that a default would excuse, and `ignore` those to leave out."""

    def __init__(self, ledger: Ledger, small: SmallPieces, listed: Sequence[str], ignore: Sequence[str]) -> None:
        self._ledger, self._small, self._listed, self._ignore = ledger, small, listed, ignore
        # `ignore: [u*]` is written for variables, and must not take every variable's units with it.
        self._pointed = [name for name in ignore if ":" in name or not {"*", "?"} & set(name)]
        self._left_out: dict[str, dict[str, None]] = {}
        self._excused: dict[Excuse, dict[str, None]] = {}
        self._unequal: list[Piece] = []

    def compare(self, reference: Attributes, actual: Attributes) -> None:
        self._account_for(reference, actual)
        for place, either in (reference | actual).items():
            ours, theirs = reference.get(place), actual.get(place)
            roles = {side.role for side in (ours, theirs) if side}
            is_listed = self.is_listed(either)
            if self._matches("ignore", self._pointed if Role.MEANING in roles else self._ignore, either):
                self._left_out.setdefault("ignore", {})[place] = None
            elif is_listed or not roles <= _EXCUSES.keys():
                self._judge(place, ours, theirs, is_listed)
            elif ours and theirs and _is_finite_on_one_side(ours, theirs):
                problem = f"a number in text is finite on one side only; {_REMEDY}"
                self._ledger.count()
                self._ledger.fail("nonfinite-result", problem, place, None, ours.text, theirs.text, values=1)
            elif not ours or not theirs or ours.text != theirs.text:
                self._excused.setdefault(_EXCUSES[either.role], {})[place] = None

    def leave_out(self, reference: Attributes, actual: Attributes, why: str | None = None) -> None:
        """Without `why`, these go with a variable that the result names already."""
        self._account_for(reference, actual)
        for place, either in (reference | actual).items():
            self._matches("ignore", self._ignore, either)
            if why:
                self._left_out.setdefault(why, {})[place] = None

    def _account_for(self, reference: Attributes, actual: Attributes) -> None:
        for place, attribute in reference.items():
            if place not in actual and attribute.role is not Role.STORAGE:
                self._ledger.lose(f"attribute {place}")
        if reference or actual:
            self._ledger.accounts.compared("attribute", [each.held_as for each in reference.values()], actual=0)
            self._ledger.accounts.compared("attribute", [each.held_as for each in actual.values()], reference=0)

    def finish(self) -> None:
        for why, places in self._left_out.items():
            self._ledger.saw_content()
            self._ledger.accounts.excuse("attribute", list(places), why)
        for excuse, places in self._excused.items():
            self._ledger.accounts.note_default(excuse, list(places))
        if failing := dict.fromkeys(piece.terms[0].name for piece in self._unequal if self._fails(piece)):
            self._ledger.hint(
                f"numeric attributes are compared ({listing(failing)}); {_REMEDY}, and 'tolerances' can name one"
            )

    def _fails(self, piece: Piece) -> bool:
        ledger = self._ledger
        may_fail = ledger.failed_values or ledger.is_out_of_tolerance(piece.terms[0])
        return bool(may_fail) and not ledger.assessor.agrees(piece).all()

    def is_listed(self, attribute: Attribute) -> bool:
        return self._matches("attributes", self._listed, attribute)

    def _matches(self, key: str, patterns: Sequence[str], attribute: Attribute) -> bool:
        return bool(patterns and self._ledger.rules.matching(key, patterns, attribute.name, attribute.place))

    def _judge(self, place: str, ours: Attribute | None, theirs: Attribute | None, is_listed: bool) -> None:
        ledger = self._ledger
        if all(side.role is Role.MEANING for side in (ours, theirs) if side):
            ledger.count(is_listed)
            self._judge_meaning(place, ours.text if ours else "", theirs.text if theirs else "")
        elif ours is None or theirs is None:
            where = "missing from" if ours else "only in"
            ledger.fail("schema-mismatch", f"the attribute {place!r} is {where} the actual; {_REMEDY}", place)
        elif isinstance(ours.value, str) or isinstance(theirs.value, str):
            ledger.count()
            if type(ours.value) is not type(theirs.value) or ours.text != theirs.text:
                problem = f"the attribute differs; {_REMEDY}"
                ledger.fail("content-mismatch", problem, place, None, ours.text, theirs.text, values=1)
                if ours.role is Role.NUMBERS:
                    ledger.lose(f"the numbers of attribute {place}")
        else:
            self._judge_numbers(ours, ours.value, theirs.value)

    def _judge_meaning(self, place: str, ours: str, theirs: str) -> None:
        if ours == theirs:
            return
        variable, _, name = place.rpartition(":")
        is_about_units = name.lower() not in ("flag_meanings", "elem_type")
        classification: Classification = "unit-or-coordinate-mismatch" if is_about_units else "content-mismatch"
        problem = "the units differ" if name == "units" else f"{name} differs, so the numbers mean something else"
        self._ledger.fail(classification, f"{problem}; {_REMEDY}", place, variable or None, ours, theirs)

    def _judge_numbers(self, attribute: Attribute, ours: Array, theirs: Array) -> None:
        place = attribute.place
        if ours.shape != theirs.shape:
            problem = f"the attribute's shape differs; {_REMEDY}"
            self._ledger.fail("schema-mismatch", problem, place, place, str(ours.shape), str(theirs.shape))
            if theirs.size < ours.size:
                self._ledger.lose(f"part of attribute {place}")
            return
        piece = as_piece(place, ours, theirs, 0, None if ours.shape else lambda _: place)
        piece.terms = [Term(place, None if attribute.name == place else attribute.name, instance=1)]
        if ours.shape:
            piece.shape = (1, ours.size)  # one record, so that a range such as [0, inf] is no run that diverged
        self._small.judge(piece)
        if ours.tobytes() != theirs.tobytes():
            self._unequal.append(piece)


def _is_finite_on_one_side(ours: Attribute, theirs: Attribute) -> bool:
    """Some programs write every attribute as text. A description may change, but not from `-12.5` to `NaN`."""
    first, second = (to_number(side.text.strip()) for side in (ours, theirs))
    if first is None or second is None or Role.STORAGE in (ours.role, theirs.role):
        return False
    return (abs(first) < math.inf) != (abs(second) < math.inf)
