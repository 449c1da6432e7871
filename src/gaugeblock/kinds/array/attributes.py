"""Units, which always count, and the attributes that a contract lists."""

from typing import Any

import numpy as np

from gaugeblock.formats.dataset import NUMERIC, Variable
from gaugeblock.judge.ledger import Ledger
from gaugeblock.kinds.array.slabs import as_text


def _plain(value: Any) -> Any:
    array = np.ravel(value)
    return array if array.dtype.kind in NUMERIC else ", ".join(as_text(array).tolist())


def compare_units(name: str, reference: Variable, actual: Variable, ledger: Ledger) -> None:
    ours, theirs = (str(_plain(each.attributes.get("units", ""))).strip() for each in (reference, actual))
    if ours != theirs:
        ledger.fail("unit-or-coordinate-mismatch", "the units differ", f"{name}:units", name, ours, theirs)


def compare_attributes(
    prefix: str, ours: dict[str, Any], theirs: dict[str, Any], listed: list[str], ledger: Ledger
) -> None:
    for name in dict.fromkeys([*ours, *theirs]) if listed else ():
        place = prefix + name
        if not ledger.rules.matching("attributes", listed, name, place):
            continue
        if name not in ours or name not in theirs:
            ledger.fail(
                "schema-mismatch", f"an attribute {'missing from' if name in ours else 'only in'} the actual", place
            )
            continue
        first, second = _plain(ours[name]), _plain(theirs[name])
        if isinstance(first, str) or isinstance(second, str):
            ledger.count()
            if type(first) is not type(second) or first != second:
                ledger.fail("content-mismatch", "the attribute differs", place, None, first, second, 1)
        else:
            ledger.numbers(place, first, second)
