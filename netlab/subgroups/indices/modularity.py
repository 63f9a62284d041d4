"""Newman–Girvan modularity."""

from netlab.docstrings import public
from netlab.network.groups import Groups, as_grouping
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network


@public
def modularity(G: GraphLike, groups: Groups, *, weight: str | None = "weight") -> float:
    """Compute modularity: the fraction of ties within groups, minus that expected from the degrees.

    Q = Σ_g [within_g / L − sent_g × received_g / L²], with L the total over ordered pairs. It is 0
    for one group, and for a network without ties. In two-mode data the null model has no tie within
    a mode, which gives Barber's modularity.

    Returns
    -------
    float
        Q, which is at most 1.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> y, hip = nl.to_matrix(G).to_numpy(), [G.nodes[actor]["style"] == "hip" for actor in G]
    >>> residual = y - np.outer(y.sum(axis=1), y.sum(axis=0)) / y.sum()
    >>> Q = residual[np.equal.outer(hip, hip)].sum() / y.sum()
    >>> print(round(Q, 4), round(nl.modularity(G, "style"), 4))
    0.3769 0.3769

    References
    ----------
    Newman and Girvan (2004), Finding and evaluating community structure in networks,
    Physical Review E 69.
    """
    network = as_network(G, "modularity", weight=weight, two_mode=True)
    return MixingTotals.from_labels(network, as_grouping(network, groups).labels).modularity
