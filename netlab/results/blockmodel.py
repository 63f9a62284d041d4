"""`Blockmodel`: a network reduced to the ties between classes of actors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netlab.results.display import Printable, Report, format_count, format_value

CUTOFF_TOLERANCE = 1e-12  # Relative, so that a density equal to the cutoff survives rounding.


@dataclass(frozen=True, eq=False, repr=False)
class Blockmodel(Printable):
    """The density of each block, with the image matrix and reduced graph derived from it.

    `labels` gives each actor's class, and `matrix` is the adjacency matrix in order of class.
    `density` is NaN for a block with no observed pair, such as that of a singleton class with itself.
    `r_squared` is the fraction of the off-diagonal variance that the block means explain.
    """

    labels: pd.Series
    matrix: pd.DataFrame
    density: pd.DataFrame
    cutoff: float
    r_squared: float
    directed: bool

    @property
    def image(self) -> pd.DataFrame:
        """1 for each block that has ties and is at least as dense as `cutoff`, else 0."""
        is_dense = self.density >= self.cutoff - CUTOFF_TOLERANCE * abs(self.cutoff)
        return (is_dense & (self.density != 0)).astype(int)

    @property
    def reduced_graph(self) -> nx.Graph:
        """A node for each class, with its `members`, and a tie for each 1 in the image."""
        image_graph = nx.DiGraph() if self.directed else nx.Graph()
        names = self.density.index.tolist()
        for name in names:
            members = self.labels.index[[label == name for label in self.labels]]
            image_graph.add_node(name, members=frozenset(members))
        for row, column in zip(*self.image.to_numpy().nonzero(), strict=True):
            image_graph.add_edge(
                names[row], names[column], density=float(self.density.iat[row, column])
            )
        return image_graph

    def to_frame(self) -> pd.DataFrame:
        """A row for each block: its sending and receiving class, its density, and the image."""
        senders, receivers = np.indices(self.density.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "sender": self.density.index[senders],
                "receiver": self.density.columns[receivers],
                "density": self.density.to_numpy().ravel(),
                "image": self.image.to_numpy().ravel(),
            }
        ).set_index(["sender", "receiver"])

    def build_report(self) -> Report:
        markers = self.image.map(lambda tie: "*" if tie else "")
        table = self.density.map(lambda mean: "–" if np.isnan(mean) else f"{mean:.3f}") + markers
        heading = f"Blockmodel of {format_count(len(table), 'class')}: density of each block"
        note = (
            f"Rows send. * marks a tie in the image (at least {format_value(self.cutoff)}). "
            f"R² = {self.r_squared:.3f}"
        )
        empty_block_notes = (
            ["– marks a block without pairs."] if self.density.isna().any(axis=None) else []
        )
        return Report(heading, table, [note, *empty_block_notes])


@dataclass(frozen=True, eq=False, repr=False)
class Blockmodels(Printable, Mapping[Any, Blockmodel]):
    """A `Blockmodel` for each of several relations, under its name. All have the same classes.

    `density`, `image` and `matrix` are dicts by relation, and `r_squared` and `cutoff` are Series.
    """

    models: dict[Any, Blockmodel]

    def __getitem__(self, relation: Any) -> Blockmodel:
        return self.models[relation]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)

    @property
    def labels(self) -> pd.Series:
        return next(iter(self.values())).labels

    @property
    def density(self) -> dict[Any, pd.DataFrame]:
        return {name: model.density for name, model in self.items()}

    @property
    def image(self) -> dict[Any, pd.DataFrame]:
        return {name: model.image for name, model in self.items()}

    @property
    def matrix(self) -> dict[Any, pd.DataFrame]:
        return {name: model.matrix for name, model in self.items()}

    @property
    def r_squared(self) -> pd.Series:
        return pd.Series({name: model.r_squared for name, model in self.items()}, name="R²")

    @property
    def cutoff(self) -> pd.Series:
        return pd.Series({name: model.cutoff for name, model in self.items()}, name="cutoff")

    @property
    def reduced_graph(self) -> nx.MultiGraph:
        """A node for each class, and a tie for each 1 in an image, with its relation as the key."""
        directed = any(model.directed for model in self.values())
        image_graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
        for name, model in self.items():
            relation_graph = model.reduced_graph.to_directed() if directed else model.reduced_graph
            image_graph.add_nodes_from(relation_graph.nodes(data=True))
            image_graph.add_edges_from(
                (*endpoints, name, data) for *endpoints, data in relation_graph.edges(data=True)
            )
        return image_graph

    def to_frame(self) -> pd.DataFrame:
        """A row for each block of each relation."""
        return pd.concat(
            {name: model.to_frame() for name, model in self.items()}, names=["relation"]
        )

    def build_report(self) -> Report:
        reports = {name: model.build_report() for name, model in self.items()}
        table = pd.concat([report.table for report in reports.values()])
        table.index = pd.Index([f"{name}: {row}" for name in self for row in table.columns])
        fit_notes = [
            f"{name}: R² = {model.r_squared:.3f}, "
            f"with a tie in the image from {format_value(model.cutoff)}"
            for name, model in self.items()
        ]
        classes = format_count(table.shape[1], "class")
        relations = format_count(len(self), "relation")
        empty_block_notes = dict.fromkeys(
            note for report in reports.values() for note in report.notes[1:]
        )
        heading = f"Blockmodel of {classes} in {relations}: density of each block"
        return Report(
            heading,
            table,
            ["Rows send. * marks a tie in the image.", *fit_notes, *empty_block_notes],
        )
