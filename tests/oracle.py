"""The specification of a table's verdict in plain Python. It shares no code with the product."""

import math
import struct
from fractions import Fraction

ORDER = [
    "schema-mismatch",
    "id-mismatch",
    "nonfinite-result",
    "content-mismatch",
    "tolerance-failure",
    "nothing-compared",
]


def steps_apart(first, second):
    def ordinal(value):
        bits = struct.unpack("q", struct.pack("d", abs(value)))[0]
        return -bits if value < 0 else bits

    return abs(first - second) if type(first) is type(second) is int else abs(ordinal(first) - ordinal(second))


def share(reference, actual, tolerance, peak):
    """The error as a share of what is allowed."""
    absolute, relative = tolerance.get("absolute", 0), tolerance.get("relative", 0)
    error, by_peak = abs(actual - reference), tolerance.get("scale") == "peak"
    if "ulps" in tolerance:
        error, allowed = steps_apart(reference, actual), tolerance["ulps"]
    elif tolerance.get("rule") == "max":
        allowed = max(absolute, relative * (peak if by_peak else max(abs(actual), abs(reference))))
    else:
        allowed = absolute + relative * max(peak if by_peak else abs(reference), tolerance.get("relative_floor", 0))
    return 0 if not error else error / allowed if allowed else math.inf


def is_number(cell):
    return cell is not None and math.isfinite(cell)


def judge(reference, actual, tolerance, may_match):
    """Each side is a list of (key, {column: cell}), where a cell is a number, a string, or None for a blank."""
    ours, theirs = dict(reference), dict(actual)
    if len(ours) < len(reference) or len(theirs) < len(actual):
        return {"verdict": "schema-mismatch"}
    faults = set() if ours.keys() == theirs.keys() else {"id-mismatch"}
    shared = [key for key in ours if key in theirs]
    errors, relative_errors, shares, compared, failed = [], [], [], 0, 0
    for column in reference[0][1]:
        cells = [(key, ours[key][column], theirs[key][column]) for key in shared]
        if any(isinstance(row[column], str) for row in ours.values()):
            differing = sum(first != second for _, first, second in cells)
            compared, failed = compared + len(cells), failed + differing
            faults |= {"content-mismatch"} if differing else set()
            continue
        numbers = [(key, first, second) for key, first, second in cells if is_number(first) and is_number(second)]
        broken = sum(not (may_match and repr(a) == repr(b)) for _, a, b in cells if not (is_number(a) and is_number(b)))
        faults |= {"nonfinite-result"} if broken else {"nothing-compared"} if not numbers else set()
        is_whole = all(not isinstance(cell, float) for _, *both in cells for cell in both)
        own = {} if is_whole else tolerance
        numbers = numbers if is_whole else [(key, float(first), float(second)) for key, first, second in numbers]
        peak = max((abs(first) for _, first, _ in numbers), default=0)
        own_errors = [abs(second - first) for _, first, second in numbers]
        if "mse" in own and numbers:
            mean = sum(Fraction(error) ** 2 for error in own_errors) / len(numbers)
            own_shares = [float(mean / Fraction(own["mse"]))]
            beyond = max(1, sum(error > math.sqrt(own["mse"]) for error in own_errors)) if own_shares[0] > 1 else 0
        else:
            own_shares = [share(first, second, own, peak) for _, first, second in numbers]
            beyond = sum(each > 1 for each in own_shares)
        faults |= {"tolerance-failure"} if beyond else set()
        sizes = [max(abs(first), own.get("relative_floor", 0)) for _, first, _ in numbers]
        relative_errors += [error / size for error, size in zip(own_errors, sizes, strict=True) if size]
        errors, shares = errors + own_errors, shares + own_shares
        compared, failed = compared + len(numbers) + broken, failed + beyond + broken
    figures = {
        "max_abs_error": max(errors, default=None),
        "max_rel_error": max(relative_errors, default=None),
        "rms_error": math.sqrt(math.fsum(error**2 for error in errors) / len(errors)) if errors else None,
        "tolerance_used": max(shares, default=None),
    }
    return {
        "verdict": min(faults, key=ORDER.index, default="pass"),
        "compared_rows": len(shared),
        "missing_rows": len(ours) - len(shared),
        "extra_rows": len(theirs) - len(shared),
        "compared_values": compared,
        "failed_values": failed,
        **{name: None if value == math.inf else value for name, value in figures.items()},
    }
