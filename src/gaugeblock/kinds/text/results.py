"""Placeholders for a text, in which `1234` may be a job's name in one place and a result in another."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from gaugeblock.errors import JobError
from gaugeblock.formats.lines import Text
from gaugeblock.kinds.text.spec import Rewriting
from gaugeblock.placeholders import Placeholders, Span
from gaugeblock.run.job import Job

_UNSIGNED = r"[0-9]+\.?[0-9]*(?:[eEdD][-+]?[0-9]+)?"
_ROW = re.compile(rf"(?:[-+.\s,;|]*+(?>{_UNSIGNED})){{2,}}+[\s,;|]*")
_FILLER = re.compile(r"[-+\s]+")


class SparingResults(Placeholders):
    """A whole number stays in a row of numbers, and where the reference shows that a result belongs."""

    def __init__(self, job: Job[Rewriting]) -> None:
        super().__init__(job.replacements, job.spec.replace_patterns)
        self._job = job
        self._numeric = {real: name for real, name in job.replacements.items() if re.fullmatch(_UNSIGNED, real)}
        self._of_numbers = Placeholders(self._numeric)
        self._names = set(self._numeric.values())
        self._slot = re.compile("|".join([*map(re.escape, filter(None, self._names)), _UNSIGNED]))

    def apply(self, text: str, kept: Sequence[Span] = ()) -> str:
        rewritten = super().apply(text, kept)
        if rewritten == text or not (spans := self._of_numbers.whole_numbers(text)):
            return rewritten
        if _ROW.fullmatch(text):
            return super().apply(text, spans)
        form, places = self._form(rewritten)
        if len(places) != len(spans) or (named := self._named_in_reference.get(form)) is None:
            return rewritten
        return super().apply(text, [span for span, place in zip(spans, places, strict=True) if place not in named])

    def _form(self, line: str) -> tuple[str, list[int]]:
        """The line with a mark for each number and placeholder, and which of the marks are placeholders."""
        places = [n for n, found in enumerate(self._slot.findall(line)) if found in self._names]
        return _FILLER.sub("", self._slot.sub("\0", line)), places

    @cached_property
    def _named_in_reference(self) -> dict[str, set[int]]:
        """For each form of line, where placeholders stand. A reference with none at all tells nothing."""
        named: dict[str, set[int]] = {}
        with suppress(JobError, OSError):
            for block in Text(self._job.reference, self._job.spec.reference_reading).blocks():
                for form, places in map(self._form, block.texts()):
                    named.setdefault(form, set()).update(places)
        return named if any(named.values()) else {}
