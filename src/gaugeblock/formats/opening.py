"""Opening a file in the shape that a kind wants."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from gaugeblock.contract.base import Read
from gaugeblock.errors import GaugeblockError, JobError, describe, unreadable
from gaugeblock.formats import TEXT, Format, Shape, format_by_content, format_of, named
from gaugeblock.formats.inventory import Inventory
from gaugeblock.kinds import kind_reading
from gaugeblock.loading import loaded
from gaugeblock.storage.source import Source

Data = TypeVar("Data")
_WHERE_NOTHING_TELLS = {Shape.ROWS: "csv", Shape.TREE: "json"}


@dataclass(eq=False, repr=False)
class Request:
    source: Source
    read: Read
    stack: ExitStack  # closes what the format opens, once the comparison is over
    expected: Collection[str] = ()  # names that a table should have; they help to tell its names from a title

    @cached_property
    def path(self) -> str:
        """For libraries that read nothing but a file on the disk."""
        return self.stack.enter_context(self.source.on_disk())

    @contextmanager
    def refusing_damage(self, form: Format) -> Iterator[None]:
        """The libraries for binary formats raise all sorts on a damaged file."""
        try:
            yield
        except GaugeblockError:
            raise
        except Exception as error:
            if form.is_text:
                raise
            problem = describe(error)
            if "path" in vars(self):  # it may be a temporary copy
                problem = problem.replace(self.path, self.source.name)
            raise unreadable(self.source, f"cannot be read as {form.name} ({problem})") from error


class Opened(NamedTuple, Generic[Data]):
    data: Data
    inventory: Inventory


def open_as(
    shape: Shape, source: Source, read: Read, stack: ExitStack, expected: Collection[str] = ()
) -> tuple[Opened[Any], Format]:
    form, request = format_for(shape, source, read), Request(source, read, stack, expected)
    with request.refusing_damage(form):
        return loaded(f"{__package__}.{form.readers[shape]}")(request), form


def read_whole(shape: Shape, source: Source, read: Read, expected: Collection[str] = ()) -> Any:
    """The data alone, for a file that is consulted and not compared. Not for arrays, which stay in their file."""
    with ExitStack() as stack:
        return open_as(shape, source, read, stack, expected)[0].data


def format_for(shape: Shape, source: Source, read: Read) -> Format:
    if shape is Shape.LINES:
        return TEXT
    form = format_of(source, read)
    if form is not None and shape in form.readers:
        return form
    if shape not in _WHERE_NOTHING_TELLS:
        form = format_by_content(source)
        if form is None or shape not in form.readers:
            remedy = "check the comparison's 'kind', or set 'read.format'"
            raise unreadable(source, f"neither its name nor its first bytes tell {shape.value}; {remedy}")
        return form
    if form is None:
        return named(_WHERE_NOTHING_TELLS[shape])
    keys = "'read.format' or 'read.extract'" if shape is Shape.TREE else "'read.format'"
    remedy = f"set 'kind: {kind_reading(form.shape)}', or if its name misleads, {keys}"
    raise JobError("upstream-contract", f"{source} is {form.name}, not {shape.value}; {remedy}")
