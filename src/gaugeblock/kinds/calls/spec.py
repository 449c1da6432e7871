from gaugeblock.contract.base import Positive
from gaugeblock.contract.comparison import Comparison


class CallsSpec(Comparison):
    """Replays the calls in a golden file into a Python module under the actual root."""

    has_actual_file = can_be_calibrated = False

    timeout: Positive = 60.0

    def declared_names(self) -> dict[str, list[str]]:
        return {"tolerances": list(self.tolerances)}

    def not_a_copy(self) -> str | None:
        return "its answers are changed with 'record --reason'"
