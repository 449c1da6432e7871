"""Holding a value to a JSON Schema file."""

from typing import Any

from gaugeblock.contract.base import Read
from gaugeblock.errors import JobError
from gaugeblock.formats.trees import read_tree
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
    validator: Any = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    try:
        validator.check_schema(schema)
        errors = list(validator(schema, registry=Registry()).iter_errors(value))  # an empty registry fetches nothing
    except jsonschema.SchemaError as error:
        raise JobError("upstream-contract", f"{source} is not a JSON Schema: {error.message}") from error
    except RecursionError as error:
        raise JobError("upstream-contract", f"{source}: its $ref leads round in a circle") from error
    except Unresolvable as error:
        raise JobError("upstream-contract", f"{source}: only a $ref within the file is followed ({error})") from error
    return [f"{source.name}: at {error.json_path}, {error.message[:200]}" for error in errors]
