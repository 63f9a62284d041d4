import networkx as nx
import pytest

import netlab as nl


def test_null_models_agree_for_one_class():
    pooled, within = nl.explore.pooling().set(class_count=1).result
    assert pooled.simulated.equals(within.simulated)


def test_initial_setting_shows_closure_only_when_pooled():
    pooled, within = nl.explore.pooling().result
    classes = nx.planted_partition_graph(4, 15, 0.3, 0, seed=1)
    assert pooled.observed == within.observed == pytest.approx(nx.transitivity(classes))
    assert pooled.simulated.max() < pooled.observed
    assert within.simulated.quantile(0.1) < within.observed < within.simulated.quantile(0.9)
