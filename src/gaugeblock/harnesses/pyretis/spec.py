"""The keys of the `pyretis` kind."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gaugeblock.contract.base import Names, Number, OneOrMore, RelativePath
from gaugeblock.contract.comparison import Comparison

TERMS = {"vpot": "Potential", "ekin": "Kinetic", "etot": "Total", "temp": "Temperature"}
WITH_REFERENCES = ("reports", "archive", "fragments", "coverage")

Task = Literal["retis", "tis", "pptis", "repptis", "explore"]
CheckName = Literal[
    "paths", "relaxed-paths", "swaps", "structural", "zero-left", "reports", "archive", "fragments", "coverage"
]


class PyretisSpec(Comparison):
    """Checks on a whole PyRETIS run. `actual` is the run's folder, by default the actual root."""

    needs_reference = False

    checks: Annotated[list[CheckName], Field(min_length=1), OneOrMore]
    task: Task | None = None
    interfaces: Annotated[list[Number], Field(min_length=2)] | None = None
    zero_left: Number | None = None
    settings: RelativePath | None = None  # the run's .toml, where it has several
    frames: Literal["prefix", "names"] = "prefix"
    ignore_terms: Names = []
    other_run: RelativePath | None = None

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.reference is not None:
            raise ValueError("kind 'pyretis' takes no 'reference': it looks at the whole reference root")
        if self.interfaces and self.interfaces != sorted(self.interfaces):
            raise ValueError("'interfaces' must be in ascending order")
        if ("zero-left" in self.checks) != (self.other_run is not None):
            raise ValueError("the check 'zero-left' and 'other_run', the folder of the run without it, go together")
        if unknown := [term for term in self.ignore_terms if term not in (*TERMS, *TERMS.values())]:
            raise ValueError(f"'ignore_terms' takes {', '.join(TERMS)}, not {unknown[0]!r}")
        return self

    def reference_names(self) -> list[str]:
        return ["."] if set(self.checks) & set(WITH_REFERENCES) else []

    def not_a_copy(self) -> str | None:
        return "it checks the run itself, not a reference"
