"""Shared code of the exact equivalences, which compare weights exactly and ignore loops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netlab.network.core import Network
from netlab.network.relations import Relations, as_relations, get_tie_type
from netlab.numerics.arrays import factorize_rows
from netlab.positions.color_refinement import TypedArcs
from netlab.results.groups import Partition


def parse_relations(G: Relations, method: str, weight: str | None) -> list[Network]:
    return list(as_relations(G, method, weight=weight, negative=True).values())


def make_equivalence_partition(
    networks: list[Network], labels: np.ndarray, method: str, **details: Any
) -> Partition:
    details["ties"] = get_tie_type(networks)
    return Partition.from_labels(networks[0].actors, labels, method, details=details)


def build_relation_arcs(networks: Sequence[Network]) -> TypedArcs:
    """List each tie from both endpoints. Its type encodes its relation, direction and weight."""
    layers = [layer.tocoo() for network in networks for layer in (network.ties, network.ties.T)]
    sources, targets, weights = (
        np.concatenate([getattr(layer, attribute) for layer in layers])
        for attribute in ("row", "col", "data")
    )
    layer_indices = np.repeat(np.arange(len(layers)), [layer.nnz for layer in layers])
    return (
        sources.astype(np.int64),
        targets.astype(np.int64),
        factorize_rows(np.column_stack([layer_indices, weights])),
    )
