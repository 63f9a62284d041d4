"""Modularity maximisation by the Leiden algorithm."""

import igraph
import numpy as np

from netlab.clustering.partition_agreement import make_disagreement_details
from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.validation import GraphLike, as_network
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, seed_igraph
from netlab.results.groups import Partition
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork
from netlab.validation import validate_float, validate_integer

DEFAULT_TIE_BUDGET = 50_000  # The default `starts` is about this divided by the tie count.
MAX_DEFAULT_STARTS = 50
LARGE_NETWORK_TIES = 1_000_000
MIN_GAIN = 1e-5
LARGE_NETWORK_MIN_GAIN = 1e-3
MODULARITY_TOLERANCE = 1e-12


@public
def leiden(
    G: GraphLike,
    *,
    resolution: float = 1,
    starts: int | None = None,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by the Leiden algorithm: local moving, refinement and aggregation.

    Every group is connected. Modularity splits a group that holds most of the ties, and joins very
    small ones in a large network. A run ends when a pass adds less than 10⁻⁵ to modularity or,
    above a million ties, 10⁻³.

    Parameters
    ----------
    resolution
        It multiplies the expected ties, so above 1 it gives smaller groups.
    starts
        The number of runs, of which it keeps the best. By default it is 50 in a small network, and
        falls to 1 at 50,000 ties.

    Returns
    -------
    Partition
        Its `score` is modularity at resolution 1, in all cases. If the runs ended in different
        groups, `details["starts_disagree"]` says how different.

    Examples
    --------
    No single move improves on the result:

    >>> G = nl.datasets.karate()
    >>> result = nl.leiden(G, seed=1)
    >>> moves = [{**result.labels, actor: group} for actor in G for group in range(len(result))]
    >>> round(result.score, 4), round(max(nl.modularity(G, moved) for moved in moves), 4)
    (0.4198, 0.4198)

    References
    ----------
    Traag, Waltman and van Eck (2019), From Louvain to Leiden, Scientific Reports 9.
    """
    network = as_network(G, "leiden", weight=weight, two_mode=True)
    tie_count = network.ties.nnz / (1 if network.directed else 2)
    check_limit("leiden", Quantity.TIES, tie_count)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper, is_stochastic=True)
    network = preprocessed_network.network.orient_across_modes()
    graph = network.to_igraph()
    resolution = validate_float("resolution", resolution, minimum=0)
    if starts is None:
        starts = int(np.clip(DEFAULT_TIE_BUDGET // (graph.ecount() + 1), 1, MAX_DEFAULT_STARTS))
    weights = network.to_edge_arrays()[2].tolist() if network.valued else None
    # igraph's normalisation does not give directed modularity, so pass the null model explicitly.
    null_model = {
        "node_weights": network.ties.sum(axis=1).tolist(),
        "node_in_weights": network.ties.sum(axis=0).tolist() if network.directed else None,
        "resolution": resolution / (network.ties.data.sum() or 1),
    }
    labels = np.arange(len(network), dtype=np.int32)
    best_quality = -np.inf
    restart_labels = []
    min_gain = MIN_GAIN if graph.ecount() <= LARGE_NETWORK_TIES else LARGE_NETWORK_MIN_GAIN
    with seed_igraph(seed), make_progress_bar("Moving actors", unit=" passes") as progress_bar:
        for _ in range(
            validate_integer("starts", starts, maximum=100_000) if graph.ecount() else 0
        ):
            membership = None
            quality = -np.inf
            gain = np.inf
            while gain > min_gain:  # One iteration per call, to allow interruption.
                membership, new_quality = igraph.GraphBase.community_leiden(
                    graph, weights, initial_membership=membership, n_iterations=1, **null_model
                )
                gain = new_quality - quality
                quality = new_quality
                progress_bar.update()
            restart_labels.append(np.array(membership, dtype=np.int32))
            if quality > best_quality + MODULARITY_TOLERANCE:
                labels = restart_labels[-1]
                best_quality = quality
    details = make_disagreement_details(labels, restart_labels)
    return preprocessed_network.make_partition(
        labels, "Leiden", resolution=resolution, starts=starts, **details
    )
