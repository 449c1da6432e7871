"""Importing only what a run uses. The registries name their code as `module:name` for that."""

import sys
from importlib import import_module
from threading import Lock
from types import ModuleType
from typing import Any


def loaded(target: Any) -> Any:
    """What a `module:name` string names. Anything else is returned as it is."""
    if not isinstance(target, str):
        return target
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)


def defer(name: str, **given: object) -> None:
    """Puts off the import of a module, which is no package, until something other than `given` is asked of it.

    The standard `LazyLoader` would load it at the next `import` statement.
    """
    if name not in sys.modules:
        sys.modules[name] = _Deferred(name)
        vars(sys.modules[name]).update(given)


class _Deferred(ModuleType):
    _lock = Lock()

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__path__":  # each `from … import` asks whether it is a package
            raise AttributeError(attribute)
        with self._lock:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), attribute)
