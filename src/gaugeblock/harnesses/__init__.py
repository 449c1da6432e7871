"""Other tools' files, each recognised by its content and turned into an ordinary contract."""

from importlib import import_module
from typing import Any, NamedTuple

from gaugeblock.contract.document import Document
from gaugeblock.names import CONTRACT_NAMES
from gaugeblock.run.options import Options

FIXTURE_SUFFIX = ".expected.json"


class Dialect(NamedTuple):
    """`module` has `translate`, and where the file can be sealed in a form of its own, `sealed_keys`."""

    name: str
    module: str | None = None
    takes_tolerance_options: bool = False
    cannot_be_sealed: str | None = None
    accepts_with: str | None = "accept"  # the command that takes an intended change

    def translate(self, document: Document, options: Options, prefix: str) -> dict[str, Any]:
        data: dict[str, Any] = self._code().translate(document, options, prefix) if self.module else document.data
        return data

    def sealed_keys(self, document: Document, provenance: dict[str, Any], changed: bool) -> dict[str, Any]:
        """The top-level keys to write so that the file holds this provenance."""
        if self.module and hasattr(self._code(), "sealed_keys"):
            return dict(self._code().sealed_keys(document, provenance, changed))
        return {"provenance": provenance}

    def _code(self) -> Any:
        return import_module(f"{__name__}.{self.module}")


NATIVE = Dialect("gaugeblock contract")
OWN_METADATA = Dialect("metadata with comparisons", "abaqus")
CLIMATE_REF = Dialect("Climate-REF bundle", "climate_ref", takes_tolerance_options=True)
GOLDEN = Dialect(
    "golden call file",
    "golden",
    takes_tolerance_options=True,
    cannot_be_sealed="a golden file is written by 'record'",
    accepts_with="record",
)
FIXTURE = Dialect(
    "parser fixture", "fixture", cannot_be_sealed="a fixture holds rules, not references; edit it", accepts_with=None
)


def recognise(document: Document) -> Dialect:
    keys = document.data.keys()
    if "schema_version" in keys:
        return OWN_METADATA
    if "comparisons" in keys:
        return NATIVE
    if {"schema", "committed"} <= keys:
        return CLIMATE_REF
    if "entries" in keys and keys & {"format", "service"}:
        return GOLDEN
    return FIXTURE if document.path.name.endswith(FIXTURE_SUFFIX) else NATIVE


def is_surely_contract(name: str) -> bool:
    return name.lower() in CONTRACT_NAMES or name.endswith(FIXTURE_SUFFIX)


def could_be_contract(name: str) -> bool:
    return is_surely_contract(name) or name in ("manifest.json", "golden.json")
