"""Explorers of ERGMs."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.explore.controls import choice, make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call
from netlab.limits import Operation, Quantity, check_limit
from netlab.models.ergm.ergm import ergm, simulate_ergm
from netlab.models.goodness_of_fit import goodness_of_fit
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.gof import COUNT_UNITS, trim_zero_tail
from netlab.plot.scene.axes import Chart, Scale
from netlab.plot.scene.charts import draw_curve
from netlab.plot.scene.core import Panel, Scene
from netlab.plot.scene.node_link import NodeLinkDiagram
from netlab.results.display import mark_unconverged
from netlab.validation import validate_integer


@public
def degeneracy(size: int = 24) -> Explorer:
    """Raise an ERGM's triangle or GWESP coefficient, and see whether the model degenerates.

    Parameters
    ----------
    size
        The number of actors.

    Returns
    -------
    Explorer
        Its `result` is the simulated network.

    Examples
    --------
    >>> nl.explore.degeneracy().caption[:13]
    'Simulated: 0.'

    References
    ----------
    See lesson 18.
    """
    check_limit(Operation.EXPLORER, Quantity.ACTORS, validate_integer("size", size, 2))
    closure_coefficients = make_float_range(0, 1.5, 0.1)
    diagram = NodeLinkDiagram(nx.empty_graph(size), "circle")

    @cache
    def simulate_network(edges: float, term: str, reward: float) -> TracedValue:
        return trace_call(simulate_ergm, size, f"edges + {term}", [edges, reward], seed=1)

    def draw_scene(scene: Scene, reward: float, term: str, edges: float) -> tuple[str, TracedValue]:
        graph = simulate_network(edges, term, reward)
        network_panel, chart_panel = scene.split_panels(3, 2)
        diagram.draw_network(
            network_panel, ties=graph.value, labels=False, title="A network from the model"
        )
        visited_coefficients = pd.Index(
            [value for value in closure_coefficients if value <= reward], name=term
        )
        densities = pd.Series(
            [
                nx.density(simulate_network(edges, term, coefficient).value)
                for coefficient in visited_coefficients
            ],
            visited_coefficients,
        )
        draw_curve(
            chart_panel, densities, reward, "Density so far", x=closure_coefficients, y=[0, 1]
        )
        return f"Simulated: {densities[reward]:.2f} of pairs are tied.", graph

    controls = {
        "reward": slider("Closure", closure_coefficients, play=True),
        "term": choice("Term", ["triangle", "gwesp(0.5)"]),
        "edges": slider("Edges", make_float_range(-4, -1, 0.5), -2),
    }
    return SceneExplorer("parameters into degeneracy", draw_scene, controls, (9, 3.9))


@public
def ergm_fit(G: GraphLike, formulas: tuple[str, ...] = ("edges", "edges + gwesp(0.5)")) -> Explorer:
    """Fit one of several ERGMs, and plot its goodness of fit.

    Parameters
    ----------
    formulas
        The models to choose from.

    Returns
    -------
    Explorer
        Its `result` is the fit, or None if the model cannot be fitted.

    Examples
    --------
    >>> nl.explore.ergm_fit(nl.datasets.florentine()).caption[:12]
    'edges -1.61 '

    References
    ----------
    See lesson 18.
    """
    G = validate_explorer_input(G, "ERGM", weight=None, missing=True, undeclared_union=False)

    @cache
    def fit_and_assess(formula: str) -> tuple[TracedValue, pd.DataFrame] | str:
        try:
            fit = trace_call(ergm, G, formula, seed=1)
        except NetlabError as error:  # Degeneracy is a result here, so it becomes the caption.
            return str(error)
        return fit, goodness_of_fit(fit.value, seed=1)

    def draw_scene(scene: Scene, formula: str) -> tuple[str, TracedValue | None]:
        outcome = fit_and_assess(formula)
        if isinstance(outcome, str):
            return outcome, None
        fit, table = outcome
        families = table.index.unique("family")
        for panel, family in zip(scene.split_panels(*[1] * len(families)), families, strict=True):
            _draw_gof_family(panel, trim_zero_tail(table.xs(family)), family)
        is_outside_band = ~table["observed"].between(table["lower"], table["upper"])
        terms = (
            f"{row.Index} {row.estimate:.2f} ({row.std_error:.2f})"
            for row in fit.value.coefficients.itertuples()
        )
        caption = (
            f"{'; '.join(terms)}.\n"
            f"{is_outside_band.sum()} of {len(table)} counts lie outside their bands."
        )
        return mark_unconverged(caption, fit.value.converged), fit

    return SceneExplorer(
        "goodness of fit",
        draw_scene,
        {"formula": choice("Model", formulas)},
        (9, 3.2),
        button="Fit",
    )


def _draw_gof_family(panel: Panel, rows: pd.DataFrame, family: str) -> None:
    x_scale = Scale(names=[f"{count:g}".replace("inf", "∞") for count in rows.index])
    x_values = np.arange(len(rows))
    max_count = rows[["observed", "upper"]].max(axis=None)
    chart = Chart(
        panel,
        x_scale,
        [0, max_count],
        family.capitalize(),
        family,
        COUNT_UNITS.get(family, "actors"),
    )
    chart.add_boxes(
        x_values - 0.35, x_values + 0.35, rows["lower"].to_numpy(), rows["upper"].to_numpy()
    )
    chart.add_points(
        x_values, rows["observed"].to_numpy(), fill=style.HIGHLIGHT_COLOUR, r=2.4, edge=0
    )
