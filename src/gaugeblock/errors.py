"""The two ways to stop: a whole command, or one job."""

import importlib
from types import ModuleType

from gaugeblock.result import Classification, Finding


class GaugeblockError(Exception):
    """The command cannot go on. The message names the cause and the remedy, and the exit code is 2."""


class ContractError(GaugeblockError):
    """A contract is invalid. The message has one `FILE:LINE: problem` line for each of its errors."""


class JobError(GaugeblockError):
    """One job cannot go on. It becomes a classified result, and the other jobs still run."""

    def __init__(self, classification: Classification, message: str) -> None:
        super().__init__(classification, message)
        self.finding = Finding(classification, message)

    def __str__(self) -> str:
        return self.finding.message


def unreadable(label: object, problem: object) -> JobError:
    return JobError("environment", f"{label}: {problem}")


def describe(error: BaseException) -> str:
    """An operating system's or a library's error in one line."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, GaugeblockError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"it needs more memory than there is{f': {error}' if str(error) else ''}"
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        remedy = f"pip install 'gaugeblock[{extra}]' (from a clone: pip install '.[{extra}]')"
        raise JobError("environment", f"this needs {module} ({error}); install it with: {remedy}") from error
