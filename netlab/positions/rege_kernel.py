"""One iteration of REGE (White and Reitz 1985): match each tie to every other actor's ties."""

import numpy as np
from scipy import sparse

from netlab.numerics.arrays import factorize_rows
from netlab.numerics.jit import jit_kernel
from netlab.numerics.parallel import parallel_map
from netlab.positions.color_refinement import build_dyad_arcs

BATCH_SIZE = 128
CHUNK_SIZE = 32 * BATCH_SIZE  # Queries whose results are in memory at once.


class TieMatcher:
    """Finds each tie's best match among the ties of every actor.

    The match depends only on the tie's target and dyad type. Each distinct (target, type) pair is
    one query, which is evaluated once.
    """

    def __init__(self, dyad_types: sparse.csr_array, type_weights: np.ndarray) -> None:
        actor_count = dyad_types.shape[0]
        sources, self.indices, arc_types = build_dyad_arcs(dyad_types)
        query = factorize_rows(np.column_stack([self.indices, arc_types]))
        self.query_ties = np.unique(query, return_index=True)[1]
        self.query_incidence = sparse.csc_array(
            (np.ones(len(sources)), (sources, query)), shape=(actor_count, len(self.query_ties))
        )
        self.tie_weights = np.ascontiguousarray(type_weights[arc_types - 1])
        self.indptr = dyad_types.indptr.astype(np.int64)
        self.strengths = np.bincount(sources, self.tie_weights.sum(axis=1), actor_count)
        self.operation_count = len(self.query_ties) * len(sources) * type_weights.shape[1] / 2

    def sum_best_matches(self, similarity: np.ndarray) -> np.ndarray:
        """For each (i, j), sum over i's ties the best match among j's ties."""

        def match_batch(start: int) -> np.ndarray:
            batch = self.query_ties[start : start + BATCH_SIZE]
            query_weights = self.tie_weights[batch].T.copy()
            query_similarity = similarity[:, self.indices[batch]].copy()
            return _find_best_matches(
                self.indptr, self.indices, self.tie_weights, query_weights, query_similarity
            ).T

        matches = np.zeros(similarity.shape)
        query_count = len(self.query_ties)
        for start in range(0, query_count, CHUNK_SIZE):
            best_matches = parallel_map(
                match_batch, range(start, min(start + CHUNK_SIZE, query_count), BATCH_SIZE)
            )
            matches += self.query_incidence[:, start : start + CHUNK_SIZE] @ np.vstack(best_matches)
        return matches


@jit_kernel
def _find_best_matches(
    indptr: np.ndarray,
    indices: np.ndarray,
    tie_weights: np.ndarray,
    query_weights: np.ndarray,
    query_similarity: np.ndarray,
) -> np.ndarray:
    """For each actor j and query, maximise E(k, m) × matched weight over j's neighbours m.

    `indptr` and `indices` are CSR arrays. `tie_weights` has shape (ties, 2 × relations), and
    `query_weights` (2 × relations, queries). `query_similarity` and the result have shape (n,
    queries).
    """
    actor_count, query_count = query_similarity.shape
    best_matches = np.zeros((actor_count, query_count))
    extra_overlap = np.zeros(query_count)
    query_out = query_weights[0]
    query_in = query_weights[1]
    for actor in range(actor_count):
        row = best_matches[actor]
        for tie in range(indptr[actor], indptr[actor + 1]):
            for layer in range(2, len(query_weights)):  # Relations after the first.
                for query in range(query_count):
                    partial_sum = extra_overlap[query] if layer > 2 else 0.0
                    extra_overlap[query] = partial_sum + min(
                        query_weights[layer, query], tie_weights[tie, layer]
                    )
            out_weight = tie_weights[tie, 0]
            in_weight = tie_weights[tie, 1]
            neighbor = indices[tie]
            for query in range(query_count):
                overlap = (
                    min(query_out[query], out_weight)
                    + min(query_in[query], in_weight)
                    + extra_overlap[query]
                )
                row[query] = max(row[query], query_similarity[neighbor, query] * overlap)
    return best_matches
