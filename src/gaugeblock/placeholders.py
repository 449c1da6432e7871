"""Rewriting the strings of an actual that differ from run to run."""

import json
import re
from collections.abc import Mapping

from gaugeblock.result import Result


class Placeholders:
    """Literal strings first, longest first and in one pass, so that no placeholder is rewritten; then patterns."""

    def __init__(self, literals: Mapping[str, str], patterns: Mapping[str, str] | None = None) -> None:
        self._literals = literals
        self._any_literal = re.compile("|".join(map(re.escape, sorted(literals, key=len, reverse=True))))
        self._patterns = [(re.compile(regex), name.replace("\\", r"\\")) for regex, name in (patterns or {}).items()]

    def __bool__(self) -> bool:
        return bool(self._literals or self._patterns)

    def apply(self, text: str) -> str:
        if self._literals:
            text = self._any_literal.sub(lambda match: self._literals[match[0]], text)
        for pattern, name in self._patterns:
            text = pattern.sub(name, text)
        return text


def hide(result: Result, secrets: Mapping[str, str]) -> None:
    """Real strings may come from the environment or the command line, so no result shows one, however it got there."""
    spellings = {
        spelled: name for real, name in secrets.items() for spelled in (real, repr(real)[1:-1], json.dumps(real)[1:-1])
    }
    apply = Placeholders(spellings).apply
    for holder in (result, *result.findings, *result.plots):
        for key, value in vars(holder).items():
            if key in ("reference", "actual") and str(value) in secrets:
                setattr(holder, key, secrets[str(value)])
            elif isinstance(value, str) and key not in ("kind", "result", "classification"):
                setattr(holder, key, apply(value))
    result.unchecked, result.hints, result.lost = (
        [*map(apply, lines)] for lines in (result.unchecked, result.hints, result.lost)
    )
