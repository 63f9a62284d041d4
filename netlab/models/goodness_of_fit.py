"""Goodness of fit: the observed network against networks simulated from a model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.models.estimates import TieModel
from netlab.network.cell_layout import Block, CellLayout
from netlab.numerics.shortest_paths import compute_distances, count_two_paths
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.results.display import NOT_CONVERGED
from netlab.results.fit import Fit
from netlab.validation import validate_choice, validate_integer, validate_type

type GofStatistics = dict[tuple[str, Any], float]  # Keyed by family and statistic.
EQUALITY_TOLERANCE = 1e-12
# Small groups share a matrix of up to this many actors, which BLAS multiplies on one thread.
MAX_BLOCK_ACTOR_COUNT = 63


@runtime_checkable
class SupportsGofStatistics(Protocol):
    """A model of several networks, which defines its goodness-of-fit statistics itself."""

    @property
    def default_gof_statistics(self) -> Sequence[str]: ...

    def compute_gof_statistics(
        self, names: list[str], rng: np.random.Generator, simulation_count: int
    ) -> Iterator[GofStatistics]: ...


@public
def goodness_of_fit(
    fit: Fit,
    statistics: str | Sequence[str] | None = None,
    *,
    simulations: int = 200,
    seed: Seed = None,
) -> pd.DataFrame:
    """Assess goodness of fit by comparing the observed network with simulations from the fit.

    Unknown pairs are omitted from the simulated networks too, and an ERGM's constraints hold in them.
    For a fit with `within`, only pairs inside groups count, and the statistics pool the groups.

    Parameters
    ----------
    fit
        The Fit of a model of ties.
    statistics
        Any of "moments" (the spread of row means and of column means, the correlation within pairs,
        and cyclic and transitive third moments), "degree", "shared partners" and "geodesic". An
        ERGM gets the last three by default, and other models the first. A fit from `saom` takes
        "degree", "triads" and "behaviour", and gets them all: each is counted at the end of every
        period, and added up.
    simulations
        The number of networks to simulate.

    Returns
    -------
    DataFrame
        Each row has the `observed` value, the simulations' `mean`, their middle 95% from `lower` to
        `upper`, and a two-sided `p_value`. If the fit has not converged, a `warning` column says so.

    Examples
    --------
    >>> fit = nl.dyad_logit(nl.datasets.florentine(), "edges")
    >>> isolates = [nx.number_of_isolates(G) for G in fit.simulate(200, seed=1)]
    >>> table = nl.goodness_of_fit(fit, "degree", seed=1)
    >>> print(table.loc[("degree", 0), "mean"] == np.mean(isolates))
    True

    References
    ----------
    Hunter, Goodreau and Handcock (2008), Goodness of fit of social network models, JASA 103.
    """
    model = fit.model if isinstance(fit, Fit) else fit
    if not isinstance(fit, Fit) or not isinstance(model, TieModel | SupportsGofStatistics):
        raise NetlabError(
            f"`fit` must be the Fit of a model of ties, such as nl.ergm, got {type(model).__name__}."
        )
    validate_type("statistics", statistics, Iterable | None, "a name, or a list of names")
    names = (
        [statistics]
        if isinstance(statistics, str)
        else list(statistics or model.default_gof_statistics)
    )
    simulation_count = validate_integer("simulations", simulations, 2, 100_000)
    rng = make_rng(seed)
    if isinstance(model, TieModel):
        statistic_rows = _iterate_gof_statistics(model, fit.scale, names, rng, simulation_count)
    else:
        statistic_rows = model.compute_gof_statistics(names, rng, simulation_count)
    rows = [
        next(statistic_rows),
        *make_progress_bar("Simulating", iterable=statistic_rows, total=simulation_count),
    ]
    families = list(dict.fromkeys(family for family, _ in rows[0]))
    keys = list(dict.fromkeys(key for row in rows for key in row))
    keys.sort(key=lambda key: (families.index(key[0]), 0 if isinstance(key[1], str) else key[1]))
    values = np.array([[row.get(key, 0) for key in keys] for row in rows], dtype=float)
    observed = values[0]
    simulated = values[1:]
    tail_counts = np.minimum(
        (simulated <= observed + EQUALITY_TOLERANCE).sum(axis=0),
        (simulated >= observed - EQUALITY_TOLERANCE).sum(axis=0),
    )
    lower, upper = np.quantile(simulated, [0.025, 0.975], axis=0)
    columns = {"observed": observed, "mean": simulated.mean(axis=0), "lower": lower, "upper": upper}
    index = pd.MultiIndex.from_tuples(keys, names=["family", "statistic"])
    table = pd.DataFrame(
        {**columns, "p_value": (2 * (tail_counts + 1) / (simulation_count + 1)).clip(max=1)}, index
    )
    return table if fit.converged else table.assign(warning=NOT_CONVERGED)


def _iterate_gof_statistics(
    model: TieModel, scale: str, names: list[str], rng: np.random.Generator, simulation_count: int
) -> Iterator[GofStatistics]:
    for name in names:
        validate_choice("statistics", name, ["moments", *COUNT_FAMILIES])
        if name != "moments" and scale == "linear":
            raise NetlabError(
                f"statistics={name!r} counts ties, but a fit with family='normal' simulates a "
                "continuous value for every pair. Use statistics='moments'."
            )
    layout = model.layout
    blocks = layout.make_blocks(MAX_BLOCK_ACTOR_COUNT)
    directed = model.network.directed
    observed = np.where(layout.off_diagonal, layout.gather_ties(model.network), np.nan)
    for values in chain([observed], model.draw_matrices(rng, simulation_count)):
        masked_matrix = np.where(np.isnan(observed), np.nan, values)
        row: GofStatistics = {}
        for name in names:
            if name == "moments":
                row |= _compute_moments(masked_matrix, layout, blocks, directed)
                continue
            totals: GofStatistics = defaultdict(float)
            for block in blocks:
                matrix = block.to_matrix(masked_matrix)
                for key, frequency in COUNT_FAMILIES[name](matrix, block, directed).items():
                    totals[key] += frequency
            row |= totals
        yield row


def _compute_moments(
    y: np.ndarray, layout: CellLayout, blocks: list[Block], directed: bool
) -> GofStatistics:
    """Compute the moments of the cell array `y`, pooled over the groups."""
    is_observed = ~np.isnan(y)
    standardized_ties = np.nan_to_num(y - np.nanmean(y)) / (np.nanstd(y, ddof=1) or 1)

    def compute_margin_std(endpoints: np.ndarray) -> float:
        actors = np.broadcast_to(endpoints, y.shape)[is_observed]
        cell_counts = np.bincount(actors)
        means = np.bincount(actors, y[is_observed])[cell_counts > 0] / cell_counts[cell_counts > 0]
        return means.std(ddof=1) if len(means) > 1 else 0.0

    triad_sums = sum(
        _sum_triad_products(block.to_matrix(standardized_ties), 1.0 * block.to_matrix(is_observed))
        for block in blocks
    )
    (transitive_sum, cyclic_sum), (transitive_count, cyclic_count) = np.asarray(triad_sums)
    transitivity = transitive_sum / max(transitive_count, 1)
    if not directed:
        moments = {
            "spread of actors": compute_margin_std(layout.senders),
            "transitivity": transitivity,
        }
    else:
        is_complete_dyad = is_observed & layout.transpose(is_observed)
        ties = y[is_complete_dyad]
        reverse_ties = layout.transpose(y)[is_complete_dyad]
        has_variance = len(ties) and np.ptp(ties)
        moments = {
            "spread of senders": compute_margin_std(layout.senders),
            "spread of receivers": compute_margin_std(layout.receivers),
            "reciprocity": np.corrcoef(ties, reverse_ties)[0, 1] if has_variance else 0.0,
            "cycles": cyclic_sum / max(cyclic_count, 1),
            "transitivity": transitivity,
        }
    return {("moments", name): float(value) for name, value in moments.items()}


def _sum_triad_products(standardized_ties: np.ndarray, observed_mask: np.ndarray) -> np.ndarray:
    """Return the sums over transitive and cyclic triples, and in row 1 the observed triples' counts."""
    actor_count = len(standardized_ties)
    # Without missing dyads, every dyad has n − 2 observed two-paths.
    is_complete = observed_mask.sum() == actor_count * (actor_count - 1)
    paths = standardized_ties @ standardized_ties
    path_counts = (
        (actor_count - 2) * observed_mask if is_complete else observed_mask @ observed_mask
    )
    return np.array(
        [
            [np.vdot(paths, standardized_ties), np.vdot(paths, standardized_ties.T)],
            [np.vdot(path_counts, observed_mask), np.vdot(path_counts, observed_mask.T)],
        ]
    )


def _count_values(family: str, values: np.ndarray, multiplicity: int = 1) -> GofStatistics:
    counts = np.bincount(values[np.isfinite(values)].astype(int), minlength=1) / multiplicity
    return {(family, value): frequency for value, frequency in enumerate(counts.tolist())}


def _count_degrees(y: np.ndarray, block: Block, directed: bool) -> GofStatistics:
    out_degrees = (y > 0).sum(axis=1)
    in_degrees = (y > 0).sum(axis=0)
    return (
        _count_values("out-degree", out_degrees) | _count_values("in-degree", in_degrees)
        if directed
        else _count_values("degree", out_degrees)
    )


def _count_shared_partners(y: np.ndarray, block: Block, directed: bool) -> GofStatistics:
    adjacency = sparse.csr_array(y > 0).astype(np.float32)
    return _count_values("shared partners", count_two_paths(adjacency)[y > 0], 2 - directed)


def _count_geodesics(y: np.ndarray, block: Block, directed: bool) -> GofStatistics:
    distances = compute_distances(sparse.csr_array(y > 0).astype(float))
    counts = _count_values("geodesic", distances, 2 - directed) | {
        ("geodesic", np.inf): np.isinf(distances[block.is_inside]).sum() / (2 - directed)
    }
    del counts["geodesic", 0]
    return counts


# The families of frequencies, which add up over the groups.
COUNT_FAMILIES: dict[str, Callable[[np.ndarray, Block, bool], GofStatistics]] = {
    "degree": _count_degrees,
    "shared partners": _count_shared_partners,
    "geodesic": _count_geodesics,
}
