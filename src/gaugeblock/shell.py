"""Command lines as people type them: for a POSIX shell, or for cmd.exe on Windows."""

import os
import re
import shlex
from collections.abc import Iterable

# A word with a backslash is quoted too, so that it also survives Git Bash.
_PLAIN_IN_CMD = re.compile(r"[\w+=:./-]+")


def command_line(words: Iterable[str]) -> str:
    """What to paste into this machine's shell to run these words."""
    return line_for_cmd(words) if os.name == "nt" else shlex.join(words)


def line_for_cmd(words: Iterable[str]) -> str:
    line = " ".join(map(quoted_for_cmd, words))
    return f"gaugeblock {line}" if line.startswith("verify ") else line  # cmd.exe has a `verify` of its own


def quoted_for_cmd(word: str) -> str:
    if _PLAIN_IN_CMD.fullmatch(word):
        return word
    # Quotes do not keep cmd.exe from expanding %NAME%, so each percent sign is escaped outside them.
    return "^%".join(piece and in_double_quotes(piece) for piece in word.split("%")) or '""'


def in_double_quotes(text: str) -> str:
    """As Windows programs read it back: a quote is doubled, and so are the backslashes before one."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def words_of(line: str) -> list[str]:
    """Raises ValueError at an open quote. On Windows a backslash is a part of a path, and escapes nothing."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""
    return list(lexer)
