import pytest
from rig import verdict


@pytest.mark.parametrize("stretch", ["last", [0, 2]])
def test_complex_numbers_have_no_order_for_a_window(rig, stretch):
    table = "z,x\n1+2j,0.5\n3+4j,1.5\n"
    result = rig.check(table, table, window={"z": stretch})
    assert (verdict(result), "'z' is complex" in result.message) == ("schema-mismatch", True)
