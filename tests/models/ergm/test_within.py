"""ERGMs with common coefficients on several groups."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize
from scipy.special import logsumexp, softmax

import netlab as nl
from netlab.models.ergm.change_statistics import compute_complete_statistics
from netlab.models.ergm.model import build_ergm_data
from netlab.models.formula.term_builder import build_terms, get_change_specs
from netlab.network.cell_layout import as_declared_network
from tests.ergm_cases import (
    COMMON_TERMS,
    SampleSpace,
    make_shared_partner_formula,
    make_small_network,
)

HOUSEHOLD_FORMULA = "edges + absdiff('age') + kstar(2) + triangle"
# Each group's ties, size and unknown pairs, as `make_small_network` takes them.
UNDIRECTED_GROUPS = [("01 12 02 23", 5, ""), ("01 12 23", 4, ""), ("01 12 02", 3, ""), ("", 2, "")]
DIRECTED_GROUPS = [("01 10 12 20 31", 4, ""), ("01 12 21", 3, ""), ("01 10 23 02", 4, "")]
INCOMPLETE_GROUPS = [*DIRECTED_GROUPS, ("01 10 12 20", 4, "30 31 32"), ("01", 3, "20 21")]


def make_groups(definitions, directed):
    groups = []
    for ties, actor_count, missing_dyads in definitions:
        group = make_small_network(ties, actor_count, directed, missing_dyads)
        assert group.is_directed() == directed
        groups.append(group)
    return groups


def join_groups(groups):
    """Join `groups` and a group of one actor, with the actors interleaved. The groups are in `team`."""
    names = [(actor, team) for team, group in enumerate(groups) for actor in group]
    order = [*sorted(names), (0, len(groups))]
    matrix = np.zeros((len(order), len(order)))
    attributes = {len(order) - 1: {"team": len(groups), "x": 0, "g": "a"}}
    for team, group in enumerate(groups):
        indices = [order.index((actor, team)) for actor in group]
        matrix[np.ix_(indices, indices)] = nl.to_matrix(group)
        for index, actor in zip(indices, group, strict=True):
            data = group.nodes[actor]
            attributes[index] = {"team": team, "x": data["x"], "g": data.get("g", "a")}
    G = nl.to_graph(matrix)
    nx.set_node_attributes(G, attributes)
    return G


def make_random_groups(sizes, directed, density=0.4):
    groups = []
    for seed, size in enumerate(sizes):
        group = nx.gnp_random_graph(size, density, seed=seed, directed=directed)
        for actor, data in group.nodes(data=True):
            data.update(x=(actor + seed) ** 2 % 7, g="abc"[actor % 3])
        groups.append(group)
    return groups


def find_crossing_ties(G, attribute="team"):
    return [(i, j) for i, j in G.edges if G.nodes[i][attribute] != G.nodes[j][attribute]]


@pytest.fixture(scope="module")
def household_fit():
    return nl.ergm(nl.datasets.households(), HOUSEHOLD_FORMULA, seed=1)


@pytest.fixture(scope="module")
def teams():
    return join_groups(make_random_groups([7, 5, 9], True))


def test_dyad_independent_household_fit_matches_r():
    """The expected values are from R's glm on the 2,013 pairs inside households."""
    fit = nl.ergm(nl.datasets.households(), "edges + nodematch('gender') + absdiff('age')")
    assert fit.coefficients["estimate"].tolist() == approx([2.14549, -0.34293, 0.026959], abs=1e-5)
    assert fit.coefficients["std_error"].tolist() == approx([0.14439, 0.17439, 0.00615], abs=1e-4)
    assert fit.observations == 2_013


def test_dyad_dependent_household_fit_matches_r(household_fit):
    """The expected values are the mean of two seeds of ergm 4.12, with `blockdiag("household")`."""
    errors = np.array([0.227, 0.0079, 0.077, 0.196])
    table = household_fit.coefficients
    assert household_fit.converged
    assert (abs(table["estimate"] - [1.584, 0.0368, -1.330, 3.258]) < errors / 3).all()
    assert table["std_error"].tolist() == approx(errors, rel=0.2)


@pytest.mark.parametrize(
    ("definitions", "directed", "formula", "constraints"),
    [
        (UNDIRECTED_GROUPS, False, "edges + triangle", None),
        (UNDIRECTED_GROUPS, False, "edges + dsp(0)", None),
        (UNDIRECTED_GROUPS, False, "triangle", "edges"),
        (DIRECTED_GROUPS, True, "edges + mutual + absdiff('x')", "bd(maxout=2)"),
        (DIRECTED_GROUPS, True, "mutual + absdiff('x')", "odegrees"),
        (INCOMPLETE_GROUPS, True, "edges + mutual", None),
        (INCOMPLETE_GROUPS, True, "edges + mutual", "bd(maxout=2)"),
    ],
)
def test_estimates_and_likelihood_match_enumeration(definitions, directed, formula, constraints):
    groups = make_groups(definitions, directed)
    fit = nl.ergm(join_groups(groups), formula, constraints=constraints, within="team", seed=1)
    signed_statistics = []
    for group in groups:
        space = SampleSpace(group, formula)
        conditional = " + ".join(filter(None, [constraints, "observed"]))
        for sign, selection in [(1, conditional), (-1, constraints)]:
            signed_statistics.append(
                (sign, space.compute_statistics(space.select_networks(selection)))
            )

    def compute_loglik(theta):
        return sum(sign * logsumexp(rows @ theta) for sign, rows in signed_statistics)

    table = fit.coefficients
    zero = np.zeros(len(table))
    mle = optimize.minimize(lambda theta: -compute_loglik(theta), zero).x
    information = sum(
        -sign * np.atleast_2d(np.cov(rows.T, aweights=softmax(rows @ mle), ddof=0))
        for sign, rows in signed_statistics
    )
    reference_loglik = compute_loglik(zero) if constraints else 0
    assert (abs(table["estimate"] - mle) < 4 * table["mc_error"]).all()
    assert table["std_error"].tolist() == approx(
        np.linalg.inv(information).diagonal() ** 0.5, rel=0.2
    )
    assert fit.loglik == approx(compute_loglik(mle) - reference_loglik, abs=0.2)


@pytest.mark.parametrize("directed", [False, True])
def test_statistics_are_sums_over_groups(directed):
    """The group of 70 has a block of its own, and the others share one."""
    formula = f"{COMMON_TERMS} + nodemix('g') + nodefactor('g') + {make_shared_partner_formula()}"
    formula += " + mutual:nodecov('x') + diff('x') + nodeicov('x')" if directed else " + kstar(2)"
    groups = make_random_groups([6, 9, 70, 4], directed)
    G = nl.to_graph(join_groups(groups), within="team")
    expected = sum(nl.ergm_statistics(group, formula) for group in groups)
    network = as_declared_network(G, None, "ergm")
    terms = build_terms(G, network, formula, None, "ergm", allow_offsets=True)
    pd.testing.assert_series_equal(nl.ergm_statistics(G, formula), expected)
    assert build_ergm_data(network, get_change_specs(terms)).statistics == approx(expected.tolist())


def test_complete_statistics_are_those_of_complete_groups():
    formula = "edges + mutual + triangle + gwdsp(0.5) + gwesp(0.5) + istar(2) + isolates"
    G = nl.to_graph(join_groups(make_random_groups([4, 2, 6], True)), within="team")
    complete = nl.to_graph(
        nx.DiGraph(join_groups(make_random_groups([4, 2, 6], True, 1))), within="team"
    )
    network = as_declared_network(G, None, "ergm")
    terms = build_terms(G, network, formula, None, "ergm")
    chain = build_ergm_data(network, get_change_specs(terms)).chain
    statistics = compute_complete_statistics(chain.table, chain.blocks[0].group_sizes)
    assert statistics == approx(nl.ergm_statistics(complete, formula).tolist())


def test_change_statistics_are_those_of_each_group(teams):
    formula = "edges + mutual + gwnsp(0.5) + absdiff('x')"
    G = nl.to_graph(teams, within="team")
    groups = [group for group in nl.split_network(G).values() if len(group) > 1]
    expected = pd.concat(nl.change_statistics(group, formula) for group in groups)
    pd.testing.assert_frame_equal(nl.change_statistics(G, formula), expected)


def test_mple_equals_fit_with_structural_zeros(teams):
    labels = np.array([team for _, team in teams.nodes(data="team")])
    covariates = {"between": 1.0 * (labels[:, None] != labels)}
    formula = "edges + mutual + ttriple"
    expected = nl.ergm(
        teams, f"{formula} + offset(edgecov('between'))", "mple",
        offset_coef=-np.inf, covariates=covariates, within=False,
    )  # fmt: skip
    fit = nl.ergm(teams, formula, "mple", within="team")
    pd.testing.assert_frame_equal(fit.coefficients, expected.coefficients.iloc[:3])
    assert fit.predict().to_numpy() == approx(expected.predict().to_numpy())


def test_edgecov_needs_values_only_inside_groups(teams):
    labels = np.array([team for _, team in teams.nodes(data="team")])
    x = np.array([value for _, value in teams.nodes(data="x")])
    gaps = np.where(labels[:, None] == labels, abs(x[:, None] - x), np.nan)
    fit = nl.ergm(teams, "edges + edgecov('gap')", covariates={"gap": gaps}, within="team")
    expected = nl.ergm(teams, "edges + absdiff('x')", within="team")
    assert fit.coefficients.to_numpy() == approx(expected.coefficients.to_numpy())


def test_complete_group_gets_infinite_estimate():
    G = join_groups(make_groups(UNDIRECTED_GROUPS, False))
    formula = "edges + nodematch('team', diff=TRUE, levels=3:4) + kstar(2)"
    estimates = nl.ergm(G, formula, within="team", seed=1).coefficients["estimate"]
    assert estimates[["nodematch.team.2", "nodematch.team.3"]].tolist() == [np.inf, -np.inf]


def test_group_attribute_is_constant_under_edges_constraint(teams):
    fit = nl.ergm(teams, "nodecov('team') + mutual", constraints="edges", within="team", seed=1)
    assert list(fit.coefficients.index) == ["mutual"]


def test_degenerate_model_raises():
    G = nx.disjoint_union_all([nx.Graph(nl.datasets.karate().edges)] * 2)
    with pytest.raises(nl.NetlabError, match="degenerate"):
        nl.ergm(G, "edges + triangle", within={actor: actor // 34 for actor in G})


def test_undeclared_union_raises(teams):
    with pytest.raises(nl.NetlabError, match="within='team'"):
        nl.ergm(teams, "edges")


def test_groups_of_one_actor_raise():
    with pytest.raises(nl.NetlabError, match="at least two actors"):
        nl.simulate_ergm(4, "edges", [0], within={actor: actor for actor in range(4)})


def test_likelihoods_of_different_groupings_are_not_comparable(teams):
    grouped, pooled = (nl.ergm(teams, "edges", within=within) for within in ("team", False))
    assert "AIC" in nl.compare_fits({"first": grouped, "second": grouped}).index
    assert "AIC" not in nl.compare_fits({"grouped": grouped, "pooled": pooled}).index


@pytest.mark.parametrize(
    "constraints", ["edges", "odegrees", "idegrees", "degrees", "bd(maxout=6)"]
)
def test_constrained_simulation_keeps_to_groups(teams, constraints):
    H = nl.simulate_ergm(teams, "edges", [1], constraints=constraints, within="team", seed=1)
    assert not find_crossing_ties(H)
    assert set(H.edges) != set(teams.edges)


def test_observed_constraint_draws_only_unknown_pairs():
    G = join_groups(make_groups(INCOMPLETE_GROUPS, True))
    H = nl.simulate_ergm(G, "edges", [30], constraints="observed", within="team", seed=1)
    assert nl.to_matrix(H).to_numpy() == approx(nl.to_matrix(G).fillna(1).to_numpy())


def test_simulation_declares_groups_from_mapping():
    within = {actor: actor % 3 for actor in range(12)}
    H = nl.simulate_ergm(12, "edges", [np.inf], within=within, seed=1)
    assert [len(group.edges) for group in nl.split_network(H).values()] == [6, 6, 6]


def test_simulation_exceeds_actor_limit_of_one_network():
    within = {actor: actor // 30 for actor in range(3_000)}
    H = nl.simulate_ergm(3_000, "edges", [np.log(0.2 / 0.8)], within=within, seed=1)
    fit = nl.ergm(H, "edges")
    assert fit.coefficients.loc["edges", "estimate"] == approx(np.log(0.2 / 0.8), abs=0.05)


def test_too_many_pairs_inside_groups_raise():
    G = nx.empty_graph(6_000)
    with pytest.raises(nl.NetlabError, match="squared group sizes"):
        nl.ergm(G, "edges", within={actor: actor % 3 for actor in G})


def test_pickled_fit_simulates_inside_groups(household_fit):
    H = pickle.loads(pickle.dumps(household_fit)).simulate(seed=1)
    assert not find_crossing_ties(H, "household")
    assert set(H.edges) == set(household_fit.simulate(seed=1).edges)


def test_goodness_of_fit_counts_only_pairs_inside_groups(teams):
    table = nl.goodness_of_fit(nl.ergm(teams, "edges", within="team"), simulations=5, seed=1)
    totals = table.loc["geodesic", ["observed", "mean"]].sum()
    assert totals.tolist() == approx([7 * 6 + 5 * 4 + 9 * 8] * 2)


def test_goodness_of_fit_moments_treat_pairs_between_groups_as_unobserved(teams):
    labels = np.array([team for _, team in teams.nodes(data="team")])
    masked = np.where(labels[:, None] == labels, nl.to_matrix(teams), np.nan)
    fits = [nl.ergm(teams, "edges", within="team"), nl.ergm(masked, "edges")]
    table, expected = (nl.goodness_of_fit(fit, "moments", simulations=2, seed=1) for fit in fits)
    pd.testing.assert_series_equal(table["observed"], expected["observed"])
