"""Statistics against R's ergm, and change statistics against differences of statistics."""

import json
from pathlib import Path

import ergm_cases
import networkx as nx
import pandas as pd
import pytest
from ergm_cases import make_covariates
from graphs import make_random_graph, relabel_and_shuffle
from pytest import approx

import netlab as nl

R_RESULTS = json.loads((Path(__file__).parent / "ergm_numbers.json").read_text())
SAMPSON = nl.datasets.sampson()
R_TERM_RESULTS = json.loads((Path(__file__).parents[1] / "r_numbers.json").read_text())


@pytest.mark.parametrize(
    ("network_type", "G"), [("directed", SAMPSON), ("undirected", nl.datasets.kapferer())]
)
def test_term_labels_and_values_match_r(network_type, G):
    actual = nl.ergm_statistics(
        G, R_TERM_RESULTS[network_type]["formula"], covariates=make_covariates(G)
    )
    assert list(actual.index) == list(R_TERM_RESULTS[network_type]["statistics"])
    assert actual.to_dict() == approx(R_TERM_RESULTS[network_type]["statistics"])


@pytest.mark.parametrize(
    ("network_type", "G"), [("directed", SAMPSON), ("undirected", nl.datasets.kapferer())]
)
def test_statistics_are_invariant_to_actor_names_and_order(network_type, G):
    expected = nl.ergm_statistics(
        G, R_TERM_RESULTS[network_type]["formula"], covariates=make_covariates(G)
    )
    H, name_map = relabel_and_shuffle(G)
    renamed = {
        name: pd.Series(values).rename(name_map) for name, values in make_covariates(G).items()
    }
    assert nl.ergm_statistics(
        H, R_TERM_RESULTS[network_type]["formula"], covariates=renamed
    ).to_dict() == approx(expected.to_dict())


@pytest.mark.parametrize("name", ergm_cases.STATISTICS)
def test_aliases_and_partner_types_match_r(name):
    actual = nl.ergm_statistics(ergm_cases.load_network(name), ergm_cases.STATISTICS[name])
    expected = R_RESULTS["statistics"][name]
    assert list(actual.index) == [label.replace("180559945", "") for label in expected]
    assert actual.tolist() == approx(list(expected.values()))


@pytest.mark.parametrize("actor_count", [7, 70, 270])  # Bitsets of 1, 2 and 5 words.
@pytest.mark.parametrize("network_type", ["directed", "undirected"])
def test_change_statistics_equal_differences_of_statistics(network_type, actor_count):
    G = make_random_graph(
        actor_count, actor_count, 1.5 / actor_count**0.7, directed=network_type == "directed"
    )
    formula = R_TERM_RESULTS[network_type]["formula"] + " + mutual:nodecov('x')" * (
        network_type == "directed"
    )
    changes = nl.change_statistics(G, formula, covariates=make_covariates(G))
    statistics = nl.ergm_statistics(G, formula, covariates=make_covariates(G))
    for dyad, row in changes.groupby("tie").sample(6, random_state=1).iterrows():
        H = G.copy()
        (H.remove_edge if row["tie"] else H.add_edge)(*dyad)
        difference = nl.ergm_statistics(H, formula, covariates=make_covariates(G)) - statistics
        assert (row.iloc[1:] * (1 - 2 * row["tie"])).tolist() == approx(
            difference.tolist(), abs=1e-7
        )


def test_shared_partner_changes_are_correct_with_multiword_bitsets():
    G = nx.gnp_random_graph(70, 0.25, seed=1, directed=True)
    formula = " + ".join(
        ergm_cases.make_shared_partner_formula(f", type='{partner_type}'")
        for partner_type in ergm_cases.PARTNER_TYPES
    )
    changes = nl.change_statistics(G, formula)
    statistics = nl.ergm_statistics(G, formula)
    for dyad, row in changes.groupby("tie").sample(8, random_state=1).iterrows():
        H = G.copy()
        (H.remove_edge if row["tie"] else H.add_edge)(*dyad)
        difference = (nl.ergm_statistics(H, formula) - statistics) * (1 - 2 * row["tie"])
        assert row.iloc[1:].tolist() == approx(difference.tolist(), abs=1e-7)
