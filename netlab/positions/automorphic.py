"""Automorphic equivalence: the orbits of a network's automorphism group."""

import math

import numpy as np

from netlab.docstrings import public
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.relations import Relations, encode_dyad_types
from netlab.positions.exact_equivalence import make_equivalence_partition, parse_relations
from netlab.positions.orbits import compute_orbits, compute_orbits_by_enumeration
from netlab.results.groups import Partition
from netlab.validation import validate_choice


@public
def automorphic_equivalence(
    G: Relations, method: str = "orbits", *, weight: str | None = "weight"
) -> Partition:
    """Partition actors into automorphism orbits: those that a tie-preserving relabelling exchanges.

    Parameters
    ----------
    G
        A network, or a list or dict of relations. Values must match exactly, and loops are left
        out.
    method
        "orbits" uses the BLISS algorithm. "permutations" tries all n! relabellings, for up to 11
        actors.

    Returns
    -------
    Partition
        The classes. `details["automorphisms"]` is the number of automorphisms, including the
        identity.

    Examples
    --------
    >>> from itertools import permutations
    >>> y = nl.to_matrix(nl.datasets.line(5)).to_numpy()
    >>> symmetries = [order for order in permutations(range(5)) if (y[np.ix_(order, order)] == y).all()]
    >>> orbits = {frozenset(images) for images in zip(*symmetries)}
    >>> result = nl.automorphic_equivalence(y)
    >>> result == list(orbits), result.details["automorphisms"], len(symmetries)
    (True, 2, 2)

    References
    ----------
    Borgatti and Everett (1992), Notions of position in social network analysis, Sociological
    Methodology 22.
    """
    validate_choice("method", method, ["orbits", "permutations"])
    networks = parse_relations(G, "automorphic_equivalence", weight)
    actor_count = len(networks[0])
    dyad_types = encode_dyad_types(networks)[0]
    if method == "orbits":
        labels, automorphism_count = compute_orbits(dyad_types, np.zeros(actor_count, int))
        return make_equivalence_partition(
            networks, labels, "Automorphic equivalence", automorphisms=automorphism_count
        )
    check_limit(Operation.PERMUTATION_SEARCH, Quantity.ACTORS, actor_count)
    labels, automorphism_count = compute_orbits_by_enumeration(dyad_types)
    permutation_count = math.factorial(actor_count)
    return make_equivalence_partition(
        networks,
        labels,
        "Automorphic equivalence",
        automorphisms=automorphism_count,
        permutations=permutation_count,
    )
