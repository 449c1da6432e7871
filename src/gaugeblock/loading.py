"""The registries name their code as `module:name`, so that a run imports only what it uses."""

from importlib import import_module
from typing import Any


def loaded(target: Any) -> Any:
    """What a `module:name` string names. Anything else is returned as it is."""
    if not isinstance(target, str):
        return target
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)
