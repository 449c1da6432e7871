"""Which of a mesh's fields, blocks and labels are compared."""

import re
from collections.abc import Iterable

import numpy as np

from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.mesh.model import Field, On
from gaugeblock.formats.mesh.series import UNREAD
from gaugeblock.judge.ledger import Ledger
from gaugeblock.judge.piece import Term
from gaugeblock.kinds.mesh.spec import MeshSpec
from gaugeblock.names import suggestion

# In lower case, and without spaces and underscores. docs/meshes.md lists them.
_NUMBERING = re.compile(
    r"vtkghosttype|(?:vtk|vtkoriginal|global|pedigree)(?:point|cell|node|element)ids?"
    r"|(?:node|elem)nummap|elemmap|(?:vtk)?(?:proc|process|processor|partition)ids?|partition|(?:process|mpi)?rank"
)
_OF_OPENFOAM = ("cellID", "pointID")  # in other spellings, these may well be a material's or a particle's


class Choice:
    def __init__(self, spec: MeshSpec, ledger: Ledger) -> None:
        self._spec, self._ledger, self._rules = spec, ledger, ledger.rules
        self._known: set[str] = set()
        self._numbering: dict[str, None] = {}
        self._left_out: dict[tuple[str, str], dict[str, None]] = {}  # by sort and reason

    def meet(self, names: Iterable[str]) -> None:
        if not self._known.issuperset(names := set(names)):
            self._known |= names
            self._rules.meet(self._known)

    def takes(self, term: Term, sort: str = "variable") -> bool:
        spec, rules = self._spec, self._rules
        is_wanted = spec.variables is None or bool(rules.matching("variables", spec.variables, *term.names))
        is_wanted |= sort == "variable" and rules.of(term).unavailable
        if rules.matching("ignore", spec.ignore, *term.names):
            why = "ignore"
        elif not is_wanted:
            why = "not among 'variables'"
        else:
            return True
        self._left_out.setdefault((sort, why), {})[term.name] = None
        return False

    def pass_over(self, unread: Iterable[str]) -> None:
        """What the contract does not excuse stays in the inventory, and fails the job."""
        for name in unread:
            self.takes(Term(name), UNREAD)

    def only_numbers_the_mesh(self, each: Field) -> bool:
        """A contract that spells out such a field's name wants it compared."""
        is_so_named = each.name in _OF_OPENFOAM or _NUMBERING.fullmatch(re.sub("[ _]", "", each.name.lower()))
        if each.on is On.WHOLE or not is_so_named:
            return False
        spelled = (name for name in (*(self._spec.variables or ()), *self._spec.tolerances) if "*" not in name)
        if any(self._rules.stands_for(name, each.name) for name in spelled):
            return False
        kind = each.values.dtype.kind
        return kind in "iu" or (kind == "f" and bool((each.values == np.round(each.values)).all()))

    def excuse_numbering(self, name: str) -> None:
        self._numbering[name] = None

    def close(self, has_read: bool) -> None:
        if self._numbering:
            self._ledger.accounts.note_default(Excuse.NUMBERING, list(self._numbering))
        for (sort, why), names in self._left_out.items():
            self._ledger.saw_content()
            self._ledger.accounts.excuse(sort, list(names), why)
        for pattern in self._spec.variables or ():
            if has_read and ("variables", pattern) not in self._rules.matched:
                problem = f"neither side has a variable {pattern!r}{suggestion(pattern, self._known)}"
                self._ledger.fail("schema-mismatch", problem)
        self._rules.note_matches("variables", self._spec.variables or ())
        if not has_read:  # the names are then not known to be mistyped
            for key, declared in self._spec.declared_names().items():
                self._rules.note_matches(key, declared)
