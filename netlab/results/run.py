"""`Run`: simulated networks with an attribute."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from netlab.network.core import Actor
from netlab.results.display import Details, Printable, Report, format_count


@dataclass(frozen=True, eq=False, repr=False)
class Run(Printable):
    """Graphs from `JointModel.simulate` or `.sample`.

    `statistics` has a row for each, and `graphs` builds them on first access, with the node
    attribute `attributed`. `acceptance` is the acceptance rate of the toggles of `"ties"` and of
    `"attributes"`. If `mixed` is False, the chain did not mix and the graphs are not a valid sample.
    """

    title: str
    actors: tuple[Actor, ...]
    ties: np.ndarray  # Shape (graphs, actors, actors).
    attributes: np.ndarray
    acceptance: Mapping[str, float] = field(default_factory=dict)
    mixed: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "acceptance", Details(self.acceptance))
        self.ties.flags.writeable = self.attributes.flags.writeable = False

    def __len__(self) -> int:
        return len(self.ties)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Ties, attributed actors, and the ties with neither, one and both endpoints attributed."""
        z = self.attributes.astype(np.int64)
        degrees = self.ties.sum(axis=2, dtype=np.int64)
        attributed_alter_counts = (self.ties & self.attributes[:, None]).sum(axis=2, dtype=np.int64)
        both_endpoint_counts = (z * attributed_alter_counts).sum(axis=1) // 2
        edge_counts = degrees.sum(axis=1) // 2
        one_endpoint_counts = (z * degrees).sum(axis=1) - 2 * both_endpoint_counts
        columns = {
            "edges": edge_counts,
            "attributed": z.sum(axis=1),
            "neither": edge_counts - one_endpoint_counts - both_endpoint_counts,
            "one": one_endpoint_counts,
            "both": both_endpoint_counts,
        }
        return pd.DataFrame(columns).rename_axis("graph")

    @cached_property
    def graphs(self) -> tuple[nx.Graph, ...]:
        return tuple(map(self.graph, range(len(self))))

    def graph(self, number: int) -> nx.Graph:
        """Build the graph at index `number`, without building the others."""
        G = nx.Graph()
        attribute_values = self.attributes[number].tolist()
        G.add_nodes_from(
            (actor, {"attributed": z})
            for actor, z in zip(self.actors, attribute_values, strict=True)
        )
        pairs = np.argwhere(np.triu(self.ties[number])).tolist()
        G.add_edges_from((self.actors[i], self.actors[j]) for i, j in pairs)
        return G

    def to_frame(self) -> pd.DataFrame:
        """A row for each graph, as `statistics`."""
        return self.statistics.copy()

    def build_report(self) -> Report:
        table = pd.DataFrame({"mean": self.statistics.mean(), "sd": self.statistics.std(ddof=0)})
        rates = ", ".join(f"{name} {rate:.3g}" for name, rate in self.acceptance.items())
        warning = "NOT MIXED: too few flips were accepted. Take more steps, or use sample()."
        heading = f"{self.title}: {format_count(len(self), 'graph')} of {len(self.actors)} actors"
        notes = [f"Acceptance: {rates}"] if rates else []
        return Report(heading, table, notes, [] if self.mixed else [warning])
