"""Expansion of formulas into terms, and the errors for invalid formulas."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import parse_weighted_graph, relabel_and_shuffle
from pytest import approx

import netlab as nl

SAMPSON = nl.datasets.sampson()
TOY = nl.datasets.toy_selection()
MODELS = [nl.dyad_logit, nl.p2, nl.ame, nl.latent_space, nl.cross_nested_poisson]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("edges + mutaul", "Did you mean mutual"),
        ("edges + Triangle", "Did you mean triangle"),
        ("edges + nodemach('group')", "Did you mean nodematch"),
        ("edges + nodematch('colour')", "no attribute 'colour'"),
        ("edges + nodematch", r"nodematch\(attr, diff, keep, levels\)"),
        ("edges + nodecov('group')", "'Turks' for 'John Bosco'"),
        ("edges + edgecov('fall')", "covariates="),
        ("edges + triangle", "nl.ergm"),
        ("edges + mutual", "nl.p2"),
        ("edges + offset(nodematch('group'))", "nl.ergm"),
        ("edges + kstar(2)", "istar or ostar"),
        ("edges + edges", "duplicate terms: 'edges'"),
        ("nodematch('group')", "intercept"),
        ("edges +", "Cannot parse formula"),
        ("edges - mutual", "not a term"),
        ("__import__('os').getcwd()", "not a term"),
        ("edges + nodecov(print(1))", "argument .* got 'print"),
        ("edges" + " + edges" * 1000, "limited"),
    ],
)
def test_invalid_formula_error_names_cause(formula, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.dyad_logit(SAMPSON, formula)


@pytest.mark.parametrize("model", MODELS)
def test_collinear_term_raises(model):
    with pytest.raises(
        nl.NetlabError, match="nodeicov.attr1 .*collinear with 'diff.t-h.attr1', 'nodeocov.attr1'"
    ):
        model(TOY, "edges + diff('attr1') + nodeocov('attr1') + nodeicov('attr1')")


@pytest.mark.parametrize("model", MODELS)
def test_separating_term_raises(model):
    G = nx.DiGraph([(1, 2), (2, 3), (2, 1), (4, 5), (5, 6), (6, 5), (3, 1)])
    with pytest.raises(nl.NetlabError, match="nodematch.side has no finite estimate"):
        model(
            G, "edges + nodematch('side')", covariates={"side": {actor: actor > 3 for actor in G}}
        )


@pytest.mark.parametrize("model", MODELS)
def test_missing_covariate_value_raises(model):
    with pytest.raises(nl.NetlabError, match="'sex' is missing for 'c'"):
        model(
            parse_weighted_graph("ab bc cd", nx.DiGraph),
            "edges + nodematch('sex')",
            covariates={"sex": {"a": 1, "b": 1, "d": 2}},
        )


@pytest.mark.parametrize("model", MODELS)
def test_empty_network_raises(model):
    with pytest.raises(nl.NetlabError, match="edges has no finite estimate"):
        model(nx.empty_graph(5, nx.DiGraph), "edges")


def test_estimates_are_invariant_to_relabelling_and_covariate_scale():
    previous_wave = nl.datasets.sampson(wave=2)
    formula = "edges + edgecov('was') + nodeicov('x')"
    x = pd.Series(range(18), list(SAMPSON))
    fit = nl.dyad_logit(SAMPSON, formula, covariates={"was": previous_wave, "x": x})
    H, name_map = relabel_and_shuffle(SAMPSON)
    covariates = {"was": nx.relabel_nodes(previous_wave, name_map), "x": x.rename(name_map) * 1e6}
    relabelled_fit = nl.dyad_logit(H, formula, covariates=covariates)
    assert np.array(relabelled_fit.coefficients["estimate"] * [1, 1, 1e6]) == approx(
        fit.coefficients["estimate"].array
    )


def test_compare_fits_reports_aic_only_for_identical_outcomes():
    G = nl.datasets.teachers()
    reordered = nl.to_matrix(G).iloc[::-1, ::-1]
    binary_fit = nl.dyad_logit(G, "edges")
    count_fit = nl.cross_nested_poisson(G, "edges")
    assert "AIC" in nl.compare_fits(binary_fit, nl.dyad_logit(reordered, "edges")).index
    assert "AIC" not in nl.compare_fits(binary_fit, count_fit).index
    same_density_fits = [
        nl.dyad_logit(nx.gnm_random_graph(20, 50, seed=seed), "edges") for seed in (1, 2)
    ]
    assert "AIC" not in nl.compare_fits(same_density_fits).index
    panels = [nl.simulate_panel(50, seed=seed)[0] for seed in (1, 2)]
    assert (
        "AIC"
        not in nl.compare_fits([nl.influence_model(G, "before", "after") for G in panels]).index
    )


@pytest.mark.parametrize(
    ("term", "expected"),
    [  # From summary() in R's ergm 4.12.
        ("nodematch('group', diff=TRUE, levels=c(1,3))", {"Loyal": 11, "Turks": 20}),
        ("nodematch('group', levels=-1)", {"group": 27}),
        ("nodefactor('group', levels=-2)", {"Loyal": 33, "Turks": 47, "Waverers": 14}),
        ("nodeifactor('group', levels=c('Turks','Loyal'))", {"Turks": 26, "Loyal": 18}),
        ("nodeofactor('group', levels=-c(1,2))", {"Turks": 21, "Waverers": 10}),
        ("nodemix('group', levels2=2:3)", {"Outcasts.Loyal": 0, "Turks.Loyal": 0}),
        ("nodefactor('group', 2)", {"Loyal": 33, "Turks": 47, "Waverers": 14}),
        ("nodefactor('group', 0)", {"Loyal": 33, "Outcasts": 18, "Turks": 47, "Waverers": 14}),
        ("nodefactor('group', base=c(1,3))", {"Outcasts": 18, "Waverers": 14}),
        ("nodefactor('group', 2, 3)", {"Turks": 47}),
        ("nodefactor('group', levels=3:1)", {"Turks": 47, "Outcasts": 18, "Loyal": 33}),
        ("nodeofactor('group', 2)", {"Loyal": 15, "Turks": 21, "Waverers": 10}),
        ("nodeifactor('group', 3)", {"Loyal": 18, "Outcasts": 8, "Waverers": 4}),
        ("nodematch('group', TRUE, c(3,1))", {"Turks": 20, "Loyal": 11}),
        ("nodematch('group', keep=2:3)", {"group": 26}),
        ("nodematch('group', TRUE, 2, 3)", {"Turks": 20}),
        ("nodemix('third', 2)", {"FALSE.FALSE": 26, "FALSE.TRUE": 11, "TRUE.TRUE": 5}),
        ("nodemix('third', 0)", {"TRUE.FALSE": 14, "FALSE.TRUE": 11, "TRUE.TRUE": 5}),
        ("nodemix('third', 2, levels2=3)", {"FALSE.TRUE": 11}),
        ("istar(3:2)", {"istar3": 84, "istar2": 86}),
        ("edges # the intercept\n + mutual", {"edges": 56, "mutual": 15}),
    ],
)
def test_term_arguments_match_statnet(term, expected):
    third = {monk: index % 3 == 0 for index, monk in enumerate(SAMPSON)}
    statistics = nl.ergm_statistics(SAMPSON, term, covariates={"third": third})
    assert statistics.tolist() == list(expected.values())
    assert all(map(str.endswith, statistics.index, expected, strict=True))


@pytest.mark.parametrize(
    "term",
    [
        "nodefactor('group', -1)",
        "nodematch('group', TRUE, -1)",
        "nodematch('group', 'Turks')",
        "nodemix('group', 1, 2)",
        "nodemix('group', levels=2:3)",
        "absdiff('cloisterville', -1)",
        "idegree(2, 'group')",
        "transitiveties('group')",
        "esp(1, 'UTP')",
        "istar(-1:2)",
        "gwesp(log(0))",
        "gwesp(1/0)",
        "gwesp('a' * 3)",
        "offset(edges, 1)",
        "offset(edges):mutual",
        "istar(2, 'group')",
        "gwesp(0.5, FALSE)",
        "gwidegree(0.5, TRUE, 'group')",
    ],
)
def test_unsupported_term_arguments_raise(term):
    with pytest.raises(nl.NetlabError):
        nl.ergm_statistics(SAMPSON, term)


@pytest.mark.parametrize(
    "name",
    [
        *["nodecovrange", "gwb1degree", "transitive", "absdiffcat", "gwsp", "nodecovrang", "star"],
        *["gwespBB", "nodemismatch", "intransitiveties", "mindegree", "nodeimatch", "inodecov"],
    ],
)
def test_unknown_term_error_suggests_no_different_term(name):
    with pytest.raises(nl.NetlabError, match="The terms are") as error:
        nl.ergm_statistics(SAMPSON, name)
    assert "Did you mean" not in str(error.value)
