"""Exact structural equivalence."""

import numpy as np

from netlab.docstrings import public
from netlab.network.relations import Relations, encode_dyad_types
from netlab.positions.color_refinement import find_twin_classes
from netlab.positions.exact_equivalence import make_equivalence_partition, parse_relations
from netlab.results.groups import Partition


@public
def structural_equivalence(G: Relations, *, weight: str | None = "weight") -> Partition:
    """Partition actors by structural equivalence: identical ties to and from the same actors.

    Two adjacent actors are equivalent if exchanging them leaves the network unchanged.

    Parameters
    ----------
    G
        A network, or a list or dict of relations. Values must match exactly, and loops are left
        out.

    Returns
    -------
    Partition
        The classes. Isolates form one.

    Examples
    --------
    >>> [sorted(c) for c in nl.structural_equivalence(nl.datasets.wasserman_faust()) if len(c) > 1]
    [['E', 'F'], ['H', 'I']]

    >>> y = nl.to_matrix(nl.datasets.wasserman_faust())
    >>> def is_equivalent(a, b):
    ...     swapped = y.rename(index={a: b, b: a}, columns={a: b, b: a})
    ...     return swapped.loc[y.index, y.columns].equals(y)
    >>> [a + b for a in y for b in y if a < b and is_equivalent(a, b)]
    ['EF', 'HI']

    References
    ----------
    Lorrain and White (1971), Structural equivalence of individuals in social networks, Journal of
    Mathematical Sociology 1.
    """
    networks = parse_relations(G, "structural_equivalence", weight)
    labels = find_twin_classes(encode_dyad_types(networks)[0], np.zeros(len(networks[0]), int))
    return make_equivalence_partition(networks, labels, "Structural equivalence")
