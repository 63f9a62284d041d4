"""The greedy moves and merges of KliqueFinder (Frank 1995)."""

from typing import NamedTuple

import numpy as np

from netlab.network.planted_partition import merge_groups_by_likelihood
from netlab.numerics.jit import jit_helper, jit_kernel

UNASSIGNED = -1
MIN_GROUP_SIZE = 3
ODDS_TOLERANCE = 1e-10  # The minimum relative improvement of a move.
WEIGHT_TOLERANCE = 1e-9


class KliqueFinderState(NamedTuple):
    """The current groups. Weights are relative to the largest, and sum both directions."""

    adjacency: np.ndarray  # (n, n)
    labels: np.ndarray  # (n,)
    sizes: np.ndarray  # (groups,)
    group_weights: np.ndarray  # (groups, n): the weight between each group and each actor.
    totals: np.ndarray  # Within-group weight, within-group ordered pairs, and total weight.


@jit_helper(allocates=False, inline="llvm")
def _compute_odds_ratio(
    state: KliqueFinderState, weight_change: float, dyad_change: float
) -> float:
    """Return the odds ratio after a change, with 0.5 added to each cell to keep it finite."""
    actor_count = len(state.labels)
    within_weight = state.totals[0] + weight_change
    dyad_count = state.totals[1] + dyad_change
    between_weight = state.totals[2] - within_weight
    absent_between = actor_count * (actor_count - 1) - dyad_count - between_weight
    return (
        (within_weight + 0.5)
        * (absent_between + 0.5)
        / ((between_weight + 0.5) * (dyad_count - within_weight + 0.5))
    )


@jit_helper
def _assign_actor(state: KliqueFinderState, actor: int, new_group: int) -> None:
    for group, sign in ((state.labels[actor], -1), (new_group, 1)):
        if group != UNASSIGNED:
            state.totals[0] += sign * state.group_weights[group, actor]
            state.totals[1] += sign * 2 * (state.sizes[group] - (sign < 0))
            state.sizes[group] += sign
            for neighbor in range(len(state.labels)):
                state.group_weights[group, neighbor] += sign * state.adjacency[actor, neighbor]
    state.labels[actor] = new_group


@jit_helper
def _make_best_move(
    state: KliqueFinderState, is_movable: np.ndarray, min_odds_ratio: float
) -> bool:
    """Make the best move to an adjacent group, if its odds ratio exceeds `min_odds_ratio`."""
    labels = state.labels
    sizes = state.sizes
    group_weights = state.group_weights
    best_odds_ratio = min_odds_ratio * (1 + ODDS_TOLERANCE)
    best_actor = -1
    target_group = -1
    for group in range(len(sizes)):
        for actor in range(len(labels) if sizes[group] else 0):
            if (
                group_weights[group, actor] > WEIGHT_TOLERANCE
                and is_movable[actor]
                and labels[actor] != group
            ):
                old_group = labels[actor]
                weight_change = group_weights[group, actor]
                dyad_change = 2 * sizes[group]
                if old_group != UNASSIGNED:
                    weight_change -= group_weights[old_group, actor]
                    dyad_change -= 2 * (sizes[old_group] - 1)
                odds_ratio = _compute_odds_ratio(state, weight_change, dyad_change)
                if odds_ratio > best_odds_ratio:
                    best_odds_ratio = odds_ratio * (1 + ODDS_TOLERANCE)
                    best_actor = actor
                    target_group = group
    if best_actor < 0:
        return False
    old_group = labels[best_actor]
    _assign_actor(state, best_actor, target_group)
    for actor in range(
        len(labels) if old_group != UNASSIGNED and sizes[old_group] < MIN_GROUP_SIZE else 0
    ):
        if labels[actor] == old_group:
            _assign_actor(state, actor, UNASSIGNED)
    return True


@jit_helper(inline="numba")
def _merge_by_likelihood(state: KliqueFinderState) -> bool:
    labels = state.labels
    max_groups = len(state.sizes)
    between_weight = np.zeros((max_groups, max_groups))
    for actor in range(len(labels)):
        for group in range(max_groups if labels[actor] != UNASSIGNED else 0):
            between_weight[labels[actor], group] += state.group_weights[group, actor]
    within_weight, within_dyads, total = state.totals
    dyad_count = len(labels) * (len(labels) - 1.0)
    merge_targets = merge_groups_by_likelihood(
        between_weight, state.sizes.copy(), (within_weight, within_dyads, total, dyad_count)
    )
    has_merged = False
    for actor in range(len(labels)):
        if labels[actor] != UNASSIGNED and merge_targets[labels[actor]] != labels[actor]:
            _assign_actor(state, actor, merge_targets[labels[actor]])
            has_merged = True
    return has_merged


def grow_groups(
    adjacency: np.ndarray, seeds: np.ndarray, proximity: np.ndarray, is_eligible: np.ndarray
) -> np.ndarray:
    """Grow groups from the (pairs, 2) `seeds` in order. Return each actor's label or `UNASSIGNED`.

    `adjacency` and `proximity` have shape (n, n), and `is_eligible` shape (n,).
    """
    actor_count = len(adjacency)
    max_groups = len(adjacency) // MIN_GROUP_SIZE + 1
    labels = np.full(actor_count, UNASSIGNED)
    totals = np.array([0, 0, adjacency.sum() / 2])
    state = KliqueFinderState(
        adjacency, labels, np.zeros(max_groups), np.zeros((max_groups, actor_count)), totals
    )
    _run_greedy_search(state, np.ascontiguousarray(seeds), proximity, is_eligible)
    return labels


@jit_helper(inline="numba")
def _find_third_member(
    state: KliqueFinderState, i: int, j: int, proximity: np.ndarray, is_eligible: np.ndarray
) -> int:
    """Return the unassigned neighbour of `i` or `j` with the highest proximity to both, or −1."""
    third_member = -1
    best_proximity = 0.0
    for actor in range(len(is_eligible)):
        is_available = (
            is_eligible[actor] and state.labels[actor] == UNASSIGNED and actor != i and actor != j
        )
        actor_proximity = proximity[i, actor] + proximity[j, actor]
        if (
            is_available
            and state.adjacency[i, actor] + state.adjacency[j, actor] > 0
            and actor_proximity > best_proximity + WEIGHT_TOLERANCE
        ):
            third_member = actor
            best_proximity = actor_proximity
    return third_member


@jit_kernel
def _run_greedy_search(
    state: KliqueFinderState, seeds: np.ndarray, proximity: np.ndarray, is_eligible: np.ndarray
) -> None:
    labels = state.labels
    for seed in range(len(seeds)):
        i = seeds[seed, 0]
        j = seeds[seed, 1]
        if labels[i] != UNASSIGNED or labels[j] != UNASSIGNED:
            continue
        third_member = _find_third_member(state, i, j, proximity, is_eligible)
        if third_member >= 0:
            empty_group = int(state.sizes.argmin())
            for actor in (i, j, third_member):
                _assign_actor(state, actor, empty_group)
            while _make_best_move(state, is_eligible, _compute_odds_ratio(state, 0.0, 0.0)):
                pass
    all_actors = np.ones(len(labels), np.bool_)
    while (
        _make_best_move(state, labels == UNASSIGNED, 0.0)
        or _make_best_move(state, all_actors, _compute_odds_ratio(state, 0.0, 0.0))
        or _merge_by_likelihood(state)
    ):
        pass
