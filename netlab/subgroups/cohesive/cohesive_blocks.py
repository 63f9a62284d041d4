"""Moody and White's cohesive blocking: nested sets of increasing vertex connectivity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.join import mark_actor_index
from netlab.network.validation import GraphLike, as_network
from netlab.results.display import Report, format_count
from netlab.results.groups import Cover
from netlab.subgroups.cohesive.k_components import compute_vertex_connectivity, find_k_components


@dataclass(frozen=True, eq=False, repr=False)
class CohesiveBlocks(Cover):
    """A Cover that prints each block's cohesion and parent block."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each actor, with a column for each block and its `embeddedness`."""
        return super().to_frame().assign(embeddedness=self.details["embeddedness"].to_numpy())

    def build_report(self) -> Report:
        table = super().build_report().table
        table.insert(1, "cohesion", self.details["cohesion"].to_numpy())
        table.insert(2, "inside", self.details["parent"].astype("string").fillna("").to_numpy())
        note = "Cohesion is the fewest members whose leaving would split a block."
        title = f"{self.method}: {format_count(len(self), 'block')}"
        return Report(title, table.rename_axis("block"), [note])


@public
def cohesive_blocks(G: GraphLike) -> Cover:
    """Find the cohesive blocks: the k-components for every k, each listed once with its parent.

    A block's cohesion is its vertex connectivity: the minimum number of members whose removal
    disconnects it. The first block is the whole network, with cohesion 0 if it is disconnected. A
    block's children are its maximal subsets with higher cohesion.

    Cuts come from igraph's maximum flow. igraph's own `cohesive_blocks`, and so R's, can miss a
    block or return only parts of it, as it does for the blocks of 18 and 10 in the example.

    Returns
    -------
    Cover
        The blocks, largest first. `details` has each block's `cohesion` and `parent`, and each
        actor's `embeddedness`, which is the cohesion of its most cohesive block.

    Examples
    --------
    >>> G = nl.datasets.karate()
    >>> blocks = nl.cohesive_blocks(G)
    >>> blocks.sizes, blocks.details["cohesion"].tolist()
    ([34, 28, 18, 10, 6, 5], [1, 2, 3, 4, 2, 3])
    >>> [nx.node_connectivity(G.subgraph(block)) for block in blocks]
    [1, 2, 3, 4, 2, 3]

    References
    ----------
    Moody and White (2003), Structural cohesion and embeddedness, American Sociological Review 68.
    """
    network = as_network(G, "cohesive_blocks", weight=None, directed=False, two_mode=True)
    check_limit("cohesive_blocks", Quantity.OPERATIONS, len(network) * network.ties.nnz / 2)
    graph = network.to_igraph()
    all_actors = tuple(range(len(network)))
    cohesion = {}
    parents = {}
    stack = [all_actors] if all_actors else []
    while stack:
        block = stack.pop()
        subgraph = graph.induced_subgraph(block)
        cohesion[block] = compute_vertex_connectivity(subgraph)
        for members in find_k_components(subgraph, cohesion[block] + 1):
            stack.append(tuple(sorted(block[index] for index in members)))
            parents[stack[-1]] = block

    blocks = Cover.from_indices(network.actors, cohesion, "Cohesive blocks")
    block_indices = {block: index for index, block in enumerate(blocks.member_indices)}
    embeddedness = np.zeros(len(network), dtype=np.int64)
    for block in sorted(cohesion, key=cohesion.__getitem__):
        embeddedness[list(block)] = cohesion[block]
    parent_indices = [
        block_indices[parents[block]] if block in parents else None for block in block_indices
    ]
    details = {
        "cohesion": pd.Series(
            [cohesion[block] for block in block_indices], dtype=int, name="cohesion"
        ),
        "parent": pd.Series(parent_indices, dtype="Int64", name="parent"),
        "embeddedness": mark_actor_index(
            pd.Series(embeddedness, network.index, name="embeddedness")
        ),
        "ties": "presence",
    }
    return CohesiveBlocks(blocks.actors, blocks.member_indices, blocks.method, details)
