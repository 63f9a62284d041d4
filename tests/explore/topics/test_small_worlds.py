import numpy as np

import netlab as nl


def test_bernoulli_null_excludes_infinite_values_from_mean():
    explorer = nl.explore.bernoulli_null(nl.datasets.kapferer()).set(density=0.05, measure="G75")
    finite_values = explorer.result[np.isfinite(explorer.result)]
    assert f"infinite in {200 - len(finite_values)} graphs" in explorer.caption
    assert f"{finite_values.mean():.2f}" in explorer.caption
