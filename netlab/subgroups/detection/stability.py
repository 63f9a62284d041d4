"""Consensus clustering over repeated runs of a detection method on perturbed data."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from netlab.clustering.partition_agreement import compute_adjusted_rand_index, count_overlaps
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.convert import build_graph
from netlab.network.core import Network
from netlab.network.groups import as_grouping
from netlab.network.join import mark_actor_index
from netlab.network.ordering import order_by_name
from netlab.network.relations import Relations, as_relations
from netlab.positions.concor import concor
from netlab.positions.fit_blockmodel import fit_blockmodel
from netlab.positions.multiple_relations import is_multirelational
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.results.display import Report, format_names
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
from netlab.subgroups.detection.walktrap import walktrap
from netlab.validation import validate_choice, validate_float, validate_integer

METHODS_BY_NAME: dict[str, Any] = {method.__name__: method for method in (
    leiden, walktrap, fast_greedy, leading_eigenvector, edge_betweenness, kliquefinder, factions,
    rnm, pca_groups, crowds, jiggle, mcl, fit_blockmodel, concor,
)}  # fmt: skip
LOW_CONFIDENCE_THRESHOLD = 0.75  # The printed result lists the actors below this confidence.
MAX_LISTED_ACTORS = 8
CONSENSUS_CUT_HEIGHT = 0.5 - 1e-9  # Clusters merge if they co-occur in over half of the runs.


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusPartition(Partition):
    """A Partition that prints each group's mean confidence, and the low-confidence actors."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each actor, with its `group` and its `confidence`."""
        return super().to_frame().assign(confidence=self.details["confidence"].to_numpy())

    def build_report(self) -> Report:
        report = super().build_report()
        confidence = self.details["confidence"]
        report.table.insert(1, "confidence", confidence.groupby(self.codes).mean())
        low_confidence = confidence[confidence < LOW_CONFIDENCE_THRESHOLD].sort_values(
            kind="stable"
        )
        names = [f"{actor} ({value:.2f})" for actor, value in low_confidence.items()]
        notes = [f"Least certain: {format_names(names, MAX_LISTED_ACTORS)}"] if names else []
        return report._replace(notes=[*notes, *report.notes])


@public
def stability(
    G: Relations,
    method: str | Callable[..., Any] = "leiden",
    *,
    runs: int = 50,
    perturb: float = 0.1,
    weight: str | None = "weight",
    seed: Seed = None,
    **options: Any,
) -> Partition:
    """Assess a partition's stability by consensus clustering over perturbed runs of `method`.

    Each run has its own seed and actor order, and drops ties at random to mimic reporting error.
    The consensus merges two sets of actors while their members shared a group, on average, in over
    half of the runs. So it may have more groups than any run.

    An actor's confidence is the Jaccard index between its group in a run and its consensus group,
    averaged over the runs. It is 1 if the actor's group never changes, and about 0.5 if it
    alternates between two groups. Stable groups need not be statistically significant;
    `kliquefinder` tests that.

    Parameters
    ----------
    G
        A network or, for a method that takes several relations, a list or dict of them.
    method
        A function from a graph to its groups, such as `nl.leiden` or
        `lambda G: nx.community.greedy_modularity_communities(G)`, or the name of one of netlab's.
        If it has an argument `seed`, each run sets that.
    runs
        How many times to run it.
    perturb
        The probability that a run drops each tie. With 0, only the seed and the order change.
    options
        Further arguments for the method, such as `k=3`.

    Returns
    -------
    Partition
        The consensus. `details` has each actor's `confidence`, the fraction of the runs in which each
        pair was `together`, the mean adjusted Rand index from one run to the next as
        `agreement_between_runs`, and every run's `labels`. To see it, draw
        `nl.plot.matrix(result.details["together"], result)`.

    Examples
    --------
    >>> result = nl.stability(nl.datasets.karate(), nl.factions, k=2, runs=20, seed=1)
    >>> labels = result.details["labels"].to_numpy()
    >>> together = np.mean([np.equal.outer(run, run) for run in labels.T], axis=0)
    >>> np.allclose(result.details["together"], together)
    True
    >>> print(len(result), result.details["confidence"].median() > 0.9)
    2 True

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003), Consensus clustering, Machine Learning 52. Hennig
    (2007), Cluster-wise assessment of cluster stability, Computational Statistics and Data
    Analysis 52.
    """
    input_relations = as_relations(G, "stability", weight=weight, missing=True, negative=True)
    runs = validate_integer("runs", runs, 2, 1_000)
    perturb = validate_float("perturb", perturb, 0, 0.9)
    detect = _wrap_method(method, options)
    rng = make_rng(seed)
    first_network = next(iter(input_relations.values()))
    # Makes seeded results independent of the input order.
    order = order_by_name(first_network.actors)
    relations = {
        name: network.extract_subnetwork(order) for name, network in input_relations.items()
    }
    ordered_network = first_network.extract_subnetwork(order)
    inverse_order = np.argsort(order)

    def run_once() -> np.ndarray:
        permutation = rng.permutation(len(ordered_network))
        graphs = {
            name: build_graph(
                _drop_random_ties(network, perturb, rng).extract_subnetwork(permutation)
            )
            for name, network in relations.items()
        }
        groups = detect(
            graphs if is_multirelational(G, input_relations) else graphs["A"],
            int(rng.integers(2**32)),
        )
        return _extract_labels(ordered_network, groups)

    labels = np.array([run_once() for _ in make_progress_bar("Rerunning", iterable=range(runs))])
    coassignment = _compute_coassignment(labels)
    consensus = _compute_consensus(coassignment)
    details = {
        "runs": runs,
        "share_of_ties_left_out": perturb,
        "agreement_between_runs": float(
            np.mean(list(map(compute_adjusted_rand_index, labels[:-1], labels[1:], strict=True)))
        ),
        "confidence": mark_actor_index(
            pd.Series(
                _compute_confidence(labels, consensus)[inverse_order],
                first_network.index,
                name="confidence",
            )
        ),
        "together": mark_actor_index(
            pd.DataFrame(
                coassignment[np.ix_(inverse_order, inverse_order)],
                first_network.index,
                first_network.index,
                copy=False,
            )
        ),
        "labels": mark_actor_index(
            pd.DataFrame(labels.T[inverse_order], first_network.index).rename_axis(columns="run")
        ),
    }
    return ConsensusPartition.from_labels(
        first_network.actors, consensus[inverse_order], "Consensus", details=details
    )


def _wrap_method(method: Any, options: dict[str, Any]) -> Callable[[Any, int], Any]:
    """Wrap `method` as a function of a graph and a seed."""
    if isinstance(method, Partition):
        raise NetlabError(
            f"`method` must be a function or its name, got a {method.method} Partition. "
            "Pass the function without calling it, as in nl.stability(G, nl.leiden)."
        )
    if not callable(method):
        validate_choice("method (unless it is a function)", method, METHODS_BY_NAME)
        method = METHODS_BY_NAME[method]
    # Its test dominates the run time, and does not affect the groups.
    if method is kliquefinder:
        options = {"simulations": 0} | options
    signature = inspect.signature(method)

    def make_arguments(seed: int) -> dict[str, Any]:
        return options | ({"seed": seed} if "seed" in signature.parameters else {})

    try:
        signature.bind("G", **make_arguments(0))
    except TypeError as error:
        raise NetlabError(
            f"`method` cannot be called with a graph and the options {list(options)}: {error}. "
            "Pass its arguments by name, as in nl.stability(G, nl.factions, k=3)."
        ) from None
    return lambda graph, seed: method(graph, **make_arguments(seed))


def _drop_random_ties(network: Network, probability: float, rng: np.random.Generator) -> Network:
    senders, receivers, weights = network.to_edge_arrays()
    is_retained = rng.random(len(weights)) >= probability
    ties = sparse.csr_array(
        (weights[is_retained], (senders[is_retained], receivers[is_retained])), network.ties.shape
    )
    return replace(network, ties=ties if network.directed else ties + ties.T)


def _extract_labels(network: Network, groups: Any) -> np.ndarray:
    try:
        return as_grouping(network, groups).labels
    except NetlabError as error:
        raise NetlabError(
            f"`method` must assign each actor to exactly one group. {error}"
        ) from None


def _compute_coassignment(labels: np.ndarray) -> np.ndarray:
    counts = np.zeros((labels.shape[1],) * 2, dtype=np.uint16)
    for run_labels in labels.astype(np.int16):
        counts += run_labels[:, None] == run_labels
    return counts / len(labels)


def _compute_consensus(coassignment: np.ndarray) -> np.ndarray:
    if len(coassignment) < 2:
        return np.zeros(len(coassignment), dtype=np.int64)
    tree = linkage(1 - squareform(coassignment, checks=False), "average")
    return fcluster(tree, CONSENSUS_CUT_HEIGHT, "distance")


def _compute_confidence(labels: np.ndarray, consensus: np.ndarray) -> np.ndarray:
    """Return each actor's mean Jaccard index between its group in a run and in the consensus."""
    consensus_sizes = np.bincount(consensus)[consensus]
    total = np.zeros(len(consensus))
    for run_labels in labels:
        overlap_sizes = count_overlaps(run_labels, consensus)
        total += overlap_sizes / (
            consensus_sizes + np.bincount(run_labels)[run_labels] - overlap_sizes
        )
    return total / len(labels)
