from scipy.spatial.distance import pdist

import netlab as nl


def test_group_weighted_mds_reduces_within_group_distances():
    G = nl.datasets.blue_eye_hip()

    def compute_relative_distance(inside):
        coordinates = nl.group_weighted_mds(G, "style", inside=inside)
        return pdist(coordinates.loc[4:9]).mean() / pdist(coordinates).mean()

    assert compute_relative_distance(4) < 0.75 * compute_relative_distance(1)
