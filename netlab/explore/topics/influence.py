"""Explorers of influence."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from netlab.docstrings import public
from netlab.explore.controls import make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import draw_binary_attribute, validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.models.estimates import make_wald_table
from netlab.models.influence.alaam import simulate_alaam
from netlab.models.influence.exposure import exposure
from netlab.models.influence.influence_model import influence_model
from netlab.models.influence.simulate_panel import simulate_panel
from netlab.models.regression.dyad_logit import dyad_logit
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_columns, draw_intervals
from netlab.plot.scene.core import Scene

DRAW_COUNT = 60


@public
def selection_or_influence(size: int = 150, *, seed: int = 1) -> Explorer:
    """Set the true selection and influence, and compare cross-sectional with longitudinal estimates.

    Parameters
    ----------
    size
        The number of actors.

    Returns
    -------
    Explorer
        Its `result` is the two simulated waves.

    Examples
    --------
    >>> nl.explore.selection_or_influence().caption[:10]
    'Simulated.'

    References
    ----------
    See lesson 19.
    """

    @lru_cache(16)
    def simulate_and_estimate(
        selection: float, influence: float, hidden: float
    ) -> tuple[TracedValue, list[Any]]:
        waves = trace_call(
            simulate_panel, size, selection=selection, influence=influence, hidden=hidden, seed=seed
        )
        first_wave, second_wave = (
            as_network(wave, "selection_or_influence") for wave in waves.value
        )
        return waves, [
            ("Selection", selection, _estimate_selection(first_wave, second_wave), (-0.3, 2.6)),
            ("Influence", influence, _estimate_influence(first_wave, second_wave), (-0.5, 1.6)),
        ]

    def draw_scene(scene: Scene, **settings: float) -> tuple[str, TracedValue]:
        waves, chart_specs = simulate_and_estimate(**settings)
        sentences = ["Simulated."]
        for panel, (name, true_value, (estimates, std_errors), x_range) in zip(
            scene.split_panels(1, 1), chart_specs, strict=True
        ):
            table = make_wald_table(estimates, std_errors, ["snapshot", "two waves"])
            draw_intervals(
                panel, table, name, "estimate; the orange line is the truth", x=x_range
            ).add_vline(true_value, width=2)
            sentences.append(
                "{} is {:g}: a snapshot says {:z.2f}, and two waves {:z.2f}.".format(
                    name, true_value, *estimates
                )
            )
        return " ".join(sentences), waves

    controls = {
        "selection": slider("True selection", make_float_range(0, 2, 0.5)),
        "influence": slider("True influence", make_float_range(0, 1, 0.25)),
        "hidden": slider("Hidden trait", make_float_range(0, 2, 0.5)),
    }
    explorer = SceneExplorer("true selection and influence", draw_scene, controls, (9, 2.6))
    return explorer.set_prefetch(simulate_and_estimate)


def _estimate_selection(first_wave: Network, second_wave: Network) -> tuple[np.ndarray, np.ndarray]:
    """Return cross-sectional and longitudinal estimates of homophily, and their standard errors.

    Homophily is a negative `absdiff` coefficient, so the sign is reversed.
    """
    fits = [
        dyad_logit(second_wave, "edges + absdiff('after')"),
        dyad_logit(
            second_wave,
            "edges + absdiff('before') + edgecov('first')",
            covariates={"first": first_wave},
        ),
    ]
    coefficients, std_errors = np.array([fit.coefficients.to_numpy()[1, :2] for fit in fits]).T
    return -coefficients, std_errors


def _estimate_influence(first_wave: Network, second_wave: Network) -> tuple[np.ndarray, np.ndarray]:
    """Return cross-sectional and longitudinal estimates of influence, and their standard errors."""
    has_alters = second_wave.ties.sum(axis=1) > 0
    cross_sectional = stats.linregress(
        exposure(second_wave, "after")[has_alters],
        np.array(second_wave.get_attribute("after"))[has_alters],
    )
    longitudinal = influence_model(first_wave, "before", "after").coefficients.loc["exposure"]
    estimates = np.array([cross_sectional.slope, longitudinal["estimate"]])
    std_errors = np.array([cross_sectional.stderr, longitudinal["std_error"]])
    return estimates, std_errors


@public
def contagion(G: GraphLike, *, pos: Positions = None) -> Explorer:
    """Vary an ALAAM's density, activity and contagion effects, and simulate the attribute.

    Returns
    -------
    Explorer
        Its `result` is the 60 simulated graphs.

    Examples
    --------
    >>> nl.explore.contagion(nl.datasets.florentine()).caption[:10]
    'Simulated:'

    References
    ----------
    See lesson 19.
    """
    G = validate_explorer_input(G, "contagion", pos, weight=None, directed=False)
    network = G.network

    @lru_cache(4)
    def simulate_draws(density: float, activity: float, spread: float) -> TracedValue:
        return trace_call(simulate_alaam, G, [density, activity, spread], DRAW_COUNT, seed=1)

    def draw_scene(scene: Scene, **settings: float) -> tuple[str, TracedValue]:
        graphs = simulate_draws(**settings)
        network_panel, chart_panel = scene.split_panels(3, 2)
        attributes = np.array(
            [
                [has_attribute for _, has_attribute in graph.nodes(data="attributed")]
                for graph in graphs.value
            ]
        )
        attributed_counts = attributes.sum(axis=1)
        draw_binary_attribute(
            network_panel,
            G.diagram,
            graphs.value[np.abs(attributed_counts - attributed_counts.mean()).argmin()],
        )
        frequencies = pd.Series(
            np.bincount(attributed_counts, minlength=len(network) + 1), name="draws"
        )
        draw_columns(
            chart_panel, frequencies.rename_axis("attributed actors"), f"In {DRAW_COUNT} draws"
        )
        senders, receivers = network.ties.nonzero()
        match_count = (attributes[:, senders] == attributes[:, receivers]).sum()
        matching_fraction = match_count / max(len(senders) * len(attributes), 1)
        caption = (
            f"Simulated: on average {attributed_counts.mean():.1f} of {len(network)} have the "
            f"attribute, and {matching_fraction:.0%} of ties join actors who are alike. "
            "The picture shows the draw nearest the average."
        )
        return caption, graphs

    controls = {
        "density": slider("Density", make_float_range(-4, 4, 0.5), 0),
        "activity": slider("Activity", make_float_range(-2, 2, 0.25), 0),
        "spread": slider("Contagion", make_float_range(-2, 4, 0.5), 0),
    }
    controls["activity"].priority_values = [-1]
    controls["spread"].priority_values = [2]
    return SceneExplorer("contagion", draw_scene, controls, (9, 3.9)).set_prefetch(simulate_draws)
