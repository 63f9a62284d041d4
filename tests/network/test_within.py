"""The declaration of groups: what preserves it, and how an inconsistent one is reported."""

import copy
import pickle

import networkx as nx
import pytest
from several_networks import CLASSES, make_declared_union, make_union, make_union_with_nonrespondent

import netlab as nl

PRESERVING_OPERATIONS = {
    "copy": lambda G: G.copy(),
    "deepcopy": copy.deepcopy,
    "pickle": lambda G: pickle.loads(pickle.dumps(G)),
    "subgraph": lambda G: G.subgraph(set(G) - {"7a/0"}),
    "reverse": lambda G: G.reverse(),
    "relabel": nx.convert_node_labels_to_integers,
    "to_undirected": lambda G: G.to_undirected(),
    "to_graph": nl.to_graph,
    "symmetrize": nl.symmetrize,
    "dichotomize": lambda G: nl.dichotomize(G, 3),
    "resolve_unknown": lambda G: nl.resolve_unknown(G, "drop"),
    "compose": lambda G: nl.compose(G, G),
    "compose matrices": lambda G: nl.compose(nl.to_matrix(G), G),
    "to_matrix": nl.to_matrix,
    "transposed matrix": lambda G: nl.to_matrix(G).T / 2,
    "split and union": lambda G: nx.union_all(nl.split_network(G).values()),
    "simulate_alaam": lambda G: nl.simulate_alaam(G, [0, 0, 0, 0], seed=1),
}


@pytest.mark.parametrize("operation", PRESERVING_OPERATIONS)
def test_declaration_is_preserved(operation):
    G = PRESERVING_OPERATIONS[operation](make_declared_union(directed=True, valued=True))
    assert list(nl.split_network(G)) == list(CLASSES)


def test_projection_preserves_declaration():
    G = nx.disjoint_union(nl.datasets.old_south(), nl.datasets.old_south())
    nx.set_node_attributes(G, {node: node // 32 for node in G}, "town")
    assert nl.describe(nl.project(nl.to_graph(G, within="town")))["actors"].tolist() == [18, 18]


def test_stored_fit_preserves_declaration(tmp_path):
    path = tmp_path / "fit.pickle"
    path.write_bytes(pickle.dumps(nl.influence_model(make_declared_union(), "size", "kind")))
    assert list(nl.split_network(nl.load(path).simulate(seed=1))) == list(CLASSES)


def test_renamed_matrix_holds_no_original_name():
    matrix = nl.to_matrix(make_declared_union())
    numbers = range(len(matrix))
    assert b"7a/0" not in pickle.dumps(matrix.set_axis(numbers).set_axis(numbers, axis=1))


def test_block_of_a_matrix_is_one_network():
    matrix = nl.to_matrix(make_declared_union())
    members = [actor for actor in matrix if actor.startswith("7a")]
    assert nl.describe(matrix.loc[members, members]).actors == 9


def test_reordered_matrix_does_not_get_the_groups_of_other_rows():
    matrix = nl.to_matrix(make_declared_union()).sort_index()
    assert nl.describe(matrix).attributes == ()


def test_declaration_is_not_listed_as_an_attribute():
    G = make_declared_union()
    assert list(nl.actor_table(G)) == ["class", "kind", "size"]
    assert nl.describe(G, within=False).attributes == ("class", "kind", "size")
    with pytest.raises(nl.NetlabError, match="no attribute"):
        nl.dyads(G, attributes=["netlab_within"])


def test_declaration_is_not_in_tooltips():
    tooltip = nl.explore.network(make_declared_union()).scene.to_json()["tooltips"][0]
    assert "class: " in tooltip
    assert "netlab" not in tooltip


def test_subgraph_of_one_group_is_one_network():
    G = make_declared_union()
    members = [actor for actor in G if actor.startswith("7c")]
    assert nl.modularity(G.subgraph(members), "kind") == pytest.approx(
        nl.modularity(make_union().subgraph(members), "kind")
    )


def test_declaring_one_network_replaces_the_groups():
    G = nl.to_graph(make_declared_union(), within=False)
    assert nl.modularity(G, "kind") == nl.modularity(make_union(), "kind")


def test_declaration_removes_unknown_pairs_between_groups():
    G = nl.to_graph(make_union_with_nonrespondent(), within="class")
    assert nl.to_matrix(G).isna().sum().sum() == 8


def test_declaration_on_later_actors_applies_to_the_whole_union():
    G = nx.Graph([("x", "y")])
    nx.set_node_attributes(G, "8a", "class")
    assert set(nl.split_network(nx.union(G, make_declared_union()))) == {"8a", *CLASSES}


def test_actor_without_the_declared_attribute_is_named():
    G = make_declared_union()
    G.add_node("newcomer")
    with pytest.raises(nl.NetlabError, match="'class', but it is missing for 'newcomer'"):
        nl.describe(G)


def test_removed_attribute_raises_until_the_declaration_is_replaced():
    G = make_declared_union()
    for data in G.nodes.values():
        del data["class"]
    with pytest.raises(nl.NetlabError, match="no actor has it.*nl.to_graph"):
        nl.centrality(G)
    assert nl.centrality(nl.to_graph(G, within=False)).equals(
        nl.centrality(nl.to_graph(make_union()))
    )


def test_union_of_different_declarations_is_ambiguous():
    village = nx.Graph([("x", "y")])
    nx.set_node_attributes(village, 1, "village")
    G = nx.union(make_declared_union(), nl.to_graph(village, within="village"))
    with pytest.raises(nl.AmbiguousInputError, match="'class', 'village'"):
        nl.split_network(G)


def test_tie_added_between_declared_groups_is_named():
    G = make_declared_union(directed=True)
    G.add_edge("7a/0", "7b/0")
    with pytest.raises(nl.NetlabError, match="from '7a/0' to '7b/0' joins two groups"):
        nl.dyads(G)


def test_to_graph_rejects_an_attribute_whose_groups_are_tied():
    with pytest.raises(nl.NetlabError, match="joins two groups"):
        nl.to_graph(make_union(), within="kind")
