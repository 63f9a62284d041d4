"""Explorers of stochastic actor-oriented models (SAOMs)."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd

from netlab.datasets import school
from netlab.docstrings import public
from netlab.explore.controls import choice, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.models.saom.model import SaomSpecification
from netlab.models.saom.panel import Panel
from netlab.models.saom.saom import saom
from netlab.models.saom.simulate_saom import simulate_saom
from netlab.models.saom.simulation import Ministep, simulate_ministeps
from netlab.network.actor_ids import validate_id_spelling
from netlab.network.core import Actor
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.charts import draw_bars, draw_curve, draw_intervals
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.plot.scene.node_style import map_values_to_colours
from netlab.validation import validate_float

MAX_DISPLAYED_CHOICES = 8
DENSITY_BY_ACTOR_COUNT = {30: -1.9, 100: -2.3}  # The true density coefficient in recover_effects.
NETWORK_FORMULA = "density + recip + simX('smoking')"
BEHAVIOUR_FORMULA = "linear + quad + avSim"


@public
def small_steps(
    G: GraphLike,
    later: GraphLike | None = None,
    *,
    rate: float = 3.5,
    density: float = -1.3,
    pos: Positions = None,
) -> Explorer:
    """Step through the ministeps of a stochastic actor-oriented model (SAOM) between two waves.

    Parameters
    ----------
    G
        The first wave, a directed network.
    later
        The observed next wave, to compare the run with.
    rate
        The mean number of ministeps for each actor.
    density
        The density coefficient. The reciprocity coefficient is on a slider.

    Returns
    -------
    Explorer
        Its `result` is the network after the ministeps so far.

    Examples
    --------
    >>> nl.explore.small_steps(nl.datasets.sampson("like", 1)).caption[:41]
    'After 0 of 63 turns, 28 ties are returned'

    References
    ----------
    See lesson 27.
    """
    G = validate_explorer_input(G, "small steps", pos, weight=None, two_mode=False)
    actors = G.network.actors
    first_wave = Panel.from_waves([G.value], None, "saom").waves[0]
    specification = SaomSpecification.from_formulas(
        Panel((first_wave, first_wave), None), "density + recip", None, None
    )
    period = specification.build_period(0, allow_both_directions=True)
    ministep_count = round(validate_float("rate", rate, 0.5, 20) * len(actors))
    density = validate_float("density", density, -20, 20)
    next_wave = (
        None if later is None else validate_explorer_input(later, "small steps", weight=None).value
    )
    if next_wave is not None:
        validate_id_spelling({"G": actors, "later": list(next_wave)})

    @cache
    def simulate_period(recip: float, run: int) -> tuple[list[Ministep], pd.Series]:
        ministeps = simulate_ministeps(
            period, np.array([1.0, 0, density, recip]), ministep_count, np.random.default_rng(run)
        )
        adjacency = first_wave.ties.toarray() > 0
        mutual_counts = [(adjacency & adjacency.T).sum()]
        for i, _, j, _ in ministeps:
            adjacency[i, j] ^= i != j
            mutual_counts.append(
                mutual_counts[-1] + 2 * adjacency[j, i] * (1 if adjacency[i, j] else -1)
            )
        return ministeps, pd.Series(mutual_counts, name="returned ties").rename_axis("turns")

    def draw_scene(scene: Scene, turn: int, recip: float, run: int) -> tuple[str, TracedValue]:
        ministeps, mutual_counts = simulate_period(recip, run)
        network_panel, choice_panel, chart_panel = scene.split_panels(3, 2, 1.7)
        current_graph = G.toggle_ties(
            (actors[ministep.actor], actors[ministep.choice]) for ministep in ministeps[:turn]
        )
        observed_counts = [] if next_wave is None else [_count_ties(G.value, next_wave)["returned"]]
        chart = draw_curve(
            chart_panel,
            mutual_counts,
            turn,
            "Returned ties",
            show_future=False,
            y=[0, *mutual_counts, *observed_counts],
        )
        caption = f"After {turn} of {ministep_count} turns, {mutual_counts[turn]} ties are returned"
        for count in observed_counts:
            chart.add_line([0, ministep_count], [count, count], style.TIE_COLOUR, dashed=True)
            caption += f"; the real next wave has {count} (dashed)"
        if turn == ministep_count:
            G.diagram.draw_network(
                network_panel, ties=current_graph.value, title="The end of this run"
            )
            final_graphs = {"run": current_graph.value}
            if next_wave is not None:
                final_graphs["real"] = next_wave
            counts = pd.DataFrame(
                {name: _count_ties(G.value, graph) for name, graph in final_graphs.items()}
            ).stack()
            draw_bars(choice_panel, counts.set_axis(counts.index.map(", ".join)), "Ties at the end")
            return f"{caption}. The period is over.", current_graph
        ministep = ministeps[turn]
        ego = actors[ministep.actor]
        choice_labels = [_format_choice(current_graph.value, ego, alter) for alter in actors]
        toggled_ties = [] if ministep.choice == ministep.actor else [(ego, actors[ministep.choice])]
        is_creation = not current_graph.value.has_edge(ego, actors[ministep.choice])
        G.diagram.draw_network(
            network_panel,
            ties=current_graph.value,
            colours={
                actor: style.HIGHLIGHT_COLOUR if actor == ego else style.LIGHT_BLUE
                for actor in actors
            },
            title=f"{ego} has a turn",
            dashed=toggled_ties if is_creation else (),
            highlight=() if is_creation else toggled_ties,
        )
        probabilities = pd.Series(ministep.probabilities, choice_labels, name="probability")
        selected_label = choice_labels[ministep.choice]
        alternatives = probabilities.drop(selected_label).nlargest(MAX_DISPLAYED_CHOICES - 1).index
        displayed_probabilities = probabilities[[selected_label, *alternatives]].sort_values(
            ascending=False
        )
        chart = draw_bars(
            choice_panel, displayed_probabilities, "The choice, and its likeliest rivals", x=[0, 1]
        )
        row = list(displayed_probabilities.index).index(selected_label)
        chart.add_boxes(
            chart.x.low,
            chart.x.high,
            row - 0.5,
            row + 0.5,
            fill=style.HIGHLIGHT_COLOUR,
            opacity=0.25,
        )
        probability = probabilities.iloc[ministep.choice]
        choice_text = f"{selected_label}, which had a probability of {probability:.2f}"
        return f"{caption}. Next, {ego} chooses to {choice_text}.", current_graph

    controls = {
        "turn": slider("Turn", range(ministep_count + 1), play=True),
        "recip": slider("Reciprocity", [0, 1.5, 3], 1.5),
        "run": choice("Run", [1, 2]),
    }
    return SceneExplorer("the steps between two waves", draw_scene, controls, (9.6, 4.0))


def _format_choice(graph: nx.Graph, ego: Actor, alter: Actor) -> str:
    if alter == ego:
        return "do nothing"
    return f"drop {alter}" if graph.has_edge(ego, alter) else f"name {alter}"


def _count_ties(initial_graph: nx.Graph, final_graph: nx.Graph) -> dict[str, int]:
    earlier_ties, later_ties = (
        {(i, j) for i, j in G.edges if i != j} for G in (initial_graph, final_graph)
    )
    mutual_count = sum((j, i) in later_ties for i, j in later_ties)
    return {
        "all": len(later_ties),
        "returned": mutual_count,
        "changed": len(earlier_ties ^ later_ties),
    }


@public
def recover_effects(*, seed: int = 1) -> Explorer:
    """Simulate three waves with known selection and influence, and recover both with a SAOM fit.

    Returns
    -------
    Explorer
        Its `result` is the Fit.

    Examples
    --------
    >>> nl.explore.recover_effects().caption[:10]
    'Simulated.'

    References
    ----------
    See lesson 27.
    """

    @cache  # Dragging an actor redraws the scene, and must not fit the model again.
    def simulate_and_fit(
        selection: float, influence: float, pupils: int
    ) -> tuple[TracedValue, nx.Graph]:
        initial_graph = TracedValue("nl.datasets.school(2)", school(2)).call_method(
            "subgraph", range(1, pupils + 1)
        )
        model_options = {"behaviour": "smoking", "influence": BEHAVIOUR_FORMULA, "seed": seed}
        coefficients = [DENSITY_BY_ACTOR_COUNT[pupils], 2, selection, 0, 0, influence]
        # The long first period is a burn-in, which removes the dependence on the initial network.
        rates = {"rates": [25, 3, 3], "behaviour_rates": [0, 1.5, 1.5]}
        all_waves = trace_call(
            simulate_saom, initial_graph, NETWORK_FORMULA, coefficients, **rates, **model_options
        )
        waves = TracedValue(f"{all_waves.source}[1:]", all_waves.value[1:])
        return trace_call(saom, waves, NETWORK_FORMULA, **model_options), waves.value[-1]

    def draw_scene(
        scene: Scene, selection: float, influence: float, pupils: int
    ) -> tuple[str, TracedValue]:
        fit, last_wave = simulate_and_fit(selection, influence, pupils)
        network_panel, *chart_panels = scene.split_panels(2, 1.3, 1.3)
        smoking = pd.Series(dict(last_wave.nodes(data="smoking")))
        NodeLinkDiagram(last_wave).draw_network(
            network_panel,
            colours=map_values_to_colours(smoking),
            labels=False,
            title="The last wave; blue is high",
        )
        if not fit.value.converged:
            return f"Simulated. The fit has not converged. {fit.value.notes[2]}", fit
        sentences = ["Simulated."]
        chart_specs = [
            ("Selection", "simX.smoking", selection, 5),
            ("Influence", "avSim", influence, 12),
        ]
        for panel, (name, label, true_value, x_max) in zip(chart_panels, chart_specs, strict=True):
            row = fit.value.coefficients.loc[[label]].set_axis([""])
            draw_intervals(panel, row, name, "orange is the truth", x=[-1, x_max]).add_vline(
                true_value, width=2
            )
            estimate, lower, upper = row.iloc[0][["estimate", "lower", "upper"]]
            sentences.append(
                f"{name} is {true_value:g}, and the fit says {estimate:z.1f} ({lower:z.1f} to {upper:z.1f})."
            )
        return " ".join(sentences), fit

    controls = {
        "selection": slider("True selection", [0, 1.5, 3], 1.5),
        "influence": slider("True influence", [0, 3, 6], 3),
        "pupils": choice("Pupils", list(DENSITY_BY_ACTOR_COUNT), 100),
    }
    return SceneExplorer("selection and influence recovered", draw_scene, controls, (9, 3.6), "Fit")
