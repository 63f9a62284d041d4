"""JIGGLE, reconstructed from Moody's description: principal components, then local search."""

from netlab.clustering.linear_algebra import compute_principal_components
from netlab.docstrings import public
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import count_two_paths
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.embedding import (
    add_self_loops,
    build_ward_dendrogram,
    normalize_rows,
)
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.subgroups.detection.refinement import (
    maximize_modularity,
    merge_by_likelihood,
    merge_by_segregation,
)
from netlab.subgroups.detection.rnm import DEFAULT_VARIABLES


@public
def jiggle(
    G: GraphLike, *, weight: str | None = "weight", temper: bool = True, seed: Seed = None
) -> Partition:
    """Detect communities by JIGGLE: as `crowds`, from principal components and without
    re-splitting.

    It decomposes W + W², where W is the row-normalised adjacency matrix, to reflect both direct
    ties and shared neighbours. This is a reconstruction, not Moody's program.

    Returns
    -------
    Partition
        Its `score` is modularity.

    Examples
    --------
    >>> nl.jiggle(nl.planted_groups([10, 20, 30], 0.7, 0.02, seed=1)).sizes
    [10, 20, 30]

    References
    ----------
    Moody, lecture "Social Sub-groups", slide 57.
    """
    validate_unused_seed(seed)
    network = as_network(G, "jiggle", weight=weight)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    network = preprocessed_network.network
    adjacency = add_self_loops(network)
    transitions = adjacency.multiply(1 / adjacency.sum(axis=1)[:, None]).tocsr()
    points, _ = compute_principal_components(
        normalize_rows(transitions + count_two_paths(transitions)), DEFAULT_VARIABLES
    )
    initial_labels = merge_by_segregation(network, build_ward_dendrogram(network, points, "PCA"))
    labels = merge_by_likelihood(network, maximize_modularity(network.ties, initial_labels))
    return preprocessed_network.make_partition(labels, "JIGGLE (reconstruction)")
