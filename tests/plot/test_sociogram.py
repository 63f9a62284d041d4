from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import make_edge_case_networks
from matplotlib.figure import Figure

import netlab as nl

EDGE_CASE_NETWORKS = make_edge_case_networks()


@pytest.mark.parametrize("network_name", EDGE_CASE_NETWORKS)
@pytest.mark.parametrize("plot_function", [nl.plot.network, nl.plot.matrix])
def test_edge_case_network_is_drawn_with_all_labels(plot_function, network_name):
    G = nl.to_graph(EDGE_CASE_NETWORKS[network_name])
    ax = Figure().add_subplot()
    assert plot_function(G, {actor: actor for actor in G}, ax=ax, title="$x^{$") is ax
    ax.figure.draw_without_rendering()
    assert {text.get_text() for text in ax.texts} >= set(map(str, G))


@pytest.mark.parametrize(
    "G",
    [
        nl.datasets.florentine(),
        nl.project(nl.datasets.old_south(first_names=True)),
        nl.datasets.sampson(),
    ],
)
def test_node_labels_do_not_overlap(G):
    ax = nl.plot.network(G)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_greyscale_figure_has_no_coloured_pixels():
    ax = nl.plot.network(nl.datasets.sampson(), "group", shape="cloisterville", greyscale=True)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[..., :3].astype(int)
    assert np.ptp(pixels, axis=-1).max() < 25


def test_legend_title_shows_size_attribute_literally():
    G = nl.datasets.karate()
    nx.set_node_attributes(G, dict(G.degree), "$_$")
    ax = nl.plot.network(G, "club", size="$_$")
    ax.figure.draw_without_rendering()
    assert ax.get_legend().get_title().get_text() == "Larger dots are higher on $_$"
