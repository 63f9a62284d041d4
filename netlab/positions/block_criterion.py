"""The criterion function for block types that depend on row and column margins.

The regular types follow Doreian, Batagelj and Ferligoj (2005), Generalized Blockmodeling.
`clustering/partition_search/state.py` defines the criterion interface and the array shapes.
"""

import numpy as np

from netlab.clustering.partition_search.state import CriterionData, PartitionState
from netlab.numerics.jit import jit_helper, jit_kernel

# A block's rule is a bit mask of its permitted ideal types, or else DEVIATION or VARIANCE.
NULL = 1
COMPLETE = 2
ROW_REGULAR = 4
COLUMN_REGULAR = 8
REGULAR = 16
DEVIATION = 32
VARIANCE = 64

# A variance below these is rounding error.
VARIANCE_ABSOLUTE_TOLERANCE = 1e-11
VARIANCE_RELATIVE_TOLERANCE = 1e-14


def estimate_move_cost(data: CriterionData) -> float:
    """Estimate the relative time to evaluate a move, which visits each of the actor's ties."""
    k = data.rules.shape[1]
    degree = len(data.out_indices) / (len(data.out_indptr) - 1)
    return data.relation_count * max(2 * k, degree / 2)


@jit_helper(allocates=False, inline="llvm")
def compute_block_cost(
    rule: int,
    row_count: float,
    column_count: float,
    is_diagonal: bool,
    total: float,
    row_margin: float,
    column_margin: float,
) -> float:
    """Return the cost of a block of `row_count` by `column_count` actors whose ties sum to `total`.

    `row_margin` and `column_margin` count the rows and columns that have a tie or, for `DEVIATION`
    and `VARIANCE`, sum their squared totals. The cost of an ideal type is the number of
    inconsistent cells, where all cells of an empty row or column are inconsistent.
    """
    cell_count = row_count * (column_count - is_diagonal)
    if rule >= DEVIATION:
        if row_count * column_count == 0:
            return 0.0
        row_variance = _compute_variance(row_margin, total, row_count)
        column_variance = _compute_variance(column_margin, total, column_count)
        return (
            row_variance + column_variance
            if rule == VARIANCE
            else np.sqrt(row_variance) + np.sqrt(column_variance)
        )
    empty_row_cells = (row_count - row_margin) * column_count
    empty_column_cells = (column_count - column_margin) * row_count
    overlap_cells = (row_count - row_margin) * (column_count - column_margin)
    cost = total if rule & NULL else np.inf
    cost = min(cost, cell_count - total) if rule & COMPLETE else cost
    cost = min(cost, empty_row_cells) if rule & ROW_REGULAR else cost
    cost = min(cost, empty_column_cells) if rule & COLUMN_REGULAR else cost
    return (
        min(cost, empty_row_cells + empty_column_cells - overlap_cells) if rule & REGULAR else cost
    )


@jit_helper(allocates=False, inline="llvm")
def _compute_variance(sum_of_squares: float, total: float, value_count: float) -> float:
    scaled_variance = sum_of_squares * value_count - total * total
    tolerance = VARIANCE_ABSOLUTE_TOLERANCE + VARIANCE_RELATIVE_TOLERANCE * total * total
    return scaled_variance / (value_count * value_count) if scaled_variance > tolerance else 0.0


@jit_helper(allocates=False, inline="llvm")
def _transform_margin(total: float, is_squared: bool) -> float:
    return total * total if is_squared else 1.0 * (total > 0.5)


@jit_kernel
def evaluate_block_criterion(
    data: CriterionData, state: PartitionState, start: int, stop: int, move_costs: np.ndarray
) -> float:
    """Sum the block costs, and fill `move_costs` for the actors from `start` to `stop`.

    A move changes only the blocks in the rows and columns of two groups.
    """
    labels, sizes, sent, received, blocks = state
    rules = data.rules
    actor_count = len(labels)
    k = len(sizes)
    is_squared = rules[0, 0] >= DEVIATION
    workspace = np.zeros((6, len(rules), k))
    block_costs = workspace[0]
    removal_costs = workspace[1]
    row_margins = workspace[2]
    column_margins = workspace[3]
    row_shift = workspace[4]
    column_shift = workspace[5]

    def evaluate_block(
        row: int, block_offset: int, g: int, h: int, delta_g: int, delta_h: int
    ) -> float:
        """Return the cost of block (g, h) after the actor joins (1) or leaves (−1) each group.

        0 leaves a group unchanged. `row` is the actor's row in one relation, and `block_offset` is
        the first row of that relation's blocks.
        """
        total = blocks[block_offset + g, h] + delta_g * sent[row, h] + delta_h * received[row, g]
        row_margin = row_margins[block_offset + g, h] + delta_g * _transform_margin(
            sent[row, h], is_squared
        )
        column_margin = column_margins[block_offset + g, h] + delta_h * _transform_margin(
            received[row, g], is_squared
        )
        row_margin += abs(delta_h) * row_shift[g, h]
        column_margin += abs(delta_g) * column_shift[g, h]
        row_count = sizes[g] + delta_g
        column_count = sizes[h] + delta_h
        return compute_block_cost(
            rules[block_offset + g, h],
            row_count,
            column_count,
            g == h,
            total,
            row_margin,
            column_margin,
        )

    cost = 0.0
    for relation in range(len(rules) // k):
        row_offset = relation * actor_count
        block_offset = relation * k
        for actor in range(actor_count):
            for group in range(k):
                row_margins[block_offset + labels[actor], group] += _transform_margin(
                    sent[row_offset + actor, group], is_squared
                )
                column_margins[block_offset + group, labels[actor]] += _transform_margin(
                    received[row_offset + actor, group], is_squared
                )
        for g in range(k):
            for h in range(k):
                block_costs[block_offset + g, h] = evaluate_block(0, block_offset, g, h, 0, 0)
                cost += block_costs[block_offset + g, h]

    move_costs[start:stop] = cost
    for relation in range(len(rules) // k):
        row_offset = relation * actor_count
        block_offset = relation * k
        for actor in range(start, stop):
            old_group = labels[actor]
            row = row_offset + actor
            # The change in the neighbours' margins if the actor leaves or joins each group.
            for g in range(k):
                for h in range(k):
                    row_shift[g, h] = column_shift[g, h] = 0.0
            for tie in range(data.in_indptr[row], data.in_indptr[row + 1]):
                neighbor = data.in_indices[tie]
                weight = data.in_weights[tie]
                for h in range(k):
                    new_margin = _transform_margin(
                        sent[neighbor, h] + (-weight if h == old_group else weight), is_squared
                    )
                    old_margin = _transform_margin(sent[neighbor, h], is_squared)
                    row_shift[labels[neighbor - row_offset], h] += new_margin - old_margin
            for tie in range(data.out_indptr[row], data.out_indptr[row + 1]):
                neighbor = data.out_indices[tie]
                weight = data.out_weights[tie]
                for g in range(k):
                    new_total = received[neighbor, g] + (-weight if g == old_group else weight)
                    shift = _transform_margin(new_total, is_squared) - _transform_margin(
                        received[neighbor, g], is_squared
                    )
                    column_shift[g, labels[neighbor - row_offset]] += shift
            removal_change = (
                evaluate_block(row, block_offset, old_group, old_group, -1, -1)
                - block_costs[block_offset + old_group, old_group]
            )
            for g in range(k):
                if g != old_group:
                    removal_costs[old_group, g] = evaluate_block(
                        row, block_offset, old_group, g, -1, 0
                    )
                    removal_costs[g, old_group] = evaluate_block(
                        row, block_offset, g, old_group, 0, -1
                    )
                    removal_change += (
                        removal_costs[old_group, g] - block_costs[block_offset + old_group, g]
                    )
                    removal_change += (
                        removal_costs[g, old_group] - block_costs[block_offset + g, old_group]
                    )
            for new_group in range(k):
                if new_group == old_group:
                    continue
                change = (
                    evaluate_block(row, block_offset, new_group, new_group, 1, 1)
                    - block_costs[block_offset + new_group, new_group]
                )
                change += (
                    evaluate_block(row, block_offset, new_group, old_group, 1, -1)
                    - removal_costs[new_group, old_group]
                )
                change += (
                    evaluate_block(row, block_offset, old_group, new_group, -1, 1)
                    - removal_costs[old_group, new_group]
                )
                for g in range(k):
                    if g != old_group and g != new_group:
                        change += (
                            evaluate_block(row, block_offset, new_group, g, 1, 0)
                            - block_costs[block_offset + new_group, g]
                        )
                        change += (
                            evaluate_block(row, block_offset, g, new_group, 0, 1)
                            - block_costs[block_offset + g, new_group]
                        )
                move_costs[actor, new_group] += removal_change + change
    return cost
