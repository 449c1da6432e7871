import yaml


def test_the_tolerances_are_proposed_for_that_variant_alone(rig):
    rig.pair("a.csv", "y\n1.5\n", "y\n1.5000001\n").contract({"variants": {"arm": {}}}, reference="a.csv")
    proposed = yaml.safe_load(rig.cli("calibrate", "--metadata", "ref", "out", "--variant", "arm").expect(0).text)
    rig.contract(proposed, reference="a.csv")
    assert rig.verify(variant="arm") and not rig.verify()
