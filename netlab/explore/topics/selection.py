"""Explorers of selection: the logistic curve, and homophily."""

import numpy as np
import pandas as pd
from scipy.special import expit

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.controls import ClickEditor, EditList, make_float_range, make_tie_editor, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call, trace_expression
from netlab.models.formula.covariates import FormulaData
from netlab.models.regression.dyad_logit import dyad_logit
from netlab.network.validation import GraphLike, as_network
from netlab.plot import style
from netlab.plot.node_layout import Positions
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.charts import draw_lines
from netlab.plot.scene.core import Scene
from netlab.plot.scene.node_style import map_values_to_colours

MAX_PLOTTED_POINTS = 2_000
MAX_LISTED_VALUES = 12


@public
def logistic_curve() -> Explorer:
    """Vary a logit's intercept and slope, and see the log odds, the odds and the probability.

    Returns
    -------
    Explorer
        Its `result` is the probability of a tie at differences of 0 to 6.

    Examples
    --------
    >>> nl.explore.logistic_curve().caption[:44]
    'Each unit of difference multiplies the odds '

    References
    ----------
    See lesson 13.
    """
    difference = pd.Index(np.linspace(0, 6, 61), name="difference between two actors")

    def draw_scene(scene: Scene, intercept: float, slope: float) -> tuple[str, TracedValue]:
        log_odds = pd.Series(intercept + slope * difference.to_numpy(), difference)
        odds = np.exp(log_odds)
        panels = scene.split_panels(1, 1, 1)
        # Axis limits are fixed where possible, so that settings can be compared.
        draw_lines(panels[0], log_odds, "Log odds", y=[-8, 8])
        draw_lines(
            panels[1],
            odds,
            "Odds",
            y=[0, next(y_max for y_max in (10, 30, 100) if odds[0] < y_max)],
        )
        draw_lines(panels[2], expit(log_odds), "Probability", y=[0, 1])
        probabilities = trace_expression(
            f"1 / (1 + np.exp(-({intercept:g} + {slope:g} * np.arange(7))))"
        )
        probability_text = ", ".join(
            f"{probability:.2f}" for probability in probabilities.value[:4]
        )
        caption = f"Each unit of difference multiplies the odds by {np.exp(slope):.2f}."
        return (
            f"{caption} At differences of 0, 1, 2 and 3 the probability of a tie is {probability_text}.",
            probabilities,
        )

    controls = {
        "intercept": slider("Intercept", make_float_range(-4, 4, 0.5), 2),
        "slope": slider("Slope", make_float_range(-3, 3, 0.25), -1),
    }
    return SceneExplorer("the logistic curve", draw_scene, controls, (9, 3.2))


@public
def homophily(G: GraphLike, attribute: str, *, pos: Positions = None) -> Explorer:
    """Edit ties and a numeric attribute by clicking, and see the dyadic logit's homophily estimate.

    Parameters
    ----------
    attribute
        The name of the numeric attribute.

    Returns
    -------
    Explorer
        Its `result` is the fit or, where there is no estimate, the edited graph.

    Examples
    --------
    >>> nl.explore.homophily(nl.datasets.toy_selection(), "attr1").caption[:38]
    'Intercept 4.14, slope -1.99 (standard '

    References
    ----------
    See lesson 13.
    """
    G = validate_explorer_input(G, "homophily", pos, weight=None, undeclared_union=False)
    network = G.network
    initial_values = FormulaData(G.network, {}).get_numeric(attribute).ravel()
    increment = float(f"{initial_values.std() / 2 or 1:.1g}")
    off_diagonal = ~np.eye(len(network), dtype=bool)

    def draw_scene(scene: Scene, toggles: EditList, changes: EditList) -> tuple[str, TracedValue]:
        edited_graph = G.toggle_ties(toggles)
        values = pd.Series(initial_values, network.index)
        network_panel, chart_panel = scene.split_panels(3, 2.2)
        for actor, change in changes:
            index = network.get_actor_index(actor)
            values.iloc[index] = round(values.iloc[index] + change, 9)
        G.diagram.draw_network(
            network_panel,
            ties=edited_graph.value,
            colours=map_values_to_colours(values),
            title=f"{attribute}: orange is low, blue is high",
        )
        scene.add_tooltip_field(attribute, values)
        differences = np.abs(np.subtract.outer(values.array, values.array))[off_diagonal]
        has_tie = as_network(edited_graph.value, "homophily", weight=None).to_dense()[off_diagonal]
        chart = Chart(
            chart_panel,
            [0, differences.max()],
            [0, 1],
            "Pairs, and the fitted curve",
            f"difference in {attribute}",
            "probability of a tie",
        )
        chart.add_points(
            *np.unique([differences.round(2), has_tie], axis=1)[:, :MAX_PLOTTED_POINTS],
            fill=style.TEXT_COLOUR,
            opacity=0.4,
            edge=0,
        )
        value_summary = f"{attribute} is now " + ", ".join(
            f"{actor}: {value:g}"
            for actor, value in values.head(MAX_LISTED_VALUES).round(2).items()
        )
        covariate_options = {"covariates": {attribute: values.to_dict()}} if changes else {}
        try:
            fit = trace_call(
                dyad_logit, edited_graph, f"edges + absdiff({attribute!r})", **covariate_options
            )
        except NetlabError:
            return (
                f"{_explain_missing_estimate(differences, has_tie)}\n{value_summary}.",
                edited_graph,
            )
        intercept, slope = fit.value.coefficients["estimate"]
        std_error = fit.value.coefficients["std_error"].iloc[1]
        x_values = np.linspace(0, differences.max(), 60)
        chart.add_line(x_values, expit(intercept + slope * x_values), style.HIGHLIGHT_COLOUR, 2)
        caption = f"Intercept {intercept:.2f}, slope {slope:.2f} (standard error {std_error:.2f})."
        return f"{caption}\n{value_summary}.", fit

    changes_by_label = {
        f"change an actor's {attribute} by {multiple * increment:+g}": multiple * increment
        for multiple in (1, 3, -1, -3)
    }
    controls = {
        "toggles": make_tie_editor(),
        "changes": ClickEditor(changes_by_label, "Restore the values"),
    }
    return SceneExplorer("edit ties and attributes", draw_scene, controls, (9, 3.9))


def _explain_missing_estimate(differences: np.ndarray, has_tie: np.ndarray) -> str:
    if not np.ptp(has_tie) or not np.ptp(differences):
        return "The slope has no estimate: it takes pairs with and without a tie, at several differences."
    return (
        "The slope has no finite estimate: the differences of the tied pairs and of the untied pairs "
        "do not overlap (separation). Undo a change, or add a tie that breaks the pattern."
    )
