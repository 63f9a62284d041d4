"""Newman's spectral modularity maximisation, by recursive bisection."""

import heapq

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from netlab.docstrings import public
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.parallel import limit_blas_threads
from netlab.numerics.shortest_paths import label_components
from netlab.numerics.union_find import compute_merges_from_ties
from netlab.randomness import Seed, validate_unused_seed
from netlab.results.groups import Partition
from netlab.subgroups.detection.hierarchy import build_dendrogram
from netlab.subgroups.detection.preprocessing import PreprocessedNetwork

MIN_SPLIT_GAIN = 1e-12
MIN_MOVE_GAIN = 1e-14
MAX_DENSE_ACTORS = 100  # Larger groups use ARPACK.
ARPACK_TOLERANCE = 1e-5
SIGN_TOLERANCE = 1e-9


@public
@limit_blas_threads
def leading_eigenvector(
    G: GraphLike,
    *,
    k: int | None = None,
    weight: str | None = "weight",
    temper: bool = True,
    seed: Seed = None,
) -> Partition:
    """Detect communities by recursive bisection on the modularity matrix's leading eigenvector.

    Single-actor moves refine each split, and splitting stops when no split raises modularity.

    Parameters
    ----------
    k
        The number of groups. Beyond the best, the tree halves each group along its last
        eigenvector.

    Returns
    -------
    Partition
        Its `score` is modularity, and its `tree` has all the splits.

    Examples
    --------
    >>> y = nl.to_matrix(nx.barbell_graph(5, 0)).to_numpy()
    >>> degree = y.sum(axis=0)
    >>> leading = np.linalg.eigh(y - np.outer(degree, degree) / y.sum())[1][:, -1]
    >>> nl.leading_eigenvector(y) == [np.flatnonzero(leading > 0), np.flatnonzero(leading < 0)]
    True

    References
    ----------
    Newman (2006), Modularity and community structure in networks, PNAS 103.
    """
    validate_unused_seed(seed)
    network = as_network(G, "leading_eigenvector", weight=weight, directed=False, two_mode=True)
    preprocessed_network = PreprocessedNetwork.from_network(network, temper)
    network = preprocessed_network.network
    ties = network.ties / (network.ties.data.sum() or 1)
    degree = ties.sum(axis=0)
    component_labels = label_components(ties)
    splits: list[tuple[int, int]] = []  # An actor from each side, in the order of splitting.
    queue: list[tuple[float, int, np.ndarray, np.ndarray]] = []

    def enqueue_split(members: np.ndarray) -> None:
        if len(members) > 1:
            gain, split_vector = _find_best_split(ties[members][:, members], degree[members])
            heapq.heappush(queue, (-gain, members[0], members, split_vector))

    for component in np.flatnonzero(np.bincount(component_labels) > 1):
        enqueue_split(np.flatnonzero(component_labels == component))
    while queue and queue[0][0] < -MIN_SPLIT_GAIN:
        _, _, members, split_vector = heapq.heappop(queue)
        splits.append((members[split_vector > 0][0], members[split_vector <= 0][0]))
        enqueue_split(members[split_vector > 0])
        enqueue_split(members[split_vector <= 0])
    sorted_groups = [
        members[np.argsort(split_vector, stable=True)]
        for _, _, members, split_vector in sorted(queue)
    ]
    # Halves are appended to the list, so large groups split first.
    for sorted_members in sorted_groups:
        half = len(sorted_members) // 2
        splits.append((sorted_members[0], sorted_members[half]))
        sorted_groups += [
            side for side in (sorted_members[:half], sorted_members[half:]) if len(side) > 1
        ]
    sources, targets = np.array(splits[::-1], dtype=int).reshape(-1, 2).T
    merges = compute_merges_from_ties(sources, targets, len(network))
    return preprocessed_network.cut_dendrogram(
        build_dendrogram(network, merges, "Leading eigenvector"), k
    )


def _find_best_split(ties: sparse.csr_array, degree: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the modularity gain of bisecting a group, and a vector whose signs give the split.

    Weights sum to 1 over the network. With B = A − dd′ and its row sums subtracted from the
    diagonal, the gain from signs s is s′Bs / 2.
    """
    actor_count = len(degree)
    row_sums = ties.sum(axis=1) - degree * degree.sum()

    def apply_modularity_matrix(vector: np.ndarray) -> np.ndarray:
        return ties @ vector - degree * (degree @ vector) - row_sums * vector

    if actor_count <= MAX_DENSE_ACTORS:
        modularity_matrix = ties.toarray() - np.outer(degree, degree) - np.diag(row_sums)
        eigenvector = np.linalg.eigh(modularity_matrix)[1][:, -1]
    else:
        # ARPACK's tolerance is relative to the eigenvalue, which is 0 for an indivisible group, so
        # shift the spectrum.
        mean = degree.mean()
        shifted_operator = linalg.LinearOperator(
            (actor_count, actor_count), lambda v: apply_modularity_matrix(v) / mean + v, dtype=float
        )
        initial_vector = np.random.default_rng(0).normal(size=actor_count)
        _, vectors = linalg.eigsh(
            shifted_operator, 1, which="LA", v0=initial_vector, tol=ARPACK_TOLERANCE
        )
        eigenvector = vectors[:, 0]
    signs = np.where(
        eigenvector * np.sign(eigenvector[np.abs(eigenvector).argmax()]) > SIGN_TOLERANCE, 1.0, -1.0
    )
    diagonal = -(degree**2) - row_sums
    product = apply_modularity_matrix(signs)
    while True:
        gains = diagonal - signs * product
        if gains.max() <= MIN_MOVE_GAIN:
            gain = signs @ product / 2
            return (gain, signs) if gain > MIN_SPLIT_GAIN else (0.0, eigenvector)
        best_actor = gains.argmax()
        change = -2 * signs[best_actor]
        row = slice(*ties.indptr[best_actor : best_actor + 2])
        signs[best_actor] += change
        product[ties.indices[row]] += change * ties.data[row]
        product -= change * degree[best_actor] * degree
        product[best_actor] -= change * row_sums[best_actor]
