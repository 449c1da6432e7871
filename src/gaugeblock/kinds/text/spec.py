from collections.abc import Mapping
from typing import Self

from gaugeblock.contract.base import Regex, Regexes, Text
from gaugeblock.contract.comparison import Comparison


class Rewriting(Comparison):
    """A comparison whose actual may hold paths and other strings that differ from run to run."""

    replace: dict[Text, str] = {}
    replace_patterns: dict[Regex, str] = {}

    def replacements(self) -> Mapping[str, str]:
        return self.replace

    def against_itself(self) -> Self:
        return super().against_itself().model_copy(update={"replace_patterns": {}})


class TextRules(Rewriting):
    """The keys that govern lines of text, in a log or beside a table."""

    ignore_lines: Regexes = []
    mask: Regexes = []


class TextSpec(TextRules):
    """Any log or report. With a tolerance, its numbers are judged by it and the rest must be equal."""

    takes_parts = reads_on_threads = True

    headings: Regexes = []

    def must_match(self) -> set[tuple[str, str]]:
        return super().must_match() | {("headings", pattern) for pattern in self.headings}
