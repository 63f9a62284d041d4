"""Files written by earlier releases (formats 1 and 2) read as the networks that were written."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from io_helpers import (
    NETWORK_SUFFIXES,
    assert_same_ties,
)

import netlab as nl

STORED_DIRECTORY = Path(__file__).parent / "stored"


def make_directed_network():
    G = nx.DiGraph()
    G.add_nodes_from(["Søren", "007", "=x", "Al Li", "Zoë"])
    G.add_weighted_edges_from([("Søren", "007", 2.5), ("007", "=x", -1), ("Al Li", "Søren", 3)])
    return G


def make_attribute_network(suffix):
    G = make_directed_network()
    nx.set_node_attributes(G, {"Søren": 31, "007": 44, "=x": 27, "Al Li": 58}, "age")
    nx.set_node_attributes(G, {"Søren": 0.25, "007": -1.5, "Zoë": 2.75}, "score")
    if suffix != ".paj":
        nx.set_node_attributes(G, {"Søren": "north", "007": "=south", "Zoë": "øst"}, "region")
    if suffix == ".graphml":
        G.edges["Søren", "007"].update(since=1990, context="work")
    return G


def make_unknown_pairs_network():
    values = [[0, 1, 0, 2], [1, 0, np.nan, 0], [0, 1, 0, 0], [np.nan, np.nan, np.nan, 0]]
    return nl.to_graph(pd.DataFrame(values, list("abcd"), list("abcd")))


def make_two_mode_network():
    G = nx.Graph()
    G.add_nodes_from(["a", "b", "c"], bipartite=0)
    G.add_nodes_from(["E1", "E2"], bipartite=1)
    G.add_edges_from([("a", "E1"), ("b", "E1"), ("b", "E2")])
    return G


def make_relations():
    advice = make_directed_network()
    lunch = nx.Graph([("Zoë", "007"), ("007", "Søren")])
    lunch.add_nodes_from(advice)
    return {"advice": advice, "has lunch": lunch}


NETWORKS = {
    **{f"format_2_ties{suffix}": make_directed_network() for suffix in NETWORK_SUFFIXES},
    **{
        f"format_2_attributes{suffix}": make_attribute_network(suffix)
        for suffix in (".xlsx", ".paj", ".graphml")
    },
    **{
        f"format_2_unknown_pairs{suffix}": make_unknown_pairs_network()
        for suffix in (".csv", ".tsv", ".xlsx", ".dl")
    },
    **{
        f"format_2_two_modes{suffix}": make_two_mode_network()
        for suffix in (".xlsx", ".dl", ".net", ".paj", ".graphml")
    },
}


def get_user_attributes(G):
    return {
        actor: {name: value for name, value in data.items() if not name.startswith("netlab_")}
        for actor, data in G.nodes(data=True)
    }


@pytest.mark.parametrize("name", NETWORKS)
def test_format_2_file_preserves_ties(name):
    assert_same_ties(nl.read(STORED_DIRECTORY / name), NETWORKS[name])


@pytest.mark.parametrize("name", NETWORKS)
def test_format_2_file_preserves_actor_attributes(name):
    assert get_user_attributes(nl.read(STORED_DIRECTORY / name)) == get_user_attributes(
        NETWORKS[name]
    )


def test_format_2_graphml_preserves_tie_attributes():
    G = nl.read(STORED_DIRECTORY / "format_2_attributes.graphml")
    assert G.edges["Søren", "007"] == {"weight": 2.5, "since": 1990, "context": "work"}


@pytest.mark.parametrize("suffix", NETWORK_SUFFIXES)
def test_format_2_file_preserves_relations(suffix):
    actual = nl.read_relations(STORED_DIRECTORY / f"format_2_relations{suffix}")
    expected = make_relations()
    assert list(actual) == list(expected)
    for name, G in expected.items():
        assert_same_ties(actual[name], G)


@pytest.mark.parametrize("suffix", NETWORK_SUFFIXES)
def test_format_1_file_preserves_ties(suffix):
    expected = nx.DiGraph([("Søren", "007", {"weight": 2.5}), ("007", "=x", {"weight": -1})])
    expected.add_node("Zoë")
    assert_same_ties(nl.read(STORED_DIRECTORY / f"first{suffix}"), expected)
