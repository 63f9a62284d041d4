"""The joint model's closed form, samplers and estimation."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, softmax

import netlab as nl

FAMILIES = nx.florentine_families_graph()
SMALL_MODEL = nl.JointModel(4, -0.4, 0.3, -0.5, -0.6, 1.4)


def enumerate_outcomes():
    dyads = list(combinations(range(4), 2))
    rows = []
    for x, z in product(product([0, 1], repeat=6), product([0, 1], repeat=4)):
        ties = [dyad for dyad, is_tied in zip(dyads, x, strict=True) if is_tied]
        m = sum(z)
        rows.append(
            [
                len(ties),
                m,
                m * (m - 1) / 2,
                sum(z[i] + z[j] for i, j in ties),
                sum(z[i] * z[j] for i, j in ties),
            ]
        )
    table = pd.DataFrame(rows, columns=["edges", "attributed", "pairs", "activity", "contagion"])
    return table, softmax(table @ SMALL_MODEL.coefficients)


def test_closed_form_equals_enumeration():
    table, probabilities = enumerate_outcomes()
    assert SMALL_MODEL.expected().tolist() == approx((probabilities @ table).tolist())
    assert SMALL_MODEL.distribution().tolist() == approx(
        np.bincount(table["attributed"], probabilities).tolist()
    )


@pytest.mark.parametrize(
    "draw_sample",
    [
        lambda: SMALL_MODEL.sample(20_000, seed=1),
        lambda: SMALL_MODEL.simulate(2_000_000, 100, start="empty", seed=1),
    ],
)
def test_both_samplers_match_enumeration(draw_sample):
    table, probabilities = enumerate_outcomes()
    expected = (
        pd.Series(probabilities)
        .groupby([table["edges"], table["attributed"], table["contagion"]])
        .sum()
    )
    observed = draw_sample().statistics.groupby(["edges", "attributed", "both"]).size()
    counts = observed.reindex(expected.index, fill_value=0).to_numpy()
    assert (abs(counts - 20_000 * expected) < 4 * np.sqrt(20_000 * expected) + 2).all()


def test_conditional_log_odds_equal_differences_of_log_weights():
    G = SMALL_MODEL.sample(1, attributes=[1, 0, 1, 0], seed=3).graphs[0]
    G.add_edges_from([(1, 2), (1, 3)])

    def compute_log_weight(graph, z):
        return SMALL_MODEL.statistics(graph, dict(enumerate(z))) @ SMALL_MODEL.coefficients

    attributed_neighbours = sum(other in (0, 2) for other in G[1])
    assert compute_log_weight(G, [1, 1, 1, 0]) - compute_log_weight(G, [1, 0, 1, 0]) == approx(
        SMALL_MODEL.attribute_log_odds(2, G.degree[1], attributed_neighbours)
    )
    for z in product([0, 1], repeat=4):
        assert compute_log_weight(G, z) - compute_log_weight(
            nx.restricted_view(G, [], [(1, 2)]), z
        ) == approx(SMALL_MODEL.blocks.iloc[int(z[1] + z[2])])


def test_model_without_betas_is_bernoulli_graph():
    assert nl.JointModel(30, -1).expected()["edges"] == approx(435 * expit(-1))


def test_fixed_attributes_give_block_densities():
    model = nl.JointModel(20, -1, 0, 0, -0.5, 2)
    run = model.simulate(attributes=[1] * 8 + [0] * 12, seed=1)
    assert list(run.acceptance) == ["ties"] and set(run.statistics["attributed"]) == {8}
    densities = run.statistics[["neither", "one", "both"]].mean() / [66, 96, 28]
    assert densities.tolist() == approx(expit(model.blocks).tolist(), abs=0.02)


def test_fixed_ties_reproduce_alaam_statistics():
    run = nl.JointModel(15, 0, -0.3664, 0, 1.1892, -1.6463).simulate(
        every=100, ties=FAMILIES, seed=1
    )
    assert run.statistics[["edges", "attributed", "both"]].mean().tolist() == approx(
        [20, 8, 5], abs=0.15
    )


def test_model_without_alphas_concentrates_on_extremes():
    extremes = nl.JointModel(30, -0.5, 0, 0, -2, 4).distribution()[[0, 30]]
    assert extremes.sum() == approx(0.9997, abs=5e-5)


EXPECTED_SERIES = {
    1: {
        "edges": [164.2, 120.7, 97.2, 87.3, 83.5, 82.1],
        "attributed": [15] * 6,
        "acceptance": [0.62, 0.22, 0.035, 0.008, 0.002, 0.001],
        "clustering": [0.37, 0.28, 0.28, 0.32, 0.35, 0.36],
        "clustering_mean": [0.37, 0.27, 0.22, 0.20, 0.19, 0.18],
        "k_triangles_t": [0.0, 0.1, 0.6, 1.4, 1.8, 2.0],
        "sw50": [0.01, 0.05, 0.62, 0.94, 0.65, 0.31],
        "sw75": [0.01, 0.05, 0.61, 0.90, 0.42, 0.07],
    },
    2: {
        "edges": [38.1, 42.5, 47.4, 51.4, 57.2, 84.4],
        "attributed": [4.0, 4.6, 5.3, 6.0, 6.9, 10.2],
        "acceptance": [0.14, 0.08, 0.03, 0.013, 0.005, 0.0002],
        # The last is the mean of 4,000 networkx block graphs, with m from the closed form.
        "clustering": [0.09, 0.14, 0.22, 0.29, 0.38, 0.595],
        "k_triangles_t": [0.0, 0.7, 1.6, 2.2, 2.6, 2.6],
        "sw50": [0.06, 0.27, 0.75, 0.94, 0.99, 0.92],
        "sw50_and_skewed": [0.01, 0.06, 0.23, 0.30, 0.28, 0.01],
    },
}


@pytest.mark.parametrize("number", EXPECTED_SERIES)
def test_series_matches_reference_values(number):
    models = nl.JointModel.series(number)
    expected = EXPECTED_SERIES[number]
    exact_means = pd.DataFrame([model.expected() for model in models])
    assert exact_means[["edges", "attributed"]].T.to_numpy() == approx(
        np.array([expected["edges"], expected["attributed"]]), abs=0.051
    )
    runs = [model.simulate(3_000_000, 10_000, seed=1) for model in models]
    assert [run.acceptance["attributes"] for run in runs] == approx(
        expected["acceptance"], rel=0.15, abs=6e-4
    )
    for run, mean in zip(runs[:4], exact_means["edges"], strict=False):
        assert run.mixed and run.statistics["edges"].mean() == approx(mean, rel=0.03)
    small_world_tables = [
        nl.small_world(model.sample(1_000, seed=1), simulations=400, seed=1) for model in models
    ]
    means = pd.DataFrame(
        [
            table.assign(sw50_and_skewed=table["sw50"] & table["skewed"]).mean()
            for table in small_world_tables
        ]
    )
    for name in set(expected) - {"edges", "attributed", "acceptance"}:
        tolerance = {"k": 0.2, "c": 0.015, "s": 0.08}[name[0]]
        assert means[name].tolist() == approx(expected[name], abs=tolerance), name
    if number == 1:
        medians = [(table["G50"].median(), table["G75"].median()) for table in small_world_tables]
        assert medians == [(2, 2), (2, 2), (2, 2), (2, 3), (2, 4), (3, 4)]


def test_unmixed_run_is_flagged():
    runs = [model.simulate(seed=1) for model in nl.JointModel.series(1)]
    assert [run.mixed for run in runs] == [True] * 4 + [False] * 2
    assert repr(runs[-1]).startswith("NOT MIXED")


def test_run_statistics_match_its_graphs():
    run = nl.JointModel.series(1)[0].simulate(seed=1)
    assert len(run.graphs) == 300
    assert (
        run.statistics.iloc[7, :2].tolist() == nl.JointModel.statistics(run.graphs[7]).tolist()[:2]
    )


@pytest.mark.parametrize(
    "model", [*nl.JointModel.series(1)[::2], *nl.JointModel.series(2)[::2], SMALL_MODEL]
)
def test_fit_joint_recovers_parameters_and_mean_statistics(model):
    run = model.sample(300, seed=1)
    fit = nl.fit_joint(run.graphs, "attributed")
    assert (
        abs(fit.coefficients["estimate"] - model.coefficients) < 3.5 * fit.coefficients["std_error"]
    ).all()
    assert fit.predict()["edges"] == approx(run.statistics["edges"].mean())


def test_fit_joint_standard_errors_account_for_autocorrelation():
    model = nl.JointModel(10, -1, -0.4)
    fits = [nl.fit_joint(model.simulate(3_000, 15, seed=seed)) for seed in range(40)]
    assert np.std([fit.coefficients.loc["beta2", "z"] for fit in fits]) == approx(1, abs=0.25)


def test_fit_joint_of_unmixed_run_is_not_converged():
    model = nl.JointModel(10, -1, -0.4)
    assert not nl.fit_joint(model.simulate(150, 1, seed=1), alpha2=0).converged


def test_fit_joint_rejects_run_with_fixed_ties():
    model = nl.JointModel(10, -1, -0.4)
    with pytest.raises(nl.NetlabError, match="graphs .* fixed ties"):
        nl.fit_joint(model.simulate(ties=nx.path_graph(10), seed=1))


def test_fit_joint_of_single_graph_requires_fixed_alpha2():
    graphs = nl.JointModel.series(1)[1].sample(1, seed=1).graphs
    with pytest.raises(nl.NetlabError, match="alpha2=0"):
        nl.fit_joint(graphs, "attributed")
    assert len(nl.fit_joint(graphs, "attributed", alpha2=-1).coefficients) == 4
