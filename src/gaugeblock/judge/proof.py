"""A pass proves work: the rules that fail a job in which nothing differs, because too little was compared."""

from typing import TYPE_CHECKING

from gaugeblock.names import listing

if TYPE_CHECKING:
    from gaugeblock.judge.ledger import Ledger


def check_unavailable_terms(ledger: "Ledger") -> None:
    for name, reason in ledger.spec.unavailable_terms.items():
        if ("unavailable_terms", name) in ledger.rules.matched:
            ledger.leave_out(name, reason)
        else:
            ledger.fail("schema-mismatch", f"the unavailable term {name!r} must still be present, and is not")


def check_work(ledger: "Ledger", compared: int) -> None:
    """`compared` is how many values count towards a pass."""
    empty = ledger.terms_without_numbers()
    if empty and ledger.spec.nonfinite != "match-all":
        remedy = "if that is intended, list it under 'unavailable_terms'"
        ledger.fail("nothing-compared", f"no number to compare in {listing(empty)}; {remedy}")
        return
    if empty:
        ledger.leave_out(listing(empty), "no number on either side, under 'nonfinite: match-all'")
    if compared:
        return
    if ledger.has_content:
        ledger.fail("nothing-compared", "no value was compared: all that the files hold is a key or is left out")
    elif not ledger.spec.allow_empty:
        remedy = "if both sides are meant to be empty, set 'allow_empty: true'"
        ledger.fail("nothing-compared", f"no value was compared; {remedy}")
