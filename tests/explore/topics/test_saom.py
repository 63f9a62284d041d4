import networkx as nx
import numpy as np
import pytest

import netlab as nl

FIRST_WAVE = nl.datasets.sampson("like", 1)
SECOND_WAVE = nl.datasets.sampson("like", 2)
MINISTEP_COUNT = 63


def test_small_steps_caption_matches_each_ministep():
    explorer = nl.explore.small_steps(FIRST_WAVE, SECOND_WAVE)
    for turn in range(MINISTEP_COUNT):
        ties = set(explorer.result.edges)
        caption = explorer.caption
        assert f"{sum((j, i) in ties for i, j in ties)} ties are returned" in caption
        toggled_ties = ties ^ set(explorer.set(turn=turn + 1).result.edges)
        assert len(toggled_ties) == ("do nothing" not in caption)
        for i, j in toggled_ties:
            assert f"{i} chooses to {'drop' if (i, j) in ties else 'name'} {j}," in caption
    assert "The period is over" in explorer.caption


def test_small_steps_code_reproduces_final_network():
    explorer = nl.explore.small_steps(FIRST_WAVE, SECOND_WAVE).set(turn=MINISTEP_COUNT)
    assert set(eval(explorer.code).edges) == set(explorer.result.edges)


def test_small_steps_mutual_tie_count_increases_with_reciprocity():
    explorer = nl.explore.small_steps(FIRST_WAVE)

    def compute_mean_mutual_count(recip):
        graphs = [explorer.set(turn=MINISTEP_COUNT, recip=recip, run=run).result for run in (1, 2)]
        return np.mean([nx.reciprocity(graph) * graph.number_of_edges() for graph in graphs])

    assert compute_mean_mutual_count(0) < 15
    assert compute_mean_mutual_count(1.5) > 22


def test_small_steps_rejects_undirected_network():
    with pytest.raises(nl.NetlabError, match="must be directed"):
        nl.explore.small_steps(nl.datasets.karate())


def test_small_steps_rejects_inconsistent_id_formats_across_waves():
    first_wave = nx.DiGraph([("080", "81"), ("81", "82")])
    with pytest.raises(nl.NetlabError, match="080"):
        nl.explore.small_steps(first_wave, nx.relabel_nodes(first_wave, {"080": "80"}))


def test_recover_effects_intervals_cover_true_coefficients():
    explorer = nl.explore.recover_effects()
    for selection, influence in [(3, 0), (0, 6)]:
        table = explorer.set(selection=selection, influence=influence).result.coefficients
        for label, true_value in [("simX.smoking", selection), ("avSim", influence)]:
            lower, upper = table.loc[label, ["lower", "upper"]]
            assert lower < true_value < upper
            assert (lower > 0) == (true_value > 0)
