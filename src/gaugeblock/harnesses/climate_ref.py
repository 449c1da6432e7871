"""Climate-REF regression bundles: `manifest.json` beside `regression/`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field

from gaugeblock.contract.base import Count, Model, RelativePath, Sha256
from gaugeblock.contract.document import Document
from gaugeblock.harnesses import tolerance_from
from gaugeblock.run.options import Options

_FOLDER = "regression"
_USUAL_FILES = ("diagnostic.json", "output.json", "series.json")
_RELATIVE, _ABSOLUTE = 1e-6, 1e-8
_REDACTIONS = {
    "userId": "<USER>",
    "date": "<DATE>",
    "platform.Name": "<HOSTNAME>",
    "platform.Version": "<HOST_VERSION>",
    "platform.OS": "<OS>",
    "conda.Platform": "<CONDA_PLATFORM>",
}
_SOURCE_DIR = r"""(?<![^\s="':,\[(])(?:/[^\s"':,]*?)?(?=/packages/climate-ref-)"""


class Manifest(Model):
    # `native` and `catalog_hash` describe other things than the committed files.
    model_config = ConfigDict(extra="ignore")

    schema_number: Literal[1, 2] = Field(alias="schema")
    committed: dict[RelativePath, Sha256]
    test_case_version: Count = 1


def translate(document: Document, options: Options, prefix: str) -> dict[str, Any]:
    manifest = document.require(Manifest)
    stored = [path.name for path in (document.path.parent / _FOLDER).glob("*.json")]
    made = [name for name in _USUAL_FILES if options.actual_root and Path(options.actual_root, prefix, name).exists()]
    tolerance = tolerance_from(options, _RELATIVE, _ABSOLUTE)
    return {
        "reference_root": _FOLDER,
        "defaults": {
            "kind": "tree",
            "tolerance": tolerance,
            "nonfinite": "match-all",
            "allow_empty": True,
            "replace": {"${ACTUAL_ROOT}": "<OUTPUT_DIR>"},
            "replace_patterns": {_SOURCE_DIR: "<SOURCE_DIR>"},
            "redacted": {"fields": _REDACTIONS, "under": ["PROVENANCE", "provenance"]},
        },
        "comparisons": {name: {"reference": name} for name in sorted({*manifest.committed, *stored, *made})},
        "provenance": {"artifacts": manifest.committed},
    }


def sealed_keys(document: Document, provenance: dict[str, Any], changed: bool) -> dict[str, Any]:
    version = {"test_case_version": document.require(Manifest).test_case_version + 1} if changed else {}
    return {"committed": provenance["artifacts"], **version}
