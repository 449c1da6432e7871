"""The JSON report: strict, and with one line for each result, so that it diffs and greps well."""

import json

from gaugeblock.result import Report


def render_json(report: Report) -> str:
    encode = json.JSONEncoder(allow_nan=False).encode
    data = report.to_dict()
    results = ",\n".join(f"    {encode(result)}" for result in data.pop("quantities"))
    fields = "".join(f"  {encode(key)}: {encode(value)},\n" for key, value in data.items())
    return f'{{\n{fields}  "quantities": [\n{results}\n  ]\n}}\n'
