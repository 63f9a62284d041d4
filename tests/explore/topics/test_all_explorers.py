"""Invariants of every built-in explorer, at extreme settings and on edge-case networks."""

import inspect
import json
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from explorer_helpers import (
    EXPLORERS,
    list_corner_settings,
    make_example_explorer,
    make_explorer,
    simulate_clicks,
)
from graphs import make_edge_case_networks

import netlab as nl
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.core import Scene
from netlab.results.display import Printable

EDGE_CASE_NETWORKS = make_edge_case_networks()
BOUNDS_TOLERANCE = 0.5
TWO_MODE_EXPLORERS = ("duality", "backbone")


def list_required_parameters(name):
    """Return the parameters that have no default, and `G` even if it has one."""
    parameters = inspect.signature(getattr(nl.explore, name)).parameters.values()
    return [
        parameter.name
        for parameter in parameters
        if parameter.default is inspect.Parameter.empty or parameter.name == "G"
    ]


def find_out_of_bounds_layers(scene):
    """Yield the id of each layer that has a mark outside the scene or outside its axes."""
    for layer in json.loads(json.dumps(scene.to_json(), allow_nan=False))["layers"]:
        left, top, width, height = layer.get("clip_box", (0, 0, scene.width, scene.height))
        points = [point for line in layer.get("points", []) for point in line]
        if "x" in layer:
            x, y, w, h = (np.asarray(layer.get(name, 0)) for name in "xywh")
            points += [*np.broadcast(x, y), *np.broadcast(x + w, y + h)]
        if not all(
            -BOUNDS_TOLERANCE <= x - left <= width + BOUNDS_TOLERANCE
            and -BOUNDS_TOLERANCE <= y - top <= height + BOUNDS_TOLERANCE
            for x, y in points
        ):
            yield layer["id"]


def is_equal(actual, expected):
    if isinstance(actual, nx.Graph):
        has_equal_nodes = dict(actual.nodes(data=True)) == dict(expected.nodes(data=True))
        return nl.to_matrix(actual).equals(nl.to_matrix(expected)) and has_equal_nodes
    if isinstance(actual, list | tuple):
        return len(actual) == len(expected) and all(map(is_equal, actual, expected, strict=True))
    if isinstance(actual, pd.DataFrame | pd.Series):
        return actual.equals(expected)
    if isinstance(actual, np.ndarray | float):
        return np.array_equal(actual, expected, equal_nan=True)
    if isinstance(actual, Printable) and not isinstance(actual, nl.Partition | nl.Cover):
        return repr(actual) == repr(expected)
    return actual == expected


def assert_invariants(explorer, namespace):
    """Assert that marks are in bounds, the caption has no NaN, and `code` reproduces `result`."""
    assert not list(find_out_of_bounds_layers(explorer.scene)), explorer.values
    assert "nan" not in re.findall(r"\w+", explorer.caption), explorer.caption
    assert not (isinstance(explorer.result, nx.Graph) and nx.is_frozen(explorer.result))
    if explorer.code and not explorer.private:
        assert "\n" not in explorer.code
        # networkx lists an ego's alters in the order of a set, which varies between runs.
        compare = nx.utils.graphs_equal if explorer.code.startswith("nx.ego_graph") else is_equal
        assert compare(eval(explorer.code, dict(namespace)), explorer.result), explorer.code


@pytest.mark.parametrize("name", EXPLORERS)
def test_invariants_hold_after_clicks_and_at_extreme_settings(name):
    explorer, namespace = make_example_explorer(name)
    assert explorer.code
    assert explorer.caption
    unique_scenes = {json.dumps(explorer.scene.to_json())}
    for _ in simulate_clicks(explorer):
        assert explorer.error is None
        assert_invariants(explorer, namespace)
        unique_scenes.add(json.dumps(explorer.scene.to_json()))
    if explorer.private:
        return
    for settings in list_corner_settings(explorer, 14 if explorer.button else 64):
        if explorer.set(**settings).error:
            raise AssertionError(settings) from explorer.error
        assert_invariants(explorer, namespace)
        unique_scenes.add(json.dumps(explorer.scene.to_json()))
    assert len(unique_scenes) > 1


@pytest.mark.parametrize(
    "name", [name for name in EXPLORERS if list_required_parameters(name)[:1] == ["G"]]
)
def test_edge_case_networks_are_rendered_or_raise_netlab_error(name):
    attribute_arguments = ["kind"] * (len(list_required_parameters(name)) - 1)
    accepted_cases = set()
    for case in ["directed", "valued", "disconnected", "empty", "pair", "mixed names"]:
        G = EDGE_CASE_NETWORKS[case].copy()
        nx.set_node_attributes(G, {actor: index % 2 for index, actor in enumerate(G)}, "kind")
        try:
            explorer, namespace = make_explorer(name, G, *attribute_arguments)
        except nl.NetlabError:
            continue
        assert_invariants(explorer, namespace)
        for _ in simulate_clicks(explorer):
            assert isinstance(explorer.error, nl.NetlabError | None), (case, explorer.error)
        if not explorer.set(**list_corner_settings(explorer)[-1]).error:
            assert_invariants(explorer, namespace)
        assert isinstance(explorer.error, nl.NetlabError | None), (case, explorer.error)
        accepted_cases.add(case)
    if name in TWO_MODE_EXPLORERS:
        assert not accepted_cases
    else:
        assert {"valued", "mixed names", "directed"} & accepted_cases


def test_out_of_range_values_are_clipped_to_arrow_markers():
    scene = Scene((4, 3))
    chart = Chart(scene.split_panels(1)[0], [0, 1], [0, 1])
    layer = chart.add_points([0.5, 0.5, -3, np.nan], [0.5, np.inf, 0.5, 0])
    assert layer["shape"].tolist() == ["circle", "up", "left"]
    chart.add_line([0, 0.5, 1], [5, 6, 7])
    assert set(scene.layers[-1]["shape"]) == {"up"}
    assert not list(find_out_of_bounds_layers(scene))
