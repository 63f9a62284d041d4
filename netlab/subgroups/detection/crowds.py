"""CROWDS, reconstructed from Moody's description: hierarchical clustering, then local search."""

from itertools import islice

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from netlab.docstrings import public
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network
from netlab.randomness import Seed, make_rng
from netlab.results.groups import Partition
from netlab.subgroups.detection.embedding import build_ward_dendrogram
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.subgroups.detection.refinement import (
    maximize_modularity,
    merge_by_likelihood,
    merge_by_segregation,
)
from netlab.subgroups.detection.rnm import (
    DEFAULT_ROUNDS,
    DEFAULT_VARIABLES,
    iterate_neighborhood_means,
)

MIN_SPLIT_SIZE = 4
MODULARITY_TOLERANCE = 1e-12


@public
def crowds(
    G: GraphLike, *, weight: str | None = "weight", temper: bool = True, seed: Seed = None
) -> Partition:
    """Detect communities by CROWDS: merge along an RNM dendrogram, then move, merge and re-split.

    Two clusters merge only if they have more ties than expected and their union is more segregated
    than either. The later steps maximise modularity, because segregation cannot compare partitions
    with different numbers of groups. Modularity splits a group that holds most of the ties, so a
    final step merges groups while the likelihood increases. This is a reconstruction, not Moody's
    program.

    Returns
    -------
    Partition
        Its `score` is modularity.

    Examples
    --------
    >>> nl.crowds(nl.planted_groups([10, 20, 30], 0.7, 0.02, seed=1), seed=1).sizes
    [10, 20, 30]

    References
    ----------
    Moody, lecture "Social Sub-groups", slides 57 and 79.
    """
    network = as_network(G, "crowds", weight=weight)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper, is_stochastic=True)
    network = preprocessed_network.network
    points = next(
        islice(
            iterate_neighborhood_means(network, DEFAULT_VARIABLES, True, make_rng(seed)),
            DEFAULT_ROUNDS,
            None,
        )
    )
    labels = maximize_modularity(
        network.ties, merge_by_segregation(network, build_ward_dendrogram(network, points, "RNM"))
    )
    while True:
        split_labels = 2 * labels
        for group in np.flatnonzero(np.bincount(labels) >= MIN_SPLIT_SIZE):
            members = np.flatnonzero(labels == group)
            split_labels[members] += (
                hierarchy.fcluster(hierarchy.ward(pdist(points[members])), 2, "maxclust") - 1
            )
        candidate_labels = maximize_modularity(
            network.ties, np.unique(split_labels, return_inverse=True)[1]
        )
        if (
            MixingTotals.from_labels(network, candidate_labels).modularity
            <= MixingTotals.from_labels(network, labels).modularity + MODULARITY_TOLERANCE
        ):
            return preprocessed_network.make_partition(
                merge_by_likelihood(network, labels), "CROWDS (reconstruction)"
            )
        labels = candidate_labels
