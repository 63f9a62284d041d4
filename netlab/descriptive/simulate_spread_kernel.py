"""Event-driven simulation of one diffusion run, which skips the steps without an event."""

import heapq

import numpy as np

from netlab.numerics.jit import jit_helper, jit_kernel

# Each event type is also the sign of its effect on the receivers' exposure.
ADOPTION = 1
RECOVERY = -1


@jit_helper(inline="numba")
def _sample_waiting_time(hazard: float, rng: np.random.Generator) -> float:
    """Sample a geometric waiting time with success probability 1 − exp(−hazard) per step."""
    return np.floor(rng.standard_exponential() / hazard) + 1 if hazard > 0 else np.inf


@jit_kernel
def simulate_adoption_times(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    starter_mask: np.ndarray,
    thresholds: np.ndarray,
    hazard: float,
    external_hazard: float,
    duration: float,
    max_step: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the step at which each actor adopts, or inf, by the next-reaction method.

    `indptr`, `indices` and `weights` are the CSR adjacency matrix. `starter_mask`, `thresholds`
    and the result have shape (actor_count,). An exposure that meets its threshold adds `hazard`
    per unit. Geometric waiting times are memoryless, so an actor's scheduled adoption time is
    resampled whenever its exposure changes.
    """
    actor_count = len(thresholds)
    adoption_times = np.empty(actor_count)
    has_adopted = np.zeros(actor_count, np.bool_)
    exposure = np.zeros(actor_count)
    active_source_counts = np.zeros(actor_count, np.int64)
    events = [(np.inf, 0, RECOVERY)]
    for actor in range(actor_count):
        if starter_mask[actor]:
            adoption_times[actor] = 0.0
        elif thresholds[actor] == 0:
            adoption_times[actor] = 1.0
        else:
            adoption_times[actor] = _sample_waiting_time(external_hazard, rng)
        if adoption_times[actor] < np.inf:
            heapq.heappush(events, (adoption_times[actor], actor, ADOPTION))
    while events[0][0] < np.inf and events[0][0] <= max_step:
        time, actor, event_type = heapq.heappop(events)
        if event_type == ADOPTION:
            if has_adopted[actor] or time != adoption_times[actor]:
                continue
            has_adopted[actor] = True
            heapq.heappush(events, (time + duration, actor, RECOVERY))
        for entry in range(indptr[actor], indptr[actor + 1]):
            receiver = indices[entry]
            if adoption_times[receiver] <= time or thresholds[receiver] == 0:
                continue
            exposure[receiver] += event_type * weights[entry]
            active_source_counts[receiver] += event_type
            meets_threshold = (
                active_source_counts[receiver] > 0 and exposure[receiver] >= thresholds[receiver]
            )
            adoption_times[receiver] = time + _sample_waiting_time(
                external_hazard + (hazard * exposure[receiver] if meets_threshold else 0.0), rng
            )
            if adoption_times[receiver] < np.inf:
                heapq.heappush(events, (adoption_times[receiver], receiver, ADOPTION))
    for actor in range(actor_count):
        adoption_times[actor] = adoption_times[actor] if has_adopted[actor] else np.inf
    return adoption_times
