"""A table of the fit indices and pairwise agreement of several partitions."""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from netlab.clustering.partition_agreement import compute_adjusted_rand_index
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.core import make_actor_index
from netlab.network.groups import Groups, as_grouping
from netlab.network.mixing import MixingTotals
from netlab.network.validation import GraphLike, as_network
from netlab.results.groups import Partition


@public
def compare_partitions(
    G: GraphLike,
    partitions: Mapping[str, Groups] | Iterable[Partition],
    *,
    truth: Groups | None = None,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """Tabulate each partition's group count, fit indices and adjusted Rand index with the others.

    Parameters
    ----------
    partitions
        A dict of groups by name, or a list of Partitions.
    truth
        Reference groups. One column, `agreement`, then replaces those for the other partitions.

    Returns
    -------
    DataFrame
        A row for each partition. An undefined index, such as segregation for one group, is NaN.

    Examples
    --------
    >>> G = nl.datasets.blue_eye_hip()
    >>> nl.compare_partitions(G, {"style": "style", "greedy": nl.fast_greedy(G)}).round(2)
            groups  segregation  odds_ratio  modularity  style  greedy
    style        2         0.78       16.35        0.38   1.00    0.61
    greedy       3         0.67       27.70        0.44   0.61    1.00

    References
    ----------
    Hubert and Arabie (1985), Comparing partitions, Journal of Classification 2.
    """
    network = as_network(G, "compare_partitions", weight=weight, two_mode=True)
    partitions_by_name = (
        partitions if isinstance(partitions, Mapping) else _name_by_method(partitions)
    )
    label_arrays = [
        as_grouping(network, groups, name=name).labels
        for name, groups in partitions_by_name.items()
    ]
    fits = [
        {"groups": len(set(labels)), **MixingTotals.from_labels(network, labels).cohesion_indices}
        for labels in label_arrays
    ]
    names = make_actor_index(partitions_by_name)
    references = (
        label_arrays if truth is None else [as_grouping(network, truth, name="truth").labels]
    )
    agreements = [
        [compute_adjusted_rand_index(labels, reference) for reference in references]
        for labels in label_arrays
    ]
    columns = names if truth is None else ["agreement"]
    return pd.concat([pd.DataFrame(fits, names), pd.DataFrame(agreements, names, columns)], axis=1)


def _name_by_method(partitions: Iterable[Any]) -> dict[str, Partition]:
    partitions_by_name: dict[str, Partition] = {}
    items = partitions if isinstance(partitions, Iterable) else [partitions]
    for index, partition in enumerate(items, start=1):
        if not isinstance(partition, Partition):
            raise NetlabError(
                f"`partitions` must contain Partitions or be a dict, got {reprlib.repr(partition)}. "
                "Name the groups in a dict, such as {'by sex': 'sex', 'Leiden': nl.leiden(G)}."
            )
        suffix = f" ({index})" if partition.method in partitions_by_name else ""
        partitions_by_name[partition.method + suffix] = partition
    return partitions_by_name
