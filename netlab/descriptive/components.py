"""Weakly and strongly connected components."""

from netlab.docstrings import public
from netlab.network.validation import GraphLike, as_network
from netlab.numerics.shortest_paths import label_components
from netlab.results.groups import Partition


@public
def components(G: GraphLike, *, strong: bool = False) -> Partition:
    """Partition a network into connected components. An isolate is a component of size 1.

    Parameters
    ----------
    strong
        Whether members must reach each other along directed paths. Otherwise direction is ignored.

    Returns
    -------
    Partition
        The components, in order of their first members.

    Examples
    --------
    >>> nl.components(nl.datasets.florentine("marriage")).sizes
    [15, 1]

    Two actors are in one component if a walk of some length joins them:

    >>> y = nl.to_matrix(nl.datasets.florentine()).to_numpy(float)
    >>> labels = nl.components(y).codes
    >>> np.array_equal(np.linalg.matrix_power(np.eye(16) + y, 15) > 0, np.equal.outer(labels, labels))
    True

    References
    ----------
    Wasserman and Faust (1994), Social Network Analysis, chapter 4.
    """
    network = as_network(G, "components", weight=None, two_mode=True, grouped=True)
    labels = label_components(network.ties, strong=strong)
    method = "Strong components" if strong else "Components"
    return Partition.from_labels(network.actors, labels, method, details={"ties": "presence"})
