"""The lines of a table's file that are not rows. They are compared as text, under the default tolerance."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from gaugeblock.formats import arrow
from gaugeblock.formats.batch import OTHER_LINE, Aside, Table
from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.lexed import Lexed
from gaugeblock.formats.lines import Lines
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.table.excuses import Masking, is_harmless
from gaugeblock.kinds.table.spec import TableSpec
from gaugeblock.kinds.text.edits import as_compared, note_edits, with_decimal_points
from gaugeblock.kinds.text.lines import LineComparison
from gaugeblock.kinds.text.terms import Blocks
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job

# What depends on how the table was saved: its comment mark, delimiter, quotes and padding, and its rulers' length.
_MARK = re.compile(r"^(?:[#%!]|//)++")
_SPACING = re.compile(r'(?:[\s;|"]|(?<![0-9]),|,(?![0-9]))++')
_RULE = re.compile(r"([-=_*])\1{2,}+")
_MAY_NOT_BE_FINITE = re.compile(r"nan|inf|\*\*|\.#|[0-9.](?:[ed][-+]?|[-+])[0-9]{3}|[0-9]{200}")
_PLACED = attrgetter("rows_before", "text")
_PREAMBLE_REMEDY = (
    "the lines above the rows are compared; 'ignore_lines' or 'mask' leaves out a part, and "
    "'compare_preamble: false' all of them"
)


class _Kept(NamedTuple):
    """One side's lines, as they are compared."""

    asides: list[Aside]
    texts: list[str]
    lexed: Lexed

    def without(self, dropped: Sequence[int]) -> "_Kept":
        kept = np.setdiff1d(np.arange(len(self.asides)), np.array(dropped, np.intp))
        return _Kept([self.asides[n] for n in kept], [self.texts[n] for n in kept], self.lexed.take(kept))


class Surroundings:
    def __init__(self, job: Job[TableSpec], reference: Table, actual: Table, ledger: Ledger, rows_pair: bool) -> None:
        self._job, self._spec, self._ledger, self._rows_pair = job, job.spec, ledger, rows_pair
        self._reference, self._actual = reference, actual
        self._may_excuse = job.spec.compare_preamble is not True
        self._comparison = LineComparison(job.spec, ledger, OTHER_LINE, has_terms=False)

    def compare(self, ours: list[Aside], theirs: list[Aside], later_heads: list[Aside]) -> None:
        """Each side's lines below its first row, and the preambles of the actual's later parts."""
        reference, spec, ledger = self._reference, self._spec, self._ledger
        theirs, spare_heads = _with_needed_heads(theirs, later_heads, ours)
        if spec.compare_preamble is False:
            self._skip(reference.preamble, [*self._actual.preamble, *spare_heads])
        elif spare_heads or not self._settled_as_equal(reference.preamble, self._actual.preamble):
            failures = ledger.failed_values
            self._compare_preambles(spare_heads)
            if ledger.failed_values > failures:
                ledger.hint(_PREAMBLE_REMEDY)
        if not self._settled_as_equal(ours, theirs):
            first, second = self._prepared(ours, theirs)
            self._judge(first, second)
            if first.texts != second.texts:
                self._refuse_strays()
            # Rows that pair by key may come in any order, so only for the others does a line's place count.
            if self._rows_pair and not (spec.key_columns or spec.interpolate or ledger.has_unpaired_rows):
                self._compare_places(first, second)

    def _settled_as_equal(self, ours: list[Aside], theirs: list[Aside]) -> bool:
        """The same lines in the same places need no closer look, unless a number in them might not be finite."""
        if not ours and not theirs:
            return True
        is_rewritten = self._job.replacements or self._spec.replace_patterns or self._spec.mask
        if is_rewritten or self._job.against_itself or list(map(_PLACED, ours)) != list(map(_PLACED, theirs)):
            return False
        if _MAY_NOT_BE_FINITE.search("\n".join(aside.text for aside in ours).lower()):
            return False
        self._settle(len(ours), len(theirs))
        note_edits(self._spec, self._ledger)
        return True

    def compare_at_joint(self, earlier: list[Aside], later: list[Aside], prefix: str) -> None:
        if earlier or later:
            first, second = self._prepared(earlier, later, are_both_actual=True)
            with self._ledger.uncounted():
                self._comparison.whole(first.lexed, second.lexed, prefix)

    def _skip(self, reference: list[Aside], actual: list[Aside]) -> None:
        self._settle(len(reference), len(actual))
        if reference or actual:
            self._ledger.leave_out("the lines above the rows", "compare_preamble: false")

    def _settle(self, reference: int, actual: int) -> None:
        self._ledger.accounts.compared(OTHER_LINE, reference=reference, actual=actual)

    def _compare_preambles(self, spare_heads: list[Aside]) -> None:
        ours, theirs = self._without_banners([self._reference.preamble, self._actual.preamble])
        first, second = self._prepared(ours, theirs)
        self._judge(*self._without_lone_titles(first, second))
        if spare_heads:
            # A later part may repeat the first one's preamble, and add nothing to it but titles.
            nothing, heads = self._prepared([], self._without_banners([spare_heads])[0])
            repeats = [n for n, text in enumerate(heads.texts) if text in second.texts]
            self._settle(0, len(repeats))
            self._judge(*self._without_lone_titles(nothing, heads.without(repeats)))

    def _without_banners(self, sides: list[list[Aside]]) -> list[list[Aside]]:
        """The last side is the actual."""
        if not self._may_excuse:
            return sides
        banners = [[aside.text for aside in side if aside.is_banner] for side in sides]
        self._settle(len(banners[0]) if len(sides) > 1 else 0, len(banners[-1]))
        if banners[0] != banners[-1] or (banners[0] and self._job.against_itself):
            self._ledger.accounts.note_default(Excuse.BANNER)
        return [[aside for aside in side if not aside.is_banner] for side in sides]

    def _without_lone_titles(self, first: _Kept, second: _Kept) -> tuple[_Kept, _Kept]:
        """Where both sides have lines of their own, one title has become another, and that is a difference."""
        if not self._may_excuse or first.lexed.skeletons.equals(second.lexed.skeletons):
            return first, second
        hunks = self._comparison.align(first.lexed, second.lexed)[2]
        removed, added = ([line for hunk in hunks for line in hunk[side]] for side in (0, 1))
        if removed and added:
            return first, second
        side = first if removed else second
        titles = [n for n in removed or added if side.asides[n].is_title and is_harmless(side.texts[n])]
        if titles:
            self._ledger.accounts.note_default(Excuse.TITLE, [repr(side.asides[titles[0]].text[:60])])
        if removed:
            self._settle(len(titles), 0)
            return first.without(titles), second
        self._settle(0, len(titles))
        return first, second.without(titles)

    def _prepared(
        self, reference: list[Aside], actual: list[Aside], are_both_actual: bool = False
    ) -> tuple[_Kept, _Kept]:
        ours, theirs = Masking(), Masking()
        first, second = self._kept(reference, are_both_actual, ours), self._kept(actual, True, theirs)
        self._settle(0 if are_both_actual else len(reference) - len(first.asides), len(actual) - len(second.asides))
        for excuse, masked in ours.masked.items():
            differs = bool(theirs.masked[excuse]) and masked != theirs.masked[excuse]
            if masked and (differs or self._job.against_itself):  # a study lists all that could differ
                self._ledger.accounts.note_default(excuse)
        note_edits(self._spec, self._ledger)
        return first, second

    def _kept(self, asides: list[Aside], is_actual: bool, masking: Masking) -> _Kept:
        lines = Lines.of([aside.text for aside in asides], range(len(asides)))
        placeholders = Placeholders(self._job.replacements, self._spec.replace_patterns) if is_actual else None
        lines = as_compared(lines, self._spec, placeholders)
        kept, texts = [], []
        for index, shown in zip(lines.numbers, lines.texts(), strict=True):
            text = _MARK.sub("", masking.apply(shown) if self._may_excuse else shown)
            text = _SPACING.sub(" ", _RULE.sub(r"\1\1\1", text)).strip()
            if text:
                kept.append(asides[index]._replace(text=shown))
                texts.append(text)
        decimal = (self._actual if is_actual else self._reference).decimal_found
        lines = with_decimal_points(Lines.of(texts, (aside.line for aside in kept)), decimal)
        lexed = self._comparison.lexed(lines, Blocks((), self._comparison.headings))
        lexed.written = arrow.from_texts([f"{aside.text}\n" for aside in kept])
        return _Kept(kept, texts, lexed)

    def _judge(self, first: _Kept, second: _Kept) -> None:
        with self._ledger.uncounted():
            hunks = self._comparison.whole(first.lexed, second.lexed)
        for removed, added in hunks:
            if len(added) < len(removed):
                self._ledger.lose(f"line {first.asides[removed[len(added)]].line}")

    def _compare_places(self, first: _Kept, second: _Kept) -> None:
        if not first.lexed.skeletons.equals(second.lexed.skeletons):
            return
        for ours, theirs in zip(first.asides, second.asides, strict=True):
            if ours.rows_before != theirs.rows_before:
                problem = f"this line follows row {ours.rows_before}, but row {theirs.rows_before} in the actual"
                self._ledger.fail("content-mismatch", problem, f"line {ours.line}", None, ours.text, theirs.text)
                return

    def _refuse_strays(self) -> None:
        """A column's own tolerance must not give way to the default on a page that was not recognised as one."""
        table, rules = self._reference, self._ledger.rules
        if not self._spec.tolerances or not table.trailer_line:
            return
        named = [name for name in table.names if rules.matching("tolerances", self._spec.tolerances, name)]
        if stray := table.stray_line(named):
            problem = (
                "the table seems to go on here, but under other names or none, so 'tolerances' cannot reach it; "
                "mark out its parts with 'read.start' and 'read.end', or use 'kind: text'"
            )
            self._ledger.fail("schema-mismatch", problem, f"line {stray.line}", None, stray.text)


def _with_needed_heads(
    asides: list[Aside], heads: list[Aside], reference: list[Aside]
) -> tuple[list[Aside], list[Aside]]:
    """The head of a later part stands among the rows as far as the full run has lines there. The rest is spare."""
    if not heads:
        return asides, []
    wanted = Counter(aside.rows_before for aside in reference)
    wanted.subtract(aside.rows_before for aside in asides)
    needed: list[Aside] = []
    spare: list[Aside] = []
    for aside in reversed(heads):
        wanted[aside.rows_before] -= 1
        (needed if wanted[aside.rows_before] >= 0 else spare).append(aside)
    return sorted([*asides, *reversed(needed)], key=lambda aside: aside.rows_before), spare[::-1]
