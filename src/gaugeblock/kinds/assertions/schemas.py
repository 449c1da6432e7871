"""Holding a value to a JSON Schema file."""

from typing import Any

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats.trees import read_tree
from gaugeblock.names import nearest
from gaugeblock.storage.source import Source


def violations(source: Source, value: Any) -> list[str]:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if not source.exists():
        raise JobError("missing-reference-artifact", f"{source} does not exist; restore it")
    schema = read_tree(source, Read())
    if not schema or not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise JobError("upstream-contract", f"{source} must be a JSON Schema that says something")
    validator = _validator_for(schema, source, jsonschema.Draft202012Validator)
    try:
        validator.check_schema(schema)
        _check_inner_dialects(schema, source, validator)
        errors = list(validator(schema, registry=Registry()).iter_errors(value))  # an empty registry fetches nothing
    except jsonschema.SchemaError as error:
        raise JobError("upstream-contract", f"{source} is not a JSON Schema: {error.message}") from error
    except RecursionError as error:
        raise JobError("upstream-contract", f"{source}: its $ref leads round in a circle") from error
    except Unresolvable as error:
        raise JobError("upstream-contract", f"{source}: only a $ref within the file is followed ({error})") from error
    return [f"{source.name}: at {error.json_path}, {error.message[:200]}" for error in errors]


def _validator_for(schema: Any, source: Source, default: Any) -> Any:
    """The library takes a dialect that it does not know for the newest, in which older keywords check nothing."""
    import jsonschema

    if not isinstance(schema, dict) or "$schema" not in schema:
        return default
    unknown: Any = None
    validator = jsonschema.validators.validator_for(schema, default=unknown)
    if validator is None:
        drafts = (jsonschema.Draft202012Validator, jsonschema.Draft201909Validator, jsonschema.Draft7Validator)
        drafts_before = (jsonschema.Draft6Validator, jsonschema.Draft4Validator)
        known = [draft.ID_OF(draft.META_SCHEMA) or "" for draft in (*drafts, *drafts_before)]
        closest = nearest(schema["$schema"], known, cutoff=0)
        problem = f"its $schema, {schema['$schema']!r}, is no known dialect; the nearest is {closest!r}"
        raise JobError("upstream-contract", f"{source}: {problem}")
    return validator


def _check_inner_dialects(schema: Any, source: Source, validator: Any) -> None:
    from referencing.jsonschema import specification_with

    for inner in specification_with(validator.ID_OF(validator.META_SCHEMA)).subresources_of(schema):
        if isinstance(inner, dict):
            _check_inner_dialects(inner, source, _validator_for(inner, source, validator))
