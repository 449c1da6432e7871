"""One unit of work, with everything resolved, so that any process that sees the same files can run it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from gaugeblock.contract.comparison import Comparison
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

    def on_its_reference(self) -> "Job[Spec]":
        """The same job with its reference on both sides."""
        plain = {"read": self.spec.reference_reading, "rename": {}, "replace_patterns": {}}
        spec = self.spec.model_copy(update={key: value for key, value in plain.items() if hasattr(self.spec, key)})
        names = (self.reference.name,) if self.actual_names else ()
        return replace(
            self, spec=spec, actual_root=self.reference.root, actual_names=names, replacements={}, against_itself=True
        )

    def failure(self, classification: Classification, message: str) -> Result:
        return Result.failure(self.quantity, self.spec.kind, Finding(classification, message))

    def answers_to(self) -> set[str]:
        """The names by which `--quantity` picks this job."""
        return {self.name, self.comparison, self.quantity, f"{self.prefix}/{self.comparison}".removeprefix("/")}
