import pytest

from gaugeblock import GaugeblockError, assert_matches


def test_a_format_given_as_a_kind_names_its_kind():
    with pytest.raises(GaugeblockError, match="json is a format, which 'kind: tree' reads"):
        assert_matches(1.5, 1.5, kind="json")


def test_a_keyword_too_large_to_write_is_a_fault_of_the_call():
    with pytest.raises(GaugeblockError, match="largest float"):
        assert_matches(1.5, 1.5, relative=10**5000)


def test_an_unknown_encoding_is_told_in_plain_words(rig):
    rig.pair("a.txt", "1.5\n", "1.5\n")
    said = rig.cli("diff", rig.ref / "a.txt", rig.out / "a.txt", "--encoding", "utf9")
    said.expect(2, "error: read.encoding: unknown encoding 'utf9'; try utf-8, cp1252 or utf-16\n")


def test_none_stands_for_no_names():
    assert_matches([1.5], [1.5], key=None, ignore=None)


def test_a_broken_pattern_on_the_command_line_is_named(rig):
    rig.cli("diff", "a.txt", "b.txt", "--ignore-lines", "(").expect(2, "'(' is not a regular expression")
