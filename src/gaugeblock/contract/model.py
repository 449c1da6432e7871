"""The top level of a contract."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gaugeblock.contract.base import Count, Model, OneOrMore, RelativePath, Run, Sha256, Text

CONTRACT_VERSION = 1


def variant_name(name: str) -> str:
    """It becomes the name of a folder, on every platform."""
    if not re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9_.+-]*[A-Za-z0-9_+])?", name):
        raise ValueError(f"{name!r} cannot name a variant; use letters and digits, with _ . + or - between them")
    return name


VariantName = Annotated[str, AfterValidator(variant_name)]


class ArtifactSet(Model):
    """One digest over whole folders. `seal` fills in the figures."""

    paths: Annotated[list[RelativePath], Field(min_length=1), OneOrMore]
    about: Any = None
    tree_sha256: Sha256 | None = None
    file_count: Count | None = None
    byte_count: Count | None = None

    def covers(self, name: str) -> bool:
        return any(path in (name, ".") or name.startswith(path + "/") for path in self.paths)

    @model_validator(mode="after")
    def _paths_are_apart(self) -> Self:
        for i, path in enumerate(self.paths):
            if self.model_copy(update={"paths": self.paths[:i] + self.paths[i + 1 :]}).covers(path):
                raise ValueError(f"{path!r} overlaps another path of this set")
        return self


class Making(Model):
    """What made a variant's own references, and why they last changed."""

    sources: dict[Text, Sha256 | None] = {}
    toolchain: dict[str, str | None] = {}
    reason: str | None = None


class Provenance(Model):
    """Digests of the references and of what made them. `seal` and `accept` write this block."""

    artifacts: dict[RelativePath, Sha256] | None = None
    artifact_sets: dict[str, ArtifactSet] = {}
    sources: dict[Text, Sha256 | None] = {}
    toolchain: dict[str, str | None] = {}
    reason: str | None = None
    variants: dict[str, Making] = {}


class Requirements(Model):
    """What a complete bundle holds beside its references. Paths are from the contract's folder."""

    files: list[Text] = []
    about: list[Text] = []
    sources: dict[Text, Sha256] = {}
    unchecked: list[str] = []


class Variant(Model):
    """The keys that differ on one platform or build."""

    about: Any = None
    defaults: dict[str, Any] = {}
    comparisons: dict[Text, Any] = {}


def _or_empty(variant: Any) -> Any:
    return {} if variant is None else variant


class Contract(Model):
    """What to compare, and how closely."""

    version: Annotated[Count, Field(ge=1)] = CONTRACT_VERSION
    about: Any = None
    extends: Text | None = None
    reference_root: RelativePath | None = None
    defaults: dict[str, Any] = {}
    comparisons: dict[Text, Any] = {}
    variants: dict[
        VariantName, Annotated[Variant, BeforeValidator(_or_empty, json_schema_input_type=Variant | None)]
    ] = {}
    not_validated: dict[Text, Text] = {}
    requires: Requirements | None = None
    run: Run | None = None
    provenance: Provenance | None = None
