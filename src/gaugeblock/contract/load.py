"""From a file to a checked bundle: the contract, and each comparison with all that it inherits."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gaugeblock.contract.comparison import Comparison
from gaugeblock.contract.document import Document
from gaugeblock.contract.extends import shared_files
from gaugeblock.contract.layers import Layers, Written
from gaugeblock.contract.model import CONTRACT_VERSION, Contract, Provenance
from gaugeblock.harnesses import Dialect, is_surely_contract, recognise
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Root
from gaugeblock.storage.variants import Layered, variant_folder

_NOT_SHARED = ("reference_root", "not_validated", "requires", "run")
Comparisons = dict[str, Comparison]


@dataclass(eq=False, repr=False)
class Bundle:
    """A loaded contract and where it lives. `prefix` is its folder within a folder of contracts."""

    document: Document
    dialect: Dialect
    contract: Contract
    shared: list[Document]  # the files that it extends, the nearest first
    layers: Layers
    comparisons: Comparisons  # under the run's variant
    by_variant: dict[str | None, Comparisons]  # under each variant that it declares, and under none
    prefix: str = ""

    @property
    def folder(self) -> Path:
        return self.document.path.parent

    @property
    def documents(self) -> list[Document]:
        return [self.document, *self.shared]

    @property
    def variant(self) -> str | None:
        """The run's variant, if this contract declares it."""
        return self.layers.variant

    @property
    def variants(self) -> list[str]:
        return [name for name in self.by_variant if name is not None]

    @property
    def reference_root(self) -> Root:
        """As it is stored, with every variant's folder in it."""
        return Root.at(self.folder / (self.contract.reference_root or ""))

    @property
    def provenance(self) -> Provenance:
        return self.contract.provenance or Provenance.model_construct()

    @cached_property
    def shared_among_references(self) -> list[str]:
        """The names, from the reference root, of the shared files that lie in it."""
        paths = [Path(os.path.realpath(document.path)) for document in self.shared]
        root = os.path.realpath(self.reference_root.path) if paths else ""
        return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]

    def under(self, variant: str | None) -> "Bundle":
        return replace(self, layers=self.layers.under(variant), comparisons=self.by_variant[variant])

    def view(self, root: Root, variant: str | None) -> Root:
        """A root as comparisons see it: with the stand-ins, and listing no variant's folder or shared file."""
        return Layered.over(root, variant, [*map(variant_folder, self.variants), *self.shared_among_references])

    def overridden(self, name: str, globs: Sequence[str]) -> Comparison:
        """A comparison with these of its overrides applied. Where two set one key, the first wins."""
        spec = self.layers.comparison(name, globs)
        self.document.raise_problems(*self.shared)
        assert spec is not None
        return spec


def load(path: Path, options: Options | None = None, prefix: str = "") -> Bundle:
    return load_document(Document.read(path), options or Options(), prefix)


def load_document(document: Document, options: Options, prefix: str = "") -> Bundle:
    dialect = recognise(document)
    data = dialect.translate(document, options, prefix)
    contract = _top_level(document, data)
    shared = shared_files(document, data.get("extends"))
    for each in shared:
        _top_level(each, each.data)
        _check_nothing_is_lost(each, data)
    if contract is not None:
        data["comparisons"] = contract.comparisons

    # The comparisons are checked even when the top level is wrong, so that every error is told at once.
    layers = Layers([Written(document, (), data), *(Written(each, (), each.data) for each in shared)])
    plain = _checked(layers, layers.names())
    by_variant: dict[str | None, Comparisons] = {None: plain}
    invalid = set(layers.names()) - plain.keys()
    for variant in map(layers.under, layers.variants()):
        touched = [name for name in variant.names() if variant.variant_touches(name) and name not in invalid]
        by_variant[variant.variant] = plain | _checked(variant, touched, plain)
    layers.check_variant_names()
    document.raise_problems(*shared)
    assert contract is not None
    bundle = Bundle(document, dialect, contract, shared, layers, plain, by_variant, prefix)
    return bundle.under(options.variant) if options.variant in bundle.variants else bundle


def _top_level(document: Document, data: dict[str, Any]) -> Contract | None:
    version = data.get("version")
    if isinstance(version, int) and version > CONTRACT_VERSION:
        newer = f"version {version} is newer than this gaugeblock reads ({CONTRACT_VERSION}); upgrade gaugeblock"
        document.complain(["version"], newer)
        document.raise_problems()
    return document.validate(Contract, data)


def _check_nothing_is_lost(shared: Document, contract: dict[str, Any]) -> None:
    """A `run` that is passed over in silence would let old output pass. A contract in its own right may have one."""
    if is_surely_contract(shared.path.name):
        return
    for key in _NOT_SHARED:
        if shared.data.get(key) and key not in contract:
            taken = "'extends' takes only 'defaults', 'comparisons' and 'variants'"
            shared.complain([key], f"{taken}; write {key!r} in each contract that extends this file")


def _checked(layers: Layers, names: list[str], others: Comparisons | None = None) -> Comparisons:
    comparisons = {name: spec for name in names if (spec := layers.comparison(name))}
    for name, spec in comparisons.items():
        for glob in spec.overrides:
            layers.comparison(name, [glob])
    layers.check_defaults(type(spec) for spec in (*comparisons.values(), *(others or {}).values()))
    return comparisons
