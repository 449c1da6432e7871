def test_a_name_that_matches_nothing_is_given_the_nearest(rig):
    table = "t,stress\n0,1.5\n"
    assert rig.check(table, table, tolerances={"stres": {"relative": 1e-6}}).message.endswith("did you mean 'stress'?")
    assert rig.check(table, table, ignore_columns=["xyz"]).message.endswith("correct or remove it")
