"""The file of recorded calls and their answers."""

import re
from typing import Any, Literal

from pydantic import ConfigDict

from gaugeblock.contract.base import Amount, Model, Text
from gaugeblock.contract.document import mapping_at
from gaugeblock.judge.forms import Tolerance

DEFAULT_RTOL, DEFAULT_ATOL = 1e-9, 1e-12


class GoldenTolerance(Model):
    rtol: Amount | None = None
    atol: Amount | None = None
    reason: str | None = None


class Entry(Model):
    kind: Literal["function", "static", "method"] = "function"
    owner: str | None = None
    name: Text
    constructor_arguments: list[Any] | None = None
    arguments: list[Any] = []
    result: Any
    argument_effects: dict[str, Any] = {}
    tolerance: GoldenTolerance | None = None

    model_config = ConfigDict(alias_generator=lambda name: "class" if name == "owner" else name)


class Golden(Model):
    format: Literal[1, 2]
    service: Text
    language: str | None = None
    tolerance: GoldenTolerance | None = None
    provenance: dict[str, Any] | None = None
    entries: dict[str, Entry]
    skipped: dict[str, str] = {}

    @property
    def sources(self) -> dict[str, str]:
        """Those that are well-formed: provenance never fails a run."""
        stated = mapping_at(self.provenance, "sources")
        return {
            name: digest for name, digest in stated.items() if name and re.fullmatch("[0-9a-fA-F]{64}", str(digest))
        }

    def tolerance_of(self, entry: Entry, fallback: Tolerance | None) -> Tolerance:
        """rtol and atol each come from the entry, else from the file, else from the fallback."""
        stated = [tolerance for tolerance in (entry.tolerance, self.tolerance) if tolerance]
        relative, absolute = (fallback.relative, fallback.absolute) if fallback else (DEFAULT_RTOL, DEFAULT_ATOL)
        return Tolerance(
            rule="max",
            relative=next((each.rtol for each in stated if each.rtol is not None), relative),
            absolute=next((each.atol for each in stated if each.atol is not None), absolute),
            reason=entry.tolerance.reason if entry.tolerance else None,
        )
