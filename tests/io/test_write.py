"""`write`: round trips, and errors for what a format cannot store."""

import ast
import random
import re

import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from io_helpers import (
    NETWORK_SUFFIXES,
    assert_same_ties,
)

import netlab as nl

EDGE_CASE_NAMES = [
    "007",
    "none",
    "-1",
    "7",
    "NA",
    "Søren",
    "Li, Jo",
    "O'Neil",
    "=1+1",
    "'-x",
    "*a",
    "data:",
    "a;b",
    "李",
    "%",
    "1e3",
]


@pytest.mark.parametrize("suffix", NETWORK_SUFFIXES)
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.filterwarnings("ignore:.*read unchanged")
def test_random_network_round_trips(tmp_path, suffix, seed):
    rng = random.Random(seed)
    G = nx.DiGraph() if seed % 2 else nx.Graph()
    names = rng.sample(EDGE_CASE_NAMES, rng.randrange(3, 12))
    G.add_nodes_from(names)
    values = [1] if seed % 3 else [1.234, -2, 1e-9, 1200, 0.1]
    G.add_weighted_edges_from((*rng.choices(names, k=2), rng.choice(values)) for _ in range(seed))
    G.add_weighted_edges_from([(*names[:2], 1)])
    G.remove_edges_from([names[1::-1]] * G.is_directed())
    nl.write(G, tmp_path / f"a{suffix}")
    assert_same_ties(nl.read(tmp_path / f"a{suffix}"), G)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".dl"])
def test_missing_dyads_round_trip(tmp_path, suffix):
    G = nl.to_graph(pd.DataFrame([[0, 1, 0], [1, 0, 0], [np.nan, np.nan, 0]], [*"abc"], [*"abc"]))
    nl.write(G, tmp_path / f"a{suffix}")
    assert_same_ties(nl.read(tmp_path / f"a{suffix}"), G)


@pytest.mark.parametrize("suffix", [".xlsx", ".graphml", ".paj"])
def test_actor_attributes_round_trip(tmp_path, suffix):
    G = nl.datasets.florentine()
    nl.write(G, tmp_path / f"a{suffix}")
    assert dict(nl.read(tmp_path / f"a{suffix}").nodes(data=True)) == dict(G.nodes(data=True))


@pytest.mark.parametrize("suffix", [".xlsx", ".graphml", ".net", ".dl"])
def test_modes_round_trip(tmp_path, suffix):
    nl.write(nl.datasets.old_south(), tmp_path / f"a{suffix}")
    assert nl.describe(nl.read(tmp_path / f"a{suffix}")).modes == (18, 14)


@pytest.mark.parametrize(
    ("G", "suffix", "feature"),
    [
        (nl.datasets.florentine(), ".csv", "attributes"),
        (nx.Graph([("a", "b", {"since": 1990})]), ".net", "tie attributes"),
        (np.array([[0, 1], [np.nan, 0]]), ".graphml", "unknown pairs"),
        (nx.DiGraph(["ab", "ba"]), ".dl", "direction"),
    ],
)
def test_lossy_write_requires_the_without_option(tmp_path, G, suffix, feature):
    path = tmp_path / f"a{suffix}"
    path.write_text("old")
    with pytest.raises(nl.NetlabError, match=feature):
        nl.write(G, path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
    nl.write(G, path, without=[feature])
    assert len(nl.read(path)) == len(G)


def test_invalid_names_or_paths_create_no_file(tmp_path):
    for G, name, message in [
        (nx.Graph([(1, "1")]), "a.csv", "both written"),
        (nx.Graph([("a  b", "c")]), "a.csv", "change the names"),
        (nx.Graph(["ab"]), "a.pdf", "suffix"),
        (nx.Graph(["ab"]), "nowhere/a.csv", "Cannot write"),
    ]:
        with pytest.raises(nl.NetlabError, match=message):
            nl.write(G, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_formula_text_is_escaped(tmp_path):
    G = nx.Graph([("=1+1", "@x")])
    nl.write(G, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'=1+1,'@x,Undirected"
    G.nodes["@x"]["=note"] = "=2+2"
    nl.write(G, tmp_path / "a.xlsx")
    cells = [
        cell
        for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")
        for row in sheet
        for cell in row
    ]
    assert all(cell.data_type != "f" for cell in cells)


def make_relations():
    """A directed and valued relation, an undirected one, and one without ties."""
    relations = {"asks, often": nx.DiGraph(), "=eats": nx.Graph([("Zoë", "b")]), "none": nx.Graph()}
    relations["asks, often"].add_weighted_edges_from([("b", "Zoë", 2.5), ("b", "c", 1)])
    for G in relations.values():
        G.add_nodes_from(["c", "Zoë", "b", "Al Li"])
    return relations


@pytest.mark.parametrize("suffix", NETWORK_SUFFIXES)
def test_multiple_relations_round_trip(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    nl.write(make_relations(), path)
    actual = nl.read_relations(path)
    assert list(actual) == list(make_relations())
    for name, G in make_relations().items():
        assert_same_ties(actual[name], G)
    nl.write({"only": make_relations()["=eats"]}, path)
    assert list(nl.read_relations(path)) == ["only"]


def test_networkx_and_igraph_read_every_graphml_relation(tmp_path):
    path = tmp_path / "a.graphml"
    nl.write(make_relations(), path)
    expected = ["=eats", "=eats", "asks, often", "asks, often"]
    assert sorted(name for *_, name in nx.read_graphml(path).edges(data="relation")) == expected
    assert sorted(igraph.Graph.Read_GraphML(str(path)).es["relation"]) == expected


def test_inconsistent_relations_are_rejected(tmp_path):
    older = nx.Graph(["ab"])
    older.nodes["a"]["age"] = 10
    younger = nx.Graph(["ab"])
    younger.nodes["a"]["age"] = 9
    for relations, message in [
        ({"x": older, "y": nx.Graph(["ac"])}, "'b', 'c' are not in all"),
        ({"x": older, "y": younger}, "different 'age'"),
        ({}, "at least one network"),
    ]:
        with pytest.raises(nl.NetlabError, match=message):
            nl.write(relations, tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", NETWORK_SUFFIXES)
def test_validation_only_warns_for_written_files(tmp_path, suffix):
    G = nx.DiGraph((f"a{i}", "99") for i in range(20))
    G.add_weighted_edges_from([("a1", "a2; a3", -99), ("a1", "Total", 1), ("A1", "a1.", 1)])
    path = tmp_path / f"a{suffix}"
    nl.write(G, path)
    with pytest.warns(UserWarning, match="read unchanged"):
        assert_same_ties(nl.read(path), G)


@pytest.mark.parametrize(
    ("suffix", "reader"),
    [
        (".net", nx.read_pajek), (".paj", nx.read_pajek), (".graphml", nx.read_graphml),
        (".net", igraph.Graph.Read_Pajek), (".dl", igraph.Graph.Read_DL),
        (".graphml", igraph.Graph.Read_GraphML),
    ],
)  # fmt: skip
def test_networkx_and_igraph_read_written_files(tmp_path, suffix, reader):
    G = nx.DiGraph([("Søren", "007", {"weight": 2.5}), ("007", "x", {"weight": -1})])
    G.add_node("Zoë")
    nl.write(G, tmp_path / f"a{suffix}")
    actual = reader(str(tmp_path / f"a{suffix}"))
    if isinstance(actual, igraph.Graph):
        actual = actual.to_networkx(vertex_attr_hashable="id" if suffix == ".graphml" else "name")
    assert_same_ties(actual, G)


def test_networkx_reads_written_undirected_pajek(tmp_path):
    nl.write(G := nl.datasets.kapferer(), tmp_path / "a.net")
    assert_same_ties(nx.Graph(nx.read_pajek(tmp_path / "a.net")), G)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".graphml"])
def test_name_with_an_invalid_character_is_a_netlab_error(tmp_path, suffix):
    with pytest.raises(nl.NetlabError, match="nothing was written"):
        nl.write(nx.Graph([("a\udc80z", "b")]), tmp_path / f"ties{suffix}")


def test_id_spelling_mismatch_does_not_suggest_adding_actors(tmp_path):
    relations = {"fall": nx.Graph([("080", "a")]), "spring": nx.Graph([("80", "a")])}
    with pytest.raises(nl.NetlabError, match="'080'") as error:
        nl.write(relations, tmp_path / "ties.csv")
    assert "add_nodes_from" not in str(error.value)


def make_grouped_graph(labels=("7a", "7b"), unknown=False):
    """Return two directed paths of three actors, whose groups are declared."""
    actors = [f"{label}/{number}" for label in labels for number in range(3)]
    matrix = pd.DataFrame(np.kron(np.eye(2), np.eye(3, k=1)), actors, actors)
    if unknown:
        matrix.iloc[2, :2] = np.nan
    G = nl.to_graph(matrix)
    for actor, label in zip(actors, np.repeat(np.array(labels, object), 3), strict=True):
        G.nodes[actor].update({"class": label, "netlab_within": "class"})
    return G


def get_declared_groups(G):
    return {actor: str(data[data["netlab_within"]]) for actor, data in G.nodes(data=True)}


@pytest.mark.parametrize("suffix", [".xlsx", ".graphml"])
@pytest.mark.parametrize("labels", [("7a", "7b"), (1, 2), ("07", "7"), ("1", "2")])
def test_groups_round_trip(tmp_path, suffix, labels):
    G = make_grouped_graph(labels)
    nl.write(G, tmp_path / f"a{suffix}")
    actual = nl.read(tmp_path / f"a{suffix}")
    assert_same_ties(actual, G)
    assert get_declared_groups(actual) == get_declared_groups(G)


def test_groups_round_trip_with_unknown_pairs(tmp_path):
    G = make_grouped_graph(unknown=True)
    nl.write(G, tmp_path / "a.xlsx")
    actual = nl.read(tmp_path / "a.xlsx")
    assert_same_ties(actual, G)
    assert get_declared_groups(actual) == get_declared_groups(G)


@pytest.mark.parametrize("suffix", [".xlsx", ".graphml"])
def test_groups_round_trip_with_several_relations(tmp_path, suffix):
    G = make_grouped_graph()
    relations = {"asks": G, "meets": G.to_undirected()}
    nl.write(relations, tmp_path / f"a{suffix}")
    for name, actual in nl.read_relations(tmp_path / f"a{suffix}").items():
        assert_same_ties(actual, relations[name])
        assert get_declared_groups(actual) == get_declared_groups(G)


def test_groups_are_kept_without_other_attributes(tmp_path):
    G = make_grouped_graph()
    nx.set_node_attributes(G, 12, "age")
    nl.write(G, tmp_path / "a.graphml", without=["attributes"])
    assert nl.read(tmp_path / "a.graphml").nodes["7a/0"] == {
        "class": "7a",
        "netlab_within": "class",
    }


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".dl", ".net", ".paj"])
def test_format_without_groups_suggests_the_complete_without_option(tmp_path, suffix):
    G = make_grouped_graph()
    path = tmp_path / f"a{suffix}"
    with pytest.raises(nl.NetlabError, match=r"groups: \.xlsx") as error:
        nl.write(G, path)
    nl.write(G, path, without=ast.literal_eval(re.search(r"without=(.*)\.$", str(error.value))[1]))
    assert_same_ties(nl.read(path, directed=True), G)


def test_dropping_attributes_does_not_accept_the_loss_of_groups(tmp_path):
    with pytest.raises(nl.NetlabError, match="network's groups"):
        nl.write(make_grouped_graph(), tmp_path / "a.csv", without=["attributes"])


def test_graph_that_was_read_with_within_round_trips(tmp_path, file_factory):
    text = "class,id,friend1,friend2 / 7a,1,2,3 / 7a,2,1, / 7b,1,2,3 / 7b,2,3, / 7b,3,1,"
    G = nl.read(file_factory(text), within="class", sender="id", receiver=["friend1", "friend2"])
    nl.write(G, tmp_path / "a.xlsx")
    actual = nl.read(tmp_path / "a.xlsx")
    assert_same_ties(actual, G)
    assert nl.to_matrix(actual).isna().sum(axis=None) == 2
    assert list(nl.split_network(actual)) == ["7a", "7b"]


def test_declaration_of_one_network_is_no_loss(tmp_path):
    G = nl.to_graph(nx.path_graph("abc"), within=False)
    nl.write(G, tmp_path / "a.csv")
    assert_same_ties(nl.read(tmp_path / "a.csv"), G)
