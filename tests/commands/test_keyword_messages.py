import pytest

from gaugeblock import GaugeblockError, assert_matches


def test_a_format_given_as_a_kind_names_its_kind():
    with pytest.raises(GaugeblockError, match="json is a format, which 'kind: tree' reads"):
        assert_matches(1.5, 1.5, kind="json")


def test_a_keyword_too_large_to_write_is_a_fault_of_the_call():
    with pytest.raises(GaugeblockError, match="largest float"):
        assert_matches(1.5, 1.5, relative=10**5000)
