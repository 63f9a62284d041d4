"""Freeman's segregation index."""

import math

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.groups import Groups, as_grouping
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network
from netlab.validation import validate_choice


@public
def segregation(
    G: GraphLike, groups: Groups, *, expected: str = "margins", weight: str | None = "weight"
) -> float:
    """Compute Freeman's segregation index, (E − X) / E, for X between-group ties and E expected.

    It is 1 with no tie between groups, 0 under random mixing, and negative if X exceeds E.

    Parameters
    ----------
    expected
        "margins" takes E from the mixing matrix's totals, which makes the index Newman's
        assortativity. "sizes" is Freeman's own E: ties × the fraction of pairs that cross groups.

    Returns
    -------
    float
        The index.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> m = nl.mixing_matrix(G, "style").to_numpy()
    >>> X, E = m.sum() - m.trace(), m.sum() - m.sum(axis=0) @ m.sum(axis=1) / m.sum()
    >>> print(round((E - X) / E, 4), round(nl.segregation(G, "style"), 4))
    0.7787 0.7787

    References
    ----------
    Freeman (1978), Segregation in social networks, Sociological Methods and Research 6.
    """
    validate_choice("expected", expected, ["margins", "sizes"])
    network = as_network(G, "segregation", weight=weight, two_mode=True)
    totals = MixingTotals.from_labels(network, as_grouping(network, groups).labels)
    index = totals.compute_segregation(expected)
    if math.isnan(index):
        raise NetlabError(
            "Segregation is undefined: `groups` has fewer than 2 groups with ties, so the expected "
            "number of between-group ties is 0. nl.modularity is always defined."
        )
    return index
