"""Random graphs from the planted partition model."""

from collections.abc import Iterable

import networkx as nx
import numpy as np

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.core import WITHIN_ATTRIBUTE
from netlab.network.union_detection import find_undeclared_union
from netlab.network.validation import as_unrestricted_network
from netlab.randomness import Seed, make_rng
from netlab.validation import validate_float, validate_integer


@public
def planted_groups(
    sizes: Iterable[int],
    p_in: float = 0.5,
    p_out: float = 0.05,
    *,
    directed: bool = False,
    seed: Seed = None,
) -> nx.Graph:
    """Generate a planted partition graph: tie probability `p_in` within groups, `p_out` between.

    Parameters
    ----------
    sizes
        The size of each group.
    p_in
        The probability of a tie inside a group.
    p_out
        The probability of a tie between groups.
    directed
        Whether each direction of a pair is drawn independently.

    Returns
    -------
    Graph
        Actors are numbered from 0, group by group, and the attribute `group` holds the planted group.

    Examples
    --------
    >>> G = nl.planted_groups([4, 3], p_in=1, p_out=0)
    >>> G.number_of_edges(), G.nodes[6]
    (9, {'group': 1})

    References
    ----------
    Holland, Laskey and Leinhardt (1983), Stochastic blockmodels, Social Networks 5.
    """
    if not isinstance(sizes, Iterable):
        raise NetlabError(
            f"`sizes` must be a list of group sizes, such as [10, 20], got {sizes!r}."
        )
    group_sizes = [
        validate_integer(f"sizes[{i}]", group_size) for i, group_size in enumerate(sizes)
    ]
    p_in = validate_float("p_in", p_in, 0, 1)
    p_out = validate_float("p_out", p_out, 0, 1)
    actor_count = sum(group_sizes)
    within_dyad_count = sum(group_size * (group_size - 1) for group_size in group_sizes)
    check_limit("planted_groups", Quantity.ACTORS, actor_count)
    expected_tie_count = (
        p_in * within_dyad_count + p_out * (actor_count * (actor_count - 1) - within_dyad_count)
    ) / (1 if directed else 2)
    check_limit("planted_groups", Quantity.TIES, expected_tie_count)

    rng = make_rng(seed)
    G = nx.DiGraph() if directed else nx.Graph()
    offset = 0
    for group, group_size in enumerate(group_sizes):
        G.add_nodes_from(range(offset, offset + group_size), group=group)
        offset += group_size
    offset = 0
    within_tie_count = 0
    for group_size in group_sizes:
        rows, columns = _sample_cells(rng, group_size, group_size, p_in)
        is_valid = rows != columns if directed else rows < columns
        within_tie_count += int(is_valid.sum())
        G.add_edges_from((offset + np.column_stack([rows, columns])[is_valid]).tolist())
        for is_reversed in range(2 if directed else 1):
            rows, columns = _sample_cells(rng, group_size, actor_count - offset - group_size, p_out)
            pairs = np.column_stack([offset + rows, offset + group_size + columns])
            G.add_edges_from((pairs[:, ::-1] if is_reversed else pairs).tolist())
        offset += group_size
    has_crossing_tie = G.number_of_edges() > within_tie_count
    if not has_crossing_tie and find_undeclared_union(as_unrestricted_network(G, "planted_groups")):
        nx.set_node_attributes(G, False, WITHIN_ATTRIBUTE)  # It is one network by construction.
    return G


def _sample_cells(
    rng: np.random.Generator, row_count: int, column_count: int, probability: float
) -> tuple[np.ndarray, np.ndarray]:
    """Sample a block's cells independently with `probability`, without a draw for each cell."""
    flat_indices = rng.choice(
        row_count * column_count, rng.binomial(row_count * column_count, probability), replace=False
    )
    return np.divmod(np.sort(flat_indices), max(column_count, 1))
