"""Detection of a graph that is a union of separate networks, but does not declare its groups."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from netlab.network.core import Network

# Below this expected count, an absence of ties between categories may be chance or homophily.
MIN_EXPECTED_CROSSING_TIES = 10
# netlab's simulators write this attribute on one network, which homophily may segregate.
SIMULATED_ATTRIBUTE = "attributed"


class UndeclaredUnion(NamedTuple):
    """An attribute whose categories no tie joins, and the count of such ties under random mixing."""

    attribute: str
    expected_tie_count: float

    def format_evidence(self) -> str:
        return (
            f"No tie joins two categories of {self.attribute!r}, where chance would give about "
            f"{self.expected_tie_count:,.0f}."
        )


def find_undeclared_union(network: Network, outcome: object = None) -> UndeclaredUnion | None:
    """Return the attribute with the most expected crossing ties, among those that have none.

    Such an attribute is constant on each component, so the components' own expected count is an
    upper bound. A connected network is therefore accepted without reading any attribute. An
    attribute named `outcome` is skipped.
    """
    if network.within_attribute is not None or None not in network.within_declarations:
        return None
    components = csgraph.connected_components(network.ties, directed=False)[1]
    tie_counts = np.bincount(components, np.diff(network.ties.indptr))
    tie_counts = tie_counts / (1 if network.directed else 2)
    if _compute_expected_crossing_count(tie_counts) < MIN_EXPECTED_CROSSING_TIES:
        return None
    component_labels = components.tolist()
    skipped_attributes = {SIMULATED_ATTRIBUTE, outcome if isinstance(outcome, str) else None}
    candidates = []
    for attribute in network.attribute_names:
        if not isinstance(attribute, str) or attribute in skipped_attributes:
            continue
        category_tie_counts = Counter[Hashable]()
        for component, category in _map_categories(network, component_labels, attribute).items():
            category_tie_counts[category] += tie_counts[component]
        expected_count = _compute_expected_crossing_count(np.array([*category_tie_counts.values()]))
        if expected_count >= MIN_EXPECTED_CROSSING_TIES:
            candidates.append(UndeclaredUnion(attribute, expected_count))
    return max(candidates, key=lambda union: union.expected_tie_count, default=None)


def _map_categories(
    network: Network, component_labels: list[int], attribute: str
) -> dict[int, Hashable]:
    """Return each component's category, or an empty dict if any component has two.

    Missing values are ignored. An unhashable value is not a category.
    """
    category_by_component: dict[int, Hashable] = {}
    for component, data in zip(component_labels, network.node_data, strict=True):
        value = data.get(attribute)
        try:
            hash(value)
        except TypeError:
            return {}
        if (
            pd.isna(value) is not True
            and category_by_component.setdefault(component, value) != value
        ):
            return {}
    return category_by_component


def _compute_expected_crossing_count(tie_counts: np.ndarray) -> float:
    """Return the expected count of ties between categories, given each one's count of ties."""
    total_count = tie_counts.sum()
    return float(total_count - tie_counts @ tie_counts / total_count) if total_count else 0.0
