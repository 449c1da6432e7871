"""Every part of both sides is compared or excused, and a pass says which excuses mattered."""

import pytest
from rig import verdict

from gaugeblock import Comparison, Finding, Ledger
from gaugeblock.formats.inventory import Excuse, Inventory
from gaugeblock.judge.accounts import Accounts


def ledger_of(*pairs):
    """It has compared a value, so only its accounts can fail it."""
    ledger = Ledger(Comparison(reference="a"))
    ledger.count()
    for reference, actual in pairs:
        ledger.accounts.take(reference, actual)
    return ledger


def holding(label, rows=0, columns=()):
    inventory = Inventory(label)
    inventory.holds("row", count=rows)
    inventory.holds("column", columns)
    return inventory


def messages(ledger):
    return [finding.message for finding in ledger.result("q").findings]


def test_what_is_left_on_either_side_fails_and_is_named():
    ledger = ledger_of((holding("old", 5, ["u", "v"]), holding("new", 3, ["u"])))
    ledger.accounts.compared("row", reference=3, actual=2)
    ledger.accounts.compared("column", ["u"])
    assert verdict(ledger.result("q")) == "nothing-compared"
    assert messages(ledger) == [
        "old: neither compared nor excused: 2 rows, the column v",
        "new: neither compared nor excused: 1 row",
    ]


def test_the_files_of_a_side_add_up():
    ledger = ledger_of(
        (holding("a", 2, ["u"]), holding("c", 2, ["u"])), (holding("b", 3, ["u"]), holding("d", 3, ["u"]))
    )
    ledger.accounts.compared("row", reference=4, actual=5)
    ledger.accounts.compared("column", ["u"])
    assert messages(ledger) == [
        "a and b: neither compared nor excused: 1 row, the column u",
        "c and d: neither compared nor excused: the column u",
    ]


def test_an_excuse_covers_its_names_in_every_file():
    ledger = ledger_of(*[(holding("old", 0, "uv"), holding("new", 0, "uv"))] * 2)
    ledger.accounts.excuse("column", ["u", "v"], "ignore_columns")
    result = ledger.result("q")
    assert (verdict(result), result.unchecked) == ("pass", ["columns u, v: ignore_columns"])


def test_a_pass_names_a_good_many_excused_parts():
    names = [f"u{n}" for n in range(30)]
    ledger = ledger_of((holding("old", 0, names), holding("new", 0, names)))
    ledger.accounts.excuse("column", names, "ignore_columns")
    assert ledger.result("q").unchecked == [f"columns {', '.join(names)}: ignore_columns"]


def test_excusing_the_rest_covers_every_file_and_says_so():
    ledger = ledger_of(*[(holding("old", 2), holding("new", 3))] * 2)
    ledger.accounts.excuse_the_rest("all else", "kind: assert")
    result = ledger.result("q")
    assert (verdict(result), result.unchecked) == ("pass", ["all else: kind: assert"])


@pytest.mark.parametrize(
    ("ends", "told"), [(True, []), (False, ["new: neither compared nor excused: the rest of the file"])]
)
def test_a_stream_must_be_read_to_its_end(ends, told):
    actual = Inventory("new")
    actual.is_read(to_the_end=False)
    actual.is_read(to_the_end=ends)
    assert messages(ledger_of((Inventory("old"), actual))) == told


def test_a_pass_names_what_a_key_cut_off_and_only_the_default_excuses_that_hid_a_difference():
    reference, actual = Inventory("old"), Inventory("new")
    actual.leaves_out("the rest of the file", "read.extract")
    for inventory, history in ((reference, "monday"), (actual, "friday")):
        inventory.excuses(Excuse.DESCRIPTIONS, "history", history)
        inventory.excuses(Excuse.DESCRIPTIONS, "title", "ocean")
    assert ledger_of((reference, actual)).result("q").unchecked == [
        "the rest of the file: read.extract",
        "descriptive attributes (history): 'attributes' compares them",
    ]


def test_outlines_must_be_alike_where_both_sides_have_one():
    reference, actual = Inventory("old"), Inventory("new")
    reference.must_be_alike("another number of documents", "one")
    reference.must_be_alike("another type", "text")
    actual.must_be_alike("another number of documents", "several")
    expected = Finding("schema-mismatch", "another number of documents", None, None, "one", "several")
    assert ledger_of((reference, actual)).result("q").findings == [expected]


@pytest.mark.parametrize("side", [0, 1])
def test_a_part_that_a_comparator_passes_over_fails_in_either_file(rig, monkeypatch, side):
    compared = Accounts.compared

    def one_row_short(accounts, sort, names=("",), reference=1, actual=1):
        counts = [reference, actual]
        if sort == "row" and counts[side]:
            counts[side] -= 1
        compared(accounts, sort, names, *counts)

    monkeypatch.setattr(Accounts, "compared", one_row_short)
    result = rig.check("u\n1.5\n2.5\n", "u\n1.50\n2.5\n")
    assert result.message == f"{(rig.ref, rig.out)[side]}/a.csv: neither compared nor excused: 1 row"
