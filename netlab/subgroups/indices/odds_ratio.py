"""Frank's odds ratio of a tie inside groups."""

import math

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.groups import Groups, as_grouping
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network


@public
def odds_ratio(G: GraphLike, groups: Groups, *, weight: str | None = "weight") -> float:
    """Compute the odds ratio of a tie within groups to a tie between them, over observed pairs.

    With weights, a pair's absent weight is the maximum weight minus its own, as in
    KliqueFinder. The ratio is `inf` if no tie crosses groups or none is absent inside them.

    Returns
    -------
    float
        The ratio.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> y, hip = nl.to_matrix(G).to_numpy(), [G.nodes[actor]["style"] == "hip" for actor in G]
    >>> same = np.equal.outer(hip, hip)
    >>> inside, between = y[same & ~np.eye(15, dtype=bool)].mean(), y[~same].mean()
    >>> ratio = inside / (1 - inside) / (between / (1 - between))
    >>> print(round(ratio, 2), round(nl.odds_ratio(G, "style"), 2))
    16.35 16.35

    References
    ----------
    Frank (1995), Identifying cohesive subgroups, Social Networks 17.
    """
    network = as_network(G, "odds_ratio", weight=weight, two_mode=True, missing=True)
    ratio = MixingTotals.from_labels(network, as_grouping(network, groups).labels).odds_ratio
    if math.isnan(ratio):
        raise NetlabError(
            "The odds ratio of `groups` is undefined (0/0). It requires pairs both within and "
            "between groups, and both tied and untied pairs. nl.modularity is always defined."
        )
    return ratio
