"""Tables of fits and other results, as reported in a paper."""

import dataclasses

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import netlab as nl

FLORENTINE = nl.datasets.florentine("marriage")


def test_fit_information_criteria_match_closed_form():
    fit = nl.dyad_logit(FLORENTINE, "edges", standard_errors="independent")
    deviance = -2 * (20 * np.log(20 / 120) + 100 * np.log(100 / 120))
    assert (fit.observations, fit.aic, fit.bic) == approx(
        (120, deviance + 2, deviance + np.log(120))
    )


def test_fit_repr_shows_tests_and_information_criteria():
    fit = nl.dyad_logit(FLORENTINE, "edges", standard_errors="independent")
    heading, columns, row, *notes = repr(fit).splitlines()
    assert heading.endswith("(undirected)")
    assert columns.split()[-2:] == ["z", "p_value"] and row.split()[-2:] == ["-6.57", "<0.001"]
    assert "Log-likelihood -54.07, AIC 110.13, BIC 112.92." in notes


def test_fit_repr_names_directed_network():
    assert "(directed)" in repr(nl.dyad_logit(nl.datasets.sampson(), "edges"))


def test_observation_count_excludes_missing_dyads():
    y = nl.to_matrix(nl.datasets.sampson()).astype(float)
    y.iloc[0, 1:] = np.nan
    assert nl.dyad_logit(y, "edges").observations == 17 * 17


@pytest.fixture(scope="module")
def fits():
    return [
        nl.dyad_logit(FLORENTINE, formula, standard_errors="independent")
        for formula in ("edges", "edges + nodecov('wealth')")
    ]


def test_compare_fits_formats_regression_table(fits):
    table = nl.compare_fits(fits, labels={"nodecov.wealth": "Wealth"}, stars=True)
    assert table.iloc[:6].T.to_dict("list") == {
        "edges": ["-1.61*** (0.24)", "-2.59*** (0.54)"],
        "Wealth": ["", "0.0105* (0.0047)"],
        "N": ["120", "120"],
        "log-likelihood": ["-54.07", "-51.55"],
        "AIC": ["110.13", "107.11"],
        "BIC": ["112.92", "112.68"],
    }
    assert table.index[-1].startswith("* p < 0.05")


def test_compare_fits_rounds_to_digits(fits):
    assert nl.compare_fits(fits, digits=1).loc["edges"].tolist() == ["-1.6 (0.2)", "-2.6 (0.5)"]


def test_compare_fits_with_unknown_label_raises(fits):
    with pytest.raises(nl.NetlabError, match="`labels`.*got 'wealth'"):
        nl.compare_fits(fits, labels={"wealth": "Wealth"})


def test_compare_fits_uses_one_precision_per_row():
    fits = [nl.dyad_logit(G, "edges") for G in (FLORENTINE, nx.gnp_random_graph(90, 0.3, seed=1))]
    cells = nl.compare_fits(fits).loc["edges"]
    assert {len(cell.split()[0].split(".")[1]) for cell in cells} == {3}


def test_to_frame_is_not_truncated():
    G = nx.path_graph(30)
    assert nl.components(G).to_frame()["group"].tolist() == [0] * 30
    assert nl.cliques(G, min_size=2).to_frame().shape == (30, 29)
    tree = nl.Dendrogram(tuple("abc"), [[0, 2, 1.5, 2], [1, 3, 4, 3]], "Test")
    assert tree.to_frame().to_numpy().tolist() == [["a", "c", 1.5, 2], ["b", "merge 1", 4, 3]]
    assert nl.describe(G).to_frame()["ties"].item() == 29


def test_significance_legend_requires_p_values():
    fit = nl.dyad_logit(nl.datasets.toy_selection(), "edges")
    bayesian = dataclasses.replace(fit, coefficients=fit.coefficients.drop(columns="p_value"))
    assert nl.compare_fits(fit, bayesian, stars=True).index[-1].startswith("* p <")
    assert nl.compare_fits(bayesian, stars=True).index[-1] == "scale"
