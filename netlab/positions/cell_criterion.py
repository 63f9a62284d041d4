"""The criterion function for block types that depend only on cell totals.

The types are null, complete, and the sum of squares about the block mean.
`clustering/partition_search/state.py` defines the criterion interface and the array shapes.
"""

import numpy as np

from netlab.clustering.partition_search.state import CriterionData, PartitionState
from netlab.numerics.jit import jit_helper, jit_kernel
from netlab.positions.block_criterion import COMPLETE, NULL

SQUARES = -1  # The rule of a block that is fitted by its mean.


@jit_helper(allocates=False, inline="llvm")
def compute_cell_cost(rule: int, total: float, cell_count: float) -> float:
    """Return the cost of a block whose cells sum to `total`. `SQUARES` omits the constant Σx²."""
    if rule == SQUARES:
        return -total * total / cell_count if cell_count > 0 else 0.0
    return min(total if rule & NULL else np.inf, cell_count - total if rule & COMPLETE else np.inf)


@jit_kernel(allocates=False)
def evaluate_cell_criterion(
    data: CriterionData, state: PartitionState, start: int, stop: int, move_costs: np.ndarray
) -> float:
    """Sum the block costs, and fill `move_costs` for the actors from `start` to `stop`.

    `data.constants` holds a cost offset, whether any dyad is missing, and the rule if all blocks
    share one (else 0). Each relation's missing-dyad mask is stacked after the relations, as another
    layer.
    """
    common_rule = data.constants[2]
    has_missing = data.constants[1] > 0
    # A constant rule lets the compiler specialise the loops, which removes their branches.
    if common_rule == NULL + COMPLETE and not has_missing:
        return _compute_move_costs(data, state, start, stop, move_costs, NULL + COMPLETE, False)
    if common_rule == SQUARES and not has_missing:
        return _compute_move_costs(data, state, start, stop, move_costs, SQUARES, False)
    return _compute_move_costs(data, state, start, stop, move_costs, 0, has_missing)


@jit_helper(allocates=False, inline="llvm")
def _compute_move_costs(
    data: CriterionData,
    state: PartitionState,
    start: int,
    stop: int,
    move_costs: np.ndarray,
    common_rule: int,
    has_missing: bool,
) -> float:
    labels, sizes, sent, received, blocks = state
    rules = data.rules
    actor_count = np.uint64(len(labels))
    k = np.uint64(len(sizes))
    relation_count = np.uint64(len(rules)) // k // np.uint64(1 + has_missing)
    missing_row_offset = relation_count * actor_count
    missing_block_offset = relation_count * k

    cost = data.constants[0]
    for relation in range(relation_count):
        for g in range(k):
            block_row = relation * k + g
            for h in range(k):
                cell_count = sizes[g] * (sizes[h] - (g == h))
                cell_count -= blocks[missing_block_offset + block_row, h] if has_missing else 0.0
                cost += compute_cell_cost(
                    common_rule or rules[block_row, h], blocks[block_row, h], cell_count
                )

    for actor in range(np.uint64(start), np.uint64(stop)):
        old_group = np.uint64(labels[actor])
        for g in range(k):
            move_costs[actor, g] = 0.0
        for relation in range(relation_count):
            row = relation * actor_count + actor
            for g in range(k):
                block_row = relation * k + g
                in_g = 1.0 * (g == old_group)
                insertion_cost = 0.0
                row_count = sizes[g] - in_g
                for h in range(k):
                    rule = common_rule or rules[block_row, h]
                    in_h = 1.0 * (h == old_group)
                    # Totals and cell counts of the actor's row and column in this block.
                    row_total = sent[row, h]
                    row_cells = sizes[h] - in_h
                    column_total = received[row, g]
                    column_cells = row_count
                    total = blocks[block_row, h] - in_g * row_total - in_h * column_total
                    cell_count = row_count * (row_cells - (g == h))
                    if has_missing:
                        missing_out = sent[missing_row_offset + row, h]
                        missing_in = received[missing_row_offset + row, g]
                        cell_count -= (
                            blocks[missing_block_offset + block_row, h]
                            - in_g * missing_out
                            - in_h * missing_in
                        )
                        row_cells = row_cells - missing_out
                        column_cells = column_cells - missing_in
                    removal_cost = compute_cell_cost(rule, total, cell_count)
                    if g == h:
                        diagonal_cost = compute_cell_cost(
                            rule,
                            total + row_total + column_total,
                            cell_count + row_cells + column_cells,
                        )
                        insertion_cost += diagonal_cost - removal_cost
                    else:
                        insertion_cost += (
                            compute_cell_cost(rule, total + row_total, cell_count + row_cells)
                            - removal_cost
                        )
                        move_costs[actor, h] += (
                            compute_cell_cost(rule, total + column_total, cell_count + column_cells)
                            - removal_cost
                        )
                move_costs[actor, g] += insertion_cost
        reinsertion_cost = move_costs[actor, old_group]
        for g in range(k):
            move_costs[actor, g] = cost + (move_costs[actor, g] - reinsertion_cost)
    return cost
