"""Relabelled graphs hold no original name, and pickled fits hold no unused attribute."""

import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from stored_results import CALLS, Inputs

import netlab as nl
from netlab.network.core import is_source_attribute

NAMES = ["secret_ana", "secret_ben", "secret_chen", "secret_dev"]
OTHER_NAMES = ["w", "x", "y", "z"]
CELLS = [[0, 1, 0, 1], [np.nan, 0, np.nan, np.nan], [1, 1, 0, 0], [0, 0, 1, 0]]
ROSTER = "name,friend 1,friend 2\nsecret_anna,secret_ben,\nsecret_ben,secret_anna,secret_ana\n"
MODELS = {
    "alaam", "ame", "cross_nested_poisson", "dyad_logit", "ergm", "influence_model", "latent_space",
    "p1", "p2", "qap", "saom",
}  # fmt: skip


def make_graph(names=NAMES, cells=CELLS):
    return nl.to_graph(pd.DataFrame(cells, names, names))


def get_unknown_pairs(graph):
    is_unknown = nl.to_matrix(graph).isna().stack()
    return set(is_unknown[is_unknown].index)


def relabel_in_place(graph):
    return nx.relabel_nodes(graph, {actor: index for index, actor in enumerate(graph)}, copy=False)


@pytest.fixture(params=["to_graph", "symmetrize", "roster", "grid", "dl"])
def named_graph(request, tmp_path):
    match request.param:
        case "to_graph":
            return make_graph()
        case "symmetrize":
            return nl.symmetrize(make_graph())
        case "roster":
            path = tmp_path / "roster.csv"
            path.write_text(ROSTER)
        case "grid":
            path = tmp_path / "grid.csv"
            pd.DataFrame(CELLS, NAMES, NAMES).to_csv(path)
        case "dl":
            path = tmp_path / "network.dl"
            nl.write(make_graph(), path)
    return nl.read(path)


@pytest.mark.parametrize("relabel", [nx.convert_node_labels_to_integers, relabel_in_place])
def test_relabelled_graph_holds_no_original_name(named_graph, relabel):
    relabelled = relabel(named_graph)
    assert b"secret" not in pickle.dumps([relabelled, nl.describe(relabelled)])


def test_relabelled_graph_keeps_its_unknown_pairs(named_graph):
    expected = nl.to_matrix(named_graph).to_numpy()
    assert np.isnan(expected).any()
    relabelled = nx.convert_node_labels_to_integers(named_graph)
    np.testing.assert_array_equal(nl.to_matrix(relabelled), expected)


def test_actor_ids_do_not_depend_on_names():
    assert list(make_graph().nodes.values()) == list(make_graph(OTHER_NAMES).nodes.values())


def test_subgraph_holds_no_name_of_a_removed_actor():
    assert b"secret_ana" not in pickle.dumps(make_graph().subgraph(NAMES[1:]).copy())


def test_reading_text_survives_removal_of_an_actor(tmp_path):
    (tmp_path / "roster.csv").write_text(ROSTER)
    graph = nl.read(tmp_path / "roster.csv")
    graph.remove_node("secret_ben")
    assert "The ties from 'secret_ana' are unknown." in nl.describe(graph).reading


@pytest.mark.parametrize("other_cells", [CELLS, np.transpose(CELLS)], ids=["equal", "different"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda G: pickle.loads(pickle.dumps(G))])
def test_union_keeps_unknown_pairs_of_both_graphs(other_cells, clone):
    graphs = [make_graph(), make_graph(OTHER_NAMES, other_cells)]
    expected = get_unknown_pairs(graphs[0]) | get_unknown_pairs(graphs[1])
    assert get_unknown_pairs(clone(nx.union(*graphs))) == expected


def test_subgraph_of_union_keeps_unknown_pairs():
    union = nx.union(make_graph(), make_graph(OTHER_NAMES, np.transpose(CELLS)))
    union.remove_nodes_from(["secret_ana", "secret_chen", "w", "y"])
    assert get_unknown_pairs(union) == {("secret_ben", "secret_dev"), ("z", "x")}


def test_union_of_renamed_copies_raises():
    graph = make_graph()
    with pytest.raises(nl.NetlabError, match="renamed copies"):
        nl.to_matrix(nx.union(graph, nx.relabel_nodes(graph, str.upper)))


def test_compose_that_overwrites_an_id_raises():
    overlapping = make_graph(["secret_dev", "x", "y", "z"], np.transpose(CELLS))
    with pytest.raises(nl.NetlabError, match="overlapping networks.*'secret_dev'"):
        nl.to_matrix(nx.compose(make_graph(), overlapping))


def test_compose_that_overwrites_every_record_raises():
    with pytest.raises(nl.AmbiguousInputError, match="overlapping networks"):
        nl.to_matrix(nx.compose(make_graph(), make_graph(NAMES, np.transpose(CELLS))))


def test_compose_of_equal_matrices_that_share_a_nonrespondent_raises():
    overlapping = make_graph(["w", "secret_ben", "y", "z"])
    with pytest.raises(nl.AmbiguousInputError, match="overlapping networks.*'secret_ben'"):
        nl.to_matrix(nx.compose(make_graph(), overlapping))


def test_compose_without_source_attributes_raises_for_an_overwritten_receiver():
    graph = nx.compose(make_graph(), make_graph(["secret_dev", "x", "y", "z"], np.transpose(CELLS)))
    for attributes in graph.nodes.values():
        for name in list(filter(is_source_attribute, attributes)):
            del attributes[name]
    with pytest.raises(nl.AmbiguousInputError, match="overlapping networks.*'secret_ben'"):
        nl.to_matrix(graph)


def test_compose_with_own_subgraph_keeps_unknown_pairs():
    graph = make_graph()
    composed = nx.compose(graph, graph.subgraph(NAMES[1:]))
    assert get_unknown_pairs(composed) == get_unknown_pairs(graph)


def test_compose_with_fully_observed_graph_keeps_unknown_pairs():
    composed = nx.compose(make_graph(), nx.DiGraph([("secret_dev", "x")]))
    assert get_unknown_pairs(composed) == get_unknown_pairs(make_graph())


def test_fit_of_relabelled_graph_holds_no_original_name():
    fit = nl.dyad_logit(nx.convert_node_labels_to_integers(make_graph()), "edges")
    assert b"secret" not in pickle.dumps(fit)


@pytest.fixture(scope="module")
def inputs_with_secrets():
    inputs = Inputs()
    for graph in [*map(inputs.get, "GDVU"), *inputs["waves"], *inputs["incomplete_waves"]]:
        nx.set_node_attributes(graph, "secret value", "secret_attribute")
    return inputs


@pytest.mark.parametrize(
    "call", {call.split("(")[0]: call for call in CALLS if call.split("(")[0] in MODELS}.values()
)
def test_pickled_fit_holds_no_unused_attribute(inputs_with_secrets, call):
    fit = inputs_with_secrets.evaluate(call)
    assert "secret_attribute" in nl.describe(fit.simulate(seed=1)).attributes
    assert b"secret" not in pickle.dumps(fit)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("dyad_logit(D, SAME)", {"group"}),
        ("dyad_logit(D, SAME, covariates={'group': dict(D.nodes(data='odd'))})", set()),
        ("ergm(D, SAME + ' + mutual', 'mple')", {"group"}),
        ("qap(V, SAME, permutations=20, seed=1)", {"group"}),
        ("alaam(G, 'odd', covariates=['age'], seed=1)", {"odd", "age"}),
        ("influence_model(waves[0], 'age', 'drinking')", {"age", "drinking"}),
        (
            "saom(waves, \"density + egoX('age')\", behaviour='drinking', seed=1)",
            {"age", "drinking"},
        ),
    ],
)
def test_pickled_fit_simulates_graphs_with_the_used_attributes(inputs_with_secrets, call, expected):
    fit = pickle.loads(pickle.dumps(inputs_with_secrets.evaluate(call)))
    assert set(nl.describe(fit.simulate(seed=1)).attributes) == expected


def test_plotting_by_an_attribute_does_not_add_it_to_the_pickle(inputs_with_secrets):
    fit = inputs_with_secrets.evaluate("p1(D)")
    nl.plot.actor_effects(fit, "secret_attribute")
    assert b"secret" not in pickle.dumps(fit)


def test_deep_copy_of_a_fit_keeps_unused_attributes():
    fit = copy.deepcopy(nl.dyad_logit(nl.datasets.sampson(), "edges"))
    assert "group" in nl.describe(fit.simulate(seed=1)).attributes


def test_loaded_fit_is_coloured_by_values_by_actor():
    graph = nl.datasets.sampson()
    fit = nl.p1(graph)
    loaded_fit = pickle.loads(pickle.dumps(fit))
    all_axes = [
        nl.plot.actor_effects(fit, "group"),
        nl.plot.actor_effects(loaded_fit, dict(graph.nodes(data="group"))),
    ]
    expected, actual = (ax.collections[0].get_facecolor().tolist() for ax in all_axes)
    assert len(set(map(tuple, expected))) > 1
    assert actual == expected


def test_omitted_attribute_error_suggests_values_by_actor():
    loaded_fit = pickle.loads(pickle.dumps(nl.p1(nl.datasets.sampson())))
    with pytest.raises(nl.NetlabError, match=r"dict\(G.nodes\(data='group'\)\)"):
        nl.plot.actor_effects(loaded_fit, "group")
