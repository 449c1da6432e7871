"""The JSON Schemas of the contract and the report. `python -m gaugeblock.schemas FOLDER` writes them."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from gaugeblock.commands.report import SavedReport
from gaugeblock.contract.comparison import SPELLINGS
from gaugeblock.contract.model import Contract
from gaugeblock.kinds import BUILT_IN

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def contract_schema() -> dict[str, Any]:
    """`defaults` may supply any key, so a comparison needs none, and without a `kind` it may be of any."""
    models = {name: kind.model for name, kind in BUILT_IN.items()}
    everything: list[Any] = [Contract, *models.values()]
    definitions = models_json_schema([(model, "validation") for model in everything])[1]["$defs"]
    shared: dict[str, Any] = {}
    for name, model in models.items():
        spec = definitions[model.__name__]
        spec.pop("required", None)
        spec["properties"] |= {other: spec["properties"][key] for other, key in SPELLINGS.items()}
        shared |= dict.fromkeys(spec["properties"], True)
        spec["properties"]["kind"] = {"const": name}
    plug_in = {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"type": "string", "not": {"enum": [*models]}}},
    }
    kinds = [{"$ref": f"#/$defs/{model.__name__}"} for model in models.values()]
    top = definitions.pop("Contract")
    top["properties"]["comparisons"] = {"type": "object", "additionalProperties": {"anyOf": [*kinds, plug_in]}}
    top["properties"]["defaults"] = {"type": "object", "propertyNames": {"enum": sorted(shared)}}
    definitions["Variant"]["properties"] |= {
        key: {"$ref": f"#/properties/{key}"} for key in ("comparisons", "defaults")
    }
    del top["additionalProperties"]
    # Unknown keys are refused, except in a file with `schema_version`: that is another tool's, with our keys added.
    closed = {
        "if": {"not": {"required": ["schema_version"]}},
        "then": {"propertyNames": {"enum": [*top["properties"]]}},
    }
    return {**_DIALECT, **top, **closed, "$defs": definitions}


def report_schema() -> dict[str, Any]:
    schema = SavedReport.model_json_schema()
    for definition in schema["$defs"].values():
        definition |= {"required": [*definition["properties"]], "additionalProperties": False}
    return {**_DIALECT, **schema}


def schema_files() -> dict[str, str]:
    schemas = {"contract.schema.json": contract_schema(), "report.schema.json": report_schema()}
    return {name: json.dumps(schema, indent=1) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path(sys.argv[1], file_name).write_text(text, "utf-8")
