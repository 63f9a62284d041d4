"""Run all community detection methods with one call."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from netlab.clustering.cluster import cluster
from netlab.descriptive.geodesics import geodesics
from netlab.docstrings import public
from netlab.network.validation import GraphLike, as_network
from netlab.positions.fit_blockmodel import fit_blockmodel
from netlab.randomness import Seed
from netlab.results.dendrogram import Dendrogram
from netlab.results.groups import Partition
from netlab.subgroups.detection.crowds import crowds
from netlab.subgroups.detection.edge_betweenness import edge_betweenness
from netlab.subgroups.detection.factions import factions
from netlab.subgroups.detection.fast_greedy import fast_greedy
from netlab.subgroups.detection.jiggle import jiggle
from netlab.subgroups.detection.kliquefinder import kliquefinder
from netlab.subgroups.detection.leading_eigenvector import leading_eigenvector
from netlab.subgroups.detection.leiden import leiden
from netlab.subgroups.detection.mcl import mcl
from netlab.subgroups.detection.pca_groups import pca_groups
from netlab.subgroups.detection.rnm import rnm
from netlab.validation import validate_integer

# Each entry invokes its functions through `call`, so that an explorer can record the source code.
DETECTION_METHOD_CALLS: dict[str, Callable[[Callable[..., Any], Any, int, Seed], Any]] = {
    "factions": lambda call, G, k, seed: call(factions, G, k, seed=seed),
    "blockmodel": lambda call, G, k, seed: call(fit_blockmodel, G, k, image="diagonal", seed=seed),
    "KliqueFinder": lambda call, G, k, seed: call(kliquefinder, G, simulations=0),
    "fast greedy": lambda call, G, k, seed: call(fast_greedy, G),
    "Leiden": lambda call, G, k, seed: call(leiden, G, seed=seed),
    "geodesics": lambda call, G, k, seed: call(
        Dendrogram.cut, call(cluster, call(geodesics, G)), k
    ),
    "PCA": lambda call, G, k, seed: call(pca_groups, G, k),
    "eigenvector": lambda call, G, k, seed: call(leading_eigenvector, G),
    "RNM": lambda call, G, k, seed: call(rnm, G, seed=seed),
    "CROWDS": lambda call, G, k, seed: call(crowds, G, seed=seed),
    "JIGGLE": lambda call, G, k, seed: call(jiggle, G),
    "betweenness": lambda call, G, k, seed: call(edge_betweenness, G),
    "MCL": lambda call, G, k, seed: call(mcl, G),
}
DETECTION_METHODS = {
    name: partial(invoke, operator.call) for name, invoke in DETECTION_METHOD_CALLS.items()
}


@public
def every_method(G: GraphLike, k: int, *, seed: Seed = None) -> dict[str, Partition]:
    """Run thirteen community detection methods on an undirected network, for `compare_partitions`.

    All have their default settings.

    Parameters
    ----------
    k
        The number of groups, for the four that need it: factions, the diagonal blockmodel, Ward's
        clustering of geodesics, and PCA.

    Returns
    -------
    dict
        Each method's Partition, by name.

    Examples
    --------
    >>> partitions = nl.every_method(nl.datasets.blue_eye_hip(), 3, seed=1)
    >>> partitions["Leiden"] == partitions["KliqueFinder"]
    True

    References
    ----------
    Moody, lecture "Social Sub-groups", slides 88 to 91.
    """
    network = as_network(G, "every_method", directed=False)
    validate_integer("k", k, maximum=len(network))
    return {name: detect(network, k, seed) for name, detect in DETECTION_METHODS.items()}
