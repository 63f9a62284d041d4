"""Maximal regular equivalence, by colour refinement."""

import numpy as np

from netlab.docstrings import public
from netlab.network.groups import Groups, as_grouping
from netlab.network.relations import Relations
from netlab.positions.color_refinement import iterate_color_refinement
from netlab.positions.exact_equivalence import (
    build_relation_arcs,
    make_equivalence_partition,
    parse_relations,
)
from netlab.results.groups import Partition


@public
def regular_equivalence(
    G: Relations, groups: Groups | None = None, *, weight: str | None = "weight"
) -> Partition:
    """Compute the maximal regular equivalence: classes with ties to and from the same classes.

    The number of such ties is ignored. If every actor both sends and receives, as in any undirected
    network without isolates, the result is one class.

    Parameters
    ----------
    G
        A network, or a list or dict of relations. Values must match exactly, and loops are left
        out.
    groups
        An initial partition. The result is its coarsest regular refinement.

    Returns
    -------
    Partition
        The classes.

    Examples
    --------
    Begin with one class, and split by the neighbours' classes until nothing changes:

    >>> G = nl.datasets.wasserman_faust()
    >>> role = dict.fromkeys(G, 0)
    >>> for _ in G:
    ...     roles_of = lambda neighbors: frozenset(role[actor] for actor in neighbors)
    ...     role = {a: hash((role[a], roles_of(G.succ[a]), roles_of(G.pred[a]))) for a in G}
    >>> nl.regular_equivalence(G).sizes, nl.agreement(G, role, nl.regular_equivalence(G))
    ([1, 3, 5], 1.0)

    References
    ----------
    White and Reitz (1983), Graph and semigroup homomorphisms on networks of relations, Social
    Networks 5.
    """
    networks = parse_relations(G, "regular_equivalence", weight)
    labels = (
        np.zeros(len(networks[0]), int)
        if groups is None
        else as_grouping(networks[0], groups).labels
    )
    for refined_labels in iterate_color_refinement(
        build_relation_arcs(networks), labels, "regular_equivalence"
    ):
        labels = refined_labels
    return make_equivalence_partition(networks, labels, "Regular equivalence")
