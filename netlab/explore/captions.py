"""Formatting of groups for explorers' captions."""

from netlab.results.display import format_count, format_names
from netlab.results.groups import Partition

MAX_LISTED_SIZES = 12
MAX_LISTED_ACTORS = 8


def format_group_sizes(sizes: list[int], noun: str = "group") -> str:
    """Return text such as "2 groups, of sizes 4, 3"."""
    size_noun = "sizes" if len(sizes) > 1 else "size"
    listed_sizes = format_names(sizes, MAX_LISTED_SIZES)
    return f"{format_count(len(sizes), noun)}, of {size_noun} {listed_sizes}"


def format_partition(partition: Partition, noun: str = "group") -> str:
    """Return the group sizes, then any isolates and small components that are in no group."""
    caption = f"{format_group_sizes(list(map(len, partition.groups)), noun)}."
    if partition.outside:
        caption += f" Outside them: {format_names(partition.outside, MAX_LISTED_ACTORS)}."
    return caption
