"""Prove that the numbers did not move.

The names below are imported on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaugeblock.version import __version__

if TYPE_CHECKING:
    from gaugeblock.api import assert_matches, verify
    from gaugeblock.contract.comparison import Comparison
    from gaugeblock.errors import ContractError, GaugeblockError, JobError
    from gaugeblock.judge.forms import Tolerance
    from gaugeblock.judge.ledger import Ledger
    from gaugeblock.kinds import Kind
    from gaugeblock.pytest.fixture import Gauge as Gauge  # not in __all__, as it needs pytest
    from gaugeblock.result import Finding, Report, Result
    from gaugeblock.run.job import Job

_HOMES = {
    "api": ("assert_matches", "verify"),
    "judge.forms": ("Tolerance",),
    "contract.comparison": ("Comparison",),
    "kinds": ("Kind",),
    "errors": ("ContractError", "GaugeblockError", "JobError"),
    "judge.ledger": ("Ledger",),
    "pytest.fixture": ("Gauge",),
    "run.job": ("Job",),
    "result": ("Finding", "Report", "Result"),
}

__all__ = [
    "Comparison", "ContractError", "Finding", "GaugeblockError", "Job", "JobError", "Kind", "Ledger", "Report",
    "Result", "Tolerance", "__version__", "assert_matches", "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
