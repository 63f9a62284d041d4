import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl


def test_actor_table_matches_numeric_ids_to_string_names():
    G = nx.Graph([("7", "8"), ("9", "007")])
    nx.set_node_attributes(G, {"7": "a", "8": "b"}, "group")
    survey = pd.DataFrame({"age": [15, 14, 16, 40], "group": list("wxyz")}, [9.0, 8.0, 7.0, 99.0])
    table = nl.actor_table(G, group=nl.components(G), survey=survey, seat={8: 2})
    assert table.index.tolist() == ["7", "8", "9", "007"]
    assert table.fillna({"age": 0, "seat": 0}).iloc[:3, 1:].to_dict("list") == {
        "group": [0, 0, 1],
        "age": [16, 14, 15],
        "survey_group": ["y", "x", "w"],
        "seat": [0, 2, 0],
    }
    assert table["group_attribute"].tolist()[:2] == ["a", "b"]
    assert np.isnan(table.loc["007", "age"])
    assert nl.actor_table(nx.path_graph(2), x={"1": 5, "0": 4})["x"].tolist() == [4, 5]


@pytest.mark.parametrize(
    ("column", "pattern"),
    [
        ([1, 2, 3], "`x` must be indexed by actor.*got list"),
        ({"Ana": 1}, "but the actors are"),
        (pd.DataFrame({"id": [1, 2, 3], "age": [9, 8, 7]}), "set_index"),
        (pd.Series([1, 2], ["1", "1"]), "more than once"),
    ],
)
def test_actor_table_raises_for_ambiguous_join(column, pattern):
    with pytest.raises(nl.NetlabError, match=pattern):
        nl.actor_table(nx.path_graph(["1", "2", "3"]), x=column)
