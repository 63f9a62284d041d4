"""Explorers of the joint model of ties and an attribute."""

from itertools import product

import networkx as nx
from scipy.special import expit

from netlab import plot
from netlab.descriptive.graph_statistics import degree_distribution
from netlab.descriptive.small_world import small_world
from netlab.docstrings import public
from netlab.explore.controls import choice, make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import draw_binary_attribute
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.limits import Operation, Quantity, check_limit
from netlab.models.influence.joint_model import PARAMETERS, JointModel
from netlab.plot.scene.charts import draw_columns
from netlab.plot.scene.core import Panel, Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.validation import validate_integer

DRAW_COUNT = 100
MIN_DEGREE_AXIS_LENGTH = 22


@public
def joint_model(size: int = 30) -> Explorer:
    """Vary the joint model's five parameters, and see an exact draw and the exact distribution.

    Parameters
    ----------
    size
        The number of actors.

    Returns
    -------
    Explorer
        Its `result` is the model.

    Examples
    --------
    >>> nl.explore.joint_model().caption[:37]
    'Expected: 164.2 ties and 15.0 attribu'

    References
    ----------
    See lesson 20.
    """
    check_limit(Operation.EXPLORER, Quantity.ACTORS, validate_integer("size", size, 2))

    def draw_scene(scene: Scene, **parameters: float) -> tuple[str, TracedValue]:
        traced_model = trace_call(JointModel, size, **parameters)
        network_panel, chart_panel = scene.split_panels(3, 2)
        model = traced_model.value
        _draw_sample(network_panel, model.sample(1, seed=1).graph(0))
        draw_columns(
            chart_panel,
            model.distribution().rename_axis("attributed actors"),
            "How many have the attribute",
        )
        return (
            "Expected: {:.1f} ties and {:.1f} attributed actors. The chance of a tie is {:.2f} if "
            "neither end is attributed, {:.2f} if one is, and {:.2f} if both are."
        ).format(*model.expected()[["edges", "attributed"]], *expit(model.blocks)), traced_model

    sliders = [
        slider("θ ties", make_float_range(-4, 1, 0.5), -0.5),
        slider("α₁ attribute", make_float_range(-5, 20, 0.5), 14.5),
        slider("α₂ crowding", make_float_range(-6, 0, 0.25), -1),
        slider("β₁ activity", make_float_range(-5, 2, 0.5), 0),
        slider("β₂ both", make_float_range(-2, 10, 0.5), 0),
    ]
    # The static export retains the setting at which the network splits into two groups.
    for control, polarized_value in zip(sliders[1:], (0, 0, -2, 4), strict=True):
        control.priority_values = [polarized_value]
    return SceneExplorer(
        "all five parameters", draw_scene, dict(zip(PARAMETERS, sliders, strict=True)), (9, 3.9)
    )


@public
def joint_series() -> Explorer:
    """Step through either parameter series of the joint model, with 100 exact draws at each step.

    Returns
    -------
    Explorer
        Its `result` is the draws.

    Examples
    --------
    >>> nl.explore.joint_series().caption[:16]
    'β₁ = 0, β₂ = 0. '

    References
    ----------
    See lesson 20.
    """
    results = {}  # Precomputed, so that each redraw is fast.
    for series, step in product([1, 2], range(1, 7)):
        model = TracedValue("nl.JointModel", JointModel).call_method("series", series)[step - 1]
        sample = model.call_method("sample", DRAW_COUNT, seed=1)
        results[series, step] = (
            model.value,
            sample,
            degree_distribution(sample.value),
            small_world(sample.value, seed=1).mean(),
        )

    def draw_scene(scene: Scene, series: int, step: int) -> tuple[str, TracedValue]:
        model, sample, degrees, means = results[series, step]
        network_panel, chart_panel = scene.split_panels(3, 2)
        _draw_sample(network_panel, sample.value.graph(0))
        draw_columns(
            chart_panel,
            degrees.reindex(range(max(MIN_DEGREE_AXIS_LENGTH, len(degrees))), fill_value=0),
            "Degrees, over 100 graphs",
        )
        return (
            "β₁ = {:g}, β₂ = {:g}. Clustering {clustering:.2f}, against {clustering_mean:.2f} in Bernoulli "
            "graphs. {sw50:.0%} are SW50, {sw75:.0%} are SW75, and {skewed:.0%} have skewed degrees."
        ).format(model.beta1, model.beta2, **means), sample

    controls = {"series": choice("Series", [1, 2]), "step": slider("Step", range(1, 7), play=True)}
    return SceneExplorer("a walk along each series", draw_scene, controls, (9, 3.9))


def _draw_sample(panel: Panel, graph: nx.Graph) -> None:
    draw_binary_attribute(
        panel, NodeLinkDiagram(graph, plot.layout(graph, "spring")), graph, labels=False
    )
