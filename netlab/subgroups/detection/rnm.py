"""Moody's recursive neighbourhood means (RNM)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike, as_network
from netlab.randomness import Seed, make_rng
from netlab.results.groups import Partition
from netlab.subgroups.detection.embedding import add_self_loops, build_ward_dendrogram
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.validation import validate_integer

DEFAULT_ROUNDS = 7
DEFAULT_VARIABLES = 32
MAX_ROUNDS = 1_000
MAX_VARIABLES = 200


@public
def rnm(
    G: GraphLike,
    k: int | None = None,
    *,
    rounds: int = DEFAULT_ROUNDS,
    variables: int = DEFAULT_VARIABLES,
    include_self: bool = True,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by recursive neighbourhood means (RNM) and Ward's clustering.

    Each actor starts with random values, and each round replaces them by the weighted mean over its
    neighbours in either direction, so values converge within groups. Above 5,000 actors, k-means
    first forms 5,000 small clusters for Ward's method to merge.

    Parameters
    ----------
    k
        The number of groups. By default the tree is cut where modularity is highest.
    rounds
        The number of averaging iterations.
    variables
        The number of random values for each actor.
    include_self
        Whether an actor is included in its own mean, with its mean tie weight. Without that, values
        oscillate on bipartite structures.

    Returns
    -------
    Partition
        Its `score` is modularity. `details["values"]` holds the last round, and `rnm_rounds` gives
        them all.

    Examples
    --------
    >>> G = nl.planted_groups([10, 20, 30], 0.7, 0.02, seed=1)
    >>> nl.rnm(G, seed=1).sizes
    [10, 20, 30]

    >>> y = nl.to_matrix(G).to_numpy() + np.eye(60)
    >>> values = np.random.default_rng(1).random((60, 32))
    >>> for _ in range(7):
    ...     values = y @ values / y.sum(axis=1, keepdims=True)
    >>> nl.cluster(points=values).cut(3) == nl.rnm(G, seed=1)
    True

    References
    ----------
    Moody (2001), Peer influence groups, Social Networks 23.
    """
    network = as_network(G, "rnm", weight=weight, two_mode=True)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper, is_stochastic=True)
    rng = make_rng(seed)
    network = preprocessed_network.network
    round_count = validate_integer("rounds", rounds, 0, MAX_ROUNDS)
    values = next(
        islice(iterate_neighborhood_means(network, variables, include_self, rng), round_count, None)
    )
    table = mark_actor_index(
        pd.DataFrame(
            preprocessed_network.restore_order(values), index=preprocessed_network.original.index
        )
    )
    return preprocessed_network.cut_dendrogram(
        build_ward_dendrogram(network, values, "RNM", rng), k, rounds=rounds, values=table
    )


@public
def rnm_rounds(
    G: GraphLike,
    rounds: int = DEFAULT_ROUNDS,
    *,
    variables: int = DEFAULT_VARIABLES,
    include_self: bool = True,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> list[pd.DataFrame]:
    """Compute the values that `rnm` clusters: a table of initial values, and one for each round.

    Parameters
    ----------
    rounds
        The number of averaging iterations.
    variables
        The number of random values for each actor.
    include_self
        Whether an actor counts in its own mean.

    Returns
    -------
    list of DataFrame
        Each is actors by variables.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.karate()).to_numpy() + np.eye(34)
    >>> start, after = nl.rnm_rounds(y, 1, variables=2, seed=1)
    >>> np.allclose(after, y @ start / y.sum(axis=1, keepdims=True))
    True

    References
    ----------
    Moody (2001), Peer influence groups, Social Networks 23.
    """
    network = as_network(G, "rnm_rounds", weight=weight, two_mode=True)
    table_count = validate_integer("rounds", rounds, 0, MAX_ROUNDS) + 1
    value_count = table_count * len(network) * validate_integer("variables", variables)
    check_limit("rnm_rounds", Quantity.VALUES, value_count)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper, is_stochastic=True)
    iterates = iterate_neighborhood_means(
        preprocessed_network.network, variables, include_self, make_rng(seed)
    )
    names = [f"variable {n + 1}" for n in range(variables)]
    return [
        mark_actor_index(
            pd.DataFrame(preprocessed_network.restore_order(values), network.index, names)
        )
        for values in islice(iterates, table_count)
    ]


def iterate_neighborhood_means(
    network: Network, variables: int, include_self: bool, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield the random initial values, and then the values after each round, indefinitely."""
    values = rng.random(
        (len(network), validate_integer("variables", variables, maximum=MAX_VARIABLES))
    )
    weights = add_self_loops(network) if include_self else network.to_symmetric_adjacency()
    weights = weights + sparse.diags_array(1.0 * (weights.sum(axis=1) == 0))
    averaging_matrix = sparse.diags_array(1 / weights.sum(axis=1)) @ weights
    while True:
        yield values
        values = averaging_matrix @ values
