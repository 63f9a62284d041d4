import networkx as nx
import numpy as np
import pytest
from several_networks import make_classes, make_union

import netlab as nl
from netlab.network.union_detection import find_undeclared_union
from netlab.network.validation import as_unrestricted_network

# The models and tests that have no `within`, with their arguments after `G`.
SINGLE_NETWORK_CALLS = {
    nl.p1: (),
    nl.p2: (),
    nl.ame: ("edges",),
    nl.latent_space: (),
    nl.cross_nested_poisson: ("edges",),
    nl.small_world: (),
    nl.kliquefinder: (),
    nl.alaam: ("kind",),
    nl.fit_joint: ("kind",),
    nl.explore.nulls: (),
    nl.explore.shuffle: (),
    nl.explore.bernoulli_null: (),
    nl.explore.ergm_fit: (),
    nl.explore.ame_terms: ("kind",),
    nl.explore.chains: (),
    nl.explore.homophily: ("size",),
}
DATASET_ARGUMENTS = {
    "sampson": [(relation, wave) for relation in ("like", "dislike") for wave in (1, 2, 3)],
    "florentine": [("marriage",), ("business",)],
    "coleman": [("fall",), ("spring",)],
    "knoke": [(), ("money",)],
    "drabek": [(), ("HurrFrederic",), ("LakePomona",), ("MtSi",)],
}


def find_union(G):
    return find_undeclared_union(as_unrestricted_network(G, "test"))


@pytest.mark.parametrize("function", SINGLE_NETWORK_CALLS, ids=lambda function: function.__name__)
def test_refusal_gives_a_call_for_each_meaning(function):
    with pytest.raises(nl.AmbiguousInputError) as error:
        function(make_union(), *SINGLE_NETWORK_CALLS[function])
    assert "nl.split_network(G, within='class')" in str(error.value)
    assert "nl.to_graph(G, within=False)" in str(error.value)


def test_declaring_one_network_gives_the_result_without_attributes():
    G = make_union()
    actual = nl.small_world(nl.to_graph(G, within=False), simulations=20, seed=1)
    assert actual.table.equals(nl.small_world(nl.to_matrix(G), simulations=20, seed=1).table)


def test_kliquefinder_without_its_test_accepts_a_union():
    assert len(nl.kliquefinder(make_union(), simulations=0)) >= 3


@pytest.mark.parametrize("directed", [False, True])
def test_expected_count_is_that_of_random_mixing(directed):
    counts = np.array([G.number_of_edges() for G in make_classes(directed=directed).values()])
    expected = counts.sum() * (1 - ((counts / counts.sum()) ** 2).sum())
    assert find_union(make_union(directed=directed)) == ("class", pytest.approx(expected))


def test_finest_of_nested_attributes_is_named():
    G = make_union()
    for data in G.nodes.values():
        data["school"] = data["class"] == "7a"
        data["class"] = data.pop("class")
    assert find_union(G).attribute == "class"


@pytest.mark.parametrize("missing_value", [None, np.nan])
def test_union_is_found_despite_a_missing_value(missing_value):
    G = make_union()
    G.nodes["7a/0"]["class"] = missing_value
    assert find_union(G).attribute == "class"


def test_unhashable_attributes_are_skipped():
    G = make_union()
    for data in G.nodes.values():
        data.update(position=np.zeros(2), tags=[data["class"]], pair=(1, [2]))
    assert find_union(G).attribute == "class"


def test_one_tie_between_categories_makes_one_network():
    G = make_union()
    G.add_edge("7a/0", "7b/0")
    assert find_union(G) is None


def test_few_ties_are_no_evidence_of_a_union():
    assert find_union(nx.union_all(list(make_classes().values())[2:])) is None


@pytest.mark.parametrize("name", nl.datasets.__all__)
def test_no_dataset_is_an_undeclared_union(name):
    for arguments in DATASET_ARGUMENTS.get(name, [()]):
        data = getattr(nl.datasets, name)(*arguments)
        graphs = list(data.values()) if isinstance(data, dict) else data
        graphs = graphs if isinstance(graphs, list | tuple) else [graphs]
        assert not any(map(find_union, graphs))


def test_planted_groups_without_crossing_ties_are_one_network():
    G = nl.planted_groups([10, 10], p_in=0.8, p_out=0, seed=1)
    assert nl.kliquefinder(G, simulations=19, seed=1).details["p_value"] == 0.05


def test_planted_groups_can_be_declared_separate():
    G = nl.planted_groups([10, 10], p_in=1, p_out=0)
    assert nl.describe(nl.to_graph(G, within="group"))["density"].tolist() == [1, 1]


def test_simulated_attribute_is_no_evidence_of_a_union():
    G = nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(6))
    nx.set_node_attributes(G, {actor: actor // 6 for actor in G}, "attributed")
    assert find_union(G) is None
