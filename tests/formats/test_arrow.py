"""Our way to Arrow's kernels is a private module of Arrow's, so it is held to the public one."""

import re

from pyarrow import compute
from rig import PROJECT

from gaugeblock.formats import arrow

SOURCES = {path: path.read_text("utf-8") for path in (PROJECT / "src").rglob("*.py")}


def test_one_module_knows_of_it():
    users = [path.name for path, text in SOURCES.items() if re.search(r"\b_compute\b|arrow\.(kernels|_call)", text)]
    assert users == ["arrow.py"]


def test_all_that_we_use_of_it_is_public():
    text = SOURCES[PROJECT / "src/gaugeblock/formats/arrow.py"]
    names, functions = set(re.findall(r"kernels\.(\w+)", text)), set(re.findall(r'_call\("(\w+)"', text))
    assert {"call_function", "CastOptions"} <= names
    assert [name for name in names if getattr(arrow.kernels, name) is not getattr(compute, name)] == []
    assert {"cast", "take"} <= functions <= set(compute.list_functions())
