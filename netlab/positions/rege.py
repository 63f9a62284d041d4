"""REGE: approximate regular equivalence."""

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.limits import Quantity, check_limit
from netlab.network.relations import (
    Relations,
    as_relations,
    encode_dyad_types,
    get_tie_type,
    normalize_relations,
)
from netlab.positions.rege_kernel import TieMatcher
from netlab.validation import validate_integer

SIMILARITY_TOLERANCE = 1e-12


@public
def rege(G: Relations, rounds: int = 3, *, weight: str | None = "weight") -> pd.DataFrame:
    """Compute REGE similarities, from 0 to 1: how well i's ties match j's ties to similar actors.

    Initially E = 1 for all pairs. In each round, c(i, j) = Σ_k max_m E(k, m) [min(x_ik, x_jm) +
    min(x_ki, x_mj)], and E(i, j) becomes c(i, j) + c(j, i) over the two actors' total tie weight.
    Isolates have similarity 1 with each other and 0 with all others. With binary ties, actors that
    all send and receive can all have similarity 1.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.
    rounds
        After r rounds, the result reflects the ties within distance r.

    Returns
    -------
    DataFrame
        Similarities, actors by actors. Cluster them after `nl.to_distances`.

    Examples
    --------
    >>> x = nl.to_matrix(nl.datasets.wasserman_faust()).to_numpy()
    >>> shared = np.minimum.outer(x, x) + np.minimum.outer(x.T, x.T)  # By i, k, j and m.
    >>> E, ties = np.ones((9, 9)), x.sum(axis=0) + x.sum(axis=1)
    >>> for _ in range(3):
    ...     c = (E[:, None, :] * shared).max(axis=3).sum(axis=1)
    ...     E = (c + c.T) / np.add.outer(ties, ties)
    >>> np.allclose(nl.rege(x), E)
    True

    References
    ----------
    White and Reitz (1985), Measuring role distance; Žiberna (2008), Journal of Mathematical
    Sociology 32.
    """
    networks = list(as_relations(G, "rege", weight=weight).values())
    rounds = validate_integer("rounds", rounds, 0, 1_000)
    matcher = TieMatcher(*encode_dyad_types(normalize_relations(networks)))
    check_limit("rege", Quantity.OPERATIONS, rounds * matcher.operation_count)
    has_ties = matcher.strengths > 0
    pair_strengths = np.add.outer(matcher.strengths, matcher.strengths)
    similarity = 1.0 * np.equal.outer(has_ties, has_ties)
    for _ in range(rounds):
        matches = matcher.sum_best_matches(similarity)
        similarity = np.divide(
            matches + matches.T, pair_strengths, out=np.ones_like(matches), where=pair_strengths > 0
        )
        similarity[similarity > 1 - SIMILARITY_TOLERANCE] = 1
    table = networks[0].label_matrix(similarity)
    table.attrs["ties"] = get_tie_type(networks)
    return table
