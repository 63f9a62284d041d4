"""CATREGE: the number of refinement iterations for which actors stay regularly equivalent."""

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.network.groups import Groups, as_grouping
from netlab.network.relations import Relations, as_relations, encode_dyad_types, get_tie_type
from netlab.positions.color_refinement import build_dyad_arcs, iterate_color_refinement


@public
def catrege(
    G: Relations, groups: Groups | None = None, *, weight: str | None = "weight"
) -> pd.DataFrame:
    """Compute CATREGE similarities: the iteration at which each pair of actors is first separated.

    A pair that is never separated gets one more than the last iteration. Each iteration splits
    classes by the set of (tie category, class) of each actor's neighbours. A category consists of a
    dyad's values in both directions in every relation. So a mutual tie differs from two asymmetric
    ties, and CATREGE can split more than `regular_equivalence`.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.
    groups
        The classes to start from, whose pairs get 0. By default all start in one.

    Returns
    -------
    DataFrame
        Similarities, actors by actors. Cluster them after `nl.to_distances`.

    Examples
    --------
    >>> x = nl.to_matrix(nl.datasets.line(5)).to_numpy()
    >>> role, rounds_together = np.array([0, 1, 1, 1, 0]), 0
    >>> start = dict(enumerate(role))
    >>> for _ in range(2):
    ...     rounds_together += np.equal.outer(role, role)
    ...     profiles = [{(x[i, j], x[j, i], role[j]) for j in x[i].nonzero()[0]} for i in range(5)]
    ...     role = np.array([hash((old, frozenset(new))) for old, new in zip(role, profiles)])
    >>> np.array_equal(nl.catrege(x, start), rounds_together)
    True

    References
    ----------
    Borgatti and Everett (1993), Two algorithms for computing regular equivalence, Social Networks 15.
    """
    networks = list(as_relations(G, "catrege", weight=weight, negative=True).values())
    network = networks[0]
    initial_labels = (
        np.zeros(len(network), int) if groups is None else as_grouping(network, groups).labels
    )
    label_history = np.array(
        [
            initial_labels,
            *iterate_color_refinement(
                build_dyad_arcs(encode_dyad_types(networks)[0]), initial_labels, "catrege"
            ),
        ]
    )
    # Classes are nested, so in this order a pair's similarity is the minimum over the adjacent
    # pairs between them.
    order = np.lexsort(label_history[::-1])
    adjacent_similarity = (label_history[:, order[1:]] == label_history[:, order[:-1]]).sum(axis=0)
    similarity = np.full((len(network), len(network)), len(label_history))
    for index, actor in enumerate(order):
        later_actors = order[index + 1 :]
        similarity[actor, later_actors] = similarity[later_actors, actor] = np.minimum.accumulate(
            adjacent_similarity[index:]
        )
    table = network.label_matrix(similarity)
    table.attrs["ties"] = get_tie_type(networks)
    return table
