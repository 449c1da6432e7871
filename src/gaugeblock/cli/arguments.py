"""The command line's grammar."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gaugeblock.version import __version__

REPORT_FORMATS = ("json", "junit", "html", "markdown")
_USAGE_WIDTH = 80


def _checked(convert: Callable[[str], Any], is_good: Callable[[Any], bool], wanted: str) -> Callable[[str], Any]:
    def check(text: str) -> Any:
        try:
            if is_good(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {wanted}")

    return check


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from error
    return text


_amount = _checked(float, lambda value: 0 <= value < math.inf, "a number, 0 or more, such as 1e-6")
_words = _checked(str, lambda text: bool(text.strip()), "some text")
_shard = _checked(
    lambda text: tuple(map(int, text.split("/"))),
    lambda s: len(s) == 2 and 1 <= s[0] <= s[1],
    "I/N, with I from 1 to N",
)
_replacement = _checked(
    lambda text: tuple(text.rsplit("=", 1)), lambda r: len(r) == 2 and bool(r[0]), "REAL=PLACEHOLDER"
)

_FLAG = {"action": "store_true"}
_MANY: dict[str, Any] = {"action": "append", "default": []}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--metadata": {"required": True, "type": _words, "metavar": "M", "help": "a contract, or a folder of them"},
    "--actual-root": {"required": True, "type": _words, "metavar": "DIR", "help": "the folder of actual outputs"},
    "--quantity": {**_MANY, "metavar": "NAME", "help": "only this quantity, or those that a glob matches (repeatable)"},
    "--variant": {"metavar": "NAME", "help": "use this variant's keys and references (default: $GAUGEBLOCK_VARIANT)"},
    "--quiet": {**_FLAG, "help": "print only the failures and the totals"},
    "--reference-root": {
        "type": _words,
        "metavar": "DIR",
        "help": "take the references from here, such as a second run",
    },
    "--replace": {
        **_MANY,
        "type": _replacement,
        "metavar": "REAL=PLACEHOLDER",
        "help": "rewrite a string of the actual",
    },
    "--no-validate-artifacts": {**_FLAG, "help": "leave digests and completeness unchecked"},
    "--strict": {**_FLAG, "help": "exit 1 if anything is not validated"},
    "--run": {**_FLAG, "help": "let the contract execute its commands and calls"},
    "--installed": {**_FLAG, "help": "let calls go to an installed module, not only one under the actual root"},
    "--jobs": {
        "type": _checked(int, lambda n: n >= 0, "a whole number"),
        "default": 0,
        "metavar": "N",
        "help": "worker processes (default: as many as help)",
    },
    "--shard": {"type": _shard, "metavar": "I/N", "help": "run one share of the plan; 'report' merges the shares"},
    "--scheduler": {"type": _words, "metavar": "ADDRESS", "help": "run the jobs on this Dask scheduler"},
    "--relative": {"type": _amount, "metavar": "R", "help": "relative tolerance, where no contract gives one"},
    "--absolute": {"type": _amount, "metavar": "A", "help": "absolute tolerance, where no contract gives one"},
    "--producer": {
        "type": _words,
        "metavar": "COMMAND",
        "help": "makes a parser fixture's output: {input} {output} {config} {parsers}",
    },
    "--key": {**_MANY, "metavar": "COLUMN", "help": "pair rows by this column (repeatable)"},
    "--ignore": {**_MANY, "metavar": "NAME", "help": "leave out a column, variable, key or file (repeatable)"},
    "--ignore-lines": {
        **_MANY,
        "type": _regex,
        "metavar": "REGEX",
        "help": "leave out the lines of text that match (repeatable)",
    },
    "--encoding": {"metavar": "NAME", "help": "of the text files (default: utf-8)"},
    "--reason": {"type": _words, "metavar": "TEXT", "help": "why the references change; it is recorded"},
    "--source": {
        **_MANY,
        "metavar": "FILE",
        "help": "record a source file's digest, to explain later failures (repeatable)",
    },
    "--made-here": {**_FLAG, "help": "record this machine's toolchain as the one that made the references"},
    "--tool": {
        **_MANY,
        "metavar": "PROGRAM",
        "help": "also record this program's version, or the output of 'PROGRAM ARGS'",
    },
    "--yes": {**_FLAG, "help": "do not ask"},
    "--allow-loss": {**_FLAG, "help": "accept output that has lost rows, columns or variables"},
    "--module": {"metavar": "NAME", "help": "the module to record, for a new golden file"},
    "--other-run": {
        **_MANY,
        "type": _words,
        "metavar": "DIR",
        "help": "learn what varies from this output of another good run (repeatable)",
    },
    "--margin": {
        "type": _checked(float, lambda m: 1 <= m < math.inf, "1 or more"),
        "default": 3.0,
        "help": "times the largest error seen (default: 3)",
    },
    **{
        f"--report-{form}": {"type": _words, "metavar": "FILE", "help": f"write the {form} report"}
        for form in REPORT_FORMATS
    },
    "--report-differences": {
        "type": _words,
        "metavar": "DIR",
        "help": "for each mesh that fails, write its differences as a .vtu file here",
    },
    "paths": {"nargs": "+", "metavar": "PATH", "help": "contracts, or folders of them"},
    "reference": {"metavar": "REFERENCE", "help": "a file or a folder"},
    "actual": {"metavar": "ACTUAL", "help": "a file or a folder"},
    "folder": {"metavar": "DIR", "help": "the folder of references"},
    "runs": {"nargs": "+", "metavar": "RUN", "help": "actual roots of runs that are known to be good"},
    "reports": {"nargs": "+", "metavar": "REPORT.json", "help": "saved JSON reports"},
}
_REPORTS = " ".join(f"--report-{form}" for form in REPORT_FORMATS)
# `!` makes an option required and `?` optional, for this command alone.
_COMMANDS = {
    "verify": (
        "check actual outputs against a contract",
        f"--metadata --actual-root --quantity --variant --quiet {_REPORTS} --report-differences "
        "--reference-root --replace "
        "--no-validate-artifacts --strict --run --installed --jobs --shard --scheduler "
        "--relative --absolute --producer",
    ),
    "validate": ("check contracts, references and digests, with no actual output", "paths --variant"),
    "plan": (
        "print the jobs, with their paths and tolerances",
        "--metadata --actual-root? --quantity --variant --reference-root --relative --absolute --producer",
    ),
    "diff": (
        "compare two files or folders with no contract",
        f"reference actual --relative --absolute --key --ignore --ignore-lines --encoding --jobs {_REPORTS} "
        "--report-differences --quiet --variant",
    ),
    "init": (
        "draft and seal a contract for a folder of references",
        "folder --other-run --margin --relative --absolute --encoding",
    ),
    "seal": ("add the references' digests to a contract", "--metadata --reason --source --made-here --variant"),
    "stamp": ("record the toolchain beside outputs, where they were made", "--actual-root --tool"),
    "accept": (
        "make the actual output the reference",
        "--metadata --actual-root --reason! --quantity --variant "
        "--yes --allow-loss --replace --relative --absolute --jobs",
    ),
    "record": (
        "record a Python module's answers as a golden file",
        "--metadata --actual-root --module --reason --source --installed --variant",
    ),
    "audit": ("show what a contract would let through", "--metadata --quantity --variant --relative --absolute"),
    "calibrate": (
        "propose tolerances from several good runs",
        "--metadata runs --quantity --variant --margin --replace",
    ),
    "report": ("merge saved reports, and render them", f"reports --strict --quiet {_REPORTS}"),
}


def _fill(parser: argparse.ArgumentParser, command: str) -> None:
    parser.set_defaults(command=command)
    for name, mark in re.findall(r"([\w-]+)([!?]?)", _COMMANDS[command][1]):
        parser.add_argument(name, **_OPTIONS[name] | ({"required": mark == "!"} if mark else {}))


def parse(arguments: Sequence[str], command: str | None) -> argparse.Namespace:
    """With a command, the arguments are that command's alone."""
    program = command or "gaugeblock"
    if command is None and arguments and arguments[0] in _COMMANDS:
        command, arguments, program = arguments[0], arguments[1:], f"gaugeblock {arguments[0]}"
    about = _COMMANDS[command][0] if command else "Prove that the numbers did not move."
    epilog = "Exit codes: 0 passed, 1 a difference, 2 a fault in the set-up."
    # Asking the terminal for its width takes several imports, so only the help does.
    layout = partial(argparse.HelpFormatter, width=None if {"-h", "--help"} & set(arguments) else _USAGE_WIDTH)
    parser = argparse.ArgumentParser(
        program, description=about, epilog=epilog, formatter_class=layout, allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"gaugeblock {__version__}")
    if command:
        _fill(parser, command)
    else:
        listed = parser.add_subparsers(metavar="COMMAND", required=True)
        for name, (summary, _) in _COMMANDS.items():
            _fill(listed.add_parser(name, help=summary), name)
    return parser.parse_args(arguments)
