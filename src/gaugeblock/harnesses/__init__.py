"""Other tools' files, each recognised by its content and turned into an ordinary contract."""

from typing import Any, NamedTuple

from gaugeblock.contract.document import Document
from gaugeblock.loading import loaded
from gaugeblock.names import CONTRACT_NAMES
from gaugeblock.run.options import Options

FIXTURE_SUFFIX = ".expected.json"


class Dialect(NamedTuple):
    """All that the rest of the program may ask about where a contract came from."""

    name: str
    module: str | None = None  # here, with `translate`
    takes_tolerance_options: bool = False
    takes_producer: bool = False
    cannot_be_sealed: str | None = None
    has_own_digests: bool = False  # its module has `sealed_keys`
    names_sources_loosely: bool = False  # from the actual root, or without a folder
    changed_by: str | None = None  # the command that takes an intended change, where `accept` cannot

    def translate(self, document: Document, options: Options, prefix: str) -> dict[str, Any]:
        if self.module is None:
            return dict(document.data)
        return dict(loaded(f"{__name__}.{self.module}:translate")(document, options, prefix))

    def sealed_keys(self, document: Document, provenance: dict[str, Any], changed: bool) -> dict[str, Any]:
        """The top-level keys to write so that the file holds this provenance."""
        if not self.has_own_digests:
            return {"provenance": provenance}
        return dict(loaded(f"{__name__}.{self.module}:sealed_keys")(document, provenance, changed))


NATIVE = Dialect("gaugeblock contract")
OWN_METADATA = Dialect("metadata with comparisons", "abaqus")
CLIMATE_REF = Dialect("Climate-REF bundle", "climate_ref", takes_tolerance_options=True, has_own_digests=True)
GOLDEN = Dialect(
    "golden call file",
    "golden",
    takes_tolerance_options=True,
    cannot_be_sealed="a golden file is written by 'record'",
    names_sources_loosely=True,
    changed_by="record",
)
FIXTURE = Dialect(
    "parser fixture", "fixture", takes_producer=True, cannot_be_sealed="a fixture holds rules, not references; edit it"
)


def tolerance_from(options: Options, relative: float, absolute: float) -> dict[str, Any]:
    """For a dialect that `takes_tolerance_options`: the amounts on the command line, or else its own."""
    return {
        "rule": "max",
        "relative": relative if options.relative is None else options.relative,
        "absolute": absolute if options.absolute is None else options.absolute,
    }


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
