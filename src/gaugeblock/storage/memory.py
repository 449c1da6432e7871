"""Values in memory, standing where files would."""

from collections.abc import Callable, Mapping
from typing import IO, Any, TypeVar

from gaugeblock.errors import unreadable
from gaugeblock.storage.source import Root, Source

Converted = TypeVar("Converted")


class Memory(Root):
    """A root whose files are Python values, by name."""

    values: Mapping[str, Any]
    conversions: dict[tuple[str, object], Any]

    @classmethod
    def of(cls, label: str, values: Mapping[str, Any]) -> "Memory":
        root = cls(label)
        root.values, root.conversions = values, {}
        return root

    def __truediv__(self, name: str) -> "Value":
        return Value(self, name)

    def files(self, folder: str = "", depth: int | None = None) -> list[str]:
        return sorted(self.values)


class Value(Source):
    root: Memory

    @classmethod
    def named(cls, name: str, value: Any) -> "Value":
        return Memory.of("", {name: value}) / name

    @property
    def value(self) -> Any:
        return self.root.values[self.name]

    def converted(self, convert: Callable[[Any], Converted]) -> Converted:
        """A value is opened several times, and converted once."""
        if (self.name, convert) not in self.root.conversions:
            self.root.conversions[self.name, convert] = convert(self.value)
        result: Converted = self.root.conversions[self.name, convert]
        return result

    def is_folder(self) -> bool:
        return False

    def state(self) -> tuple[int, ...] | None:
        return (id(self.value),) if self.name in self.root.values else None

    def is_same_file(self, other: Source) -> bool:
        """Python shares equal numbers and constants at will, so one object on both sides is no mistake."""
        return False

    def size(self) -> int:
        return 0

    def open_stored(self) -> IO[bytes]:
        raise unreadable(self, f"is a {type(self.value).__name__} in memory, which this kind cannot compare")
