"""The contracts that a path stands for, and what only all of them together can tell."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from gaugeblock.contract.discover import discover
from gaugeblock.contract.document import Document, mapping_at
from gaugeblock.contract.extends import extended_paths, shared_files
from gaugeblock.contract.load import Bundle, load_document
from gaugeblock.errors import ContractError
from gaugeblock.names import listing, suggestion
from gaugeblock.run.options import Options

_ONLY_FOR_SHARING = {"version", "about", "extends", "defaults", "variants"}


class Suite:
    def __init__(self, metadata: Path) -> None:
        self.metadata = metadata

    @cached_property
    def contracts(self) -> list[tuple[Path, str]]:
        """Each with its folder within the suite."""
        return discover(self.metadata)

    def load(self, path: Path, options: Options, prefix: str = "") -> Bundle | None:
        """None for a file that has a contract's name, and is there only for others of the suite to extend."""
        document = Document.read(path)
        if _has_nothing_to_check(document) and os.path.realpath(path) in self._extended:
            return None
        return load_document(document, options, prefix)

    @cached_property
    def _extended(self) -> set[str]:
        return {os.path.realpath(path) for contract, _ in self.contracts for path in extended_paths(contract)}

    def variants(self, until: str) -> list[str]:
        """The variants that its contracts declare, as far as `until`. If that is in none, an invalid one raises."""
        found: dict[str, None] = {}
        errors = []
        for path, prefix in self.contracts:
            try:
                bundle = self.load(path, Options(), prefix)
            except ContractError as error:
                errors.append(error)
                continue
            found.update(dict.fromkeys(bundle.variants if bundle else ()))
            if until in found:
                return list(found)
        if errors:
            raise errors[0]
        return list(found)


def _has_nothing_to_check(document: Document) -> bool:
    if not {key for key, value in document.data.items() if value} <= _ONLY_FOR_SHARING:
        return False
    shared = shared_files(document, document.data.get("extends"))
    return not any(mapping_at(each.data, "comparisons") for each in shared)


def undeclared(variant: str | None, declared: Iterable[str]) -> str | None:
    """What is wrong with the chosen variant, if no contract of the run declares it."""
    names = dict.fromkeys(declared)
    if not variant or variant in names:
        return None
    origin = " (from GAUGEBLOCK_VARIANT)" if os.environ.get("GAUGEBLOCK_VARIANT") == variant else ""
    problem = f"no contract here declares the variant {variant!r}{origin}"
    if names:
        return f"{problem}; there are: {listing(names)}{suggestion(variant, names)}"
    return f"{problem}; add 'variants: {{{variant}: {{}}}}' to a contract, or choose none"
