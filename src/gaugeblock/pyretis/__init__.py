"""PyRETIS example suites. This is a plug-in like any other: the core knows it only through its entry point."""

from gaugeblock.contract.registry import Kind

KIND = Kind(
    "gaugeblock.pyretis.spec:PyretisSpec",
    "gaugeblock.pyretis.checks:compare",
    "gaugeblock.pyretis.split:split",
    "gaugeblock.pyretis.draft:draft",
)
