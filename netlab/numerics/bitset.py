"""Sets of actors as rows of 64-bit words, in which actor a is bit a % 64 of word a // 64."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from netlab.numerics.jit import jit_helper

ONE_U64 = np.uint64(1)


def popcount(word: np.uint64) -> int:
    return int(word).bit_count()


@intrinsic
def _emit_ctpop(_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@overload(popcount)
def _overload_popcount(word):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    """Compile to one CPU instruction. numba requires this signature to equal the lambda's."""
    return lambda word: _emit_ctpop(word)


@jit_helper(inline="numba")
def count_trailing_zeros(word: np.uint64) -> int:
    """Return the index of the lowest set bit of a nonzero `word`."""
    return popcount((word - ONE_U64) & ~word)


@jit_helper(inline="numba")
def count_intersection(left_sets: np.ndarray, i: int, right_sets: np.ndarray, j: int) -> int:
    """Count the bits that are set in both `left_sets[i]` and `right_sets[j]`."""
    bit_count = 0
    for word in range(left_sets.shape[1]):
        bit_count += popcount(left_sets[i, word] & right_sets[j, word])
    return bit_count


@jit_helper(inline="numba")
def get_bit(bitsets: np.ndarray, row: int, actor: int) -> int:
    return popcount((bitsets[row, actor >> 6] >> np.uint64(actor & 63)) & ONE_U64)


@jit_helper(inline="numba")
def toggle_bit(bitsets: np.ndarray, row: int, actor: int) -> None:
    bitsets[row, actor >> 6] ^= ONE_U64 << np.uint64(actor & 63)


def pack_bits(bits: np.ndarray) -> np.ndarray:
    """Pack the last axis of a binary array into 64-bit words."""
    bit_count = bits.shape[-1]
    buffer = np.zeros((*bits.shape[:-1], 8 * (bit_count // 64 + 1)), np.uint8)
    buffer[..., : (bit_count + 7) // 8] = np.packbits(bits, axis=-1, bitorder="little")
    return buffer.view(np.uint64)


def unpack_bits(words: np.ndarray, bit_count: int) -> np.ndarray:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=bit_count, bitorder="little")
