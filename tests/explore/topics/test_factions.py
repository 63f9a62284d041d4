import netlab as nl


def test_factions_code_has_variable_name_and_criterion():
    uneven = nl.planted_groups([10, 20, 30], p_in=0.3, p_out=0.02, seed=1)
    explorer = nl.explore.factions(uneven, 3).set(criterion="hamming")
    assert explorer.code == "nl.factions(uneven, 3, 'hamming', seed=1)"
