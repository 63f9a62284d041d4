"""Markov clustering (MCL)."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import label_components
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.mcl_kernel import expand_and_inflate
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.validation import validate_float

MAX_ITERATIONS = 1_000
CONVERGENCE_TOLERANCE = 1e-4  # On chaos, which is 0 if each row's nonzero entries are equal.
MIN_INFLATION = 1.1
MAX_INFLATION = 30
PROBABILITY_DECIMALS = 6


@public
def mcl(
    G: GraphLike,
    inflation: float = 2,
    *,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by Markov clustering (MCL): alternate expansion and inflation.

    Each iteration squares the transition matrix, raises every entry to the power `inflation`, and
    prunes small entries, until convergence. Each actor has a loop with the weight of its strongest
    tie, as in the mcl program. An actor that reaches several attractor systems joins the most
    probable one.

    Parameters
    ----------
    inflation
        The power, from 1.1 to 30. A higher one gives smaller groups.

    Returns
    -------
    Partition
        Its `score` is modularity, and `details["rounds"]` counts the iterations.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.karate()).to_numpy()
    >>> P = y + np.eye(34)
    >>> for _ in range(30):
    ...     P = P / P.sum(axis=1, keepdims=True)
    ...     P = (P @ P) ** 2
    >>> nl.mcl(y).sizes, nl.agreement(y, nl.mcl(y), dict(enumerate(P.argmax(axis=1))))
    ([15, 19], 1.0)

    References
    ----------
    van Dongen (2008), Graph clustering via a discrete uncoupling process, SIAM Journal on Matrix
    Analysis and Applications 30.
    """
    validate_unused_seed(seed)
    network = as_network(G, "mcl", weight=weight, directed=False, two_mode=True)
    if validate_float("inflation", inflation, maximum=MAX_INFLATION, minimum=1) < MIN_INFLATION:
        raise NetlabError(
            f"`inflation` must be between {MIN_INFLATION} and {MAX_INFLATION}, got {inflation}: "
            f"MCL does not converge below {MIN_INFLATION}."
        )
    degrees = np.diff(network.ties.indptr).astype(float)
    check_limit("mcl", Quantity.TWO_PATHS, degrees @ degrees)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    iteration_count = 0
    transitions = network.ties
    for transitions in iterate_transition_matrices(preprocessed_network.network, inflation):  # noqa: B007 (used after the loop)
        iteration_count += 1
    return preprocessed_network.make_partition(
        _assign_to_attractors(transitions),
        "Markov clustering",
        inflation=inflation,
        rounds=iteration_count,
    )


def iterate_transition_matrices(network: Network, inflation: float) -> Iterator[sparse.csr_array]:
    """Yield the row-stochastic transition matrix, initially and after each iteration."""
    if not len(network):
        return
    max_weights = network.ties.max(axis=1).toarray()
    transitions = network.ties + sparse.diags_array(np.where(max_weights > 0, max_weights, 1))
    transitions = transitions.multiply(1 / transitions.sum(axis=1)[:, None]).tocsr()
    yield transitions
    for _ in range(MAX_ITERATIONS):
        transitions, chaos = expand_and_inflate(transitions, inflation)
        yield transitions
        if chaos < CONVERGENCE_TOLERANCE:
            return


def _assign_to_attractors(transitions: sparse.csr_array) -> np.ndarray:
    """Label each actor by its most probable attractor system.

    Attractors have a positive return probability, and connected attractors form one system.
    """
    actor_count = transitions.shape[0]
    attractor = sparse.diags_array(1.0 * (transitions.diagonal() > 0))
    system_labels = label_components((attractor @ transitions @ attractor) > 0)
    membership = sparse.csr_array(
        (np.ones(actor_count), (np.arange(actor_count), system_labels)),
        shape=(actor_count, actor_count),
    )
    probabilities = (transitions @ membership).tocsr()
    probabilities.data = probabilities.data.round(PROBABILITY_DECIMALS)
    probabilities.sort_indices()
    return np.ravel(probabilities.argmax(axis=1)) if actor_count else system_labels
