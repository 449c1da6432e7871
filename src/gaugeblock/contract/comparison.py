"""The keys of every comparison. Each kind's model adds its own."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gaugeblock.contract.base import Count, Model, Name, OneOrMore, Read, RelativePath, Run, Skip, Text
from gaugeblock.judge.forms import EXACT, Tolerance
from gaugeblock.names import is_glob, wildcards

SPELLINGS = {"reference_csv": "reference", "actual_csv": "actual"}


def _with_reasons(terms: Any) -> Any:
    listed = [terms] if isinstance(terms, str) else terms
    if isinstance(listed, list) and all(isinstance(term, str | int) for term in listed):
        return dict.fromkeys(map(str, listed), "declared unavailable")
    return listed


class Comparison(Model):
    """One check of actual output, usually against a reference."""

    needs_reference: ClassVar[bool] = True
    has_actual_file: ClassVar[bool] = True
    takes_parts: ClassVar[bool] = False
    can_be_calibrated: ClassVar[bool] = True
    reads_on_threads: ClassVar[bool] = False  # a large job keeps two cores busy
    ignore_key: ClassVar[str | None] = None  # the key that `diff --ignore` sets
    read_keys: ClassVar[tuple[str, ...]] = ()  # those of `read` that the comparator applies itself, and no format
    alternatives: ClassVar[Mapping[str, str]] = {}  # a key of `defaults` yields to its alternative
    _inherited: frozenset[str] = frozenset()  # the keys that came from `defaults`

    kind: str = "table"
    about: Any = None
    reference: RelativePath | None = None
    actual: Annotated[list[RelativePath], Field(min_length=1), OneOrMore] | None = None
    reference_in: Literal["reference", "actual"] = "reference"
    exclude: Annotated[list[Text], OneOrMore] = []
    unmatched_actuals: Literal["fail", "ignore"] = "fail"
    overlap: Count | Literal["auto"] = 0
    overrides: dict[str, dict[str, Any]] = {}
    tolerance: Tolerance | None = None
    tolerances: dict[str, Tolerance] = {}
    integers: Literal["exact", "tolerant"] = "exact"
    nonfinite: Literal["fail", "match", "match-all"] = "fail"
    unavailable_terms: Annotated[
        dict[str, str], BeforeValidator(_with_reasons, json_schema_input_type=list[Name] | dict[str, str])
    ] = {}
    allow_empty: bool = False
    skip: Skip | None = None
    read: Read = Field(default_factory=Read.model_construct)
    reference_read: Read | None = None
    run: Run | None = None

    @model_validator(mode="after")
    def _paths_fit(self) -> Self:
        if self.needs_reference and self.reference is None:
            raise ValueError("'reference' is missing: name the file that holds the expected values")
        actual = self.actual or []
        if len(actual) > 1 and not self.takes_parts:
            raise ValueError(
                f"kind {self.kind!r} takes one 'actual'; the parts of a restart are tables, text or arrays"
            )
        if self.reference and is_glob(self.reference):
            expected = wildcards(self.reference)
            if any(wildcards(path) not in (0, expected) for path in actual):
                raise ValueError("'actual' must be a folder, or a glob with as many wildcards as 'reference'")
        return self

    @property
    def reference_reading(self) -> Read:
        return self.reference_read or self.read

    def declared_names(self) -> dict[str, list[str]]:
        """By key, the names that must each match something, so that a typo never weakens a check."""
        return {"tolerances": list(self.tolerances), "unavailable_terms": list(self.unavailable_terms)}

    def inherits(self, keys: Iterable[str]) -> None:
        self._inherited = frozenset(keys)

    def idle_keys(self) -> dict[str, str]:
        """Those of its own keys that can have no effect, each with why."""
        idle = {}
        leading = self.reference or next(iter(self.actual or []), "")
        if self.exclude and not is_glob(leading):
            idle["exclude"] = f"this leaves out matches of a glob, and {leading!r} is not one"
        if self.unmatched_actuals != "fail" and not is_glob(self.reference or ""):
            idle["unmatched_actuals"] = "this is for a comparison whose 'reference' is a glob"
        return {key: problem for key, problem in idle.items() if key not in self._inherited}

    def must_match(self) -> set[tuple[str, str]]:
        """Each declared name with its key, and each of its own `read` keys, which some file's format must take."""
        wanted = {(key, name) for key, names in self.declared_names().items() for name in names}
        for key, read in (("read", self.read), ("reference_read", self.reference_read)):
            if read is not None and read.model_fields_set and key not in self._inherited:
                wanted.update((key, name) for name in read.given_keys() if name not in self.read_keys)
        return wanted

    def replacements(self) -> Mapping[str, str]:
        """Real strings of the actual, and their placeholders."""
        return {}

    def against_itself(self) -> Self:
        """These keys, for a job that has the reference on both sides."""
        return self.model_copy(update={"read": self.reference_reading})

    def for_calibrating(self) -> Self:
        """These keys, for measuring how far good runs lie apart. A text's numbers are read only under a tolerance."""
        return self.model_copy(update={"tolerance": self.tolerance or EXACT})

    def reference_names(self) -> list[str]:
        """The paths or globs under the reference root that this comparison reads, and digests must cover."""
        return [self.reference] if self.reference and self.reference_in == "reference" else []

    def actual_names(self) -> list[str]:
        return self.actual or ([self.reference] if self.reference and self.has_actual_file else [])

    def leaves_out(self, name: str) -> bool:
        """Whether a file, named from a folder that is compared as a whole, is none of this comparison's business."""
        return False

    def compares_content(self) -> bool:
        """If not, `accept` keeps the files of a folder that both sides have."""
        return True

    def not_a_copy(self) -> str | None:
        """Why the actual could not become the reference, if it could not."""
        if self.reference is None:
            return "it has no reference file"
        if self.reference_in == "actual":
            return "its baseline is another output of the same run"
        if len(self.actual or []) > 1:
            return "its actual is a list of parts"
        if self.reference_reading != self.read:
            return "its two sides are read in different ways"
        return None
