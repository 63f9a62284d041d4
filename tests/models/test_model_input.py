"""Model input: named value attributes, unlabelled arrays, missing data, two modes, signed ties."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import netlab as nl

MONKS = nl.datasets.sampson()
WOMEN = nl.datasets.old_south()
KARATE = nx.Graph(nl.datasets.karate().edges)  # Its node order is 0, 1, ..., 8, 10, 11, ...


def rename_weight_to_count(G):
    renamed = G.copy()
    for *_, data in renamed.edges(data=True):
        data["count"] = data.pop("weight", 1)
    return renamed


def get_estimates(fit):
    return fit.coefficients["estimate"].tolist()


HELP = nl.datasets.teachers("help")
ODD = {teacher: index % 2 for index, teacher in enumerate(HELP)}
INDEX_BY_TEACHER = {teacher: index for index, teacher in enumerate(HELP)}


@pytest.mark.parametrize(
    "model",
    [
        lambda G, **options: nl.cross_nested_poisson(G, "edges", **options),
        lambda G, **options: nl.ame(G, "edges", "normal", max_steps=40, seed=1, **options),
        lambda G, **options: nl.influence_model(G, ODD, INDEX_BY_TEACHER, **options),
    ],
)
def test_nondefault_value_attribute_requires_weight_argument(model):
    with pytest.raises(nl.NetlabError, match="weight='count'"):
        model(rename_weight_to_count(HELP))
    named, presence = (
        model(rename_weight_to_count(HELP), weight=weight) for weight in ("count", None)
    )
    assert (get_estimates(named), named.details["ties"]) == (
        approx(get_estimates(model(HELP))),
        "values",
    )
    assert get_estimates(presence) == approx(get_estimates(model(nl.dichotomize(HELP))))
    assert presence.details["ties"] == "presence"


def test_probit_ame_treats_zero_weight_as_absent_tie():
    G = nx.complete_graph(MONKS, nx.DiGraph)
    nx.set_edge_attributes(G, {tie: 3 * MONKS.has_edge(*tie) for tie in G.edges}, "count")
    options = {"max_steps": 40, "seed": 1}
    fit = nl.ame(G, "edges", weight="count", **options)
    assert get_estimates(fit) == get_estimates(nl.ame(MONKS, "edges", **options))
    assert fit.details["ties"] == "presence"


def test_edgecov_requires_and_accepts_value_attribute_name():
    close = nl.datasets.teachers("close")
    covariates = {"help": rename_weight_to_count(HELP)}
    with pytest.raises(nl.NetlabError, match=r"'count'.*edgecov\('help', NULL\)"):
        nl.ergm_statistics(close, "edgecov('help')", covariates=covariates)
    statistics = nl.ergm_statistics(
        close, "edgecov('help', 'count') + edgecov('help', NULL)", covariates=covariates
    )
    days = [days for *tie, days in HELP.edges(data="weight", default=1) if close.has_edge(*tie)]
    assert statistics.to_dict() == {"edgecov.help.count": sum(days), "edgecov.help": len(days)}


@pytest.mark.parametrize(
    "model",
    [
        nl.dyad_logit, nl.p2, nl.ame, nl.latent_space, nl.cross_nested_poisson, nl.ergm,
        nl.ergm_statistics, nl.change_statistics,
    ],
)  # fmt: skip
def test_unlabelled_array_with_unsorted_actors_is_rejected(model):
    array = nx.to_numpy_array(KARATE)
    for G, covariate in [(KARATE, array), (KARATE, array.tolist()), (array, KARATE)]:
        with pytest.raises(nl.NetlabError, match=r"pd\.DataFrame\("):
            model(G, "edges + edgecov('x')", covariates={"x": covariate})


def test_array_covariate_is_accepted_if_labelled_or_actors_are_sorted():
    in_order = nl.datasets.karate()
    members = list(KARATE)
    array = np.equal.outer(*[np.arange(34) < 17] * 2)
    within_group_count = sum(array[tie] for tie in KARATE.edges)
    table = pd.DataFrame(array[np.ix_(members, members)], members, members)
    for G, same in [(in_order, array), (KARATE, table), (nx.to_numpy_array(in_order), array)]:
        assert (
            nl.ergm_statistics(G, "edgecov('x')", covariates={"x": same}).item()
            == within_group_count
        )


@pytest.mark.parametrize(
    "unlabelled", [np.arange(34) % 2, [0, 1] * 17, pd.Categorical([0, 1] * 17)]
)
def test_unlabelled_actor_values_are_rejected(unlabelled):
    named = dict(enumerate(unlabelled))
    for call in [
        lambda: nl.dyad_logit(KARATE, "edges + nodematch('x')", covariates={"x": unlabelled}),
        lambda: nl.exposure(KARATE, unlabelled),
        lambda: nl.influence_model(KARATE, named, unlabelled),
        lambda: nl.alaam(KARATE, unlabelled),
        lambda: nl.alaam(KARATE, named, covariates={"x": unlabelled}),
        lambda: nl.fit_joint([KARATE], unlabelled),
    ]:
        with pytest.raises(nl.NetlabError, match="by actor"):
            call()


@pytest.mark.parametrize("family", ["normal", "logit"])
def test_influence_model_keeps_dropped_actors_as_alters(family):
    G = nl.simulate_panel(80, influence=0.5, seed=1)[0]
    table = pd.DataFrame(dict(G.nodes(data=True))).T
    table["after"] = 1.0 * (table["after"] > 0) if family == "logit" else table["after"]
    table.loc[:14, "after"] = table.loc[15:17, "trait"] = table.loc[18:19, "before"] = np.nan
    ties = nl.to_matrix(G).astype(float)
    ties.loc[20:22] = np.nan
    table["exposure"] = [table["before"][ties.loc[actor] == 1].mean() for actor in G]
    rows = table.dropna()
    X = sm.add_constant(rows[["before", "exposure", "trait"]])
    expected = (sm.OLS if family == "normal" else sm.Logit)(rows["after"], X).fit(disp=0)
    fit = nl.influence_model(
        ties, table["before"], table["after"], covariates=table[["trait"]], family=family
    )
    assert get_estimates(fit) + fit.coefficients["std_error"].tolist() == approx(
        [*expected.params, *expected.bse], rel=1e-5
    )
    assert set(fit.details["left_out"]) == set(table.index) - set(rows.index)
    assert "they lack after: 0, 1, 2" in repr(fit) and "still count" in repr(fit)
    assert np.isnan(fit.simulate(seed=1).nodes[18]["after"])


def test_exposure_with_missing_values_uses_observed_alters():
    G = nx.DiGraph([("a", "b"), ("a", "c"), ("b", "c"), ("c", "a")])
    mean, total = (
        nl.exposure(G, {"a": 1, "b": 5}, combine=aggregation) for aggregation in ("mean", "sum")
    )
    assert mean.tolist() == approx([5, np.nan, 1], nan_ok=True) and mean.attrs["lacking"] == ["c"]
    assert total.tolist() == approx([np.nan, np.nan, 1], nan_ok=True)


def test_exposure_rejects_values_that_match_no_actor():
    G = nx.DiGraph([("a", "b"), ("a", "c"), ("b", "c"), ("c", "a")])
    with pytest.raises(nl.NetlabError, match="no value for any actor"):
        nl.exposure(G, {"A": 1})


def test_two_mode_density_uses_only_cross_mode_dyads():
    assert nl.graph_statistics(WOMEN)["density"] == approx(89 / (18 * 14))
    assert nl.change_statistics(WOMEN, "edges")["tie"].mean() == approx(89 / (18 * 14))


def test_two_mode_degree_distribution_matches_networkx():
    assert nl.degree_distribution(WOMEN).tolist() == nx.degree_histogram(WOMEN)


def test_two_mode_ergm_statistics_count_edges_and_no_triangles():
    assert nl.ergm_statistics(WOMEN, "edges + triangle").tolist() == [89, 0]


def test_two_mode_exposure_averages_over_other_mode():
    sizes = {event: WOMEN.degree[event] for event, mode in WOMEN.nodes(data="bipartite") if mode}
    exposed = nl.exposure(WOMEN, sizes).dropna()
    assert exposed.to_dict() == approx(
        {
            woman: np.mean([sizes[event] for event in WOMEN[woman]])
            for woman in set(WOMEN) - {*sizes}
        }
    )


def make_one_mode_calls(G):
    odd = {actor: index % 2 for index, actor in enumerate(G)}
    degree = dict(G.degree)
    models = [nl.dyad_logit, nl.p2, nl.ame, nl.latent_space, nl.cross_nested_poisson, nl.ergm]
    return [
        *(lambda model=model: model(G, "edges") for model in models),
        lambda: nl.p1(G),
        lambda: nl.simulate_ergm(G, "edges", [0]),
        lambda: nl.alaam(G, odd),
        lambda: nl.influence_model(G, odd, degree),
        lambda: nl.fit_joint([G], odd, alpha2=0),
        lambda: nl.JointModel(len(G)).simulate(ties=G),
        lambda: nl.small_world(G),
        lambda: nl.graph_statistics(G, odd),
    ]


@pytest.mark.parametrize("call", make_one_mode_calls(WOMEN))
def test_one_mode_model_rejects_two_mode_network(call):
    with pytest.raises(nl.NetlabError, match="(?i)two.mode"):
        call()


SIGNED = KARATE.copy()
SIGNED.add_edge(0, 33, weight=-1)


@pytest.mark.parametrize(
    "call",
    [
        *make_one_mode_calls(SIGNED),
        lambda: nl.ergm_statistics(SIGNED, "edges"),
        lambda: nl.exposure(SIGNED, dict(SIGNED.degree)),
        lambda: nl.degree_distribution(SIGNED),
        lambda: nl.simulate_alaam(SIGNED, [0, 0, 0]),
    ],
)
def test_negative_tie_is_rejected(call):
    with pytest.raises(nl.NetlabError, match="from 0 to 33 is negative"):
        call()


@pytest.fixture(scope="module")
def signed_fit():
    return nl.ame(SIGNED, "edges", "normal", sender=False, seed=1)


def test_normal_ame_uses_negative_tie_values(signed_fit):
    assert get_estimates(signed_fit) == approx([77 / 561], abs=0.002)


def test_goodness_of_fit_rejects_degree_for_normal_family(signed_fit):
    with pytest.raises(nl.NetlabError, match="counts ties"):
        nl.goodness_of_fit(signed_fit, "degree")
