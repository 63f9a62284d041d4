import numpy as np

import netlab as nl


def test_pca_positions_recovers_planted_classes():
    rng = np.random.default_rng(1)
    labels = np.repeat([0, 1, 2], [10, 20, 30])
    matrix = (
        rng.random((60, 60))
        < np.array([[0.1, 0.9, 0.1], [0.1, 0.1, 0.9], [0.9, 0.1, 0.1]])[labels][:, labels]
    )
    assert nl.pca_positions(matrix, 3).sizes == [10, 20, 30]
