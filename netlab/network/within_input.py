"""Input conversion for a method that takes `within`, and whose cost follows each group's size."""

from typing import Any

import networkx as nx
import pandas as pd

from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.groups import Grouping
from netlab.network.union_detection import find_undeclared_union
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import Within, declare_groups, resolve_within

NO_ACTOR_LIMIT = "several networks"  # Not a subject in `LIMITS`.


def as_network_within(
    G: GraphLike, within: Within, method: str, **network_options: Any
) -> tuple[Network, Grouping | None]:
    """Convert `G` and resolve `within`. The actor limit of `method` applies to the largest group.

    With `within=False`, a network that has or seems to have groups is declared to be one network.
    """
    may_have_groups = (
        isinstance(G, nx.Graph | pd.DataFrame | Network) if within is None else within is not False
    )
    limit = NO_ACTOR_LIMIT if may_have_groups else None
    network = as_network(G, method, grouped=True, limit=limit, **network_options)
    grouping = resolve_within(network, within, method)
    check_limit(method, Quantity.ACTORS, len(network) if grouping is None else grouping.sizes.max())
    if within is False and (network.within_attribute is not None or find_undeclared_union(network)):
        network = declare_groups(network, False)
    return network, grouping
