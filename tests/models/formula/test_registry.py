"""Every registered term's change statistic is the difference of its statistic."""

import pickle

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import netlab as nl
from netlab.models.ergm.change_statistics import compute_complete_statistics
from netlab.models.ergm.model import build_ergm_data
from netlab.models.formula.registry import ANY, DIRECTED, TERMS, ChangeSpec, Term, register_term
from netlab.models.formula.statistic_kinds import KIND_DEFINITIONS, PARTNER_TYPES, StatisticKind
from netlab.models.formula.term_builder import build_terms, get_change_specs
from netlab.network.validation import as_network

CASES = [
    (definition.example, directed)
    for definition in TERMS.values()
    for directed in (False, True)
    if definition.network_type == ANY or directed == (definition.network_type == DIRECTED)
] + [
    (f"{name}(0.6, type='{partner_type}')", True)
    for name in ("gwesp", "gwdsp", "gwnsp")
    for partner_type in PARTNER_TYPES
]


@pytest.mark.parametrize(("formula", "directed"), CASES)
def test_change_statistic_equals_difference_of_statistic(formula, directed):
    G = nx.gnp_random_graph(8, 0.45, seed=3, directed=directed)
    G.add_node(8)
    for actor, attributes in G.nodes(data=True):
        attributes.update(group="abc"[actor % 3], age=actor**2 / 7)
    network = as_network(G, "test")
    terms = build_terms(G, network, formula, {"before": nx.path_graph(9)}, "test")
    data = build_ergm_data(network, get_change_specs(terms))
    y = network.to_dense()

    def compute_statistics(matrix):
        return np.array([term.compute_statistic(matrix) for term in terms])

    assert data.statistics == approx(compute_statistics(y))
    assert compute_complete_statistics(data.chain.table, np.array([9])) == approx(
        compute_statistics(1 - np.eye(9))
    )
    changes = data.chain.compute_changes(data.variables)
    assert changes.any()
    for (i, j), change in zip(data.variables, changes, strict=True):
        cells = ([i], [j]) if directed else ([i, j], [j, i])
        with_tie = y.copy()
        without_tie = y.copy()
        with_tie[cells] = 1
        without_tie[cells] = 0
        assert change == approx(compute_statistics(with_tie) - compute_statistics(without_tie))


def test_invalid_term_definition_raises_type_error():
    for define_term in (
        lambda: Term("stars", np.sum),
        lambda: Term("stars", None, ChangeSpec("degree")),
        lambda: Term("stars", np.sum, ChangeSpec("unknown_kind")),
        lambda: Term("stars", np.sum, ChangeSpec("esp/XYZ")),
        lambda: register_term("sometimes", "stars(2)"),
    ):
        with pytest.raises(TypeError):
            define_term()


def test_ergm_docstring_lists_every_term():
    assert all(f"- {definition.example}: The " in nl.ergm.__doc__ for definition in TERMS.values())


def test_every_statistic_kind_has_definition():
    assert set(KIND_DEFINITIONS) == set(StatisticKind)


def test_change_spec_pickles_kind_as_plain_string():
    assert b"StatisticKind" not in pickle.dumps(ChangeSpec(StatisticKind.ESP))
