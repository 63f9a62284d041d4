"""Explorers of dyadic dependence, Bayesian priors, and MCMC convergence."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import beta

from netlab.docstrings import public
from netlab.explore.controls import choice, make_float_range, slider
from netlab.explore.explorer import Explorer, SceneExplorer
from netlab.explore.inputs import validate_explorer_input
from netlab.explore.traced_value import TracedValue, trace_call, trace_expression
from netlab.limits import Operation, Quantity, check_limit
from netlab.mcmc.diagnostics import compute_rhat_and_ess
from netlab.models.latent.dyad_states import (
    DYAD_STATES,
    compute_state_log_weights,
    make_adjacency_from_dyads,
)
from netlab.models.latent.p2 import p2
from netlab.network.validation import GraphLike
from netlab.plot.scene.axes import Chart
from netlab.plot.scene.charts import draw_lines
from netlab.plot.scene.core import Scene
from netlab.plot.scene.heatmap import Heatmap
from netlab.randomness import make_rng
from netlab.validation import validate_integer

TARGET_DENSITY = 0.25
HISTOGRAM_BIN_COUNT = 24


@public
def dyad_effects(size: int = 24, *, seed: int = 1) -> Explorer:
    """Simulate networks with sender, receiver and reciprocity effects.

    Parameters
    ----------
    size
        The number of actors.

    Returns
    -------
    Explorer
        Its `result` is the simulated matrix.

    Examples
    --------
    >>> nl.explore.dyad_effects().caption[:10]
    'Simulated:'

    References
    ----------
    See lesson 14.
    """
    check_limit(Operation.EXPLORER, Quantity.ACTORS, validate_integer("size", size, 2))
    rng = make_rng(validate_integer("seed", seed, minimum=0))
    # Common random numbers: only the effects differ between settings.
    actor_effects = np.sort(rng.normal(size=(2, size)))[:, ::-1]
    gumbel_noise = rng.gumbel(size=(size * (size - 1) // 2, 4))
    actor_effects[1] = rng.permutation(actor_effects[1])

    def draw_scene(
        scene: Scene, sender: float, receiver: float, mutual: float
    ) -> tuple[str, TracedValue]:
        effects = np.add.outer(sender * actor_effects[0], receiver * actor_effects[1])

        def compute_density_residual(intercept: float) -> float:
            """Return expected density minus TARGET_DENSITY. Its root holds the density fixed."""
            probabilities = softmax(compute_state_log_weights(intercept + effects, mutual), axis=1)
            return (probabilities @ DYAD_STATES)[:, :2].mean() - TARGET_DENSITY

        intercept = brentq(compute_density_residual, -20, 10, xtol=0.01)
        log_weights = compute_state_log_weights(intercept + effects, mutual)
        matrix = make_adjacency_from_dyads(
            DYAD_STATES[(log_weights + gumbel_noise).argmax(axis=1)], size
        )
        matrix_panel, degree_panel = scene.split_panels(1, 1)
        actors = range(size)
        out_degrees = matrix.sum(axis=1)
        in_degrees = matrix.sum(axis=0)
        shades = matrix * (0.4 + 0.6 * matrix.T)
        Heatmap(shades, actors, actors, (True, True), False, False, vmax=1).draw_matrix(
            matrix_panel, "Ties; mutual ones in stronger blue"
        )
        Chart(
            degree_panel,
            [0, size - 1],
            [0, size - 1],
            "Each actor's degrees",
            "out-degree",
            "in-degree",
        ).add_points(out_degrees, in_degrees, actors=actors)
        reciprocity = (matrix * matrix.T).sum() / max(matrix.sum(), 1)
        caption = (
            f"Simulated: {matrix.sum():.0f} ties, of which {reciprocity:.0%} are returned. "
            f"Standard deviation of out-degrees {out_degrees.std(ddof=1):.1f}, "
            f"and of in-degrees {in_degrees.std(ddof=1):.1f}."
        )
        settings = f"sender={sender:g}, receiver={receiver:g}, mutual={mutual:g}"
        source = f"nl.explore.dyad_effects({size}, seed={seed}).set({settings}).result"
        return caption, TracedValue(source, matrix)

    controls = {
        "sender": slider("Senders differ", make_float_range(0, 2, 0.25)),
        "receiver": slider("Receivers differ", make_float_range(0, 2, 0.25)),
        "mutual": slider("Reciprocity", make_float_range(-3, 5, 1), 0),
    }
    return SceneExplorer("sender, receiver and reciprocity effects", draw_scene, controls, (9, 3.9))


@public
def prior_and_data() -> Explorer:
    """Vary a beta prior's strength and the binomial data, and see the posterior.

    Returns
    -------
    Explorer
        Its `result` is the posterior mean.

    Examples
    --------
    >>> nl.explore.prior_and_data().caption
    'The prior says 0.20, and the data 0.00. The posterior mean is 0.09.'

    References
    ----------
    See lesson 14.
    """
    probabilities = pd.Index(np.linspace(0.002, 0.998, 250), name="chance of being named")

    def draw_scene(scene: Scene, worth: int, asked: int, share: float) -> tuple[str, TracedValue]:
        success_count = round(share * asked)
        prior = worth * np.array([0.2, 0.8])
        counts = np.array([success_count, asked - success_count])
        beta_parameters = {"prior": prior, "likelihood": counts + 1, "posterior": prior + counts}
        curves = pd.DataFrame(
            {
                name: beta.pdf(probabilities, *parameters)
                for name, parameters in beta_parameters.items()
            },
            probabilities,
        )
        draw_lines(
            scene.split_panels(1)[0],
            curves / curves.max(),
            f"Named by {success_count} of {asked}",
            ylabel="plausibility",
            y=[0, 1],
        )
        posterior_mean = trace_expression(
            f"({worth} * 0.2 + {success_count}) / ({worth} + {asked})"
        )
        return (
            f"The prior says 0.20, and the data {success_count / asked:.2f}. "
            f"The posterior mean is {posterior_mean.value:.2f}.",
            posterior_mean,
        )

    controls = {
        "worth": slider("Prior is worth", [5, 15, 50, 150], 15),
        "asked": slider("People asked", [5, 17, 50, 150, 500], 17),
        "share": slider("Share naming", make_float_range(0, 1, 0.2)),
    }
    return SceneExplorer("prior against data", draw_scene, controls, (8, 3.4))


@public
def chains(G: GraphLike, formula: str = "edges + mutual") -> Explorer:
    """Step through four MCMC chains of a p2 fit, with R-hat and the effective sample size.

    Returns
    -------
    Explorer
        Its `result` is the draws so far, with a column for each chain.

    Examples
    --------
    >>> nl.explore.chains(nl.datasets.sampson()).caption[:24]
    'With 5 draws a chain: me'

    References
    ----------
    See lesson 14.
    """
    G = validate_explorer_input(G, "chains", weight=None, missing=True, undeclared_union=False)
    draws = trace_call(p2, G, formula, seed=1).get_attribute("draws")
    chain_length = len(draws.value.loc[0])

    def draw_scene(scene: Scene, count: int, parameter: str) -> tuple[str, TracedValue]:
        all_draws = draws[parameter].call_method("unstack", "chain")
        trace_panel, histogram_panel = scene.split_panels(5, 2)
        first_draws = all_draws.call_method("head", count)
        value_range = (all_draws.value.min(axis=None), all_draws.value.max(axis=None))
        table = first_draws.value
        draw_lines(
            trace_panel,
            table,
            "Four chains",
            ylabel=parameter,
            y=value_range,
            width=0.9,
            legend=False,
        )
        counts, bin_edges = np.histogram(table, HISTOGRAM_BIN_COUNT, value_range)
        Chart(
            histogram_panel, [0, counts.max()], value_range, "All draws so far", "draws"
        ).add_boxes(0, counts, bin_edges[:-1], bin_edges[1:])
        (rhat,), (ess,) = compute_rhat_and_ess(table.to_numpy().T[:, :, None])
        caption = f"With {count} draws a chain: mean {table.mean(axis=None):.2f}, "
        return f"{caption}R-hat {rhat:.3f}, effective sample {ess:.0f}.", first_draws

    lengths = [length for length in (5, 10, 20, 50, 100, 200, 400) if length < chain_length]
    lengths.append(chain_length)
    controls = {
        "count": slider("Draws a chain", lengths, play=True),
        "parameter": choice("Parameter", draws.value.columns, "mutual"),
    }
    return SceneExplorer("watch chains converge", draw_scene, controls, (9, 3.6))
