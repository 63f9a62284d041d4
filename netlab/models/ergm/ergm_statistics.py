"""The sufficient statistics and change statistics of an ERGM formula in one network."""

import networkx as nx
import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.models.ergm.model import build_ergm_data, build_ergm_terms
from netlab.models.formula.covariates import Covariates
from netlab.models.formula.statistic_kinds import StatisticKind
from netlab.models.formula.term_builder import get_change_specs
from netlab.network.cell_layout import as_declared_network, make_cell_layout
from netlab.network.core import WITHIN_ATTRIBUTE, Network
from netlab.network.validation import GraphLike


@public
def ergm_statistics(G: GraphLike, formula: str, *, covariates: Covariates = None) -> pd.Series:
    """Compute the sufficient statistic of each ERGM term, like statnet's `summary(formula)`.

    If `G` declares groups, each statistic is the sum of the groups' statistics.

    Returns
    -------
    Series
        The statistics, by label.

    Examples
    --------
    >>> y = nl.to_matrix(nl.datasets.florentine()).to_numpy()
    >>> print(nl.ergm_statistics(y, "edges + triangle").tolist(), y.sum() / 2, (y @ y * y).sum() / 6)
    [20.0, 3.0] 20.0 3.0

    References
    ----------
    Snijders, Pattison, Robins and Handcock (2006), New specifications for exponential random graph
    models, Sociological Methodology 36.
    """
    network = _convert_network(G, "ergm_statistics")
    terms = build_ergm_terms(G, network, formula, covariates, "ergm_statistics")
    layout = make_cell_layout(network)
    adjacency = layout.gather(network.ties)
    statistics = {}
    for term in terms:
        is_covariate_term = term.change_spec.kind in (StatisticKind.DYAD, StatisticKind.MUTUAL)
        parts = [adjacency] if is_covariate_term else layout.split(adjacency)
        statistics[term.label] = sum(map(term.compute_statistic, parts))
    return pd.Series(statistics, dtype=float).round(9) + 0.0  # Adding 0.0 converts −0.0 to 0.0.


@public
def change_statistics(G: GraphLike, formula: str, *, covariates: Covariates = None) -> pd.DataFrame:
    """Compute each dyad's change statistics: how much each term grows when its tie is added.

    In two-mode data, the dyads are those that join the modes. If `G` declares groups, they are
    those inside a group.

    Returns
    -------
    DataFrame
        A row for each dyad, by sender and receiver, with `tie` and a column for each term.

    Examples
    --------
    >>> line = nl.datasets.line(3)
    >>> formula = "edges + triangle"
    >>> nl.change_statistics(line, formula).loc[("A", "C")].tolist()
    [0.0, 1.0, 1.0]
    >>> closed = nx.complete_graph("ABC")
    >>> (nl.ergm_statistics(closed, formula) - nl.ergm_statistics(line, formula)).tolist()
    [1.0, 1.0]

    References
    ----------
    Wasserman and Pattison (1996), Logit models and logistic regressions for social networks,
    Psychometrika 61.
    """
    network = _convert_network(G, "change_statistics")
    terms = build_ergm_terms(G, network, formula, covariates, "change_statistics")
    data = build_ergm_data(network, get_change_specs(terms))
    index = pd.MultiIndex.from_arrays(
        [network.index[endpoints] for endpoints in data.variables.T], names=["sender", "receiver"]
    )
    changes = data.chain.compute_changes(data.variables)
    return pd.DataFrame(np.column_stack([data.values, changes]), index, ["tie", *data.labels])


def _convert_network(G: GraphLike, method: str) -> Network:
    """Use the groups that `G` declares. Without a declaration it is one network, whatever its ties."""
    if isinstance(G, Network):
        is_declared = G.within_attribute is not None
    else:
        is_declared = isinstance(G, nx.Graph) and any(
            nx.get_node_attributes(G, WITHIN_ATTRIBUTE).values()
        )
    return as_declared_network(
        G, None if is_declared else False, method, weight=None, two_mode=True
    )
