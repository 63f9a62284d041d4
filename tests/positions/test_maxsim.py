from graphs import parse_weighted_graph
from pytest import approx

import netlab as nl


def test_maxsim_recovers_orbits_of_path():
    table = nl.maxsim(nl.datasets.line())
    distances = [table.loc[a, b] for a, b in ["AB", "AC", "BC", "CD"]]
    assert distances == approx([0.7594, 0.8544, 0.2728, 0.1179], abs=5e-5)
    assert nl.cluster(table).cut(4) == [set("AG"), set("BF"), set("CE"), set("D")]


def test_maxsim_uses_weights_as_proximities():
    assert nl.maxsim(parse_weighted_graph("ab5 ac1 bc1")).loc["a"].tolist() == approx(
        [0, 0, 32**0.5]
    )
