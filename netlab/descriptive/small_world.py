"""The small-world comparison of a network's clustering and distances with Bernoulli graphs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netlab.descriptive.graph_statistics import as_run_or_network, graph_statistics
from netlab.descriptive.graph_statistics_kernel import DIRECTED_MEASURES, MEASURES, compute_measures
from netlab.descriptive.random_graphs import sample_bernoulli_graphs
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.core import Network
from netlab.network.validation import GraphLike
from netlab.numerics.parallel import parallel_map
from netlab.randomness import Seed, make_rng
from netlab.results.display import Printable, Report
from netlab.results.run import Run
from netlab.validation import validate_integer

MAX_CELLS_PER_BATCH = 2_000_000
COMPARISON_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class SmallWorldResult(Printable):
    """The result of `small_world`. `table` compares each measure with the `simulated` graphs."""

    table: pd.DataFrame
    simulated: pd.DataFrame
    clustered: bool
    skewed: bool
    sw50: bool
    sw75: bool
    directed: bool = False

    def build_report(self) -> Report:
        criteria = {
            "clustered": self.clustered,
            "SW50": self.sw50,
            "SW75": self.sw75,
            "skewed": self.skewed,
        }
        summary = "; ".join(
            f"{name}: {'yes' if is_met else 'no'}" for name, is_met in criteria.items()
        )
        null_description = (
            "directed graphs of this density and reciprocity"
            if self.directed
            else "Bernoulli graphs"
        )
        return Report(f"Against {len(self.simulated)} {null_description}", self.table, [summary])


@public
def small_world(G: GraphLike | Run, *, simulations: int = 200, seed: Seed = None) -> Any:
    """Compare `graph_statistics` with Bernoulli graphs of the same size and expected density.

    t is (observed − mean) / sd, where an infinite distance counts as n. Paths are *short* if they
    are finite and at most the Bernoulli graphs' 95th percentile. The network is *clustered* or
    *skewed* if it is above that percentile. SW50 is clustered with a short G50, and SW75 with a
    short G75.

    A directed network is compared with dyad-independent directed graphs of the same expected
    reciprocity, since reciprocity alone could otherwise be mistaken for clustering. *Skewed* then
    refers to the in-degrees, since the survey design often fixes the out-degrees.

    Parameters
    ----------
    G
        A network, or a Run of many.
    simulations
        The number of Bernoulli graphs.

    Returns
    -------
    SmallWorldResult
        Its `table`, the `simulated` measures, and the Booleans `clustered`, `skewed`, `sw50` and
        `sw75`. A Run gives a DataFrame with a row for each graph: its measures, each one's
        Bernoulli `_mean` and `_t`, and those Booleans.

    Examples
    --------
    >>> result = nl.small_world(nl.datasets.kapferer(), seed=1)
    >>> observed = result.table.loc["clustering", "observed"]
    >>> print(result.clustered, observed > result.simulated["clustering"].quantile(0.95))
    True True

    References
    ----------
    Robins, Pattison and Woolcock (2005), Small and other worlds, American Journal of Sociology 110.
    """
    source = as_run_or_network(G, "small_world", undeclared_union=False)
    if isinstance(source, Network) and source.two_mode:
        raise NetlabError(
            "small_world requires a one-mode network, got two-mode data, which cannot have "
            "triangles. Use nl.project first."
        )
    table = graph_statistics(G) if isinstance(G, Run) else graph_statistics(G).to_frame().T
    actor_count = source.ties.shape[-1]
    directed = isinstance(source, Network) and source.directed
    names = DIRECTED_MEASURES if directed else MEASURES
    reciprocity = float(table["reciprocity"].iloc[0]) if directed else None
    densities, density_indices = np.unique(table["density"], return_inverse=True)
    simulation_count = validate_integer("simulations", simulations, 20, 100_000)
    check_limit(
        "small_world", Quantity.OPERATIONS, simulation_count * len(densities) * actor_count**3 / 64
    )
    simulated = _simulate_null_measures(
        actor_count, densities, simulation_count, make_rng(seed), reciprocity
    )
    observed = table[names].to_numpy(float)
    upper_quantiles = np.quantile(simulated, 0.95, axis=1, method="inverted_cdf")[density_indices]
    finite_values = np.where(np.isinf(simulated), actor_count, simulated)
    mean = finite_values.mean(axis=1)[density_indices]
    std = finite_values.std(axis=1, ddof=1)[density_indices]
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = (np.where(np.isinf(observed), actor_count, observed) - mean).round(12)
        t = np.where(difference == 0, 0.0, difference / std)
    exceeds_quantile = pd.DataFrame(
        observed > upper_quantiles + COMPARISON_TOLERANCE, columns=names
    )
    criteria = {
        "clustered": exceeds_quantile["clustering"],
        "skewed": exceeds_quantile["in_degree_skew" if directed else "degree_skew"],
    }
    criteria |= {
        f"sw{q}": exceeds_quantile["clustering"]
        & ~exceeds_quantile[f"G{q}"]
        & np.isfinite(table[f"G{q}"].to_numpy(float))
        for q in (50, 75)
    }
    if isinstance(G, Run):
        null_columns = [
            pd.DataFrame(values, columns=names).add_suffix(suffix)
            for values, suffix in [(mean, "_mean"), (t, "_t")]
        ]
        return pd.concat([table, *null_columns], axis=1).assign(**criteria).rename_axis("graph")
    columns = {
        "observed": observed[0],
        "mean": mean[0],
        "sd": std[0],
        "95th percentile": upper_quantiles[0],
        "t": t[0],
    }
    flags = {name: bool(is_met[0]) for name, is_met in criteria.items()}
    return SmallWorldResult(
        pd.DataFrame(columns, names),
        pd.DataFrame(simulated[0], columns=names),
        **flags,
        directed=directed,
    )


def _simulate_null_measures(
    actor_count: int,
    densities: np.ndarray,
    graph_count: int,
    rng: np.random.Generator,
    reciprocity: float | None,
) -> np.ndarray:
    """Return the measures of Bernoulli graphs, with shape (densities, graph_count, measures).

    The graphs are undirected if `reciprocity` is None.
    """
    directed = reciprocity is not None

    def measure_batch(task: tuple[tuple[float, int], np.random.Generator]) -> np.ndarray:
        (density, batch_size), task_rng = task
        ties = sample_bernoulli_graphs(
            actor_count, density, 1.0 if reciprocity is None else reciprocity, batch_size, task_rng
        )
        return compute_measures(ties, directed)

    max_batch_size = min(graph_count, max(MAX_CELLS_PER_BATCH // actor_count**2, 1))
    batches = [
        (density, min(max_batch_size, graph_count - start))
        for density in densities
        for start in range(0, graph_count, max_batch_size)
    ]
    tasks = list(zip(batches, rng.spawn(len(batches)), strict=True))
    return np.vstack(parallel_map(measure_batch, tasks)).reshape(len(densities), graph_count, -1)
