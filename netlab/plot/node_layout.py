"""Node layout algorithms, and the parsing of `pos`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.clustering.mds_kernel import (
    compute_classical_mds,
    minimize_stress,
    rotate_to_principal_axes,
)
from netlab.errors import NetlabError, format_list
from netlab.limits import Operation
from netlab.network.core import Actor, Network
from netlab.network.join import NO_ROW, find_actor_rows
from netlab.network.validation import GraphLike, as_unrestricted_network
from netlab.numerics.shortest_paths import compute_distances, label_components
from netlab.randomness import Seed, make_rng, seed_igraph
from netlab.validation import validate_choice, validate_type

type Positions = Mapping[Any, Any] | pd.DataFrame | str | None
LAYOUTS = ["distance", "spring", "circle", "random", "layers"]
MAX_STRESS_ACTORS = 400
MAX_TIE_REPULSION_ACTORS = 45
REPULSION_ITERATIONS = 40


def as_drawable_network(G: GraphLike) -> Network:
    return as_unrestricted_network(G, Operation.FIGURE)


def resolve_positions(network: Network, pos: Positions) -> np.ndarray:
    """Return coordinates of shape (actor_count, 2) from any form of `pos`, joined by actor name."""
    if pos is None or isinstance(pos, str):
        return compute_layout(network, pos or "distance", 0)
    validate_type(
        "pos", pos, Mapping | pd.DataFrame, "a layout name, or positions from nl.plot.layout"
    )
    rows = find_actor_rows("pos", pos, network.actors)
    actor_rows = list(zip(network.actors, rows, strict=True))
    if missing := [actor for actor, row in actor_rows if row == NO_ROW]:
        raise NetlabError(
            f"`pos` has no position for {format_list(missing)}. Use nl.plot.layout(G) to "
            "position every actor."
        )
    points = pos.to_numpy() if isinstance(pos, pd.DataFrame) else list(pos.values())
    return np.array([_parse_point(actor, points[row]) for actor, row in actor_rows]).reshape(-1, 2)


def _parse_point(actor: Actor, position: Any) -> np.ndarray:
    """Return the first two coordinates of `position`, which may have more dimensions."""
    with suppress(TypeError, ValueError, IndexError):
        point = np.array(position[:2], dtype=float)
        if point.shape == (2,) and np.isfinite(point).all():
            return point
    raise NetlabError(
        f"`pos` must have two finite numbers for each actor, got {position} for {actor!r}."
    )


def compute_layout(network: Network, method: str, seed: Seed) -> np.ndarray:
    validate_choice("layout", method, LAYOUTS)
    actor_count = len(network)
    rng = make_rng(seed)
    if method == "random":
        return rng.random((actor_count, 2))
    if method == "layers" and actor_count:
        return _compute_layered_layout(network)
    if method == "circle" or actor_count < 3 or not network.ties.nnz:
        angles = np.linspace(0, 2 * np.pi, actor_count, endpoint=False)
        return np.column_stack([-np.cos(angles), np.sin(angles)])
    if method == "spring" or actor_count > MAX_STRESS_ACTORS:
        with seed_igraph(rng):
            return rotate_to_principal_axes(
                np.array(network.to_igraph().layout_fruchterman_reingold().coords)
            )
    tie_weights = abs(network.ties).maximum(abs(network.ties).T)
    tie_weights.data = (tie_weights.data / np.median(tie_weights.data)).clip(0.25, 4) ** 0.7
    labels = label_components(tie_weights)
    components = [
        np.flatnonzero(labels == label) for label in np.argsort(-np.bincount(labels), stable=True)
    ]
    points = np.empty((actor_count, 2))
    points[np.concatenate(components)] = _pack_components(
        [_compute_stress_layout(tie_weights[members][:, members], rng) for members in components]
    )
    return points


def _compute_stress_layout(tie_weights: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Lay out one component by stress majorization of its path lengths, from classical MDS."""
    distances = compute_distances(tie_weights)
    if len(distances) < 3:
        return np.column_stack([distances[0], 0 * distances[0]])
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    # Jitter separates structurally equivalent actors, which would otherwise coincide.
    start = compute_classical_mds(distances, 2) + rng.normal(scale=0.05, size=(len(distances), 2))
    return _reduce_overlaps(
        rotate_to_principal_axes(minimize_stress(start, distances, weights)),
        sparse.triu(tie_weights).tocoo(),
    )


def _reduce_overlaps(points: np.ndarray, ties: sparse.coo_array) -> np.ndarray:
    """Repel actors from each other and, in a small network, from the strongest non-incident ties."""
    actor_count = len(points)
    min_distance = 0.7 * np.ptp(points, axis=0).mean() / np.sqrt(actor_count)
    repelling_tie_count = 3 * actor_count if actor_count <= MAX_TIE_REPULSION_ACTORS else 0
    strongest_indices = np.argsort(-ties.data, stable=True)[:repelling_tie_count]
    sources, targets = ties.row[strongest_indices], ties.col[strongest_indices]
    positions = points @ (1, 1j)  # Complex numbers simplify the 2D geometry.
    for _ in range(REPULSION_ITERATIONS):
        differences = positions[:, None] - positions
        positions = positions + 0.3 * (
            (min_distance - abs(differences)).clip(min=0) * np.sign(differences)
        ).sum(axis=1)
        tie_vectors = positions[targets] - positions[sources]
        # The real part is parallel to the tie, and the imaginary part perpendicular to it.
        relative_positions = (positions[:, None] - positions[sources]) / tie_vectors
        is_beside_tie = (relative_positions.real > 0.05) & (relative_positions.real < 0.95)
        overlap = (0.3 * min_distance - abs(relative_positions.imag * tie_vectors)).clip(
            min=0
        ) * is_beside_tie
        positions = positions + 0.4 * (
            overlap * np.sign(relative_positions.imag) * 1j * np.sign(tie_vectors)
        ).sum(axis=1)
    return np.column_stack([positions.real, positions.imag])


def _pack_components(components: list[np.ndarray]) -> np.ndarray:
    """Stack the components in columns, from left to right."""
    box_sizes = np.array([np.ptp(component, axis=0) for component in components]) + 0.8
    max_height = max(box_sizes[:, 1].max(), np.sqrt(box_sizes.prod(axis=1).sum() / 1.5))
    translated_layouts = []
    left = top = column_width = 0.0
    for component, (width, box_height) in zip(components, box_sizes, strict=True):
        if top + box_height > max_height + 1e-9:
            left += column_width
            top = column_width = 0.0
        translated_layouts.append(component - component.min(axis=0) + (left, top))
        top += box_height
        column_width = max(column_width, width)
    return np.vstack(translated_layouts)


def _compute_layered_layout(network: Network) -> np.ndarray:
    if network.declared_modes is not None:
        depths = network.declared_modes
    else:
        ties = network.ties if network.directed else sparse.triu(network.ties)
        condensation = nx.condensation(nx.DiGraph(ties))
        depths = np.zeros(len(network), dtype=int)
        for level, components in enumerate(nx.topological_generations(condensation)):
            for component in components:
                depths[list(condensation.nodes[component]["members"])] = level
    x_values = np.zeros(len(network))
    for level in np.unique(depths):
        level_size = (depths == level).sum()
        x_values[depths == level] = (np.arange(level_size) + 0.5) / level_size
    return np.column_stack([x_values * 1.6 * max(depths.max(), 1), -depths])
