"""Values in memory, standing where files would."""

from collections.abc import Mapping
from typing import IO, Any

from gaugeblock.errors import unreadable
from gaugeblock.storage.source import Root, Source


class Memory(Root):
    """A root whose files are Python values, by name."""

    values: Mapping[str, Any]

    @classmethod
    def of(cls, label: str, values: Mapping[str, Any]) -> "Memory":
        root = cls(label)
        root.values = values
        return root

    def __truediv__(self, name: str) -> "Value":
        return Value(self, name)

    def files(self, folder: str = "", depth: int | None = None) -> list[str]:
        return sorted(self.values)


class Value(Source):
    root: Memory

    @property
    def value(self) -> Any:
        return self.root.values[self.name]

    def is_folder(self) -> bool:
        return False

    def state(self) -> tuple[int, ...] | None:
        return (id(self.value),) if self.name in self.root.values else None

    def is_same_file(self, other: Source) -> bool:
        return isinstance(other, Value) and other.value is self.value

    def size(self) -> int:
        return 0

    def open_stored(self) -> IO[bytes]:
        raise unreadable(self, f"is a {type(self.value).__name__} in memory, which this kind cannot compare")
