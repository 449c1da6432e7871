"""One unit of work, with everything resolved, so that any process that sees the same files can run it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from gaugeblock.contract.comparison import Comparison
from gaugeblock.errors import JobError
from gaugeblock.formats.members import named_files
from gaugeblock.kinds import find_kind
from gaugeblock.result import Classification, Finding, Result
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Root, Source

Spec = TypeVar("Spec", bound=Comparison, covariant=True)


@dataclass
class Job(Generic[Spec]):
    prefix: str  # the contract's folder within a folder of contracts
    comparison: str
    name: str
    spec: Spec
    reference_root: Root
    actual_root: Root
    options: Options
    reference_name: str | None = None
    actual_names: tuple[str, ...] = ()
    replacements: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold secrets
    settled: Result | None = None  # a verdict that needs no reading
    item: Any = None  # which share of a split comparison this is
    against_itself: bool = False  # for studying a reference, never for a verdict
    shared: dict[str, Any] | None = None  # jobs with the same dict run in order in one process
    overrides: tuple[str, ...] = ()  # the globs of `overrides` that apply
    is_unmatched: bool = False  # an output that a glob matches, with no reference

    @property
    def quantity(self) -> str:
        return f"{self.prefix}/{self.name}" if self.prefix else self.name

    @property
    def reference(self) -> Source:
        assert self.reference_name is not None
        return (self.actual_root if self.spec.reference_in == "actual" else self.reference_root) / self.reference_name

    @property
    def actuals(self) -> list[Source]:
        return [self.actual_root / name for name in self.actual_names]

    @property
    def actual(self) -> Source:
        return self.actual_root / self.actual_names[0]

    @property
    def inputs(self) -> list[Source]:
        return [self.reference, *self.actuals] if self.reference_name is not None else self.actuals

    def named_files(self, source: Source) -> list[Source]:
        """The other files that one of its inputs names."""
        is_reference = self.reference_name is not None and source == self.reference
        read = self.spec.reference_reading if is_reference else self.spec.read
        named = named_files(source, read, find_kind(self.spec.kind).reads)
        if named and self.reference_name is not None and self.options.actual_root:
            _refuse_strays(source, named, self.actual_root if is_reference else self.reference.root)
        return named

    def files_named_by_inputs(self) -> list[Source]:
        """As far as the inputs can be read. The job itself says what is wrong with one that cannot."""
        found = []
        for source in self.inputs:
            with suppress(JobError, OSError):
                found += self.named_files(source)
        return found

    def on_its_reference(self) -> "Job[Spec]":
        """The same job with its reference on both sides."""
        spec = self.spec.against_itself()
        names = (self.reference.name,) if self.actual_names else ()
        return replace(
            self, spec=spec, actual_root=self.reference.root, actual_names=names, replacements={}, against_itself=True
        )

    def failure(self, classification: Classification, message: str) -> Result:
        return Result.failure(self.quantity, self.spec.kind, Finding(classification, message))

    def answers_to(self) -> set[str]:
        """The names by which `--quantity` picks this job."""
        return {self.name, self.comparison, self.quantity, f"{self.prefix}/{self.comparison}".removeprefix("/")}


def _refuse_strays(source: Source, named: list[Source], other_root: Root) -> None:
    """One root may lie within the other, and a symbolic link may lead from one to the other."""
    if source.root.inside is not None or other_root.inside is not None:
        return
    own, other = os.path.realpath(source.root.path), os.path.realpath(other_root.path)

    def is_on_the_other_side(file: Source) -> bool:
        path = Path(os.path.realpath(file.path))
        return path.is_relative_to(other) and (len(other) > len(own) or not path.is_relative_to(own))

    stray = next(filter(is_on_the_other_side, named), None)
    if stray is not None and not is_on_the_other_side(source):
        raise JobError("nothing-compared", f"{source} names {stray}, which belongs to the other side, {other_root}")
