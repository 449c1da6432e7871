"""What Windows needs done its own way: finding a program, ending its children, and telling that a file is in use."""

import errno
import os
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from gaugeblock.shell import in_double_quotes

START_SUSPENDED = 0x4
_PROGRAM_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
_BATCH_SUFFIXES = (".bat", ".cmd")
_PLAIN_IN_A_BATCH_FILE = re.compile(r"[\w+:./\\-]+")
_ANY_ACCESS = 0x1F0FFF
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_TO_WRITE, _UNSHARED, _OPEN_EXISTING = 0x40000000, 0, 3
_SHARING_VIOLATION = 32


def launch_line(command: Sequence[str], folder: str, environment: Mapping[str, str]) -> list[str] | str:
    """What to give Popen so that a command means what it does elsewhere.

    Left to itself, Windows looks for `./solver` in our folder and not in the command's, and finds no batch file.
    """
    words = [_found(command[0], folder, environment.get("PATH", "")), *command[1:]]
    if not words[0].lower().endswith(_BATCH_SUFFIXES):
        return words
    if not os.path.isfile(words[0]):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    for word in words:
        if re.search(r'["%\r\n]', word):
            raise OSError(errno.EINVAL, f"a batch file cannot be given a quote, a % or a line end, as in {word!r}")
    line = " ".join(word if _PLAIN_IN_A_BATCH_FILE.fullmatch(word) else in_double_quotes(word) for word in words)
    return f'"{environment.get("COMSPEC", "cmd.exe")}" /d /v:off /s /c "{line}"'


def _found(program: str, folder: str, search_path: str) -> str:
    if os.path.dirname(program):
        places = [folder]
    else:
        places = [place.strip('"') for place in search_path.split(os.pathsep) if place]
    suffixes = [""] if program.lower().endswith(_PROGRAM_SUFFIXES) else _PROGRAM_SUFFIXES
    paths = [os.path.abspath(os.path.join(place, program + suffix)) for place in places for suffix in suffixes]
    if found := next(filter(os.path.isfile, paths), None):
        return found
    return os.path.abspath(os.path.join(folder, program)) if os.path.dirname(program) else program


def _ctypes() -> Any:
    import ctypes

    return ctypes


@cache
def _library(name: str) -> Any:
    return _ctypes().WinDLL(name, use_last_error=True)


@contextmanager
def _closing(handle: int) -> Iterator[Any]:
    ctypes = _ctypes()
    if not handle:
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        yield ctypes.c_void_p(handle)
    finally:
        _library("kernel32").CloseHandle(ctypes.c_void_p(handle))


@contextmanager
def resumed_in_a_job(process_id: int) -> Iterator[None]:
    """Let a suspended process run. Windows ends it and all that it started when the block ends, or when we do."""
    kernel = _library("kernel32")
    limits = struct.pack("qqINNINII6Q4N", 0, 0, _KILL_ON_CLOSE, *[0] * 16)  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    with _closing(kernel.CreateJobObjectW(None, None)) as job:
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        with _closing(kernel.OpenProcess(_ANY_ACCESS, False, process_id)) as process:
            kernel.AssignProcessToJobObject(job, process)
            _library("ntdll").NtResumeProcess(process)
        yield


def is_in_use(path: str) -> bool:
    """Whether a program has this file open, which keeps it from being replaced."""
    handle = _library("kernel32").CreateFileW(path, _TO_WRITE, _UNSHARED, None, _OPEN_EXISTING, 0, None)
    if handle == -1:
        return bool(_ctypes().get_last_error() == _SHARING_VIOLATION)
    with _closing(handle):
        return False
