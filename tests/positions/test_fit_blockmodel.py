from itertools import product

import networkx as nx
import numpy as np
import pytest
from graphs import enumerate_partitions, make_random_graph
from pytest import approx

import netlab as nl

KNOKE = nx.convert_node_labels_to_integers(nl.datasets.knoke(), 1)
BLOCK_TYPES = ["null", "complete", "regular", "row-regular", "column-regular"]
SAMPSON_RELATIONS = {name: nl.datasets.sampson(name) for name in ("like", "dislike")}


def compute_block_error(matrix, labels, g, h, block_type):
    block = matrix[labels == g][:, labels == h]
    cells = block[~np.eye(len(block), dtype=bool)] if g == h else block.ravel()
    rows = ~block.any(axis=1, keepdims=True)
    columns = ~block.any(axis=0, keepdims=True)
    empty_masks = {"regular": rows | columns, "row-regular": rows, "column-regular": columns}
    if block_type in empty_masks:
        return np.broadcast_to(empty_masks[block_type], block.shape).sum()
    centre = {"null": 0, "complete": 1, "squares": cells.mean() if len(cells) else 0}[block_type]
    return ((cells - centre) ** 2).sum()


def compute_observed_cost(matrices, labels, block_types):
    """Sum the block costs. `block_types(g, h)` lists a block's permitted types."""
    total = 0
    for matrix, (g, h) in product(matrices, product(set(labels), repeat=2)):
        block = (matrix + np.diag([np.nan] * len(matrix)))[labels == g][:, labels == h]
        cells = block[~np.isnan(block)]
        centres = {"null": 0, "complete": 1, "squares": cells.mean() if len(cells) else 0}
        total += min(((cells - centres[block_type]) ** 2).sum() for block_type in block_types(g, h))
    return total


@pytest.fixture
def nonrespondent_matrix():
    matrix = np.kron(np.eye(2), np.ones((4, 4)))
    matrix[5] = np.nan
    return matrix


def make_two_relations(seed, valued=False):
    graphs = (make_random_graph(seed + s, 6, 0.35, directed=True, valued=valued) for s in (0, 50))
    return list(map(nx.to_numpy_array, graphs))


@pytest.mark.parametrize("relation_count", [1, 2])
@pytest.mark.parametrize(
    ("options", "block_types"),
    [
        ({}, lambda g, h: ["null", "complete"]),
        ({"image": "diagonal"}, lambda g, h: ["complete" if g == h else "null"]),
        ({"criterion": "squares"}, lambda g, h: ["squares"]),
    ],
)
def test_missing_dyads_are_excluded_from_cost(options, block_types, relation_count):
    rng = np.random.default_rng(relation_count)
    matrices = list((rng.random((relation_count, 7, 7)) < 0.45) * (1 - np.eye(7)))
    matrices[-1][2] = matrices[-1][rng.random((7, 7)) < 0.15] = np.nan
    costs = [
        compute_observed_cost(matrices, labels, block_types)
        for labels in enumerate_partitions(7, 3)
    ]
    for method in ("exhaustive", "tabu", "annealing"):
        result = nl.fit_blockmodel(dict(enumerate(matrices)), 3, method=method, seed=1, **options)
        assert result.score == approx(min(costs))
        for name, matrix in enumerate(matrices):
            expected = compute_observed_cost([matrix], result.codes, block_types)
            assert result.details[f"score_in_{name}"] == approx(expected)


def test_nonrespondent_is_classified_by_incoming_ties(nonrespondent_matrix):
    result = nl.fit_blockmodel(nonrespondent_matrix, 2)
    assert (result.score, result.codes.tolist()) == (0, [0] * 4 + [1] * 4)
    assert result.details["image"].iloc[1, 1] == "complete"


def test_regular_blocks_reject_missing_dyads(nonrespondent_matrix):
    with pytest.raises(nl.NetlabError, match="A regular block.*every (pair|dyad).* observed"):
        nl.fit_blockmodel(nonrespondent_matrix, 2, ["null", "regular"])


def test_network_without_observed_dyads_raises(nonrespondent_matrix):
    with pytest.raises(nl.NetlabError, match="every pair is unknown"):
        nl.fit_blockmodel(nonrespondent_matrix * np.nan, 2)


@pytest.mark.parametrize("method", ["auto", "tabu", "annealing"])
def test_error_counts_match_published_values(method):
    results = [nl.fit_blockmodel(KNOKE, k, method=method, seed=1) for k in (2, 3, 4, 5)]
    assert [result.score for result in results] == [23, 18, 14, 12]
    assert results[2] == [{1, 3, 4, 8, 9, 10}, {2, 5}, {6}, {7}]
    assert results[2].details["equally_good"] == 1
    baker = nl.datasets.baker_journals()
    assert nl.fit_blockmodel(baker, 3, BLOCK_TYPES[:3], method, seed=1).score == 3


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "block_types", [BLOCK_TYPES[:2], BLOCK_TYPES[::2], BLOCK_TYPES[3:], ["squares"]], ids=str
)
def test_free_image_matches_brute_force(seed, block_types):
    valued = block_types == ["squares"]
    k = 2 + seed % 2
    matrix = nx.to_numpy_array(make_random_graph(seed, 6, 0.35, directed=True, valued=valued))

    def compute_errors(labels):
        return [
            [
                min(
                    compute_block_error(matrix, labels, g, h, block_type)
                    for block_type in block_types
                )
                for h in range(k)
            ]
            for g in range(k)
        ]

    expected = min(np.sum(compute_errors(labels)) for labels in enumerate_partitions(6, k))
    for method in ("exhaustive", "tabu", "annealing"):
        result = nl.fit_blockmodel(
            matrix, k, BLOCK_TYPES[:2] if valued else block_types, method, seed=seed
        )
        assert result.score == approx(expected)
        assert result.details["errors"].to_numpy() == approx(np.array(compute_errors(result.codes)))


@pytest.mark.parametrize("seed", range(6))
def test_prespecified_image_matches_brute_force(seed):
    matrix = nx.to_numpy_array(make_random_graph(seed, 6, 0.35, directed=True))
    image = np.random.default_rng(seed).choice(BLOCK_TYPES, (3, 3))

    def count_total_errors(labels, types):
        return sum(
            compute_block_error(matrix, labels, g, h, block_type)
            for (g, h), block_type in np.ndenumerate(types)
        )

    all_labelings = [
        np.array(labels) for labels in product(range(3), repeat=6) if len(set(labels)) == 3
    ]
    expected = min(count_total_errors(labels, image) for labels in all_labelings)
    for method in ("exhaustive", "tabu", "annealing"):
        result = nl.fit_blockmodel(matrix, 3, method=method, image=image, seed=seed)
        assert (
            result.score
            == expected
            == count_total_errors(result.codes, result.details["image"].to_numpy())
        )


def test_diagonal_image_score_equals_hamming_factions_score():
    result = nl.fit_blockmodel(KNOKE, 3, image="diagonal", method="annealing", seed=1)
    assert result.score == nl.factions(KNOKE, 3, "hamming").score


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("block_types", [BLOCK_TYPES[:2], BLOCK_TYPES[::2], ["squares"]], ids=str)
def test_multirelational_free_images_match_brute_force(seed, block_types):
    valued = block_types == ["squares"]
    k = 2 + seed % 2
    relations = make_two_relations(seed, valued)
    scaled = [y / np.sqrt(np.mean(y[y != 0] ** 2)) for y in relations]

    def compute_errors(y, labels):
        blocks = product(range(k), repeat=2)
        return sum(
            min(compute_block_error(y, labels, g, h, block_type) for block_type in block_types)
            for g, h in blocks
        )

    expected = min(
        sum(compute_errors(y, labels) for y in scaled) for labels in enumerate_partitions(6, k)
    )
    for method in ("exhaustive", "tabu", "annealing"):
        result = nl.fit_blockmodel(
            relations, k, BLOCK_TYPES[:2] if valued else block_types, method, seed=seed
        )
        assert result.score == approx(expected)
        for name, y in zip("AB", scaled, strict=True):
            assert result.details[f"score_in_{name}"] == approx(compute_errors(y, result.codes))


@pytest.mark.parametrize("seed", range(4))
def test_multirelational_prespecified_images_match_brute_force(seed):
    relations = dict(zip("xy", make_two_relations(seed), strict=True))
    images = dict(
        zip("xy", np.random.default_rng(seed).choice(BLOCK_TYPES, (2, 3, 3)), strict=True)
    )

    def count_total_errors(labels):
        return sum(
            compute_block_error(relations[name], labels, g, h, block_type)
            for name, image in images.items()
            for (g, h), block_type in np.ndenumerate(image)
        )

    all_labelings = [
        np.array(labels) for labels in product(range(3), repeat=6) if len(set(labels)) == 3
    ]
    for method in ("exhaustive", "tabu"):
        result = nl.fit_blockmodel(relations, 3, method=method, image=images, seed=seed)
        assert (
            result.score
            == min(map(count_total_errors, all_labelings))
            == count_total_errors(result.codes)
        )
        assert (result.details["image"]["y"].to_numpy() == images["y"]).all()


@pytest.mark.parametrize(
    ("k", "criterion", "expected"),
    [(3, "errors", 89), (4, "errors", 82), (3, "squares", 68.375), (4, "squares", 62.4127)],
)
def test_sampson_scores_match_r_blockmodeling(k, criterion, expected):
    # The minimum error of blockmodeling 1.1.8's optRandomParC on the two relations, in 50 starts.
    assert nl.fit_blockmodel(SAMPSON_RELATIONS, k, criterion=criterion, seed=1).score == approx(
        expected, abs=1e-4
    )


def test_multirelational_fit_is_invariant_to_scale_and_actor_order():
    like, dislike = (
        nl.to_matrix(nl.datasets.sampson(name, valued=True)) for name in SAMPSON_RELATIONS
    )
    original = nl.fit_blockmodel([like, dislike], 3, seed=1)
    rescaled = nl.fit_blockmodel([like, 1000 * dislike.iloc[::-1, ::-1]], 3, seed=1)
    assert original == rescaled and original.score == approx(rescaled.score)
    assert rescaled.details["image"]["B"].to_numpy() == approx(
        1000 * original.details["image"]["B"].values
    )


def test_diagonal_image_excludes_only_isolates_of_all_relations():
    work = nx.disjoint_union_all([nx.complete_graph(7), nx.complete_graph(7), nx.empty_graph(2)])
    play = nx.empty_graph(16)
    play.add_edges_from((14, other) for other in range(7))
    result = nl.fit_blockmodel([work, play], 2, image="diagonal", seed=1)
    assert result == [{*range(7), 14}, set(range(7, 14)), {15}] and result.outside == (15,)


def test_image_for_unknown_relation_raises():
    with pytest.raises(nl.NetlabError, match="'love'.*'like', 'dislike'"):
        nl.fit_blockmodel(SAMPSON_RELATIONS, 2, image={"love": "diagonal"})
