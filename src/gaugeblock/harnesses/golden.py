"""Golden call files: `golden.json`."""

from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.harnesses import tolerance_from
from gaugeblock.kinds.calls.golden import DEFAULT_ATOL, DEFAULT_RTOL, Golden
from gaugeblock.run.options import Options


def translate(document: Document, options: Options, prefix: str) -> dict[str, Any]:
    golden = document.require(Golden)
    recorded = dict(golden.provenance or {})
    recorded.pop("reason", None)
    recorded.pop("sources", None)
    tolerance = tolerance_from(options, DEFAULT_RTOL, DEFAULT_ATOL)
    return {
        "comparisons": {golden.service: {"kind": "calls", "reference": document.path.name, "tolerance": tolerance}},
        "provenance": {
            "sources": golden.sources,
            "toolchain": {key: None if value is None else str(value) for key, value in recorded.items()},
        },
    }
