"""Explorers of diffusion. Both run `simulate_spread`."""

from collections.abc import Collection
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd

from netlab.descriptive.simulate_spread import SpreadResult, simulate_spread
from netlab.docstrings import public
from netlab.explore.controls import ActorSelection, Selector, choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.network.core import Actor, Network
from netlab.network.validation import GraphLike, as_network
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_curve, draw_lines
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import format_count
from netlab.validation import validate_integer, validate_type

MAX_STEPS = 50
EARLY_STEP = 4
RING_ACTOR_COUNT = 100
RING_DEGREE = 8
RING_SEED_ACTORS = [0, 1, 2, 3, 4]
RING_SAMPLE_COUNT = 8
REWIRING_PROBABILITIES = [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6]
MAX_INLINE_LABEL_LENGTH = 2  # A label of this length fits inside a node.
COLOUR_LEGEND = "starters dark blue, newest orange"


@public
def outbreak(
    G: GraphLike, starters: Collection[Actor] | None = None, *, pos: Positions = None, seed: int = 1
) -> Explorer:
    """Select seed actors and an adoption rule, and step through a diffusion simulation.

    Parameters
    ----------
    starters
        The initial seed actors. The default is the first actor.

    Returns
    -------
    Explorer
        Its `result` is the whole run, from `simulate_spread`.

    Examples
    --------
    >>> print(nl.explore.outbreak(nl.datasets.line(7), ["A"]).set(step=2).caption)
    Step 2: 3 of 7 have adopted, from 1 starter.

    References
    ----------
    See lesson 26.
    """
    G = validate_explorer_input(G, "outbreak", pos, weight=None)
    validate_type("starters", starters, list | tuple | set | pd.Index | None, "a list of actors")
    actor_count = len(G.network)
    step_slider = _make_step_slider()
    has_short_names = max(len(str(actor)) for actor in G.network.actors) <= MAX_INLINE_LABEL_LENGTH
    initial_starters = G.network.actors[:1] if starters is None else starters

    def draw_scene(
        scene: Scene,
        starters: tuple[Actor, ...],
        threshold: int,
        chance: float,
        duration: int,
        step: int,
    ) -> tuple[str, TracedValue]:
        adoption_rules = {"threshold": threshold, "chance": chance, "duration": duration or None}
        simulation = trace_call(
            simulate_spread,
            G,
            list(starters),
            **adoption_rules,
            steps=MAX_STEPS,
            weight=None,
            seed=seed,
        )
        step, colours, caption = _summarize_step(simulation.value, step_slider)
        network_panel, chart_panel = scene.split_panels(3, 2)
        G.diagram.draw_network(
            network_panel,
            colours=colours,
            labels=has_short_names or None,
            title=f"Step {step}: {COLOUR_LEGEND}",
        )
        draw_curve(
            chart_panel,
            simulation.value.curve,
            step,
            "Adopters so far",
            show_future=False,
            y=[0, actor_count],
        )
        scene.add_tooltip_field("adopts at step", simulation.value.times[0].dropna())
        if step == len(simulation.value.curve) - 1:
            caption += " The run ends here."
        return caption, simulation

    controls = {
        "step": step_slider,
        "threshold": slider("Threshold", [1, 2, 3]),
        "chance": slider("Chance", [0.15, 0.3, 0.5, 1], 1),
        "duration": choice("Active for", {"ever": 0, "one step": 1}),
        "starters": ActorSelection("make an actor a starter, or unmake it", initial_starters),
    }
    return SceneExplorer("start an outbreak", draw_scene, controls, (10, 4.8))


@public
def long_ties(*, seed: int = 1) -> Explorer:
    """Compare simple and complex contagion on Watts-Strogatz graphs, by rewiring probability.

    Returns
    -------
    Explorer
        Its `result` is the run on the ring that is shown, from `simulate_spread`.

    Examples
    --------
    >>> nl.explore.long_ties().set(threshold=4, rewired=0.4).result.reach.item() < 10
    True

    References
    ----------
    See lesson 26.
    """
    validate_integer("seed", seed, minimum=0)
    # Alternate actors have a smaller radius, so that ties between neighbours are visible.
    radii = np.resize([1, 0.86], RING_ACTOR_COUNT)
    coordinates = radii * np.exp(2j * np.pi * np.arange(RING_ACTOR_COUNT) / RING_ACTOR_COUNT)
    positions = {actor: (point.real, point.imag) for actor, point in enumerate(coordinates)}
    diagram = NodeLinkDiagram(nx.empty_graph(RING_ACTOR_COUNT), positions, to_scale=True)
    step_slider = _make_step_slider()

    @cache
    def generate_rings(rewired: float) -> list[Network]:
        seeds = range(seed, seed + RING_SAMPLE_COUNT)
        graphs = (
            nx.watts_strogatz_graph(RING_ACTOR_COUNT, RING_DEGREE, rewired, seed=graph_seed)
            for graph_seed in seeds
        )
        return [as_network(graph, "long_ties") for graph in graphs]

    @cache
    def compute_mean_reach(threshold: int) -> pd.DataFrame:
        rows = {}
        for rewired in REWIRING_PROBABILITIES:
            simulations = [
                simulate_spread(ring_lattice, RING_SEED_ACTORS, threshold=threshold)
                for ring_lattice in generate_rings(rewired)
            ]
            times = np.array([simulation.times[0] for simulation in simulations])
            rows[rewired] = [
                (times <= last_step).sum() / RING_SAMPLE_COUNT for last_step in (np.inf, EARLY_STEP)
            ]
        table = pd.DataFrame(rows, ["in the end", f"by step {EARLY_STEP}"]).T
        return table.rename_axis("share rewired")

    def draw_scene(
        scene: Scene, rewired: float, threshold: int, step: int
    ) -> tuple[str, TracedValue]:
        ring_lattice = trace_call(
            nx.watts_strogatz_graph, RING_ACTOR_COUNT, RING_DEGREE, rewired, seed=seed
        )
        simulation = trace_call(
            simulate_spread, ring_lattice, RING_SEED_ACTORS, threshold=threshold
        )
        step, colours, caption = _summarize_step(simulation.value, step_slider)
        network_panel, chart_panel = scene.split_panels(1, 1)
        diagram.draw_network(
            network_panel,
            ties=generate_rings(rewired)[0],
            colours=colours,
            title=f"Step {step}: {COLOUR_LEGEND}",
        )
        title = f"The mean of {RING_SAMPLE_COUNT} rings"
        chart = draw_lines(
            chart_panel,
            compute_mean_reach(threshold),
            title,
            ylabel="adopters",
            y=[0, RING_ACTOR_COUNT],
        )
        chart.add_vline(rewired, style.TIE_COLOUR, dashed=True)
        outcome = (
            f"It ends at step {simulation.value.curve.index[-1]}, with {simulation.value.reach[0]}."
        )
        return f"{caption} {outcome}", simulation

    controls = {
        "step": step_slider,
        "rewired": slider("Share rewired", REWIRING_PROBABILITIES, 0.05),
        "threshold": slider("Threshold", [1, 2, 3, 4]),
    }
    return SceneExplorer("rewire against the threshold", draw_scene, controls)


def _make_step_slider() -> Selector:
    step_slider = slider("Step", range(MAX_STEPS + 1), play=True)
    # Most simulations end within a few steps.
    step_slider.priority_values = [1, 2, 3, 4, 5, 6, 8, 10, 13, 20, MAX_STEPS]
    return step_slider


def _summarize_step(
    simulation: SpreadResult, step_slider: Selector
) -> tuple[int, dict[Actor, str], str]:
    """Clamp the slider to the simulation's length. Return its step, node colours and a caption."""
    step = step_slider.limit_options(len(simulation.curve))
    times = simulation.times[0]
    colours = {}
    for actor, adoption_step in times[times <= step].items():
        if adoption_step == 0:
            colours[actor] = style.POSITIVE_COLOUR
        elif adoption_step == step:
            colours[actor] = style.HIGHLIGHT_COLOUR
        else:
            colours[actor] = style.LIGHT_BLUE
    starters = format_count(int((times == 0).sum()), "starter")
    return (
        step,
        colours,
        f"Step {step}: {len(colours)} of {len(times)} have adopted, from {starters}.",
    )
