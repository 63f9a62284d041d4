"""The adjusted Rand index of two partitions."""

from netlab.clustering.partition_agreement import compute_adjusted_rand_index
from netlab.docstrings import public
from netlab.network.groups import Groups, as_grouping
from netlab.network.validation import GraphLike, as_unrestricted_network


@public
def agreement(G: GraphLike, one: Groups, other: Groups) -> float:
    """Compute the adjusted Rand index: 1 for identical partitions, and 0 on average for random
    ones.

    It counts the pairs that share a group in both partitions, minus the count expected from the
    group sizes.

    Parameters
    ----------
    one
        Groups, in any form that `groups` can take.
    other
        Other groups of the same actors.

    Returns
    -------
    float
        The index.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> pairs = nl.dyads(G, attributes=["style", "eyes"])
    >>> a, b = pairs.sender_style == pairs.receiver_style, pairs.sender_eyes == pairs.receiver_eyes
    >>> expected = a.sum() * b.mean()
    >>> index = ((a & b).sum() - expected) / ((a.sum() + b.sum()) / 2 - expected)
    >>> print(round(index, 2), round(nl.agreement(G, "style", "eyes"), 2))
    -0.03 -0.03

    References
    ----------
    Hubert and Arabie (1985), Comparing partitions, Journal of Classification 2.
    """
    network = as_unrestricted_network(G, "agreement")
    return compute_adjusted_rand_index(
        as_grouping(network, one, name="one").labels,
        as_grouping(network, other, name="other").labels,
    )
