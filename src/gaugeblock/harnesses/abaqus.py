"""Another tool's metadata file to which `comparisons` were added, such as an Abaqus user-subroutine bundle's.

Its `schema_version` marks it. Keys that a contract has are taken as such, and the others become `about`.
"""

import re
from pathlib import PureWindowsPath
from typing import Any

from gaugeblock.contract.comparison import SPELLINGS
from gaugeblock.contract.document import Document, mapping_at, unknown_key
from gaugeblock.contract.extends import shared_files
from gaugeblock.contract.model import Contract
from gaugeblock.names import nearest
from gaugeblock.run.options import Options

_ABAQUS_SCHEMA = "abaqus-user-subroutine-artifact"
_READY = "ready-for-comparison"
_TAILS = ("msg", "dat", "log", "sta")


def translate(document: Document, options: Options, prefix: str) -> dict[str, Any]:
    data = document.data
    ours = {key for key in Contract.model_fields if _could_be(key, data.get(key))}
    contract = {key: value for key, value in data.items() if key in ours}
    description = {key: value for key, value in data.items() if key not in ours or key == "about"}
    for key in description.keys() - Contract.model_fields.keys():
        candidates = [known for known in Contract.model_fields if _could_be(known, data[key])]
        if nearest(key, candidates, cutoff=0.85):
            document.complain([key], unknown_key(key, candidates))
    contract["about"] = description
    if str(description["schema_version"]).startswith(_ABAQUS_SCHEMA):
        return _abaqus_keys(document, shared_files(document, contract.get("extends"))) | contract
    return contract


def _could_be(key: str, value: Any) -> bool:
    """People describe a model's `variants` and `extents` too, so those are ours only with a value of our shape."""
    if key == "extends":
        return isinstance(value, str) and value.lower().endswith((".yaml", ".yml", ".json"))
    if key == "variants":
        if not isinstance(value, dict) or not value:
            return False
        has_our_keys = any(mapping_at(each).keys() & {"defaults", "comparisons"} for each in value.values())
        return has_our_keys or all(each in ({}, None) for each in value.values())
    return True


def _abaqus_keys(document: Document, shared: list[Document]) -> dict[str, Any]:
    data = document.data
    tables, tails = mapping_at(data, "outputs", "csv"), mapping_at(data, "outputs", "tails")
    for key, value in mapping_at(data, "outputs").items():
        if key in ("csv", "tails") and value and not isinstance(value, dict):
            document.complain(["outputs", key], "should be a mapping from names to paths")
    comparisons: dict[str, dict[str, Any]] = {}
    for each in reversed([document, *shared]):
        for name in mapping_at(each.data, "comparisons"):
            keys = mapping_at(each.data, "comparisons", name)
            comparisons.setdefault(name, {}).update({SPELLINGS.get(key, key): value for key, value in keys.items()})
    compared = {PureWindowsPath(str(keys["reference"])) for keys in comparisons.values() if "reference" in keys}
    not_validated = {
        name: f"{path} is declared in outputs.csv and has no comparison"
        for name, path in tables.items()
        if name not in comparisons and PureWindowsPath(str(path)) not in compared
    }

    requires: dict[str, Any] = {"sources": {}, "unchecked": []}
    status = str(data.get("artifact_status"))
    if status == _READY:
        requires["about"] = ["abaqus.version", "compiler.version", "input_file"]
        requires["about"] += [f"outputs.tails.{tail}" for tail in _TAILS]
        paths = [data.get("input_file"), *tails.values(), *tables.values()]
        requires["files"] = [PureWindowsPath(str(path)).as_posix() for path in paths if path]
    elif nearest(status, [_READY], cutoff=0.85):
        document.complain(["artifact_status"], f"{status!r} is a near miss of {_READY!r}")
    else:
        requires["unchecked"].append(f"the bundle's completeness: its artifact_status is not {_READY}")
    items = mapping_at(data, "subroutine").get("source_files") or []
    for item in items if isinstance(items, list) else [items]:
        path, digest = (mapping_at(item).get(key) for key in ("path", "sha256"))
        if not path or not digest:
            requires["unchecked"].append(f"source_files item {item}: it has no 'path' and 'sha256'")
        elif re.fullmatch("[0-9a-fA-F]{64}", str(digest)):
            requires["sources"][PureWindowsPath(str(path)).as_posix()] = digest
        else:
            document.complain(["subroutine", "source_files"], f"the sha256 of {path} is not 64 hexadecimal digits")
    return {"requires": requires, "not_validated": not_validated}
