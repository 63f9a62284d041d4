"""Estimation, simulation and input validation of `saom` and `simulate_saom`."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl
from netlab.numerics import parallel

SAMPSON = [nl.datasets.sampson("like", wave) for wave in (1, 2, 3)]
MODEL = {
    "formula": "density + recip + simX('mood')",
    "behaviour": "mood",
    "influence": "linear + quad + avAlt",
}
TRUE_COEFFICIENTS = {
    "density": -2,
    "recip": 1.5,
    "simX.mood": 1,
    "linear": 0,
    "quad": -0.3,
    "avAlt": 0.4,
}


def simulate_waves(seed, actor_count=40):
    start = nx.empty_graph(actor_count, nx.DiGraph)
    nx.set_node_attributes(start, {actor: 1 + actor % 5 for actor in start}, "mood")
    rates = {"rates": [10, 3, 3], "behaviour_rates": [0.5, 1.2, 1.2]}
    return nl.simulate_saom(start, coefficients=TRUE_COEFFICIENTS, seed=seed, **rates, **MODEL)[1:]


def copy_with_attributes(waves, **attributes):
    copies = [G.copy() for G in waves]
    for wave, G in enumerate(copies):
        for name, get_value in attributes.items():
            nx.set_node_attributes(
                G, {a: get_value(wave, index) for index, a in enumerate(G)}, name
            )
    return copies


@pytest.fixture(scope="module")
def incomplete_waves():
    """A joiner, a leaver, a non-respondent and a missing value."""
    waves = simulate_waves(1)
    waves[0].remove_node(0)
    waves[2].remove_node(1)
    matrix = nl.to_matrix(waves[1]).astype(float)
    matrix.loc[2] = np.nan
    wave_with_nonrespondent = nl.to_graph(matrix)
    nx.set_node_attributes(
        wave_with_nonrespondent, {a: m for a, m in waves[1].nodes(data="mood") if a != 3}, "mood"
    )
    return [waves[0], wave_with_nonrespondent, waves[2]]


@pytest.fixture(scope="module")
def fit(incomplete_waves):
    return nl.saom(incomplete_waves, **MODEL, seed=1)


def test_parameters_are_in_documented_order(fit):
    rows = [
        "rate.1",
        "rate.2",
        "density",
        "recip",
        "simX.mood",
        "rate.mood.1",
        "rate.mood.2",
        "linear",
        "quad",
        "avAlt",
    ]
    assert list(fit.coefficients.index) == list(fit.details["targets"].index) == rows
    assert list(nl.compare_fits(fit).index) == [*rows, "N", "scale"]


def test_notes_count_absences_and_missing_values(fit):
    assert "absences (2), unknown pairs (39), unknown values of mood (1)" in repr(fit)


def test_intervals_cover_known_parameters():
    # simX and quad are centred differently in the simulation, which shifts density and linear.
    true_values = pd.Series(
        {"rate.1": 3, "rate.2": 3, "rate.mood.1": 1.2, "rate.mood.2": 1.2} | TRUE_COEFFICIENTS
    )
    true_values = true_values.drop(["density", "linear"])
    fits = [nl.saom(simulate_waves(seed), **MODEL, seed=seed) for seed in range(12)]
    tables = [fit.coefficients.loc[true_values.index] for fit in fits if fit.converged]
    assert len(tables) >= 11
    assert np.mean([true_values.between(table["lower"], table["upper"]) for table in tables]) > 0.88
    errors = [(table["estimate"] - true_values) / table["std_error"] for table in tables]
    assert 0.7 < np.std(errors) < 1.3


def test_fit_is_invariant_to_actor_names_order_and_behaviour_origin(incomplete_waves, fit):
    rng = np.random.default_rng(1)
    waves = []
    for G in incomplete_waves:
        H = nx.DiGraph()
        H.add_nodes_from((a, G.nodes[a]) for a in rng.permutation(list(G)).tolist())
        H.add_edges_from(G.edges)
        for _, data in H.nodes(data=True):
            data |= {"mood": data["mood"] - 2000} if "mood" in data else {}
        waves.append(nx.relabel_nodes(H, "pupil {}".format))
    other = nl.saom(waves, **MODEL, seed=2)
    assert other.details["targets"].tolist() == pytest.approx(fit.details["targets"].tolist())
    standardized_differences = (other.coefficients - fit.coefficients)[
        "estimate"
    ] / fit.coefficients["std_error"]
    assert standardized_differences.abs().max() < 1 / 3


def test_covariate_scale_and_container_change_only_its_coefficient():
    def fit_estimates(waves, **options):
        return nl.saom(waves, "density + altX('v')", seed=1, **options).coefficients["estimate"]

    expected = fit_estimates(copy_with_attributes(SAMPSON, v=lambda wave, index: index % 4))
    rescaled_covariate = {actor: 2e7 + 1e4 * (index % 4) for index, actor in enumerate(SAMPSON[0])}
    for covariate in (
        rescaled_covariate,
        pd.Series(rescaled_covariate)[::-1],
        [rescaled_covariate] * 3,
    ):
        scaled = fit_estimates(SAMPSON, covariates={"v": covariate}) * [1, 1, 1, 1e4]
        assert scaled.tolist() == pytest.approx(expected.tolist(), abs=0.03)


@pytest.fixture(scope="module")
def sampson_coefficients():
    return nl.saom(SAMPSON, seed=3).coefficients


def test_seeded_fit_is_independent_of_thread_count(sampson_coefficients, monkeypatch):
    monkeypatch.setattr(parallel, "get_thread_count", lambda: 1)
    assert nl.saom(SAMPSON, seed=3).coefficients.equals(sampson_coefficients)


def test_matrices_and_graphs_give_same_fit(sampson_coefficients):
    matrices = [nl.to_matrix(G) for G in SAMPSON]
    assert nl.saom(matrices, seed=3).coefficients.equals(sampson_coefficients)


def test_pickled_fit_references_no_kernel_module(fit):
    stored = pickle.dumps(fit)
    for module in ("state", "ministep", "simulation", "target_statistics"):
        assert f"netlab.models.saom.{module}".encode() not in stored


def test_pickle_round_trip_preserves_simulation(fit):
    restored = pickle.loads(pickle.dumps(fit))
    assert nx.utils.graphs_equal(fit.simulate(seed=1), restored.simulate(seed=1))


def test_simulation_has_actors_of_previous_wave_and_levels_in_range(incomplete_waves, fit):
    graph = fit.simulate(seed=1)
    assert list(graph) == list(incomplete_waves[1])
    assert {mood for _, mood in graph.nodes(data="mood")} <= {1, 2, 3, 4, 5}


def test_prediction_matches_mean_of_simulations(fit):
    expected = np.mean([nl.to_matrix(G) for G in fit.simulate(200, seed=1)], axis=0)
    assert np.abs(fit.predict() - expected).max(axis=None) < 0.15


def test_absent_actor_has_no_simulated_ties(fit):
    specification = fit.model.specification
    joiner = fit.model.specification.panel.actors.index(0)
    ((_, parameters),) = specification.split_by_group(fit.model.parameters)
    for ties, _ in specification.simulate_period_ends(0, parameters, np.random.default_rng(1), 20):
        assert not ties[joiner].any() and not ties[:, joiner].any()


def test_triad_census_goodness_of_fit_detects_omitted_transitivity():
    coleman = [nl.datasets.coleman(wave) for wave in (1, 2)]
    table = nl.goodness_of_fit(nl.saom(coleman, seed=1), simulations=50, seed=1)
    assert table.loc["triads", "observed"].to_dict() == nx.triadic_census(coleman[1])
    assert table.loc[("triads", "300"), "observed"] > table.loc[("triads", "300"), "upper"]


def test_goodness_of_fit_excludes_missing_data_and_accepts_true_model(fit):
    table = nl.goodness_of_fit(fit, simulations=50, seed=1)
    totals = table.groupby("family")[["observed", "mean"]].sum()
    assert totals["mean"].tolist() == pytest.approx(totals["observed"].tolist())
    assert totals.loc["behaviour", "observed"] == 76 and (table["p_value"] > 0.05).mean() > 0.8


def test_selection_and_influence_tables_sum_effects(fit):
    estimates = fit.coefficients["estimate"]
    mean = fit.model.specification.panel.behaviour.mean
    selection = fit.details["selection"]["mood"]
    influence = fit.details["influence"]
    assert selection.loc[2, 2] - selection.loc[2, 5] == pytest.approx(
        estimates["simX.mood"] * 3 / 4
    )
    ego = 2 - mean
    alter = 5 - mean
    expected = (
        estimates["linear"] * ego + estimates["quad"] * ego**2 + estimates["avAlt"] * ego * alter
    )
    assert influence.loc[2, 5] == pytest.approx(expected)


def test_preference_plots_show_selection_and_influence_tables(fit):
    selection = fit.details["selection"]["mood"]
    influence = fit.details["influence"]
    assert nl.plot.preferences(fit).lines[1].get_ydata().tolist() == selection.loc[2].tolist()
    assert nl.plot.preferences(fit, "influence").lines[4].get_ydata()[1] == influence.loc[2, 5]


@pytest.fixture(scope="module")
def categorical_fit():
    return nl.saom(SAMPSON, "density + sameX('group')", seed=1)


def test_preference_plot_labels_categories(categorical_fit):
    labels = [label.get_text() for label in nl.plot.preferences(categorical_fit).get_xticklabels()]
    assert labels == sorted({group for _, group in SAMPSON[0].nodes(data="group")})


def test_influence_plot_without_behaviour_is_rejected(categorical_fit):
    with pytest.raises(nl.NetlabError, match="no behaviour"):
        nl.plot.preferences(categorical_fit, "influence")


def test_up_only_behaviour_never_decreases_in_simulations():
    waves = copy_with_attributes(
        SAMPSON, knows=lambda wave, index: int(index * 7 % 18 < 4 + 4 * wave)
    )
    fit = nl.saom(waves, behaviour="knows", influence="effFrom('cloisterville')", seed=1)
    assert "the behaviour changed in one direction only" in repr(fit)
    for G in fit.simulate(20, seed=1):
        assert all(
            G.nodes[actor]["knows"] >= previous_level
            for actor, previous_level in waves[1].nodes(data="knows")
        )


def test_boundary_target_statistic_is_reported_as_unidentified():
    rng = np.random.default_rng(1)
    first = np.triu(rng.random((25, 25)) < 0.25, 1)
    second = np.triu(first ^ (rng.random((25, 25)) < 0.12), 1)
    fit = nl.saom([1 * first, 1 * second], "density + recip", seed=1)
    assert not fit.converged and "cannot identify 'recip'" in repr(fit)


UNRELATED_WAVES = [nx.gnp_random_graph(30, 0.08, seed, directed=True) for seed in (1, 2)]
DISLIKE = {"dislike": [nl.datasets.sampson("dislike", wave) for wave in (1, 2)]}
COLLINEAR_WAVES = copy_with_attributes(
    SAMPSON,
    a=lambda wave, index: index % 2,
    b=lambda wave, index: 3 - index % 2,
    c=lambda wave, index: 7,
)
CODED_WAVE = nl.to_matrix(SAMPSON[1]).replace({0: 10})


@pytest.mark.parametrize(
    ("waves", "options", "message"),
    [
        (SAMPSON[0], {}, "list of two or more"),
        ([nx.DiGraph()] * 2, {}, "at least two actors"),
        (UNRELATED_WAVES, {}, r"Jaccard index .* got 0\.0\d"),
        ([SAMPSON[0], UNRELATED_WAVES[0]], {}, "names agree"),
        ([SAMPSON[0]] * 2, {}, "No tie changes between waves 1 and 2"),
        ([G.to_undirected() for G in SAMPSON], {}, "must be directed"),
        ([SAMPSON[0], CODED_WAVE], {}, "RSiena's codes"),
        ([SAMPSON[0], -nl.to_matrix(SAMPSON[1])], {}, "negative"),
        ([SAMPSON[0], nl.to_matrix(SAMPSON[1]).to_numpy()], {}, "unlabelled array"),
        ([nx.empty_graph(1001, nx.DiGraph)] * 2, {}, "limited to 1,000 actors"),
        (SAMPSON, {"formula": "density + transtrip"}, "Did you mean transTrip"),
        (SAMPSON, {"formula": "density + avAlt"}, "belongs in influence="),
        (SAMPSON, {"formula": "density + density"}, "twice"),
        (SAMPSON, {"formula": "density + simX"}, r"simX\(name\)"),
        (SAMPSON, {"formula": "density + gwespFF(0.69)"}, "100 times the decay"),
        (SAMPSON, {"formula": "density + simX('age')"}, "no attribute 'age'"),
        (SAMPSON, {"formula": "density + simX('group')"}, "use sameX"),
        (SAMPSON, {"formula": "density + X('kin')"}, "add covariates="),
        (SAMPSON, {"formula": "X('w')", "covariates": {"w": np.eye(18)}}, "unlabelled array"),
        (
            SAMPSON,
            {"formula": "X('w')", "covariates": {"w": UNRELATED_WAVES[0]}},
            "lacks the actors",
        ),
        (SAMPSON, {"formula": "density + X('dislike')", "covariates": DISLIKE}, "'X.dislike'"),
        (SAMPSON, {"influence": "linear"}, "needs behaviour="),
        (
            COLLINEAR_WAVES,
            {"formula": "density + recip + egoX('a') + egoX('b')"},
            "'egoX.a', 'egoX.b':",
        ),
        (COLLINEAR_WAVES, {"formula": "density + egoX('c')"}, "'c' is the same for everyone"),
        (SAMPSON, {"formula": "altX('v')", "covariates": {"v": {0: 1, 1: 2}}}, "'John Bosco'"),
        (
            copy_with_attributes(
                SAMPSON, z=lambda wave, index: 1 + (index + wave) % 5 if index else 9
            ),
            {"behaviour": "z"},
            "1 to 5, apart from 9",
        ),
        (
            copy_with_attributes(
                SAMPSON, z=lambda wave, index: (index + wave) % 2 if index else -9
            ),
            {"behaviour": "z"},
            "0 to 1, apart from -9",
        ),
        (COLLINEAR_WAVES, {"behaviour": "a"}, "behaviour='a' does not change"),
        (
            copy_with_attributes(SAMPSON, z=lambda wave, index: wave * index / 7),
            {"behaviour": "z"},
            "must have integer values",
        ),
        (
            copy_with_attributes(SAMPSON, z=lambda wave, index: (index + wave * (index < 6)) % 2),
            {"behaviour": "z", "influence": "linear + quad"},
            "'quad': the target statistic is constant",
        ),
    ],
)
def test_invalid_input_raises_error_naming_cause(waves, options, message):
    with pytest.raises(nl.NetlabError, match=message):
        nl.saom(waves, **options, seed=1)


def test_level_nine_within_scale_is_not_missing_code():
    (start,) = copy_with_attributes(SAMPSON[:1], z=lambda wave, index: index % 10)
    waves = nl.simulate_saom(start, "density", [-1, 0], behaviour="z", influence="linear", seed=1)
    assert max(dict(waves[0].nodes(data="z")).values()) == 9


@pytest.fixture(scope="module")
def fit_without_density():
    waves = copy_with_attributes(SAMPSON, age=lambda wave, index: index % 4 if index > 2 else None)
    return nl.saom(waves, "recip + altX('age') + egoX('age')", seed=1)


def test_notes_report_missing_covariate_values_once(fit_without_density):
    assert repr(fit_without_density).count("'age' is unknown for 3 of the 18 actors") == 1


def test_notes_report_omitted_density_effect(fit_without_density, fit):
    assert "Without density" in repr(fit_without_density)
    assert "Without density" not in repr(fit)


def test_simulation_starts_from_first_wave_and_applies_each_period_rate():
    waves = nl.simulate_saom(SAMPSON[0], "density + recip", [-1.5, 1], rates=[0, 4, 0], seed=1)
    assert set(waves[0].edges) == set(waves[1].edges) == set(SAMPSON[0].edges)
    assert set(waves[1].edges) != set(waves[2].edges) == set(waves[3].edges)
    assert dict(waves[3].nodes(data=True)) == dict(SAMPSON[0].nodes(data=True))


def test_simulation_rejects_wrong_coefficient_count():
    with pytest.raises(nl.NetlabError, match="one coefficient for each of 'density', 'recip'"):
        nl.simulate_saom(SAMPSON[0], "density + recip", [1])


def test_simulation_rejects_negative_rate():
    with pytest.raises(nl.NetlabError, match="rates.* must be"):
        nl.simulate_saom(SAMPSON[0], "density", [1], rates=-1)
