"""PyRETIS example suites. This is a plug-in like any other: the core knows it only through its entry point."""

from gaugeblock.kinds import Kind

KIND = Kind(
    "gaugeblock.harnesses.pyretis.spec:PyretisSpec",
    "gaugeblock.harnesses.pyretis.checks:compare",
    "gaugeblock.harnesses.pyretis.split:split",
    "gaugeblock.harnesses.pyretis.draft:draft",
)
