"""XML as a tree."""

import random

import pytest
from rig import CLOSE, verdict

from gaugeblock.formats import xml

RUN = """<?xml version="1.0"?>
<run code="pw" cutoff="40.5">
  <!-- written by hand -->
  <energy unit="Ha">-1.5</energy>
  <bands>1.5 2.5 3.5</bands>
  <cell>1.5,0.25</cell>
  <step id="007">first</step><relax/><step id="008">took 2.5 s</step>
</run>
"""


@pytest.mark.parametrize(
    ("old", "new", "expected", "place"),
    [
        ("-1.5", "-1.5000001", "pass", "$.run.energy['#text']"),
        ("2.5 3.5", "2.5000001\n    3.5", "pass", "$.run.bands[1]"),
        ("0.25", "0.2500001", "pass", "$.run.cell[1]"),
        ("2.5 s", "2.5000001 s", "pass", "$.run.step[1]['#text'][1]"),
        ("40.5", "41.5", "tolerance-failure", "$.run['@cutoff']"),
        ("3.5", "NaN", "nonfinite-result", "$.run.bands[2]"),
        ("3.5", "*****", "nonfinite-result", "$.run.bands[2]"),
        (" 3.5", "", "schema-mismatch", "$.run.bands"),
        ("Ha", "eV", "content-mismatch", "$.run.energy['@unit']"),
        ("007", "7", "schema-mismatch", "$.run.step[0]['@id']"),
        ("</run>", "stopped early</run>", "schema-mismatch", "$.run['#text']"),
        ("<relax/>", "", "schema-mismatch", "$.run.relax"),
        ("<relax/>", "<relax/><?solver restart?>", "schema-mismatch", "$.run['?solver']"),
        ("first</step><relax/>", "first</step><relax>no</relax>", "content-mismatch", "$.run.relax"),
        ('<step id="007">first</step><relax/>', '<relax/><step id="007">first</step>', "schema-mismatch", "$.run"),
    ],
)
def test_attributes_text_and_order_count(rig, old, new, expected, place):
    result = rig.check(RUN, RUN.replace(old, new), "a.xml", kind="tree", tolerance=CLOSE)
    assert (verdict(result), result.worst_key) == (expected, place)


def test_layout_and_comments_do_not_count_and_a_pass_names_the_comments(rig):
    relaid = RUN.replace("\n  ", "").replace('code="pw" cutoff="40.5"', "cutoff='40.5' code='pw'")
    assert rig.check(RUN, relaid, "a.xml", kind="tree").unchecked == []
    result = rig.check(RUN, RUN.replace("by hand", "again"), "a.xml", kind="tree")
    assert (verdict(result), result.unchecked) == ("pass", ["comments in a document: excused by default"])


def test_an_ignored_element_may_be_anywhere_or_nowhere(rig):
    actual = RUN.replace("<relax/>", "").replace("<bands>", "<clock>3</clock><bands>")
    assert verdict(rig.check(RUN, actual, "a.xml", kind="tree", ignore=["relax", "clock"])) == "pass"


def test_a_comma_between_whole_numbers_may_be_a_decimal_one(rig):
    assert verdict(rig.check("<a>1,05</a>", "<a>1,5</a>", "a.xml", kind="tree", tolerance=CLOSE)) == "content-mismatch"


def test_the_declared_encoding_is_followed(rig):
    text = '<?xml version="1.0" encoding="{}"?><t unit="°C">1.5</t>'
    sides = (text.format(name).encode(name) for name in ("ISO-8859-1", "UTF-16"))
    assert verdict(rig.check(*sides, "a.xml", kind="tree")) == "pass"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ('<!DOCTYPE a [<!ENTITY e "1.5">]><a>&e;</a>', "entity"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>1</a>', "entity"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a b="&e;">1</a>', "entity"),
        ("<a>&e;</a>", "entity"),
        ("<a>\n<b>1.5</b>", "a.xml:2: malformed XML"),
        ("", "malformed XML"),
        ("<a>" * 500 + "</a>" * 500, "limit"),
    ],
    ids=range(7),
)
def test_what_is_refused(rig, text, word):
    result = rig.check(text, text, "a.xml", kind="tree")
    assert (verdict(result), word in result.message) == ("environment", True), result.message


def test_usual_values_read_as_any_other_would():
    chance = random.Random(1)
    pieces = ["1", "0", "25", "1.5", "1.5", "-", "+", ".", "e", "e-9", "e999", " ", " ", "\n", ",", "x", "nan", "Inf"]
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randrange(5)))
        assert repr(xml._value(text)) == repr(xml._any_value(text)), text
