"""What the command sets for its own libraries, and keeps from the programs that it starts."""

import os

from gaugeblock.loading import defer

_QUICK_START = {
    "OPENBLAS_NUM_THREADS": "1",  # we do no linear algebra, and its idle threads spin on the cores that we need
}
# Every comparison of tables imports these, and few use them.
_SELDOM_NEEDED = (
    "documents.yaml",
    "figures",
    "formats.dates",
    "formats.instants",
    "kinds.table.inner",
    "windows",
)
_NAMES_SET = "GAUGEBLOCK_OWN_VARIABLES"

is_the_command = False  # and so no program of a user's shares this process


def set_for_quick_start() -> None:
    global is_the_command
    is_the_command = True
    if unset := {name: value for name, value in _QUICK_START.items() if name not in os.environ}:
        os.environ.update(unset, **{_NAMES_SET: " ".join(unset)})
    # Pydantic's own switch for its plug-ins would still import all that it takes to look for them.
    defer("pydantic.plugin._loader", get_plugins=tuple)
    defer("secrets")  # for a type of Pydantic's that we do not use
    for name in _SELDOM_NEEDED:
        defer(f"gaugeblock.{name}")


def as_given() -> dict[str, str]:
    ours = (_NAMES_SET, *os.environ.get(_NAMES_SET, "").split())
    return {name: value for name, value in os.environ.items() if name not in ours}
