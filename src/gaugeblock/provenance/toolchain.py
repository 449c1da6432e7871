"""What made the outputs: this machine's toolchain, or the one that `stamp` recorded beside them."""

import json
import os
import platform
import shutil
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from gaugeblock.errors import GaugeblockError, describe
from gaugeblock.processes import finishes, started
from gaugeblock.shell import words_of
from gaugeblock.storage.atomic import write_atomically
from gaugeblock.storage.source import STAMP, Root, Source
from gaugeblock.version import __version__

Versions = dict[str, str | None]

_STAMP_VERSION = 1
_SECONDS_TO_ANSWER = 20
# Only these programs, and those named on `stamp`'s command line, are ever asked for their versions.
_COMPILERS = {
    "fortran_compiler": ("FC", "gfortran", "ifx", "ifort", "flang"),
    "c_compiler": ("CC", "cc", "gcc", "clang"),
    "cxx_compiler": ("CXX", "c++", "g++", "clang++"),
}


class Toolchain(NamedTuple):
    versions: Versions
    whose: str


def _version_of(command: Sequence[str], needs_success: bool = True) -> str | None:
    with started(command, ".") as child:
        if not finishes(child.process, _SECONDS_TO_ANSWER) or (needs_success and child.process.returncode):
            return None
        child.output.seek(0)
        lines = child.output.read(10_000).decode(errors="replace").splitlines()
    said = [line.strip() for line in lines if line.strip()]
    return next((line for line in said if any(map(str.isdigit, line))), next(iter(said), None))


@cache
def local() -> Versions:
    versions: Versions = {
        "platform": f"{platform.system()} {platform.release()}",
        "machine": platform.machine(),
        "python": platform.python_version(),
        "python_implementation": platform.python_implementation(),
        "numpy": metadata.version("numpy"),
    }
    for key, (variable, *usual) in _COMPILERS.items():
        program = next(filter(None, map(shutil.which, [os.environ.get(variable) or usual[0], *usual])), None)
        try:
            versions[key] = program and _version_of([program, "--version"])
        except OSError:
            versions[key] = None
    return versions | {"gaugeblock": __version__}


def stamp(actual_root: Path, tools: Sequence[str]) -> tuple[Path, Versions]:
    """Each tool is a program, asked with `--version`, or a whole command such as `ccx -v`."""
    if not actual_root.is_dir():
        raise GaugeblockError(f"{actual_root} is not a folder; stamp the one that holds the outputs")
    versions = dict(local())
    for tool in tools:
        try:
            words = [tool] if shutil.which(tool) else words_of(tool) or [tool]
            version = _version_of(words if len(words) > 1 else [*words, "--version"], needs_success=len(words) == 1)
        except FileNotFoundError as error:
            raise GaugeblockError(f"--tool {tool}: there is no such program on PATH; give its path") from error
        except (OSError, ValueError) as error:
            raise GaugeblockError(f"--tool {tool}: {describe(error)}") from error
        if version is None:
            raise GaugeblockError(f"--tool {tool}: it gave no version; give the whole command, as in --tool 'ccx -v'")
        name = Path(words[0]).name
        versions[f"{name} (tool)" if name in local() else name] = version
    record = {"stamp_version": _STAMP_VERSION, "toolchain": versions}
    write_atomically(actual_root / STAMP, json.dumps(record, indent=2) + "\n")
    return actual_root / STAMP, versions


def read_stamp(source: Source) -> Versions:
    try:
        recorded = json.loads(source.read_bytes())["toolchain"]
        return {key: None if value is None else str(value) for key, value in recorded.items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError) as error:
        raise GaugeblockError(f"{source} is not a stamp ({describe(error)}); run 'gaugeblock stamp' again") from error


def toolchain_of(actual_root: str, prefix: str) -> Toolchain:
    """The stamp nearest to a bundle's outputs, up to the actual root; without one, this machine."""
    folders = prefix.split("/") if prefix else []
    for depth in range(len(folders), -1, -1):
        if (source := Root.at(actual_root).below("/".join(folders[:depth])) / STAMP).exists():
            return Toolchain(read_stamp(source), f"the toolchain stamped in {source}")
    return Toolchain(local(), "this machine's toolchain (the outputs have no stamp)")
