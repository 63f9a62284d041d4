"""Shared by the models: coefficient tables, and the base class of fitted tie models."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import networkx as nx
import numpy as np
import pandas as pd
from scipy import special

from netlab.errors import NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.network.cell_layout import CellLayout, make_cell_layout
from netlab.network.convert import build_graph
from netlab.network.core import Network
from netlab.network.join import mark_actor_index
from netlab.network.validation import build_network
from netlab.progress import make_progress_bar
from netlab.validation import validate_float

Z95 = 1.959963984540054


def make_wald_table(
    estimates: np.ndarray, errors: np.ndarray, labels: Sequence[str], df: float = np.inf
) -> pd.DataFrame:
    """Return 95% Wald intervals and tests, using Student's t if `df` is finite."""
    test_statistic = np.divide(
        estimates, errors, out=np.where(estimates == 0, 0.0, np.inf), where=errors > 0
    )
    critical_value = Z95 if np.isinf(df) else special.stdtrit(df, 0.975)
    tail_probability = (
        special.ndtr(-np.abs(test_statistic))
        if np.isinf(df)
        else special.stdtr(df, -np.abs(test_statistic))
    )
    columns = {
        "estimate": estimates,
        "std_error": errors,
        "lower": estimates - critical_value * errors,
        "upper": estimates + critical_value * errors,
    }
    return pd.DataFrame(
        {**columns, "z": test_statistic, "p_value": 2 * tail_probability}, index=list(labels)
    )


def make_effects_table(effects: np.ndarray, errors: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """Tabulate actor effects. `effects` and `errors` list all senders, then all receivers."""
    columns = np.vstack([effects.reshape(2, -1), errors.reshape(2, -1)]).T
    return mark_actor_index(
        pd.DataFrame(columns, index, ["sender", "receiver", "sender_error", "receiver_error"])
    )


@dataclass(frozen=True, eq=False)
class TieModel:
    """A fitted tie model. Subclasses define `compute_expected_ties`, `draw_matrix` and `loglik`.

    The first two return cell arrays in `layout`, which are flat if `network` declares groups.
    """

    network: Network
    default_gof_statistics: ClassVar[tuple[str, ...]] = ("moments",)

    @property
    def layout(self) -> CellLayout:
        """It is rebuilt on each access, so that pickles do not hold it."""
        return make_cell_layout(self.network)

    def compute_expected_ties(self) -> np.ndarray:
        raise NotImplementedError

    def draw_matrix(self, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def draw_matrices(self, rng: np.random.Generator, draw_count: int) -> Iterator[np.ndarray]:
        layout = self.layout
        is_drawn = (
            layout.off_diagonal if self.network.directed else layout.senders < layout.receivers
        )
        for _ in range(draw_count):
            values = np.where(is_drawn, self.draw_matrix(rng).astype(float), 0.0)
            yield values if self.network.directed else values + layout.transpose(values)

    def predict(self) -> pd.DataFrame:
        """Return the expected ties, with 0 on the diagonal and between groups."""
        check_limit("to_matrix", Quantity.ACTORS, len(self.network))
        layout = self.layout
        expected = np.zeros((len(self.network),) * 2)
        expected[layout.senders, layout.receivers] = self.compute_expected_ties()
        np.fill_diagonal(expected, 0)
        return self.network.label_matrix(expected)

    def simulate(self, rng: np.random.Generator, draw_count: int) -> list[nx.Graph]:
        layout = self.layout
        draws = make_progress_bar(
            "Simulating", iterable=self.draw_matrices(rng, draw_count), total=draw_count
        )
        return [make_graph_with_ties(self.network, values, layout) for values in draws]


def make_graph_with_ties(
    network: Network, values: np.ndarray, layout: CellLayout | None = None
) -> nx.Graph:
    """Return a graph with the actors and attributes of `network`, and the ties in `values`.

    `values` is an adjacency matrix, or a cell array in `layout`.
    """
    senders, receivers = layout.find_nonzero(values) if layout else values.nonzero()
    cells = senders, receivers, values[values != 0].astype(float)
    node_data = [dict(data) for data in network.node_data]
    return build_graph(build_network(network.actors, cells, network.directed, node_data))


def make_graphs_with_attribute(
    network: Network, name: str, draws: Iterable[np.ndarray]
) -> list[nx.Graph]:
    """Return a copy of `network` for each of `draws`, with the draw as the node attribute `name`."""
    template = build_graph(network)
    graphs = []
    for values in draws:
        graph = template.copy()
        graphs.append(graph)
        nx.set_node_attributes(graph, dict(zip(network.actors, values.tolist(), strict=True)), name)
    return graphs


def compute_streaming_mean(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """Return the elementwise mean of `arrays` in constant memory."""
    total = np.zeros(())
    array_count = 0
    for array in arrays:
        total = total + array
        array_count += 1
    return total / array_count


def compute_bernoulli_loglik(y: np.ndarray, log_odds: np.ndarray) -> float:
    return float(y @ log_odds - np.logaddexp(0, log_odds).sum())


type Coefficients = Sequence[float] | Mapping[str, float] | pd.Series


def align_coefficients(
    coefficients: Coefficients, labels: Sequence[str], allow_infinite: bool = False
) -> np.ndarray:
    """Return `coefficients`, a sequence or a mapping by label, as an array in the order of `labels`."""
    received = coefficients
    if isinstance(coefficients, Mapping | pd.Series):
        by_label = dict(coefficients)
        received = by_label
        coefficients = [by_label[label] for label in labels] if set(by_label) == set(labels) else []
    if np.shape(coefficients) != (len(labels),):
        raise NetlabError(
            f"`coefficients` must have one coefficient for each of {format_list(labels, 30)}, "
            f"got {reprlib.repr(received)}."
        )
    return np.array(
        [
            value
            if allow_infinite and value in (-np.inf, np.inf)
            else validate_float(label, value, -1e30, 1e30)
            for label, value in zip(labels, coefficients, strict=True)
        ]
    )
