import pytest
from graphs import SPECIAL_CHARACTER_NAMES

import netlab as nl


def test_dendrogram_lists_actors_in_tree_order():
    tree = nl.Dendrogram(tuple(SPECIAL_CHARACTER_NAMES[:3]), [[0, 2, 1, 2], [1, 3, 2, 3]], "Test")
    ax = nl.plot.dendrogram(tree.cut(2))
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts] == ["$x^{$", "7", "<b>bold</b>"]


def test_dendrogram_with_zero_groups_raises():
    with pytest.raises(nl.NetlabError, match="k.? must be"):
        nl.plot.dendrogram(nl.fast_greedy(nl.datasets.line(3)), k=0)
