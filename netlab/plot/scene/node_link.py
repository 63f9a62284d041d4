"""The geometry of a node-link diagram: its nodes, labels and ties."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from netlab.errors import NetlabError
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.core import Actor, Network
from netlab.network.groups import Groups
from netlab.network.validation import GraphLike
from netlab.plot import style
from netlab.plot.node_layout import Positions, as_drawable_network, resolve_positions
from netlab.plot.scene.core import Box, Layer, Panel
from netlab.plot.scene.labels import compute_label_offsets
from netlab.plot.scene.node_style import NodeStyle, Sizes, compute_luma, compute_relative_radii

ActorPairs = Iterable[tuple[Actor, Actor]]
MAX_LABELS = 60
MAX_CURVED_TIES = 100  # With more ties, curves reduce legibility.
MAX_ARROWHEADS = 3_000
MAX_INSIDE_LABEL_LENGTH = 2
MAX_LABEL_OBSTACLE_TIES = 150  # Label placement avoids only this many ties, for speed.
MAX_OPAQUE_TIES = 20
DENSE_TIES_PER_ACTOR = 5
CURVATURES = np.array([0, 1, -1, 2, -2, 3, -3, 5, -5]) * 0.14
MAX_ASPECT_DISTORTION = 1.6  # The maximum ratio of the x and y scales, when filling a panel.


class NodeLinkDiagram:
    """A node-link diagram with a fixed layout. Label positions do not depend on the `ties` drawn."""

    def __init__(self, G: GraphLike, pos: Positions = None, to_scale: bool = False) -> None:
        self.network = as_drawable_network(G)
        self.to_scale = to_scale
        self.points = resolve_positions(self.network, pos)
        self._label_offset_cache: dict[Any, np.ndarray] = {}

    def draw_network(
        self,
        panel: Panel,
        groups: Groups | None = None,
        *,
        title: str | None = None,
        ties: GraphLike | None = None,
        colours: Mapping[Any, str] | None = None,
        shape: Groups | None = None,
        legend: bool = False,
        **options: Any,
    ) -> None:
        """Draw `self.network` or, with `ties`, another network on the same actors.

        `faded` lists actors to draw translucent. The other arguments are as in `nl.plot.network`.
        """
        network = self.network if ties is None else self._reorder_actors(as_drawable_network(ties))
        node_style = NodeStyle.from_network(network, groups, colours, shape)
        panel = panel.add_title(title)
        self.add_marks(
            panel.add_legend(node_style.legend_entries) if legend else panel,
            network,
            node_style,
            **options,
        )
        if groups is not None and not isinstance(groups, str):
            names = {fill: name for name, fill, _ in reversed(node_style.legend_entries)}
            group_names = zip(network.actors, map(names.get, node_style.fills), strict=True)
            panel.scene.add_tooltip_field(
                "in", {actor: name for actor, name in group_names if name is not None}
            )

    def _reorder_actors(self, network: Network) -> Network:
        return network.extract_subnetwork(
            [network.get_actor_index(actor) for actor in self.network.actors]
        )

    def add_marks(
        self,
        panel: Panel,
        network: Network,
        node_style: NodeStyle,
        *,
        size: Sizes = None,
        labels: bool | None = None,
        highlight: ActorPairs = (),
        dashed: ActorPairs = (),
        faded: Iterable[Actor] = (),
        loops: bool = False,
        greyscale: bool = False,
    ) -> Layer:
        """Add the tie layers and the node layer, and return the node layer."""
        check_limit(Operation.FIGURE, Quantity.TIES, network.ties.nnz)
        has_labels = len(network) <= MAX_LABELS if labels is None else labels
        texts = [style.truncate_label(actor) for actor in network.actors] if has_labels else []
        labels_inside = (
            bool(texts) and max(map(len, texts)) <= MAX_INSIDE_LABEL_LENGTH and size is None
        )
        spacing = np.sqrt(panel.box.width * panel.box.height / len(network))
        radius = np.clip(spacing / 6, 6, 11) if labels_inside else np.clip(spacing / 9, 1.2, 7)
        radii = radius * compute_relative_radii(network, size)
        font_size = (
            float(radius * 0.55 + 3.5) if labels_inside else float(np.clip(spacing / 7, 7, 9.5))
        )
        label_half_sizes = np.array(
            [
                (style.estimate_text_width(text, font_size) / 2 + 1, 0.58 * font_size)
                for text in texts
            ]
        )
        margin = radii.max() * (1 + 1.3 * loops) + 3
        transform = self._compute_transform(
            panel.box,
            margin
            + (label_half_sizes.max(axis=0) * (1.4, 2) if texts and not labels_inside else 0),
        )
        actor_ids = panel.scene.register_actors(network)
        layout_id = str(zlib.crc32(self.points.tobytes()))
        points = np.array(
            [
                panel.scene.dragged_positions.get((layout_id, actor_id), position)
                for actor_id, position in zip(actor_ids, self.points, strict=True)
            ]
        )
        panel.scene.pos = panel.scene.pos or dict(
            zip(network.actors, map(tuple, points.tolist()), strict=True)
        )
        centres = points * transform[::2] + transform[1::2]

        _TieLayerBuilder(panel, network, centres @ (1, 1j), radii, greyscale).add_layers(
            highlight, dashed, loops
        )
        opacity = np.ones(len(network))
        opacity[[network.get_actor_index(actor) for actor in faded]] = 0.4
        node_layer = panel.add_layer(
            "dots",
            "actors",
            key=actor_ids,
            actor=actor_ids,
            x=centres[:, 0],
            y=centres[:, 1],
            r=radii,
            fill=node_style.fills,
            shape=node_style.shapes,
            edge=min(0.7, spacing / 50),
            opacity=opacity,
            layout_id=layout_id,
            transform=transform,
            box=tuple(panel.box),
        )
        if labels_inside:
            text_colours = [
                style.TEXT_ON_DARK if compute_luma(fill) < 0.5 else style.TEXT_ON_LIGHT
                for fill in node_style.fills
            ]
            node_layer |= {
                "text": texts,
                "size": font_size,
                "dx": 0,
                "dy": 0.5,
                "colour": text_colours,
                "has_inside_labels": True,
            }
        elif texts:
            loop_scales = 1 + 1.2 * loops * (network.loops != 0)
            left = panel.box.left - transform[1]
            width = panel.box.width
            offsets = self._get_label_offsets(
                self.points * transform[::2] * (1, -1),
                radii * loop_scales,
                label_half_sizes,
                (left - 4, left + width + 4),
            )
            dx, dy = offsets.T
            node_layer |= {
                "text": texts,
                "size": font_size,
                "dx": dx,
                "dy": -dy,
                "colour": style.TEXT_COLOUR,
            }
        return node_layer

    def _compute_transform(self, box: Box, margin: Any) -> np.ndarray:
        """Return (x scale, x offset, y scale, y offset), which maps the layout into `box`."""
        box_size = np.array([box.width, box.height])
        extent = np.ptp(self.points, axis=0)
        scale = (box_size - 2 * margin).clip(min=box_size / 3) / extent.clip(
            min=extent.max() / 100 or 1
        )
        max_distortion = 1 if self.to_scale else MAX_ASPECT_DISTORTION
        scale = scale.clip(max=scale.min() * max_distortion) * (1, -1)
        shift = (box.left, box.top) + box_size / 2 - (self.points.min(axis=0) + extent / 2) * scale
        return np.column_stack([scale, shift]).ravel()

    def _get_label_offsets(
        self,
        centres: np.ndarray,
        radii: np.ndarray,
        label_half_sizes: np.ndarray,
        x_limits: tuple[float, float],
    ) -> np.ndarray:
        key = (centres.tobytes(), radii.tobytes())
        if key not in self._label_offset_cache:
            senders, receivers, _ = (
                array[:MAX_LABEL_OBSTACLE_TIES] for array in self.network.to_edge_arrays()
            )
            fractions = np.linspace(0.08, 0.92, 10)[:, None, None]
            tie_points = (
                fractions * centres[senders] + (1 - fractions) * centres[receivers]
            ).reshape(-1, 2)
            self._label_offset_cache[key] = compute_label_offsets(
                centres, radii, label_half_sizes, tie_points, x_limits
            )
        return self._label_offset_cache[key]


class _TieLayerBuilder:
    """Builds a diagram's tie layers. `positions` are complex numbers, to simplify 2D geometry."""

    def __init__(
        self,
        panel: Panel,
        network: Network,
        positions: np.ndarray,
        radii: np.ndarray,
        greyscale: bool,
    ) -> None:
        self.panel = panel
        self.network = network
        self.positions = positions
        self.radii = radii
        self.greyscale = greyscale

    def add_layers(self, highlight: ActorPairs, dashed: ActorPairs, loops: bool) -> None:
        network = self.network
        highlight_colour = "#000000" if self.greyscale else style.HIGHLIGHT_COLOUR
        senders, receivers, values = network.to_edge_arrays()
        edges = np.column_stack([senders, receivers])
        highlighted_edges = self._to_edge_array(highlight)
        self.allows_curves = len(edges) + len(highlighted_edges) <= MAX_CURVED_TIES
        relative_weights = np.abs(values) / np.abs(values).max(initial=1e-300)
        base_width = float(np.clip(9 / np.sqrt(len(values) + 1), 0.25, 1.2))
        # Weak ties are de-emphasised only in a dense network, where they would hide the strong ones.
        is_dense = len(values) > DENSE_TIES_PER_ACTOR * len(network)
        min_opacity = 0.25 if is_dense else 0.7
        min_width = 0.5 if is_dense else 1
        opacity = (
            min_opacity + (1 - min_opacity) * relative_weights
            if len(values) > MAX_OPAQUE_TIES
            else 1 + 0 * relative_weights
        ).round(1)
        widths = (
            base_width * (min_width + 3.2 * relative_weights**1.5)
            if network.valued
            else base_width + 0 * relative_weights
        ).round(1)
        default_colour = "#8c8c8c" if self.greyscale else style.TIE_COLOUR
        for name, mask, colour, is_dashed in [
            ("ties", values > 0, default_colour, False),
            ("negative", values < 0, highlight_colour, self.greyscale),
        ]:
            properties = {"width": widths[mask], "opacity": opacity[mask], "colour": colour}
            self._add_layer(name, edges[mask], dashed=is_dashed, **properties)
        self._add_layer("marked", highlighted_edges, colour=highlight_colour, width=2.6)
        # Each dyad is drawn once: two opposite dashed lines would overlap into a solid one.
        self._add_layer(
            "dashed",
            np.unique(np.sort(self._to_edge_array(dashed)), axis=0),
            colour=highlight_colour,
            width=1.5,
            dashed=True,
            arrowhead_size=0,
        )
        if loops:
            loop_indices = network.loops.nonzero()[0]
            outward_angles = np.angle(self.positions[loop_indices] - self.positions.mean() - 1e-9j)
            self._add_layer(
                "loops",
                np.column_stack([loop_indices, loop_indices]),
                curvature=outward_angles,
                is_loop=True,
                width=1.3,
                arrowhead_size=0,
                colour=default_colour,
            )

    def _add_layer(self, name: str, edges: np.ndarray, **properties: Any) -> None:
        arrowhead_size = (
            float(np.clip(1.1 * self.radii.min(), 4, 9))
            if self.network.directed and len(edges) <= MAX_ARROWHEADS
            else 0
        )
        properties = {
            "arrowhead_size": arrowhead_size,
            "curvature": self._compute_curvatures(edges) if self.allows_curves else 0,
        } | properties
        self.panel.add_layer(
            "ties",
            name,
            dots=f"{self.panel.name}.actors",
            source=edges[:, 0],
            target=edges[:, 1],
            **properties,
        )

    def _to_edge_array(self, pairs: ActorPairs) -> np.ndarray:
        if not isinstance(pairs, Iterable):
            pairs = [] if pairs is None else [pairs]
        pairs = list(pairs)
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise NetlabError(
                    "`highlight` and `dashed` must be lists of actor pairs, such as [(1, 2)], got "
                    f"the item {pair!r}."
                )
        edges = np.array(
            [list(map(self.network.get_actor_index, pair)) for pair in pairs], int
        ).reshape(-1, 2)
        return np.unique(edges if self.network.directed else np.sort(edges), axis=0)

    def _compute_curvatures(self, edges: np.ndarray) -> np.ndarray:
        """Return each edge's curvature: 0, unless a third node occludes the straight line.

        An occluded edge would look like two, so it gets the flattest curve that crosses fewest nodes.
        """
        sources, targets = np.sort(edges).T  # Sorted, so that both directions agree.
        start = self.positions[sources, None]
        vector = (self.positions[targets] - self.positions[sources])[:, None]
        clearance = np.tile(self.radii + 1, (len(edges), 1))
        clearance[np.arange(len(edges))[:, None], edges] = 0
        # The real part is parallel to the tie, and the imaginary part perpendicular to it.
        relative_positions = (self.positions - start) / np.where(vector, vector, 1)
        is_occluded = (
            (relative_positions.real > 0)
            & (relative_positions.real < 1)
            & (abs(relative_positions.imag * vector) < clearance - 2)
        ).any(axis=1)
        curvatures = np.zeros(len(edges))
        t = np.linspace(0, 1, 50)
        for tie in np.flatnonzero(is_occluded):
            curves = start[tie] + vector[tie] * t * (1 + 1j * CURVATURES[:, None] * (1 - t))
            curvatures[tie] = CURVATURES[
                (abs(curves[..., None] - self.positions) < clearance[tie])
                .any(axis=1)
                .sum(axis=1)
                .argmin()
            ]
        return np.where(sources == edges[:, 0], curvatures, -curvatures)
