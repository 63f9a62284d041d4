"""ERGM estimates and log-likelihoods, against R, enumeration and closed forms."""

import json
import pickle
from itertools import combinations, product
from pathlib import Path

import ergm_cases
import networkx as nx
import numpy as np
import pytest
from ergm_cases import SampleSpace, make_small_network
from graphs import relabel_and_shuffle
from pytest import approx
from scipy import optimize
from scipy.special import logsumexp, softmax

import netlab as nl

R_RESULTS = json.loads((Path(__file__).parent / "ergm_numbers.json").read_text())
FLORENTINE = nl.datasets.florentine()
SAMPSON = nl.datasets.sampson()
TWO_TRIANGLES = nx.disjoint_union(nx.complete_graph(3), nx.complete_graph(3))
INCOMPLETE_SAMPSON = ergm_cases.load_network("sampson", [1, 6, 12])
HOMOPHILY_FORMULA = "edges + mutual + nodematch('group')"


@pytest.mark.parametrize(
    ("G", "formula", "estimates", "standard_errors"),
    [
        (FLORENTINE, "edges + triangle", [-1.69, 0.18], [0.32, 0.56]),
        (
            SAMPSON,
            "edges + mutual + nodematch('group') + gwesp(0.5, fixed=TRUE)",
            [-2.81, 1.43, 1.82, 0.16],
            [0.29, 0.55, 0.38, 0.19],
        ),
        (TWO_TRIANGLES, "edges + triangle", [-0.8628, 0.6093], [0.765, 0.740]),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_estimates_match_reference_values(G, formula, estimates, standard_errors, seed):
    fit = nl.ergm(G, formula, seed=seed)
    assert fit.converged
    assert (abs(fit.coefficients["estimate"] - estimates) < 0.2 * np.array(standard_errors)).all()
    assert fit.coefficients["std_error"].tolist() == approx(standard_errors, rel=0.2)


@pytest.mark.parametrize("case", ergm_cases.FITS)
def test_fit_matches_r(case):
    name, nonrespondent_indices, formula, options = ergm_cases.FITS[case]
    fit = nl.ergm(ergm_cases.load_network(name, nonrespondent_indices), formula, **options, seed=1)
    expected = R_RESULTS["fits"][case]
    estimates = np.array(list(expected["estimates"].values()), dtype=float)
    table = fit.coefficients
    assert fit.converged and list(table.index) == list(expected["estimates"])
    is_estimated = table["std_error"].notna()
    standard_errors = np.array(expected["errors"], dtype=float)[is_estimated]
    assert table["estimate"][~is_estimated].tolist() == estimates[~is_estimated].tolist()
    assert (abs(table["estimate"] - estimates)[is_estimated] < 0.25 * standard_errors).all()
    assert table["std_error"][is_estimated].tolist() == approx(standard_errors, rel=0.2)
    # With the offset, R's log-likelihood is 2.7 from the closed form in test_offsets.py.
    if case != "offset":
        assert fit.loglik == approx(expected["loglik"], abs=0.6)


@pytest.mark.parametrize(
    ("G", "formula", "constraints"),
    [
        (make_small_network("01 12 02 23", 5, False, "04 14 24"), "edges + kstar(2)", None),
        (make_small_network("01 10 12 20", 4, True, "30 31 32"), "edges + mutual", None),
        (make_small_network("01 10 12 20", 4, True, "30 31 32"), "edges + mutual", "bd(maxout=2)"),
        (make_small_network("01 10 12 20 31", 4, True), "edges + mutual", "bd(maxout=2)"),
        (make_small_network("01 10 12 20 31", 4, True), "mutual + absdiff('x')", "odegrees"),
        (make_small_network("01 12 02 23 34", 5, False), "triangle", "edges"),
    ],
)
def test_estimates_and_likelihood_match_enumeration(G, formula, constraints):
    sample_space = SampleSpace(G, formula)
    fit = nl.ergm(G, formula, constraints=constraints, seed=1)
    unconditional = sample_space.compute_statistics(sample_space.select_networks(constraints))
    conditional = sample_space.compute_statistics(
        sample_space.select_networks(" + ".join(filter(None, [constraints, "observed"])))
    )

    def compute_loglik(theta):
        return logsumexp(conditional @ theta) - logsumexp(unconditional @ theta)

    zero = np.zeros(unconditional.shape[1])
    table = fit.coefficients
    mle = optimize.minimize(lambda theta: -compute_loglik(theta), zero).x
    covariances = [
        np.cov(rows.T, aweights=softmax(rows @ mle), ddof=0)
        for rows in (unconditional, conditional)
    ]
    standard_errors = np.sqrt(
        np.linalg.inv(np.atleast_2d(covariances[0] - covariances[1])).diagonal()
    )
    assert (abs(table["estimate"] - mle) < 4 * table["mc_error"]).all()
    assert table["std_error"].tolist() == approx(standard_errors, rel=0.2)
    null_loglik = compute_loglik(zero) if constraints else 0
    assert fit.loglik == approx(compute_loglik(table["estimate"]) - null_loglik, abs=0.12)


def test_loglik_of_unpickled_fit_matches_enumeration():
    dyads = list(combinations(range(6), 2))
    bits = np.array(list(product([0, 1], repeat=15)))
    triangle_indices = [
        [dyads.index(dyad) for dyad in combinations(triple, 2)]
        for triple in combinations(range(6), 3)
    ]
    statistics = np.column_stack(
        [bits.sum(axis=1), bits[:, triangle_indices].prod(axis=2).sum(axis=1)]
    )
    fit = pickle.loads(pickle.dumps(nl.ergm(TWO_TRIANGLES, "edges + triangle", seed=1)))
    theta = fit.coefficients["estimate"].to_numpy()
    assert fit.loglik == approx(theta @ [6, 2] - logsumexp(statistics @ theta), abs=0.03)


def test_reciprocity_model_matches_closed_form():
    mutual_count = 15
    asymmetric_count = 26
    null_count = 153 - 41
    fit = nl.ergm(SAMPSON, "edges + mutual", seed=1)
    expected = [
        np.log(asymmetric_count / 2 / null_count),
        np.log(4 * mutual_count * null_count / asymmetric_count**2),
    ]
    assert (abs(fit.coefficients["estimate"] - expected) < 4 * fit.coefficients["mc_error"]).all()
    assert nl.ergm(SAMPSON, "edges + mutual", "mple").coefficients["estimate"].tolist() == approx(
        expected
    )


def test_dyad_independent_model_equals_dyad_logit():
    formula = "edges + nodecov('wealth')"
    fit = nl.ergm(FLORENTINE, formula)
    logit = nl.dyad_logit(FLORENTINE, formula, standard_errors="independent")
    assert fit.coefficients.equals(logit.coefficients) and fit.loglik == approx(logit.loglik)
    assert fit.predict().to_numpy() == approx(logit.predict().to_numpy())


def test_mple_notes_unreliable_standard_errors():
    assert "unreliable" in repr(nl.ergm(FLORENTINE, "edges + triangle", "mple"))


def test_goodness_of_fit_reports_observed_and_simulated_counts():
    table = nl.goodness_of_fit(nl.ergm(FLORENTINE, "edges + triangle", seed=1), seed=1)
    assert table.loc["degree", "observed"].tolist()[:7] == [1, 4, 2, 6, 2, 0, 1]
    assert table.loc["shared partners", "observed"].tolist()[:3] == [12, 7, 1]
    assert table.loc["geodesic", "observed"].loc[[1, 2, np.inf]].tolist() == [20, 35, 15]
    assert table.loc[("geodesic", 1), "mean"] == approx(20, abs=1.5)


@pytest.mark.parametrize(
    ("G", "formula", "message"),
    [
        (nl.datasets.kapferer(), "edges + triangle", "triangle .*degenerate"),
        (SAMPSON, "edges + mutual + ttriple", "ttriple .*degenerate"),
        (nx.cycle_graph(10), "edges + kstar(2)", "kstar2 "),
        (nx.path_graph(10), "edges + triangle", "triangle has no finite estimate"),
        (FLORENTINE, "edges + kstar(1)", "collinear with 'edges'"),
        (FLORENTINE.to_directed(), "edges + mutual", "mutual has no finite"),
    ],
)
def test_term_without_estimate_raises(G, formula, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.ergm(G, formula, seed=1)


def test_dyad_logit_rejects_network_without_observed_dyads():
    with pytest.raises(nl.NetlabError, match="no tie was observed"):
        nl.dyad_logit(np.full((5, 5), np.nan), "edges")


def test_rhat_ignores_rounding_errors_in_discrete_statistics():
    G = nx.disjoint_union_all([nx.complete_graph(4), nx.path_graph(3), nx.empty_graph(1)])
    formula = "edges + absdiff('size')"
    covariates = {"size": {actor: actor % 3 for actor in G}}
    fit = nl.ergm(G, formula, constraints="bd(maxout=5)", covariates=covariates, seed=1)
    assert fit.converged


@pytest.mark.parametrize(
    ("G", "constraints"), [(INCOMPLETE_SAMPSON, "bd(maxout=4)"), (SAMPSON, "odegrees")]
)
def test_estimates_are_invariant_to_relabelling_and_covariate_shift(G, constraints):
    def fit_slopes(graph, values):
        formula = "edges + mutual + nodeicov('x')"
        fit = nl.ergm(graph, formula, constraints=constraints, covariates={"x": values}, seed=1)
        return fit.coefficients.iloc[-2:]

    values = {monk: index % 5 for index, monk in enumerate(G)}
    H, name_map = relabel_and_shuffle(G)
    expected = fit_slopes(G, values)
    actual = fit_slopes(H, {name_map[monk]: value + 20_240_000 for monk, value in values.items()})
    assert (abs(expected["estimate"] - actual["estimate"]) < 0.2 * expected["std_error"]).all()


def test_diagnostics_plot_shows_chains_and_observed_statistic():
    formula = "edges + mutual + nodemix('group', levels2=2)"
    fit = nl.ergm(SAMPSON, formula, seed=1)
    axes = nl.plot.diagnostics(fit).figure.axes
    assert len(axes) == 6  # The infinite term has no chains.
    *chain_lines, observed_line = axes[3].lines
    assert [line.get_ydata().tolist() for line in chain_lines] == fit.draws[
        "mutual"
    ].unstack().to_numpy().tolist()
    assert observed_line.get_ydata()[0] == 15
    first_chain = fit.draws["mutual"][0]
    assert axes[5].lines[0].get_ydata()[1] == approx(first_chain.autocorr(), abs=0.02)


def test_diagnostics_plot_rejects_exact_fit():
    with pytest.raises(nl.NetlabError, match="must have MCMC draws"):
        nl.plot.diagnostics(nl.ergm(SAMPSON, "edges"))


CONSTANT_OUT_DEGREE_GRAPH = nx.DiGraph((i, (i + step) % 9) for i in range(9) for step in (1, 2, 8))


@pytest.mark.parametrize(
    ("G", "formula", "options", "message"),
    [
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": "bd(maxout=3)"}, "maxout=3.*up to 4"),
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": "bd(minout=3)"}, r"bd\(maxout=, maxin=\)"),
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": "bd"}, "maxout or maxin"),
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": "outdegrees"}, "outdegrees.*Choose from"),
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": "edges +"}, "Cannot parse constraints"),
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": 5}, "constraints must be a string"),
        (
            SAMPSON,
            HOMOPHILY_FORMULA,
            {"constraints": "edges + bd(maxout=5)"},
            "cannot combine 'bd', 'edges'",
        ),
        (SAMPSON, HOMOPHILY_FORMULA, {"constraints": "edges", "method": "mple"}, "method='mple'"),
        (SAMPSON, "edges", {"constraints": "edges"}, "no term to estimate"),
        (
            SAMPSON,
            "nodeicov('x') + nodecov('x')",
            {"constraints": "odegrees"},
            "out-degrees.*collinear",
        ),
        (FLORENTINE, "triangle", {"constraints": "odegrees"}, "Use 'degrees'"),
        (
            CONSTANT_OUT_DEGREE_GRAPH,
            "edges + mutual",
            {"constraints": "bd(maxout=3)"},
            "constraints='odegrees'",
        ),
        (
            INCOMPLETE_SAMPSON,
            HOMOPHILY_FORMULA,
            {"constraints": "odegrees"},
            "requires the observed out-degrees",
        ),
        (
            ergm_cases.load_network("sampson", range(2, 18)),
            "edges + mutual",
            {},
            "mutual has no usable",
        ),
        (
            make_small_network("01 12 23", 6, False, "02 05 15"),
            "edges + triangle",
            {},
            "statistic is 0",
        ),
        (INCOMPLETE_SAMPSON, HOMOPHILY_FORMULA, {"method": "mple"}, "method='mple'"),
        (INCOMPLETE_SAMPSON, "edges + mutual + edgecov('was')", {}, "'was' is unknown"),
        (
            INCOMPLETE_SAMPSON,
            "edges + mutual + nodeocov('nonrespondent')",
            {},
            "nodeocov.nonrespondent has no estimate",
        ),
        (SAMPSON, "edges + offset(mutual)", {}, "offset_coef"),
        (SAMPSON, HOMOPHILY_FORMULA, {"offset_coef": [1]}, "the formula has none"),
        (
            SAMPSON,
            "edges + offset(mutual)",
            {"offset_coef": -np.inf},
            "offset_coef=-inf .* excludes",
        ),
        (SAMPSON, "edges + offset(ttriple)", {"offset_coef": -np.inf}, "must be finite, got -inf"),
    ],
)
def test_invalid_model_error_names_cause(G, formula, options, message):
    indices = {monk: index for index, monk in enumerate(SAMPSON)}
    covariates = {
        "x": indices,
        "was": INCOMPLETE_SAMPSON,
        "nonrespondent": {monk: int(index == 1) for monk, index in indices.items()},
    }
    with pytest.raises(nl.NetlabError, match=message):
        nl.ergm(G, formula, **options, covariates=covariates, seed=1)
