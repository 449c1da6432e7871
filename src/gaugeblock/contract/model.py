"""The top level of a contract."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from gaugeblock.contract.base import Count, Model, OneOrMore, RelativePath, Run, Sha256, Text

CONTRACT_VERSION = 1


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


class Provenance(Model):
    """Digests of the references and of what made them. `seal` and `accept` write this block."""

    artifacts: dict[RelativePath, Sha256] | None = None
    artifact_sets: dict[str, ArtifactSet] = {}
    sources: dict[Text, Sha256 | None] = {}
    toolchain: dict[str, str | None] = {}
    reason: str | None = None


class Requirements(Model):
    """What a complete bundle holds beside its references. Paths are from the contract's folder."""

    files: list[Text] = []
    about: list[Text] = []
    sources: dict[Text, Sha256] = {}
    unchecked: list[str] = []


class Contract(Model):
    """What to compare, and how closely."""

    version: Annotated[Count, Field(ge=1)] = CONTRACT_VERSION
    about: Any = None
    reference_root: RelativePath | None = None
    defaults: dict[str, Any] = {}
    comparisons: dict[Text, Any] = {}
    not_validated: dict[Text, Text] = {}
    requires: Requirements | None = None
    run: Run | None = None
    provenance: Provenance | None = None
