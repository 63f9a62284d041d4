"""One iteration of Markov clustering (van Dongen 2008), on a sparse transition matrix."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.numerics.parallel import parallel_map

MAX_ENTRIES = 40_000_000  # Bounds the memory of the transition matrix.
MAX_ROW_ENTRIES = 1_100
PRUNING_THRESHOLD = 5e-5  # After inflation, relative to the row's largest entry.
MAX_SPARSE_ROW_ENTRIES = 4  # Up to this mean, rows are cheap and chunks are larger.
SPARSE_CHUNK_SIZE = 20_000
DENSE_CHUNK_SIZE = 250
UNDERFLOW_GUARD = 1e-300


def expand_and_inflate(
    transitions: sparse.csr_array, inflation: float
) -> tuple[sparse.csr_array, float]:
    """Square, inflate, prune and normalise `transitions`. Also return the maximum row chaos."""
    actor_count = transitions.shape[0]
    max_row_entries = min(actor_count, MAX_ROW_ENTRIES, MAX_ENTRIES // actor_count)
    chunk_size = (
        DENSE_CHUNK_SIZE
        if transitions.nnz > MAX_SPARSE_ROW_ENTRIES * actor_count
        else SPARSE_CHUNK_SIZE
    )
    csr_arrays = (
        transitions.indptr.astype(np.int64),
        transitions.indices.astype(np.int32, copy=False),
        transitions.data,
    )
    chunks = parallel_map(
        lambda span: _transform_rows(
            *csr_arrays, span[0], span[1], float(inflation), max_row_entries
        ),
        pairwise([*range(0, actor_count, chunk_size), actor_count]),
    )
    row_lengths, indices, probabilities, chaos = zip(*chunks, strict=True)
    del chunks
    indptr = np.concatenate([[0], *row_lengths]).cumsum().astype(np.int32)
    probabilities = np.concatenate(probabilities)  # One array at a time, to lower peak memory.
    result = sparse.csr_array((probabilities, np.concatenate(indices), indptr), transitions.shape)
    return result, max(chaos)


@jit_kernel
def _transform_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    probabilities: np.ndarray,
    start: int,
    stop: int,
    inflation: float,
    max_row_entries: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Expand, inflate and prune rows `start` to `stop` of an (n, n) CSR matrix.

    Returns the entry count of each row, the new indices and probabilities, and the maximum chaos:
    (largest entry − sum of squares) × entry count.
    """
    actor_count = len(indptr) - 1
    accumulator = np.zeros(actor_count)
    columns = np.empty(actor_count + 1, np.int32)
    values = np.empty(actor_count)
    row_lengths = np.zeros(stop - start, np.int64)
    entry_count = 0
    chaos = 0.0
    capacity = (stop - start) * max_row_entries
    new_indices = np.empty(capacity, np.int32)
    new_probabilities = np.empty(capacity)
    for actor in range(start, stop):
        column_count = 0
        for entry in range(indptr[actor], indptr[actor + 1]):
            intermediate = indices[entry]
            probability = probabilities[entry]
            for next_entry in range(
                np.uint64(indptr[intermediate]), np.uint64(indptr[intermediate + 1])
            ):
                # Unsigned, to skip the negative-index check.
                column = np.uint32(indices[next_entry])
                columns[np.uint32(column_count)] = column
                column_count += accumulator[column] == 0
                # A sum that underflowed to 0 would add its column twice.
                accumulator[column] += probability * probabilities[next_entry] + UNDERFLOW_GUARD
        max_value = 0.0
        above_count = 0
        for index in range(column_count):
            values[index] = accumulator[columns[index]]
            accumulator[columns[index]] = 0.0
            max_value = values[index] if values[index] > max_value else max_value
        threshold = max_value * PRUNING_THRESHOLD ** (1 / inflation)
        for index in range(column_count):
            above_count += values[index] >= threshold
        if above_count > max_row_entries:
            threshold = _find_rank_threshold(
                values[:column_count], max_row_entries, threshold, max_value
            )
        row_start = entry_count
        # Entries equal to the threshold fill the remaining capacity.
        for select_equal in (False, True):
            for index in range(column_count):
                value = values[index]
                if (
                    value == threshold if select_equal else value > threshold
                ) and entry_count - row_start < max_row_entries:
                    new_indices[entry_count] = columns[index]
                    value /= max_value
                    new_probabilities[entry_count] = (
                        value * value if inflation == 2 else value**inflation
                    )
                    entry_count += 1
        row_sum = max_probability = sum_of_squares = 0.0
        for index in range(row_start, entry_count):
            row_sum += new_probabilities[index]
        for index in range(row_start, entry_count):
            probability = new_probabilities[index] = new_probabilities[index] / row_sum
            max_probability = probability if probability > max_probability else max_probability
            sum_of_squares = sum_of_squares + probability * probability
        row_lengths[actor - start] = entry_count - row_start
        chaos = max(chaos, (max_probability - sum_of_squares) * (entry_count - row_start))
    return (
        row_lengths,
        new_indices[:entry_count].copy(),
        new_probabilities[:entry_count].copy(),
        chaos,
    )


@jit_helper(allocates=False, inline="llvm")
def _find_rank_threshold(values: np.ndarray, rank: int, low: float, high: float) -> float:
    """Find the `rank`-th largest of `values`, or a threshold just below it, by bisection.

    This replaces np.partition, which takes seconds to compile.
    """
    while True:
        middle = np.sqrt(low * high)
        above_count = 0
        equal_count = 0
        middle = middle if low < middle < high else high
        for index in range(len(values)):
            above_count += values[index] > middle
            equal_count += values[index] == middle
        if above_count <= rank <= above_count + equal_count:
            return middle
        if middle == high:
            return low
        if above_count > rank:
            low = middle
        else:
            high = middle
