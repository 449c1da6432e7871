"""What a mesh says in words: the block of each cell, units, and the names of components and sets."""

import numpy as np

from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.mesh.model import On
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.mesh.choice import Choice
from gaugeblock.kinds.mesh.fields import FieldPair, Frame
from gaugeblock.kinds.mesh.joining import BLOCK
from gaugeblock.kinds.mesh.mismatch import place_of
from gaugeblock.kinds.mesh.pairing import Pairing
from gaugeblock.result import Classification
from gaugeblock.vectors import Array


class Labels:
    """A label that only one side has is excused if the other is in another format, which may have no place for it."""

    def __init__(self, ignored: list[str], choice: Choice, ledger: Ledger, is_one_format: bool) -> None:
        self._choice, self._ledger, self._is_one_format = choice, ledger, is_one_format
        self._ignored = ignored
        self._told: set[str] = set()

    def compare(self, frame: Frame, pairs: list[FieldPair]) -> None:
        ours, theirs = frame.reference.mesh.labels, frame.actual.mesh.labels
        self._choice.meet(ours | theirs)
        for name in ours | theirs:
            if self._choice.takes(Term(name), "label"):
                self._compare(name, ours.get(name), theirs.get(name), "content-mismatch")
        for term, reference, actual in pairs:
            for key in reference.labels | actual.labels:
                name = f"{term.name}:{key}"
                if self._ledger.rules.matching("ignore", self._ignored, name):
                    self._ledger.leave_out(f"label {name}", "ignore")
                    continue
                sort: Classification = "unit-or-coordinate-mismatch" if key.lower() == "units" else "content-mismatch"
                self._compare(name, reference.labels.get(key), actual.labels.get(key), sort)

    def _compare(self, name: str, ours: str | None, theirs: str | None, classification: Classification) -> None:
        if ours == theirs or name in self._told:
            return
        self._told.add(name)
        if ours is not None and theirs is not None:
            self._ledger.fail(classification, "a label differs", name, None, ours, theirs, 1)
        elif self._is_one_format:
            problem = f"a label {'missing from' if theirs is None else 'only in'} the actual"
            self._ledger.fail("schema-mismatch", problem, name, None, ours, theirs)
        else:
            self._ledger.accounts.note_default(Excuse.MESH_LABELS, [name])

    def compares_blocks(self, frame: Frame) -> bool:
        sides = frame.reference, frame.actual
        if not any(side.has_blocks for side in sides):
            return False
        self._choice.meet([BLOCK])
        if not self._choice.takes(Term(BLOCK), "label"):
            return False
        ours, theirs = (side.mesh.blocks[0][0] if side.has_blocks else None for side in sides)
        if ours is None or theirs is None:
            self._compare(BLOCK, ours, theirs, "content-mismatch")
        return ours is not None and theirs is not None

    def compare_blocks(self, frame: Frame, pairing: Pairing) -> Array:
        """The cells that are in another block."""
        names = sorted({name for side in (frame.reference, frame.actual) for name, _ in side.mesh.blocks})
        ours, theirs = frame.reference.block_codes(names), frame.actual.block_codes(names)
        if pairing.cells.actual is not None:
            theirs = theirs[pairing.cells.actual]

        def describe(cell: int) -> tuple[str, str, str]:
            place = place_of(frame.reference.mesh, On.CELLS, cell, frame.time)
            return f"{BLOCK} ({place})", names[ours[cell]], names[theirs[cell]]

        moved = np.flatnonzero(ours != theirs)
        self._ledger.fail_each("content-mismatch", "a cell is in another block", BLOCK, moved, describe)
        return moved
