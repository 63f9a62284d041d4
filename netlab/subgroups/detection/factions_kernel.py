"""The criterion functions of factions (de Amorim, Barthélemy and Ribeiro 1992).

`clustering/partition_search/state.py` defines the criterion interface and the array shapes.
"""

import numpy as np

from netlab.clustering.partition_search.state import CriterionData, PartitionState
from netlab.numerics.jit import jit_helper, jit_kernel

HAMMING, CORRELATION, DENSITY, MODULARITY = range(4)


@jit_helper(inline="numba")
def _compute_cost(
    data: CriterionData, within_weight: float, within_dyads: float, margin_product: float
) -> float:
    """Return the cost, given the within-group totals and Σ sent_g × received_g."""
    criterion = data.rules[0, 0]
    total_weight = data.constants[0]
    dyad_count = data.constants[1]
    if criterion == HAMMING:
        return (within_dyads - within_weight) + (total_weight - within_weight)
    if criterion == CORRELATION:
        variances = data.constants[2] * within_dyads * (dyad_count - within_dyads)
        return (
            (total_weight * within_dyads - within_weight * dyad_count) / np.sqrt(variances)
            if variances > 0
            else 0.0
        )
    if criterion == DENSITY:
        return -within_weight / within_dyads if within_dyads else 0.0
    return (margin_product / total_weight - within_weight) / total_weight if total_weight else 0.0


@jit_kernel
def evaluate_faction_criterion(
    data: CriterionData, state: PartitionState, start: int, stop: int, move_costs: np.ndarray
) -> float:
    """Return the current cost, and fill `move_costs` for the actors from `start` to `stop`."""
    labels, sizes, sent, received, blocks = state
    k = len(sizes)
    group_strengths = np.zeros((2, k))
    within_weight = within_dyads = margin_product = 0.0
    for g in range(k):
        within_weight += blocks[g, g]
        within_dyads += sizes[g] * (sizes[g] - 1)
        for h in range(k if data.rules[0, 0] == MODULARITY else 0):
            group_strengths[0, g] += blocks[g, h]
            group_strengths[1, g] += blocks[h, g]
        margin_product += group_strengths[0, g] * group_strengths[1, g]
    cost = _compute_cost(data, within_weight, within_dyads, margin_product)
    for actor in range(start, stop):
        old_group = labels[actor]
        out_strength = 0.0
        in_strength = 0.0
        for g in range(k):
            out_strength = out_strength + sent[actor, g]
            in_strength = in_strength + received[actor, g]
        for new_group in range(k):
            move_costs[actor, new_group] = _compute_cost(
                data,
                within_weight
                + sent[actor, new_group]
                + received[actor, new_group]
                - sent[actor, old_group]
                - received[actor, old_group],
                within_dyads + 2 * (sizes[new_group] - sizes[old_group] + 1),
                margin_product
                + out_strength
                * (group_strengths[1, new_group] - group_strengths[1, old_group] + in_strength)
                + in_strength
                * (group_strengths[0, new_group] - group_strengths[0, old_group] + out_strength),
            )
        move_costs[actor, old_group] = cost
    return cost
