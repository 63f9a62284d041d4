"""Simulation of a two-wave panel with known selection and influence effects."""

import networkx as nx
import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from netlab.docstrings import public
from netlab.limits import Quantity, get_limit
from netlab.models.influence.exposure import exposure
from netlab.network.convert import to_graph
from netlab.randomness import Seed, make_rng
from netlab.validation import validate_float, validate_integer

MIN_ACTOR_COUNT = 10
MAX_EFFECT = 10
MAX_HIDDEN_EFFECT = 5
MEAN_OUT_DEGREE = 4
TRAIT_HOMOPHILY = 3  # The decrease in a tie's log odds per unit of `hidden` × trait difference.
TIE_PERSISTENCE = 5  # The increase in a tie's log odds if it was present in the first wave.
AUTOREGRESSION = 0.5
RESIDUAL_STD = 0.4
MAX_INTERCEPT = 500


@public
def simulate_panel(
    size: int = 100,
    *,
    selection: float = 0,
    influence: float = 0,
    hidden: float = 0,
    seed: Seed = None,
) -> tuple[nx.DiGraph, nx.DiGraph]:
    """Simulate two waves of ties and a behaviour, with known selection and influence effects.

    The mean out-degree is about 4. In the second wave, a tie's log odds increase by 5 if it was
    present in the first. The behaviour `after` is 0.5 × `before` + `influence` × first-wave exposure
    + noise. The exposure of an actor without alters is the mean over all other actors.

    Parameters
    ----------
    size
        The number of actors.
    selection
        The decrease in a tie's log odds per unit of difference in `before`.
    influence
        The effect of exposure on `after`.
    hidden
        The strength of a latent `trait` that causes homophily, and also raises the behaviour in
        both waves.

    Returns
    -------
    tuple of DiGraph
        The two waves, each with the attributes `before`, `after` and `trait`.

    Examples
    --------
    >>> first, second = nl.simulate_panel(50, influence=0.5, seed=1)
    >>> sorted(first.nodes[0])
    ['after', 'before', 'trait']

    References
    ----------
    Shalizi and Thomas (2011), Homophily and contagion are generically confounded in observational
    social network studies, Sociological Methods and Research 40.
    """
    max_actor_count = get_limit("simulate_panel", Quantity.ACTORS)
    actor_count = validate_integer("size", size, MIN_ACTOR_COUNT, max_actor_count)
    rng = make_rng(seed)
    selection = validate_float("selection", selection, -MAX_EFFECT, MAX_EFFECT)
    influence = validate_float("influence", influence, -MAX_EFFECT, MAX_EFFECT)
    hidden = validate_float("hidden", hidden, 0, MAX_HIDDEN_EFFECT)
    latent_confounder = rng.normal(size=actor_count)
    earlier_behaviour = rng.normal(size=actor_count) + hidden * latent_confounder
    behaviour_distance = abs(np.subtract.outer(earlier_behaviour, earlier_behaviour))
    trait_distance = abs(np.subtract.outer(latent_confounder, latent_confounder))
    log_odds = -selection * behaviour_distance - TRAIT_HOMOPHILY * hidden * trait_distance
    first_wave = _draw_wave(log_odds, rng)
    second_wave = _draw_wave(log_odds + TIE_PERSISTENCE * first_wave, rng)
    exposures = exposure(
        first_wave, dict(enumerate(earlier_behaviour)), no_alters="mean"
    ).to_numpy()
    noise = rng.normal(0, RESIDUAL_STD, actor_count)
    later_behaviour = (
        AUTOREGRESSION * earlier_behaviour
        + influence * exposures
        + hidden * latent_confounder
        + noise
    )
    graphs = nx.DiGraph(to_graph(first_wave)), nx.DiGraph(to_graph(second_wave))
    for graph in graphs:
        for name, values in {
            "before": earlier_behaviour,
            "after": later_behaviour,
            "trait": latent_confounder,
        }.items():
            nx.set_node_attributes(graph, dict(enumerate(values.tolist())), name)
    return graphs


def _draw_wave(log_odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw independent ties, with the intercept that gives `MEAN_OUT_DEGREE`."""
    off_diagonal = ~np.eye(len(log_odds), dtype=bool)

    def compute_excess_ties(intercept: float) -> float:
        return expit(intercept + log_odds)[off_diagonal].sum() - MEAN_OUT_DEGREE * len(log_odds)

    intercept = brentq(compute_excess_ties, -MAX_INTERCEPT, MAX_INTERCEPT)
    return 1.0 * (rng.logistic(size=log_odds.shape) < intercept + log_odds) * off_diagonal
