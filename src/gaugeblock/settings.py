"""Limits that an environment variable may move."""

import math
import os

from gaugeblock.errors import JobError
from gaugeblock.numerals import to_number


def amount_from(variable: str, default: float) -> float:
    text = os.environ.get(variable, "").strip()
    amount = to_number(text) if text else default
    if amount is None or not 0 <= amount < math.inf:
        raise JobError("environment", f"{variable} is {text!r}; set it to a number, such as {default:g}, or unset it")
    return amount
