"""Compare blockmodels, REGE and profile distances with R's blockmodeling and sna."""

import numpy as np

import netlab as nl
from benchmarks.positions.blockmodeling import fit_r_blockmodel
from benchmarks.rscript import evaluate_in_r
from benchmarks.tables import HELD_OUT, Comparison, format_max_difference
from benchmarks.timing import time_after_warmup

STRUCTURAL_BLOCKS = ["null", "complete"]
START_COUNT = 10


def sample_block_network(actor_count, k, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=actor_count)
    image = rng.choice([0.1, 0.7], (k, k), p=[0.65, 0.35])
    ties = rng.random((actor_count, actor_count)) < image[labels][:, labels]
    return ties * (1 - np.eye(actor_count))


def compare_blockmodel(name, matrices, k, blocks):
    peer_error, peer_seconds = fit_r_blockmodel(matrices, k, blocks, START_COUNT)
    data = matrices[0] if len(matrices) == 1 else matrices
    fit, seconds = time_after_warmup(
        lambda: nl.fit_blockmodel(data, k, seed=1, starts=START_COUNT), repeat_count=9
    )
    criterion = "sum of squares" if blocks == "squares" else "binary"
    task = f"Blockmodel, {criterion}, {START_COUNT} starts; {name}"
    agreement = f"error {fit.score:.0f} against {peer_error:.0f}"
    return Comparison(task, "blockmodeling", peer_seconds, seconds, agreement)


def compare_multirelational_blockmodels():
    sampson = [
        nl.datasets.sampson(name, wave) for name in ("like", "dislike") for wave in (1, 2, 3)
    ]
    for name, graphs, k in [
        ("Sampson, 6 relations, 3 classes", sampson, 3),
        (f"Coleman, 2 relations, 5 classes{HELD_OUT}", map(nl.datasets.coleman, (1, 2)), 5),
    ]:
        matrices = [nl.to_matrix(G).to_numpy(float) for G in graphs]
        yield compare_blockmodel(name, matrices, k, STRUCTURAL_BLOCKS)


def compare_with_blockmodeling():
    rng = np.random.default_rng(1)
    for name, binary_matrix, k in [
        ("120 actors, 6 classes", sample_block_network(120, 6, 1), 6),
        (f"Coleman, 5 classes{HELD_OUT}", nl.to_matrix(nl.datasets.coleman()).to_numpy(float), 5),
        (f"150 actors, 4 classes{HELD_OUT}", sample_block_network(150, 4, 77), 4),
    ]:
        valued_matrix = binary_matrix * rng.integers(1, 6, binary_matrix.shape)
        yield compare_blockmodel(name, [binary_matrix], k, STRUCTURAL_BLOCKS)
        yield compare_blockmodel(name, [valued_matrix], k, "squares")
    yield from compare_multirelational_blockmodels()
    ties = (rng.random((500, 500)) < 0.05) * (1 - np.eye(500))
    for name, matrix in [
        ("500 actors, values 1 to 5", ties * rng.integers(1, 6, ties.shape)),
        ("500 actors, values all different", ties * rng.random(ties.shape)),
        (f"200 actors, dense{HELD_OUT}", sample_block_network(200, 3, 78) * rng.random((200, 200))),
    ]:
        expected, peer_seconds = evaluate_in_r(
            "REGE.for(M[[1]])$E", matrix, package="blockmodeling"
        )
        actual, seconds = time_after_warmup(lambda: nl.rege(matrix))
        agreement = format_max_difference(actual.to_numpy().ravel(), expected)
        yield Comparison(f"REGE; {name}", "blockmodeling", peer_seconds, seconds, agreement)


def compare_profile_distances():
    rng = np.random.default_rng(1)
    for name, matrix in [
        ("500 actors", (rng.random((500, 500)) < 0.05) * (1 - np.eye(500))),
        (f"400 actors, dense{HELD_OUT}", sample_block_network(400, 5, 79) * rng.random((400, 400))),
    ]:
        for measure in ("euclidean", "correlation"):
            call = f'sna::sedist(M[[1]], method="{measure}")'
            expected, peer_seconds = evaluate_in_r(call, matrix, package="sna")
            actual, seconds = time_after_warmup(
                lambda: nl.profile_distance(matrix, measure, "ignore")
            )
            expected = 1 - expected if measure == "correlation" else expected
            agreement = format_max_difference(actual.to_numpy().ravel(), expected)
            yield Comparison(
                f"Profiles, {measure}; {name}", "sna", peer_seconds, seconds, agreement
            )
