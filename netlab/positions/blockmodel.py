"""Blockmodels of a given partition."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.network.convert import make_dense_matrix
from netlab.network.core import Network, make_actor_index
from netlab.network.groups import (
    Grouping,
    Groups,
    as_limited_grouping,
    compute_block_means,
    compute_block_totals,
)
from netlab.network.join import mark_actor_index
from netlab.network.relations import Relations, as_relations
from netlab.positions.multiple_relations import broadcast_to_relations, is_multirelational
from netlab.results.blockmodel import Blockmodel, Blockmodels
from netlab.validation import validate_float

VARIATION_TOLERANCE = 1e-20  # Relative to the sum of squared weights.


@public
def blockmodel(
    G: Relations,
    groups: Groups,
    *,
    cutoff: float | Mapping[Any, float] | None = None,
    weight: str | None = "weight",
) -> Any:
    """Build the blockmodel of a partition: block densities, image, reduced graph and R².

    Loops, unknown pairs and, in two-mode data, pairs inside a mode are excluded. If all pairs have
    the same value, the variance is 0 and R² is defined as 1.

    Parameters
    ----------
    G
        A network, or a list or dict of networks on the same actors.
    cutoff
        The image has a 1 where a block has ties and is at least this dense. By default it is the
        density of the whole network, and so each relation has its own. A dict sets it by relation.

    Returns
    -------
    Blockmodel
        Its `density`, `image`, `reduced_graph`, `r_squared` and sorted `matrix`. Several relations
        give `Blockmodels`, which holds a Blockmodel under each one's name.

    Examples
    --------
    >>> model = nl.blockmodel(nl.datasets.wasserman_faust(), [{"A"}, set("BCD"), set("EFGHI")])
    >>> list(model.reduced_graph.edges)
    [(0, 1), (1, 2)]

    >>> y = nl.to_matrix(nl.datasets.wasserman_faust())
    >>> print(model.density.loc[1, 2] == y.loc[[*"BCD"], [*"EFGHI"]].mean(axis=None))
    True

    >>> monks = {name: nl.datasets.sampson(name) for name in ("like", "dislike")}
    >>> joint, single = nl.blockmodel(monks, "group"), nl.blockmodel(monks["dislike"], "group")
    >>> joint["dislike"].r_squared == single.r_squared
    True

    References
    ----------
    White, Boorman and Breiger (1976), Social structure from multiple networks, American Journal of
    Sociology 81.
    """
    relations = as_relations(G, "blockmodel", weight=weight, missing=True, negative=True)
    grouping = as_limited_grouping(next(iter(relations.values())), groups)
    cutoffs = broadcast_to_relations("cutoff", cutoff, list(relations))
    models = {
        name: _build_blockmodel(network, grouping, relation_cutoff)
        for (name, network), relation_cutoff in zip(relations.items(), cutoffs, strict=True)
    }
    return Blockmodels(models) if is_multirelational(G, relations) else models["A"]


def _build_blockmodel(network: Network, grouping: Grouping, cutoff: float | None) -> Blockmodel:
    sums, dyad_counts = compute_block_totals(network, grouping)
    density = compute_block_means(sums, dyad_counts)
    mean = sums.sum() / max(dyad_counts.sum(), 1)
    weights = network.ties.data
    variation = ((weights - mean) ** 2).sum() + (dyad_counts.sum() - len(weights)) * mean**2
    explained_sum_of_squares = np.nansum(dyad_counts * (density - mean) ** 2)
    names = make_actor_index(grouping.names)
    order = np.argsort(grouping.labels, stable=True)
    matrix = network.label_matrix(make_dense_matrix(network, order))
    matrix.index = matrix.columns = network.index[order]
    return Blockmodel(
        labels=mark_actor_index(pd.Series(names[grouping.labels], network.index, name="class")),
        matrix=matrix,
        density=pd.DataFrame(density, names, names),
        cutoff=float(mean) if cutoff is None else validate_float("cutoff", cutoff),
        r_squared=float(explained_sum_of_squares / variation)
        if variation > VARIATION_TOLERANCE * (weights @ weights)
        else 1.0,
        directed=network.directed,
    )
