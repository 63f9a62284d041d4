"""The conditional uniform graph (CUG) test."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netlab.descriptive import random_graphs
from netlab.descriptive.cug_statistics import (
    MIN_GROUP_SIZE,
    STATISTICS,
    count_mutual_dyads,
    make_named_statistic,
    select_default_null,
)
from netlab.descriptive.random_graphs import GroupLayout
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.cell_layout import as_declared_network, make_cell_layout
from netlab.network.convert import build_graph
from netlab.network.core import Network
from netlab.network.ordering import order_by_name
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import Within
from netlab.numerics.rewiring import rewire_edges, rewire_preserving_dyads
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.results.display import Printable, Report
from netlab.validation import validate_choice, validate_integer

# Estimated operation counts per tie, for `check_limit`.
REWIRING_COST = 50
PYTHON_STATISTIC_COST = 100
CONDITION_DESCRIPTIONS = {
    ("edges",): "number of ties",
    ("dyads",): "numbers of mutual and one-way pairs",
    ("degrees",): "degree for each actor",
    ("degrees", "dyads"): "mutual, sent and received ties for each actor",
}


@dataclass(frozen=True, eq=False, repr=False)
class CugTestResult(Printable):
    """The result of `cug_test`: the `observed` statistic, its `simulated` values, and p-values.

    `p_greater` is the fraction of networks, the observed one included, whose statistic is at least
    the observed value, and `p_less` at most. `p_value` is twice the smaller. For a multivariate
    statistic, each of these is a Series, and `simulated` is a DataFrame.
    """

    observed: Any
    simulated: Any
    p_value: Any
    p_greater: Any
    p_less: Any
    table: pd.DataFrame
    kept: str

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of `table`, which includes the one-sided p-values."""
        return self.table.copy()

    def build_report(self) -> Report:
        heading = f"Against {len(self.simulated):,} random networks with the same {self.kept}"
        notes = ["p_value is two-sided. Tie values are not used."]
        if (self.table["sd"] == 0).all() and (self.table["p_value"] == 1).all():
            notes.append("Every one of them has the observed value, so this null cannot test it.")
        if undefined_count := len(self.simulated) - len(self.simulated.dropna()):
            notes.append(f"The statistic is undefined in {undefined_count:,}, which are left out.")
        return Report(heading, self.table.drop(columns=["p_greater", "p_less"]), notes)


@public
def cug_test(
    G: GraphLike,
    statistic: str | Callable[[nx.Graph], Any],
    given: str | Sequence[str] | None = None,
    simulations: int = 1_000,
    *,
    within: Within = None,
    seed: Seed = None,
) -> CugTestResult:
    """Run a conditional uniform graph (CUG) test of `statistic`, conditioning on `given`.

    The null model is uniform over all networks on these actors that match `given`. A small p-value
    shows only that `given` does not account for the statistic. Unequal degrees alone produce
    triangles, and so does reciprocity. The default null model therefore conditions on both, unless
    that would fix the statistic.

    Tie values are ignored. Isolates count as actors, and a random network may be disconnected. In
    two-mode data, random ties join the two modes.

    Parameters
    ----------
    statistic
        A function from a networkx graph, which has the actors' attributes, to a number or a dict of
        numbers. Or one of these names, which are faster: "transitivity", "reciprocity" (the
        fraction of ties that are reciprocated), "mutual" (dyads), "triad_census", "isolates",
        "components", "mean_distance" (over connected pairs), and "degree_centralization", with
        equivalents for "in_degree", "out_degree", "closeness" and "betweenness".
    given
        "edges" keeps the number of ties; "dyads" the numbers of mutual and one-way pairs; "degrees"
        each actor's out-degree and in-degree; and ["degrees", "dyads"] each actor's mutual ties too.
        For a named statistic, the default is the strictest of these under which it can vary:
        "degrees" for "reciprocity" and "mutual", "dyads" for "isolates" and the degree
        centralizations, and both for the others. For a function, `given` is required.
    simulations
        The number of random networks.
    within
        The classes, villages or other groups between which no tie is possible, in any form of
        `groups`; by default those that `G` declares, or False for one network. Each group is then
        randomized separately, and keeps its own `given`. A named statistic counts only the pairs
        and triads inside groups, and a centralization is the mean over groups of three or more. A
        function receives all the groups in one graph.

    Returns
    -------
    CugTestResult
        It has `observed`, `simulated`, the two-sided `p_value`, the one-sided `p_greater` and
        `p_less`, and a `table` of them.

    Examples
    --------
    >>> test = nl.cug_test(nl.datasets.kapferer(), "transitivity", given="edges", seed=1)
    >>> reference = [nx.transitivity(nx.gnm_random_graph(39, 158, seed)) for seed in range(100)]
    >>> print(f"{test.observed:.2f} {test.simulated.mean():.2f} {np.mean(reference):.2f}")
    0.39 0.21 0.21
    >>> test.p_value == 2 * (1 + (test.simulated >= test.observed).sum().item()) / 1001
    True

    The default keeps each actor's degree, which alone produces more triangles:

    >>> test = nl.cug_test(nl.datasets.kapferer(), "transitivity", seed=1)
    >>> test.kept, round(float(test.simulated.mean()), 1)
    ('degree for each actor', 0.3)

    References
    ----------
    Anderson, Butts and Carley (1999), The interaction of size and density with graph-level indices,
    Social Networks 21.
    """
    network = as_declared_network(G, within, "cug_test", weight=None, two_mode=True)
    if network.two_mode:
        as_network(network, "cug_test of two modes", directed=False, two_mode=True, grouped=True)
    network, edges, layout = _sort_by_group(network)
    is_grouped = len(layout.sizes) > 1
    if layout.sizes.max() < MIN_GROUP_SIZE:
        scope = "the largest group of `within`" if is_grouped else "`G`"
        raise NetlabError(
            f"cug_test requires at least {MIN_GROUP_SIZE} actors in {scope}, got "
            f"{layout.sizes.max()}."
        )
    rng = make_rng(seed)
    simulation_count = validate_integer("simulations", simulations, maximum=1_000_000)
    compute_statistic, cost_per_simulation = _make_statistic(network, layout, statistic)
    if given is None:
        if callable(statistic):
            raise NetlabError(
                "`given` is required when `statistic` is a function, got given=None. Pass the "
                "strictest null under which the statistic can vary: given=['degrees', 'dyads'], or "
                "given='degrees' if it measures reciprocity, or given='dyads' if it depends only "
                "on the degrees."
            )
        given = select_default_null(statistic, network.directed)
    conditions = _parse_conditions(given)
    if len(conditions) > 1 and network.directed:
        cost_per_simulation += int(layout.sizes @ layout.sizes)
    check_limit(
        "cug_test",
        Quantity.OPERATIONS,
        simulation_count
        * (cost_per_simulation + REWIRING_COST * network.ties.nnz * ("degrees" in conditions)),
    )

    observed = compute_statistic(edges)
    sample_edges = _make_null_sampler(layout, edges, conditions, rng)
    with make_progress_bar("Simulating", iterable=range(simulation_count)) as iterations:
        simulated = [compute_statistic(sample_edges()) for _ in iterations]
    name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "")
    description = CONDITION_DESCRIPTIONS[conditions]
    if is_grouped:
        description += f", inside each of {len(layout.sizes):,} groups"
    return _build_result(
        observed, simulated, name if name.isidentifier() else "statistic", description
    )


def _sort_by_group(network: Network) -> tuple[Network, np.ndarray, GroupLayout]:
    """Order the actors by group and name. Return that network, its edge array and its layout."""
    network = network.extract_subnetwork(order_by_name(network.actors))
    cell_layout = make_cell_layout(network)
    network = network.extract_subnetwork(np.concatenate(cell_layout.members))
    edges = np.column_stack(network.orient_across_modes().to_edge_arrays()[:2]).astype(np.int64)
    sizes = cell_layout.group_sizes
    edge_counts = np.diff(np.searchsorted(edges[:, 0], sizes.cumsum()), prepend=0)
    return network, edges, GroupLayout(sizes, edge_counts, network.directed, network.modes)


def _parse_conditions(given: str | Sequence[str]) -> tuple[str, ...]:
    names = list(given) if isinstance(given, list | tuple) and given else [given]
    for name in names:
        validate_choice("given", name, ["edges", "dyads", "degrees"])
    return tuple(name for name in ("degrees", "dyads") if name in names) or ("edges",)


def _make_statistic(
    network: Network, layout: GroupLayout, statistic: Any
) -> tuple[Callable[[np.ndarray], Any], float]:
    """Return `statistic` as a function of an edge array, and its estimated operation count."""
    if not callable(statistic):
        validate_choice("statistic", statistic, STATISTICS)
        return make_named_statistic(statistic, network, layout)
    nodes = list(build_graph(network).nodes(data=True))

    def compute_statistic(edges: np.ndarray) -> Any:
        graph = nx.DiGraph() if network.directed else nx.Graph()
        graph.add_nodes_from(nodes)
        graph.add_edges_from(zip(*map(network.get_actor_names, edges.T.tolist()), strict=True))
        try:
            value = statistic(graph)
        except nx.NetworkXException as error:
            raise NetlabError(
                f"`statistic` raised {type(error).__name__} on the observed network or on a random "
                f"one, which may be disconnected: {error}. Make it return NaN for such networks, to "
                "exclude them."
            ) from error
        named_values = dict(value) if isinstance(value, Mapping | pd.Series) else {"": value}
        if not named_values or not all(
            isinstance(named_value, Real | np.bool_) for named_value in named_values.values()
        ):
            raise NetlabError(
                f"`statistic` must return a number or a dict of numbers, got {type(value).__name__}."
            )
        return named_values if isinstance(value, Mapping | pd.Series) else value

    return compute_statistic, PYTHON_STATISTIC_COST * (len(network) + len(network.ties.data))


def _make_null_sampler(
    layout: GroupLayout, edges: np.ndarray, conditions: tuple[str, ...], rng: np.random.Generator
) -> Callable[[], np.ndarray]:
    """Return a function that samples the edge array of one network from the null model."""
    is_two_mode = layout.modes is not None
    preserves_dyads = "dyads" in conditions and layout.directed
    if "degrees" in conditions:
        offsets = layout.actor_offsets, layout.edge_offsets
        densities = layout.edge_counts / layout.dyad_counts.clip(min=1)

        def rewire(start: np.ndarray) -> np.ndarray:
            if preserves_dyads:
                return rewire_preserving_dyads(start, *offsets, rng)
            return rewire_edges(start, *offsets, densities, layout.directed or is_two_mode, rng)

        # Every sample starts from one rewired network, so the observed network is exchangeable with
        # the samples. The p-value is then exact at any mixing rate (Besag and Clifford, 1989).
        return partial(rewire, rewire(edges))
    if is_two_mode:
        return partial(random_graphs.sample_bipartite_gnm, layout, rng)
    if preserves_dyads:
        return random_graphs.make_uman_sampler(layout, count_mutual_dyads(layout, edges), rng)
    return partial(random_graphs.sample_gnm, layout, rng)


def _build_result(
    observed: Any, simulated: list[Any], name: str, description: str
) -> CugTestResult:
    is_multivariate = isinstance(observed, dict)
    observed_values = pd.Series(observed if is_multivariate else {name: observed}, dtype=float)
    if observed_values.isna().all():
        raise NetlabError(
            f"The statistic {name!r} is NaN for the observed network, so it cannot be tested. "
            "Choose a `statistic` that is defined for `G`."
        )
    draws = pd.DataFrame(simulated, columns=observed_values.index, dtype=float)
    is_equal = np.isclose(draws, observed_values, rtol=1e-9, atol=1e-12)
    network_count = (1 + draws.count()).where(observed_values.notna())
    p_greater = (1 + ((draws > observed_values) | is_equal).sum()) / network_count
    p_less = (1 + ((draws < observed_values) | is_equal).sum()) / network_count
    with np.errstate(invalid="ignore"):  # An infinite statistic has no standard deviation.
        mean = draws.mean()
        std = draws.std(ddof=0).mask(is_equal.all(axis=0), 0)
    table = pd.DataFrame({"observed": observed_values, "mean": mean, "sd": std})
    table = table.assign(p_value=np.minimum(2 * np.minimum(p_greater, p_less), 1))
    table = table.assign(p_greater=p_greater, p_less=p_less)
    fields = table[["observed", "p_value", "p_greater", "p_less"]]
    values = dict(fields.items()) if is_multivariate else fields.iloc[0].to_dict()
    return CugTestResult(
        simulated=draws if is_multivariate else draws[name], table=table, kept=description, **values
    )
