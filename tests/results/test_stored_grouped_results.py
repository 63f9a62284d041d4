"""Results of several networks open through `load`, which admits only listed classes."""

import pickle

import networkx as nx
import pytest

import netlab as nl

CALLS = {
    "describe": lambda waves: nl.describe(waves[0]),
    "cug_test": lambda waves: nl.cug_test(waves[0], "transitivity", simulations=19, seed=1),
    "dyad_logit": lambda waves: nl.dyad_logit(waves[0], "edges"),
    "ergm": lambda waves: nl.ergm(waves[0], "edges + mutual", seed=1),
    "saom": lambda waves: nl.saom(waves, "density + recip + gwespFF + gwespFF:recip", seed=1),
}


@pytest.fixture(scope="module")
def waves():
    G = nx.disjoint_union_all(nx.gnp_random_graph(14, 0.2, seed, True) for seed in range(3))
    nx.set_node_attributes(G, {actor: actor // 14 for actor in G}, "class")
    G = nl.to_graph(G, within="class")
    return nl.simulate_saom(G, "density + recip", [-1.2, 1.5], seed=1)


@pytest.mark.parametrize("name", CALLS)
def test_grouped_result_survives_load(name, waves, tmp_path):
    result = CALLS[name](waves)
    path = tmp_path / "result.pickle"
    path.write_bytes(pickle.dumps(result))
    loaded = nl.load(path)
    assert repr(loaded) == repr(result)
    if isinstance(result, nl.Fit):
        simulated_graph = loaded.simulate(seed=2)
        assert list(simulated_graph.edges) == list(result.simulate(seed=2).edges)
        assert list(nl.split_network(simulated_graph)) == [0, 1, 2]
