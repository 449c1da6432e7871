"""Saying which side of a value is no finite number."""

from gaugeblock.judge.nonfinite import Screening


def what_is_wrong(screening: Screening, index: int, may_match: bool) -> str:
    reference, actual = screening
    if starred := [name for name, side in screening._asdict().items() if side.stars[index]]:
        return f"a number overflowed its field in the {' and in the '.join(starred)}, so stars stand in its place"
    ours, theirs = (_what_stands(str(side.show(index))) for side in screening)
    if reference.finite[index]:
        return f"the actual has {theirs} where the reference has a number"
    if actual.finite[index]:
        return f"the reference has {ours} where the actual has a number"
    if reference.show(index) != actual.show(index) or may_match:
        return f"the reference has {ours}, and the actual has {theirs}"
    return f"both sides have {ours}; if that is right, set 'nonfinite: match'"


def _what_stands(shown: str) -> str:
    return {"missing": "no value", "nan": "NaN"}.get(shown, shown)
