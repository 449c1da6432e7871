"""Golden call files: `golden.json`."""

from typing import Any

from gaugeblock.contract.document import Document
from gaugeblock.kinds.calls.golden import DEFAULT_ATOL, DEFAULT_RTOL, Golden
from gaugeblock.run.options import Options


def translate(document: Document, options: Options, prefix: str) -> dict[str, Any]:
    golden = document.require(Golden)
    recorded = dict(golden.provenance or {})
    recorded.pop("reason", None)
    recorded.pop("sources", None)
    tolerance = {
        "rule": "max",
        "relative": DEFAULT_RTOL if options.relative is None else options.relative,
        "absolute": DEFAULT_ATOL if options.absolute is None else options.absolute,
    }
    return {
        "comparisons": {golden.service: {"kind": "calls", "reference": document.path.name, "tolerance": tolerance}},
        "provenance": {
            "sources": golden.sources,
            "toolchain": {key: None if value is None else str(value) for key, value in recorded.items()},
        },
    }
