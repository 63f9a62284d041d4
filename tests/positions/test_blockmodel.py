import networkx as nx
import numpy as np
from graphs import make_random_graph
from pytest import approx

import netlab as nl

KNOKE, MONEY = (
    nx.convert_node_labels_to_integers(nl.datasets.knoke(r), 1) for r in ("information", "money")
)
SAMPSON_RELATIONS = {name: nl.datasets.sampson(name) for name in ("like", "dislike")}


def test_blockmodel_reproduces_published_knoke_densities():
    result = nl.concor([KNOKE, MONEY])
    model = nl.blockmodel(KNOKE, result)
    assert (model.r_squared, nl.blockmodel(MONEY, result).r_squared) == approx(
        (0.4512, 0.5204), abs=5e-5
    )
    published_densities = np.array(
        [
            [0.5, 1, 0.167, 0],
            [0.833, 1, 0.667, 0.167],
            [0.5, 1, 0.167, 0.333],
            [0.25, 0.667, 0.5, 0],
        ]
    )
    assert model.density.to_numpy() == approx(published_densities, abs=5e-4)
    assert model.cutoff == approx(0.544, abs=5e-4)
    assert np.array_equal(model.image, published_densities > 0.544)
    assert list(model.matrix.index) == [1, 4, 2, 5, 7, 3, 8, 9, 6, 10]


def test_r_squared_is_the_squared_correlation_over_observed_pairs():
    matrix = nx.to_numpy_array(make_random_graph(1, 9, directed=True, valued=True))
    matrix[2, 4:] = np.nan
    labels = np.array([0, 0, 0, 1, 1, 1, 1, 1, 2])
    model = nl.blockmodel(matrix, dict(enumerate(labels)))
    is_observed = ~np.isnan(matrix) & ~np.eye(9, dtype=bool)
    fitted = model.density.to_numpy()[labels][:, labels]
    assert model.r_squared == approx(
        np.corrcoef(matrix[is_observed], fitted[is_observed])[0, 1] ** 2
    )


def test_multirelational_blockmodel_matches_single_relation_models():
    model = nl.blockmodel(SAMPSON_RELATIONS, "group", cutoff={"dislike": 0.3})
    for name, cutoff in [("like", None), ("dislike", 0.3)]:
        single_model = nl.blockmodel(SAMPSON_RELATIONS[name], "group", cutoff=cutoff)
        assert (
            model.image[name].equals(single_model.image)
            and model.r_squared[name] == single_model.r_squared
        )
        edges = {(a, b) for a, b, key in model.reduced_graph.edges(keys=True) if key == name}
        assert edges == set(single_model.reduced_graph.edges)
        cell = model.to_frame().loc[(name, "Turks", "Loyal"), "density"]
        assert cell == single_model.density.loc["Turks", "Loyal"]
        assert f"{name}: R² = {single_model.r_squared:.3f}" in repr(model)
    assert nl.role_table(model).equals(nl.role_table(model.image))
