"""The arrays that the ERGM and ALAAM kernels share, and the bitset operations on them.

A variable (i, j) is the tie i→j or, if i == j, the binary attribute of actor i. In array shapes,
n is the number of actors.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from netlab.numerics import bitset
from netlab.numerics.bitset import ONE_U64, popcount
from netlab.numerics.jit import get_python_function, jit_helper

# An unsigned index avoids numba's check for a negative index. Arithmetic must not mix the two types.
as_signed = cast(Any, np.int64)
as_unsigned = cast(Any, np.uint64)
# LLVM inlining compiles faster than numba's, for functions that have this many call sites.
get_bit = jit_helper(allocates=False, inline="llvm")(get_python_function(bitset.get_bit))
count_trailing_zeros = jit_helper(allocates=False, inline="llvm")(
    get_python_function(bitset.count_trailing_zeros)
)
UNROLLED_WORD_COUNT = 4  # Rows of 2 to 4 words are padded to this length, and the loop is unrolled.


class TermTable(NamedTuple):
    """A model's terms, as arrays. Dyads with equal covariates form a dyad class."""

    kind_codes: np.ndarray  # (term_count,): indices into `change_statistics.KINDS`.
    routines: np.ndarray  # (term_count,): values of `ChangeRoutine`.
    shared_partner_offsets: np.ndarray  # (term_count, 4, 5): see `make_shared_partner_offsets`.
    dependent_terms: np.ndarray  # The indices of the terms that are not precomputed.
    count_values: np.ndarray  # (term_count, 2n + 1): a count term's contribution for each count.
    actor_classes: np.ndarray  # (n,): equal for actors with equal covariates.
    dyad_classes: np.ndarray  # The dyad class of each pair of actor classes.
    dyad_values: np.ndarray  # (dyad_class_count, term_count): the dyadic covariates.
    dyads: np.ndarray  # (dyad_count, 2), sorted by dyad class.
    class_indptr: np.ndarray  # (dyad_class_count + 1,): each class's first row in `dyads`.
    actor_values: np.ndarray  # (n, term_count): the actor covariates.
    directed: bool


class ChainState(NamedTuple):
    """The current network and attribute of a chain, with their statistics.

    `bitsets` has n rows of out-neighbours, then one row of the actors with the attribute. An
    undirected tie is stored in both directions. A directed network adds n rows of in-neighbours
    and, if an RTP term needs them, n rows of mutual neighbours.
    """

    bitsets: np.ndarray  # (row_count, word_count), uint64.
    word_masks: np.ndarray  # (row_count,): a bit for each nonzero word, so n is at most 4,095.
    degrees: np.ndarray  # (row_count,): each row's popcount.
    edge_list: np.ndarray  # (dyad_count + 1, 3): i, j and dyad class of each tie that may toggle.
    edge_indices: np.ndarray  # (n, n): each dyad's row in `edge_list`, or −1.
    edge_count: np.ndarray  # (1,): the number of rows of `edge_list` in use.
    statistics: np.ndarray  # (term_count,)
    changes: np.ndarray  # (term_count,): a buffer for the change statistics of one toggle.


def make_shared_partner_offsets(
    partner_type: str, actor_count: int, directed: bool
) -> list[list[int]]:
    """Return the rows of `ChainState.bitsets` that each shared partner loop reads.

    Toggling i→j makes one endpoint a shared partner of dyads (anchor, k), where the anchor is the
    other endpoint. Each loop covers one such configuration, and has five entries: whether the
    anchor is j, then the row offsets of the anchor's partners, k's partners, the candidates for
    k, and the actors tied to the anchor. RTP needs four loops, and the other types two.
    """
    out_offset = 0
    in_offset = (actor_count + 1) * directed
    mutual_offset = 2 * actor_count + 1
    if directed and partner_type == "RTP":
        return [
            [is_receiver, *[mutual_offset] * 3, tie_offset]
            for tie_offset in (out_offset, in_offset)
            for is_receiver in (0, 1)
        ]
    # For the dyad's sender and receiver: 1 if a shared partner is an in-neighbour, else 0.
    directions = {"OTP": (0, 1), "ITP": (1, 0), "OSP": (0, 0), "ISP": (1, 1)}
    sender_side, receiver_side = directions[partner_type if directed else "OTP"]
    return 2 * [
        [anchor, anchor * in_offset, other * in_offset, (1 - other) * in_offset, tie_offset]
        for anchor, other, tie_offset in [
            (sender_side, receiver_side, out_offset),
            (receiver_side, sender_side, in_offset),
        ]
    ]


@jit_helper(allocates=False, inline="llvm")
def get_dyad_class(table: TermTable, i: Any, j: Any) -> Any:
    """Return the row of `dyad_values` for a dyad, or for arrays of senders and receivers."""
    return table.dyad_classes[table.actor_classes[i], table.actor_classes[j]]


@jit_helper(allocates=False, inline="llvm")
def get_variable(state: ChainState, i: int, j: int) -> int:
    """Return the value, 0 or 1, of the variable (i, j)."""
    return get_bit(state.bitsets, len(state.edge_indices) if i == j else i, j)


@jit_helper(allocates=False, inline="llvm")
def _toggle_bit(bitsets: np.ndarray, word_masks: np.ndarray, row: int, actor: int) -> None:
    index = as_unsigned(row)
    word = as_unsigned(actor >> 6)
    bitsets[index, word] ^= ONE_U64 << as_unsigned(actor & 63)
    is_nonzero = as_unsigned((bitsets[index, word] != 0) | (bitsets.shape[1] == 1))
    word_masks[index] = word_masks[index] & ~(ONE_U64 << word) | is_nonzero << word


@jit_helper(allocates=False, inline="llvm")
def toggle_variable(state: ChainState, directed: bool, i: int, j: int, sign: int) -> None:
    """Set (`sign` 1) or clear (−1) a variable. `commit_toggle` updates statistics and edge list."""
    bitsets = state.bitsets
    word_masks = state.word_masks
    actor_count = len(state.edge_indices)
    row = actor_count if i == j else i
    _toggle_bit(bitsets, word_masks, row, j)
    state.degrees[as_unsigned(row)] += sign
    if i != j:
        row = (actor_count + 1) * directed + j
        _toggle_bit(bitsets, word_masks, row, i)
        state.degrees[as_unsigned(row)] += sign
        if len(bitsets) > 2 * actor_count + 1 and get_bit(bitsets, j, i):
            _toggle_bit(bitsets, word_masks, 2 * actor_count + 1 + i, j)
            _toggle_bit(bitsets, word_masks, 2 * actor_count + 1 + j, i)


@jit_helper(allocates=False, inline="llvm")
def count_intersection(
    bitsets: np.ndarray, word_masks: np.ndarray, first_row: int, second_row: int
) -> int:
    """Count the actors that are in both rows of `bitsets`."""
    first = as_unsigned(first_row)
    second = as_unsigned(second_row)
    if bitsets.shape[1] == 1:
        return popcount(bitsets[first, 0] & bitsets[second, 0])
    count = 0
    if bitsets.shape[1] == UNROLLED_WORD_COUNT:
        for index in range(UNROLLED_WORD_COUNT):
            count += popcount(bitsets[first, index] & bitsets[second, index])
        return count
    word_mask = word_masks[first] & word_masks[second]
    while word_mask:
        word = count_trailing_zeros(word_mask)
        word_mask = word_mask & (word_mask - ONE_U64)
        count += popcount(bitsets[first, word] & bitsets[second, word])
    return count
