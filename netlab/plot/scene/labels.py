"""Greedy placement of point labels, to minimise overlaps. All lengths are in points."""

import numpy as np

from netlab.plot import style

# The candidate directions from a node to its label, in order of preference.
DIRECTIONS = np.array(
    [(0, 1), (0, -1), (1, 0), (-1, 0), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)]
)
NODE_OVERLAP_COST = 1.5
TIE_OVERLAP_COST = 0.5
LABEL_OVERLAP_COST = 4
DIRECTION_RANK_COST = 0.5
OVERFLOW_COST = 200
PASS_COUNT = 3


def compute_label_offsets(
    centres: np.ndarray,
    radii: np.ndarray,
    half_sizes: np.ndarray,
    tie_points: np.ndarray,
    x_limits: tuple[float, float] = (-np.inf, np.inf),
) -> np.ndarray:
    """Return each label's offset from its node, choosing the direction of least overlap.

    `half_sizes` holds the labels' half-widths and half-heights, and `tie_points` holds points
    sampled along the ties. A label that extends beyond `x_limits` is penalised.
    """
    offsets = DIRECTIONS * (radii[:, None, None] + 1.5) + np.sign(DIRECTIONS) * half_sizes[:, None]
    candidates = centres[:, None] + offsets

    def compute_overlap_areas(
        actor: int, box_centres: np.ndarray, box_half_sizes: np.ndarray
    ) -> np.ndarray:
        distances = np.abs(candidates[actor][:, None] - box_centres)
        overlap = half_sizes[actor] + box_half_sizes - distances
        return np.minimum(overlap.clip(min=0), 2 * box_half_sizes).prod(axis=2)

    x_extents = candidates[:, :, 0, None] + half_sizes[:, None, :1] * (-1, 1)
    left_overflow = (x_limits[0] - x_extents[..., 0]).clip(min=0)
    overflow = left_overflow + (x_extents[..., 1] - x_limits[1]).clip(min=0)
    actors = range(len(centres))
    node_half_sizes = np.column_stack([radii, radii]) + 6
    static_costs = [
        NODE_OVERLAP_COST
        * compute_overlap_areas(actor, centres, node_half_sizes)[
            :, np.arange(len(centres)) != actor
        ].sum(axis=1)
        + TIE_OVERLAP_COST * compute_overlap_areas(actor, tie_points, np.ones((1, 2))).sum(axis=1)
        + DIRECTION_RANK_COST * np.arange(len(DIRECTIONS))
        + OVERFLOW_COST * overflow[actor]
        for actor in actors
    ]
    direction_indices = np.argmin(static_costs, axis=1)
    for _ in range(PASS_COUNT):
        for actor in actors:
            overlaps = compute_overlap_areas(
                actor, candidates[actors, direction_indices], half_sizes
            )
            overlaps[:, actor] = 0
            costs = static_costs[actor] + LABEL_OVERLAP_COST * overlaps.sum(axis=1)
            direction_indices[actor] = np.argmin(costs)
    return offsets[actors, direction_indices]


def compute_chart_label_offsets(
    centres: np.ndarray, texts: list[str], font_size: float
) -> np.ndarray:
    """Return label offsets for a scatter plot, which has small markers and no ties."""
    half_sizes = np.array(
        [(style.estimate_text_width(text, font_size) / 2 + 1, 5) for text in texts]
    )
    return compute_label_offsets(centres, np.full(len(texts), 3.2), half_sizes, np.zeros((0, 2)))
