"""Running VTK's readers. They tell of damage by a message, and then return what they have."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gaugeblock.errors import import_extra

_PREAMBLE = re.compile(r"^(?:ERROR|Warning|Generic Warning): In .*\n(?:\w+ \(\w+\): )?")


def module(name: str) -> Any:
    return import_extra(f"vtkmodules.vtk{name}", "mesh")


@contextmanager
def refusing_complaints(path: str) -> Iterator[None]:
    core = module("CommonCore")
    core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
    window = core.vtkStringOutputWindow()
    core.vtkOutputWindow.SetInstance(window)
    yield
    if complaints := window.GetOutput():
        first = _PREAMBLE.sub("", as_text(complaints)).partition("\n\n")[0]
        raise ValueError(" ".join(first.replace(path, "the file").split())[:300])


def as_text(text: str | bytes) -> str:
    """VTK gives bytes for a string that is not UTF-8."""
    return text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
