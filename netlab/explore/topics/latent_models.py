"""Explorers of latent positions and factors."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from netlab.docstrings import public
from netlab.explore.controls import choice, make_float_range, slider, switch
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call, trace_expression
from netlab.models.latent.ame import ame
from netlab.network.validation import GraphLike
from netlab.plot.scene.axes import Chart, Scale
from netlab.plot.scene.charts import draw_intervals
from netlab.plot.scene.core import Scene
from netlab.results.display import mark_unconverged


@public
def latent_rules() -> Explorer:
    """Drag an actor, and compare tie probabilities under latent distance and latent factor models.

    Returns
    -------
    Explorer
        Its `result` is the probability of a tie to an actor at the same position, by the inner product.

    Examples
    --------
    >>> nl.explore.latent_rules().caption[:9]
    'An actor '

    References
    ----------
    See lesson 16.
    """
    axis_values = np.linspace(-3, 3, 41)
    slider_values = make_float_range(-2, 2, 0.5)
    grid_points = np.stack(np.meshgrid(axis_values, axis_values[::-1]), axis=-1)

    def draw_scene(scene: Scene, x: float, y: float, sign: int) -> tuple[str, TracedValue]:
        position = np.array([x, y])
        factor_title = f"Latent factors: −1 {'+' if sign > 0 else '−'} inner product"
        log_odds_by_model = {
            "Latent space: 1 − distance": 1 - np.linalg.norm(grid_points - position, axis=-1),
            factor_title: -1 + sign * grid_points @ position,
        }
        for panel, (title, log_odds) in zip(
            scene.split_panels(1, 1), log_odds_by_model.items(), strict=True
        ):
            square = panel.apply_margins(20, 0, panel.box.width - panel.box.height - 17)
            chart = Chart(
                square,
                Scale(axis_values, pad=0),
                Scale(axis_values, pad=0),
                title,
                "dimension 1",
                "dimension 2",
            )
            chart.add_heatmap(expit(log_odds))
            pixel_coordinates = chart.transform_points(slider_values, slider_values)[0].T.tolist()
            chart.add_marker(x, y).update(
                r=6.5,
                edge=0.8,
                slider_bindings=[
                    {"control": "x", "stops": pixel_coordinates[0]},
                    {"control": "y", "stops": pixel_coordinates[1]},
                ],
            )
        same_position_probability = trace_expression(
            f"1 / (1 + np.exp(1 - {sign} * (({x:g}) ** 2 + ({y:g}) ** 2)))"
        )
        caption = (
            "An actor at the dot is likelier to be tied to one where the blue is stronger. "
            f"To its own twin the probability is {expit(1):.2f} by distance, "
            f"and {same_position_probability.value:.2f} by factors."
        )
        return caption, same_position_probability

    controls = {
        "x": slider("Dimension 1", slider_values, 1),
        "y": slider("Dimension 2", slider_values, 0.5),
        "sign": choice("Factors", {"like attracts": 1, "opposites attract": -1}),
    }
    return SceneExplorer("distance against inner product", draw_scene, controls, (9, 3.9))


@public
def ame_terms(G: GraphLike, attribute: str, family: str = "normal") -> Explorer:
    """Add components to an AME model, and see how each changes the sender attribute's coefficient.

    Parameters
    ----------
    attribute
        The name of a numeric attribute.
    family
        "normal" or "probit", as in `nl.ame`.

    Returns
    -------
    Explorer
        Its `result` is the fit with all the selected components.

    Examples
    --------
    >>> nl.explore.ame_terms(nl.datasets.toy_selection(), "attr1").caption[:15]
    'nodeocov.attr1:'

    References
    ----------
    See lesson 16.
    """
    G = validate_explorer_input(G, "AME", missing=True, negative=True, undeclared_union=False)
    terms = f"edges + {'nodeocov' if G.network.directed else 'nodecov'}({attribute!r})"

    @cache
    def fit_model(
        sender: bool = False, receiver: bool = False, difference: bool = False, rank: int = 0
    ) -> TracedValue:
        formula = f"{terms} + absdiff({attribute!r})" if difference else terms
        return trace_call(
            ame,
            G,
            formula,
            family,
            rank,
            sender=sender,
            receiver=receiver,
            reciprocity=False,
            seed=1,
        )

    def draw_scene(scene: Scene, **components: Any) -> tuple[str, TracedValue]:
        fits = {"the attribute alone": fit_model()}
        enabled_components = {}
        for component, setting in components.items():
            if setting:
                enabled_components[component] = setting
                label = f"+ rank {setting}" if component == "rank" else f"+ {component}"
                fits[label] = fit_model(**enabled_components)
        table = pd.DataFrame({name: fit.value.coefficients.iloc[1] for name, fit in fits.items()}).T
        full_fit = fit_model(**enabled_components).value
        title = f"{full_fit.coefficients.index[1]}, as each part is added"
        title = mark_unconverged(title, all(fit.value.converged for fit in fits.values()))
        draw_intervals(scene.split_panels(1)[0], table, title, "estimate, with 95% interval")
        rows = full_fit.coefficients.iloc[1:].itertuples()
        caption = "; ".join(
            f"{row.Index}: {row.estimate:z.2f} (standard error {row.std_error:.2f})" for row in rows
        )
        caption += "." if full_fit.converged else ". The chains did not converge."
        return caption, fit_model(**enabled_components)

    controls = {
        "sender": switch("Sender effects"),
        "receiver": switch("Receiver effects"),
        "difference": switch(f"Difference in {attribute}"),
        "rank": choice("Rank", range(min(3, len(G.network)))),
    }
    return SceneExplorer("add terms and rank", draw_scene, controls, (9, 3.0), button="Fit")
