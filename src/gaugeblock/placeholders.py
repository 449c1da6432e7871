"""Rewriting the strings of an actual that differ from run to run."""

import re
from collections.abc import Mapping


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
