"""Generalized blockmodeling: search for the partition whose blocks best fit ideal types."""

import reprlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from netlab.clustering.partition_search.best_partition import (
    compute_weight_unit,
    find_best_partition,
    validate_group_count,
)
from netlab.clustering.partition_search.search import SearchProblem
from netlab.clustering.partition_search.state import CriterionData
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.network.core import Network
from netlab.network.groups import (
    Grouping,
    compute_block_means,
    compute_block_sums,
    compute_block_totals,
    count_sizes_by_mode,
)
from netlab.network.relations import Relations, as_relations, get_tie_type, normalize_relations
from netlab.network.validation import as_network
from netlab.numerics.jit import get_python_function
from netlab.positions import block_criterion
from netlab.positions.cell_criterion import SQUARES, evaluate_cell_criterion
from netlab.positions.multiple_relations import broadcast_to_relations, is_multirelational
from netlab.randomness import Seed
from netlab.results.groups import Partition
from netlab.validation import validate_choice

# If two types fit a block equally well, the earlier, more specific one is reported.
BLOCK_TYPES = {
    "null": block_criterion.NULL,
    "complete": block_criterion.COMPLETE,
    "regular": block_criterion.REGULAR,
    "row-regular": block_criterion.ROW_REGULAR,
    "column-regular": block_criterion.COLUMN_REGULAR,
}
STRUCTURAL = block_criterion.NULL + block_criterion.COMPLETE
BINARY_TYPE_NAMES = {0: "null", 1: "complete"}


@public
def fit_blockmodel(
    G: Relations,
    k: int,
    blocks: Sequence[str] = ("null", "complete"),
    method: str = "auto",
    *,
    image: Any = None,
    criterion: str | None = None,
    starts: int | None = None,
    weight: str | None = "weight",
    seed: Seed = None,
) -> Partition:
    """Fit a generalized blockmodel: search for the `k` classes with the fewest block errors.

    An error is a cell that is inconsistent with its block's type. An empty row or column counts all
    its cells, as in R's blockmodeling. Unknown pairs are excluded, so a non-respondent is
    classified by its incoming ties. The three regular types require every pair to be observed.

    Several relations share the classes. Each has its own image, and their errors are summed. For
    sums of squares, each is divided by its root mean square weight, so its units have no effect.

    Parameters
    ----------
    G
        A network, or a list or dict of networks on the same actors.
    k
        The number of classes.
    blocks
        The types that any block may take, of which it gets the one that fits best: "null" (no
        ties), "complete" (all ties), "regular" (a tie in every row and every column), "row-regular"
        or "column-regular".
    method
        The search algorithm, as in `factions`.
    image
        Fixed types instead: "diagonal" (cohesive groups), or a k by k table of names, of lists of
        names, or of 0 and 1. The classes then come in the order of its rows. A dict gives
        each relation its own image; the other relations take `blocks`.
    criterion
        "errors" uses binary ties. "squares" minimises the sum of squares about the block means, which
        is the default for valued ties unless other `blocks` or an `image` are given.
    starts
        A fixed number of random starts, as in `factions`.

    Returns
    -------
    Partition
        Its `score` is the total. `details` has each block's `errors`, the `image` (types, or
        means), and the details of `factions`. With several relations, `errors` and `image` are
        dicts by relation, and `score_in_<name>` is each one's part of the total.

    Examples
    --------
    >>> best = nl.fit_blockmodel(nl.datasets.wasserman_faust(), 3, ["null", "regular"])
    >>> best.score, best.sizes
    (0.0, [1, 3, 5])

    With null and complete blocks, a block's errors are the smaller of its counts of 1s and 0s:

    >>> y = nl.to_matrix(nl.datasets.knoke()) + np.diag([np.nan] * 10)
    >>> best = nl.fit_blockmodel(nl.datasets.knoke(), 2)
    >>> blocks = [y.loc[[*rows], [*columns]].to_numpy() for rows in best for columns in best]
    >>> print(best.score == sum(min((block == 1).sum(), (block == 0).sum()) for block in blocks))
    True

    >>> both = {name: nl.datasets.knoke(name) for name in ("information", "money")}
    >>> best = nl.fit_blockmodel(both, 2)
    >>> best.score == best.details["score_in_information"] + best.details["score_in_money"]
    True

    References
    ----------
    Doreian, Batagelj and Ferligoj (2005), Generalized Blockmodeling.
    """
    validate_choice("criterion", criterion, [None, "errors", "squares"])
    relations = as_relations(G, "fit_blockmodel", weight=weight, missing=True, negative=True)
    networks = list(relations.values())
    k = validate_group_count("fit_blockmodel", k, networks[0])
    if all(0 < network.missing_mask.nnz >= network.ordered_dyad_count for network in networks):
        raise NetlabError(
            "`G` must have an observed pair, but every pair is unknown. Check for NaN values."
        )
    rules = _build_block_rules(blocks, image, list(relations), k)
    has_default_blocks = image is None and rules[0, 0] == STRUCTURAL
    if criterion == "squares" and not has_default_blocks:
        raise NetlabError(
            "criterion='squares' fits block means and accepts neither `blocks` nor `image`, got "
            f"blocks={blocks!r} and image={reprlib.repr(image)}. Omit them, or use criterion='errors'."
        )
    if criterion == "squares" or (
        criterion is None and has_default_blocks and get_tie_type(networks) == "values"
    ):
        criterion = "squares"
        make_problem = partial(_make_squares_problem, k=k)
        fitted_networks = normalize_relations(networks)
    else:
        criterion = "errors"
        make_problem = partial(_make_error_problem, rules=rules)
        fitted_networks = [_binarize_relation(network, rules) for network in networks]
    union_network = _build_union_network(fitted_networks)
    partition = find_best_partition(
        union_network,
        k,
        lambda subnetwork: make_problem(_restrict_relations(fitted_networks, subnetwork)),
        "Blockmodel",
        method,
        starts,
        seed,
        is_cohesive=isinstance(image, str),
        criterion=criterion,
        ties=get_tie_type(fitted_networks),
    )
    grouped_indices = np.flatnonzero(partition.codes < k)
    subnetwork = union_network.extract_subnetwork(grouped_indices)
    labels = partition.codes[grouped_indices]
    if (
        subnetwork.modes is not None
        and count_sizes_by_mode(subnetwork.modes, labels, k).all(axis=0).any()
    ):
        raise NetlabError(
            f"With k={k}, the best classes mix the two modes of `G`, so pairs that cannot be tied "
            "count as absent ties. Increase `k`, or use nl.project(G)."
        )
    images = {}
    errors = {}
    for name, network, relation_rules in zip(
        relations, fitted_networks, np.split(rules, len(relations)), strict=True
    ):
        if criterion == "squares":
            images[name] = _compute_mean_table(
                relations[name].extract_subnetwork(grouped_indices), labels
            )
            errors[name] = _compute_sums_of_squares(
                network.extract_subnetwork(grouped_indices), labels
            )
        else:
            images[name], errors[name] = _classify_blocks(
                network.extract_subnetwork(grouped_indices), relation_rules, labels
            )
    if not is_multirelational(G, relations):
        return replace(
            partition, details={**partition.details, "image": images["A"], "errors": errors["A"]}
        )
    scores = {
        f"score_in_{name}": float(block_errors.to_numpy().sum())
        for name, block_errors in errors.items()
    }
    return replace(
        partition, details={**scores, **partition.details, "image": images, "errors": errors}
    )


def _binarize_relation(network: Network, rules: np.ndarray) -> Network:
    if (rules > STRUCTURAL).any():  # A row with a missing cell may or may not be empty.
        as_network(network, "A regular block", negative=True, two_mode=True)
    return as_network(network, "Counting errors", weight=None, missing=True, two_mode=True)


def _build_union_network(networks: list[Network]) -> Network:
    """Return the union of the relations, which determines the components and the modes."""
    return replace(networks[0], ties=reduce(add, (abs(network.ties) for network in networks)))


def _restrict_relations(networks: list[Network], subnetwork: Network) -> list[Network]:
    indices = [networks[0].actor_indices[actor] for actor in subnetwork.actors]
    return [network.extract_subnetwork(indices) for network in networks]


def _build_block_rules(blocks: Any, image: Any, names: list[Any], k: int) -> np.ndarray:
    """Stack the k by k block rules of the relations vertically."""
    images = broadcast_to_relations("image", image, names)
    default_rules = np.full((k, k), _parse_block_types(blocks))
    return np.vstack(
        [
            default_rules if relation_image is None else _parse_image(relation_image, k)
            for relation_image in images
        ]
    )


def _parse_block_types(types: Any) -> int:
    if not isinstance(types, list | tuple | set):
        types = [types]
    if not types or not all(map(np.isscalar, types)):
        raise NetlabError(
            f"`blocks` must be a non-empty list of block types, got {reprlib.repr(types)}. "
            "Pass a table of types as image=."
        )
    names = {BINARY_TYPE_NAMES.get(name, name) for name in types}
    for name in names:
        validate_choice("block type", name, BLOCK_TYPES)
    return sum(BLOCK_TYPES[name] for name in names)


def _parse_image(image: Any, k: int) -> np.ndarray:
    if isinstance(image, str):
        validate_choice("image", image, ["diagonal"])
        image = np.eye(k, dtype=int)
    rows = image.to_numpy() if isinstance(image, pd.DataFrame) else image
    if (
        not isinstance(rows, Sequence | np.ndarray)
        or [len(row) if isinstance(row, list | tuple | np.ndarray) else 0 for row in rows]
        != [k] * k
    ):
        raise NetlabError(
            f"With k={k}, `image` must be a table of {k} rows and {k} columns, "
            f"got {reprlib.repr(rows)}."
        )
    return np.array([[_parse_block_types(cell) for cell in row] for row in rows])


def _make_squares_problem(networks: list[Network], k: int) -> SearchProblem:
    unit = min(compute_weight_unit("fit_blockmodel", network) for network in networks)
    data = _build_criterion_data(networks, np.full((len(networks) * k, k), SQUARES), unit)
    return _make_cell_problem(data, networks, to_score=lambda cost: unit**2 * np.maximum(cost, 0))


def _make_error_problem(networks: list[Network], rules: np.ndarray) -> SearchProblem:
    k = rules.shape[1]
    data = _build_criterion_data(networks, rules)
    tables = rules.reshape(-1, k, k)
    is_diagonal = np.eye(k, dtype=bool)
    has_ordered_groups = any(
        len(set(table[mask])) > 1 for table in tables for mask in (is_diagonal, ~is_diagonal)
    )
    surrogate = None
    if (tables == tables[:, :1, :1]).all():
        # In a sparse network most partitions have only null blocks, and therefore equal cost. The
        # sum of squares distinguishes them.
        surrogate = _make_cell_problem(
            data._replace(rules=np.full_like(data.rules, SQUARES)), networks
        )
    if (rules <= STRUCTURAL).all():
        return _make_cell_problem(data, networks, ordered=has_ordered_groups, surrogate=surrogate)
    move_cost = block_criterion.estimate_move_cost(data)
    return SearchProblem(
        block_criterion.evaluate_block_criterion,
        data,
        lower_bound=0,
        ordered=has_ordered_groups,
        move_cost=move_cost,
        surrogate=surrogate,
    )


def _build_criterion_data(
    networks: list[Network], rules: np.ndarray, unit: float = 1
) -> CriterionData:
    """Stack the relations and then, if any dyad is missing, their missing-dyad masks."""
    layers = [network.ties if unit == 1 else network.ties / unit for network in networks]
    if any(network.missing_mask.nnz for network in networks):
        layers = layers + [relation.missing_mask for relation in networks]
        rules = np.vstack([rules, rules])
    return CriterionData.from_layers(layers, rules, [])


def _make_cell_problem(
    data: CriterionData, networks: list[Network], **settings: Any
) -> SearchProblem:
    rules = data.rules
    weights = data.out_weights[: sum(relation.ties.nnz for relation in networks)]
    common_rule = rules[0, 0] if (rules == rules[0, 0]).all() else 0
    constants = [
        weights @ weights if common_rule == SQUARES else 0,
        data.relation_count > len(networks),
        common_rule,
    ]
    data = data._replace(constants=np.array(constants, dtype=float))
    return SearchProblem(
        evaluate_cell_criterion, data, lower_bound=0, move_cost=len(rules), **settings
    )


def _compute_mean_table(network: Network, labels: np.ndarray) -> pd.DataFrame:
    classes = Grouping(labels, list(range(labels.max() + 1)))
    return pd.DataFrame(compute_block_means(*compute_block_totals(network, classes)))


def _compute_sums_of_squares(network: Network, labels: np.ndarray) -> pd.DataFrame:
    means = _compute_mean_table(network, labels).fillna(0)
    sums, squares = (
        compute_block_sums(ties, labels, len(means)).toarray()
        for ties in (network.ties, network.ties**2)
    )
    return (squares - sums * means).clip(lower=0)


def _classify_blocks(
    network: Network, rules: np.ndarray, labels: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each block's best-fitting type among those that `rules` permits, and its error count."""
    membership = np.eye(len(rules))[labels]
    ties = network.to_dense()
    sizes = membership.sum(axis=0)
    sent = (ties == 1) @ membership
    received = membership.T @ (ties == 1)
    totals = membership.T @ sent
    row_margins = membership.T @ (sent > 0)
    column_margins = (received > 0) @ membership
    missing_counts = membership.T @ np.isnan(ties) @ membership
    compute_cost = get_python_function(block_criterion.compute_block_cost)
    types = np.empty(rules.shape, dtype=object)
    errors = np.empty(rules.shape, dtype=int)
    for (g, h), rule in np.ndenumerate(rules):
        block = sizes[g], sizes[h], g == h, totals[g, h], row_margins[g, h], column_margins[g, h]
        costs = {name: compute_cost(bit, *block) for name, bit in BLOCK_TYPES.items() if rule & bit}
        if "complete" in costs:
            costs["complete"] -= missing_counts[g, h]
        types[g, h], errors[g, h] = min(costs.items(), key=lambda item: item[1])
    return pd.DataFrame(types), pd.DataFrame(errors)
