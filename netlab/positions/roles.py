"""Role algebra: compound relations and their semigroup.

Ties are binary, and loops are included: images need them, and compounds can relate an actor to
itself. A Blockmodel is replaced by its image.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from netlab.docstrings import public
from netlab.errors import LimitExceededError
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.convert import build_graph, to_matrix
from netlab.network.core import Network
from netlab.network.relations import as_relations
from netlab.network.validation import build_network
from netlab.numerics.arrays import factorize_rows
from netlab.results.blockmodel import Blockmodel
from netlab.results.groups import Partition
from netlab.validation import validate_integer

type Word = tuple[Any, ...]

MAX_COMPOUNDS = 2_000
MAX_LOCAL_ROLE_COMPOUNDS = 200


@public
def compose(F: Any, T: Any) -> Any:
    """Compose two relations (Boolean product): x is tied to y if x F z and z T y for some z.

    Parameters
    ----------
    F
        A relation: a graph, a table or a Blockmodel, whose image is used.
    T
        Another relation on the same actors.

    Returns
    -------
    DiGraph or DataFrame
        A directed graph from two graphs, and otherwise a table.

    Examples
    --------
    >>> son, child = nl.datasets.family("son"), nl.datasets.family("child")
    >>> list(nl.compose(child, son)["Ada"])
    ['Gus', 'Jon']

    >>> product = nl.to_matrix(child) @ nl.to_matrix(son)
    >>> np.array_equal(nl.to_matrix(nl.compose(child, son)), product > 0)
    True

    References
    ----------
    Boorman and White (1976), Social structure from multiple networks II, American Journal of
    Sociology 81.
    """
    left, right = _parse_binary_relations([F, T], "compose", grouped=True).values()
    matrices = [network.ties + sparse.diags_array(network.loops) for network in (left, right)]
    path_count = min(matrices[0].sum(axis=0) @ matrices[1].sum(axis=1), len(left) ** 2)
    check_limit("compose", Quantity.COMPOUND_TIES, path_count)
    # The product is dense, so sparse multiplication is slower.
    if path_count == len(left) ** 2:
        matrices = [matrix.toarray() for matrix in matrices]
    product = sparse.csr_array(matrices[0] @ matrices[1]).sign().sorted_indices().tocoo()
    node_data = [dict(data) for data in left.node_data]
    compound = build_network(left.actors, (product.row, product.col, product.data), True, node_data)
    if isinstance(F, nx.Graph) and isinstance(T, nx.Graph):
        return build_graph(compound)
    return to_matrix(compound)


@public
def role_table(relations: Any, *, limit: int = 100) -> pd.DataFrame:
    """Build the multiplication table of the semigroup that `relations` generate.

    Each element is named by its shortest word. An input relation that equals an earlier one takes
    the earlier name.

    Parameters
    ----------
    relations
        A dict or list of relations, or of Blockmodels.
    limit
        The maximum number of compounds. It can grow exponentially, so use blockmodel images instead
        of full networks.

    Returns
    -------
    DataFrame
        The cell in row F and column T names `compose(F, T)`.

    Examples
    --------
    >>> nl.role_table({"F": np.eye(2), "E": 1 - np.eye(2)})
       F  E
    F  F  E
    E  E  F

    References
    ----------
    Boorman and White (1976), as for `compose`.
    """
    networks = _parse_binary_relations(relations, "role_table")
    limit = validate_integer("limit", limit, maximum=MAX_COMPOUNDS)
    compounds, cayley_graph = _generate_semigroup(networks, limit, max_length=limit + 1)
    names = np.array([_format_word(word, networks) for word in compounds], dtype=object)
    columns = []
    for word in compounds:  # Multiply by a word one generator at a time.
        column = np.arange(len(compounds))
        for generator in word:
            column = np.array(cayley_graph[generator])[column]
        columns.append(names[column])
    return pd.DataFrame(np.column_stack(columns), index=list(names), columns=list(names))


@public
def compound_relations(
    relations: Any, length: int | None = None, *, limit: int = 100
) -> dict[str, pd.DataFrame]:
    """Compute the distinct compound relations of `role_table` as matrices, keyed by name.

    Parameters
    ----------
    relations
        A dict or list of relations, or of Blockmodels.
    length
        The maximum word length. By default, composition continues until the set is closed.
    limit
        The maximum number of compounds.

    Returns
    -------
    dict
        A table of 0 and 1 for each compound.

    Examples
    --------
    >>> boss = nl.to_matrix(nl.datasets.wasserman_faust())
    >>> words = nl.compound_relations({"B": boss})
    >>> list(words), np.array_equal(words["BB"], boss @ boss > 0)
    (['B', 'BB', 'BBB'], True)

    References
    ----------
    Boorman and White (1976), Social structure from multiple networks II, American Journal of
    Sociology 81.
    """
    networks = _parse_binary_relations(relations, "compound_relations")
    limit = validate_integer("limit", limit, maximum=MAX_COMPOUNDS)
    compounds, _ = _generate_semigroup(
        networks, limit, limit + 1 if length is None else validate_integer("length", length)
    )
    first_network = next(iter(networks.values()))
    return {
        _format_word(word, networks): first_network.label_matrix(matrix.astype(int))
        for word, matrix in compounds.items()
    }


@public
def local_roles(relations: Any, length: int = 2) -> Partition:
    """Partition actors by local role equivalence.

    An actor has some combination of the direct and compound relations to each other actor. Its role
    is the set of those combinations, regardless of their targets and counts. Only outgoing ties
    count: add a reversed relation to count incoming ones.

    Parameters
    ----------
    relations
        A dict or list of relations.
    length
        The maximum word length of a compound.

    Returns
    -------
    Partition
        `details["roles"]` lists each class's combinations.

    Examples
    --------
    >>> result = nl.local_roles({"B": nl.datasets.wasserman_faust()})
    >>> result.sizes, result.details["roles"]
    ([1, 3, 5], (('B', 'BB'), ('B',), ()))

    References
    ----------
    Winship and Mandel (1983), Roles and positions, Sociological Methodology 14.
    """
    networks = _parse_binary_relations(relations, "local_roles")
    compounds, _ = _generate_semigroup(
        networks, MAX_LOCAL_ROLE_COMPOUNDS, validate_integer("length", length)
    )
    first_network = next(iter(networks.values()))
    names = [_format_word(word, networks) for word in compounds]
    actor_count = len(first_network)
    is_related = np.logical_or.reduce(list(compounds.values())) & ~np.eye(actor_count, dtype=bool)
    indicators = np.column_stack([matrix[is_related] for matrix in compounds.values()])
    combination = factorize_rows(np.packbits(indicators, axis=1))
    unique_combinations = indicators[np.unique(combination, return_index=True)[1]]
    combination_names = [
        " & ".join(name for name, is_present in zip(names, row, strict=True) if is_present)
        for row in unique_combinations
    ]
    actor_combinations = np.split(combination, is_related.sum(axis=1).cumsum()[:-1])[:actor_count]
    roles = [
        tuple(
            sorted(
                combination_names[combination_id] for combination_id in np.unique(combination_ids)
            )
        )
        for combination_ids in actor_combinations
    ]
    role_indices = {role: index for index, role in enumerate(dict.fromkeys(roles))}
    details = {"length": length, "roles": tuple(role_indices), "ties": "presence"}
    return Partition.from_labels(
        first_network.actors, [role_indices[role] for role in roles], "Local roles", details=details
    )


def _parse_binary_relations(
    relations: Any, method: str, *, grouped: bool = False
) -> dict[Any, Network]:
    def get_image(relation: Any) -> Any:
        return relation.image if isinstance(relation, Blockmodel) else relation

    if isinstance(relations, Mapping):
        relations = {name: get_image(relation) for name, relation in relations.items()}
    relations = (
        list(map(get_image, relations)) if isinstance(relations, Sequence) else get_image(relations)
    )
    return as_relations(relations, method, weight=None, grouped=grouped)


def _format_word(word: Word, networks: Mapping[Any, Network]) -> str:
    has_one_letter_names = all(len(str(name)) == 1 for name in networks)
    return ("" if has_one_letter_names else "'s ").join(map(str, word))


def _generate_semigroup(
    networks: Mapping[Any, Network], limit: int, max_length: int
) -> tuple[dict[Word, np.ndarray], dict[Any, list[int]]]:
    """Generate the semigroup by breadth-first search.

    Returns the distinct compounds, shortest first, and the right Cayley graph: for each generator,
    the index of its product with each compound.
    """
    generators = {
        name: network.to_dense(loops=True).astype(np.float32) for name, network in networks.items()
    }
    compounds: dict[Word, np.ndarray] = {}
    index_by_key: dict[bytes, int] = {}

    def register_compound(word: Word, matrix: np.ndarray) -> int:
        key = np.packbits(matrix).tobytes()
        if key not in index_by_key:
            if len(compounds) >= limit:
                raise LimitExceededError(
                    f"`relations` generate more than {limit} distinct compounds, which is the "
                    "limit. Use the images of a blockmodel with few classes, or shorter words."
                )
            index_by_key[key] = len(compounds)
            compounds[word] = matrix
            queue.append(word)
        return index_by_key[key]

    queue: list[Word] = []
    for name, matrix in generators.items():
        register_compound((name,), matrix > 0)
    cayley_graph: dict[Any, list[int]] = {name: [] for name in generators}
    for word in queue:  # The queue grows during the iteration.
        operation_count = (
            sum(len(queued_word) < max_length for queued_word in queue)
            * len(generators)
            * len(compounds[word]) ** 3
        )
        check_limit(Operation.COMPOSITION, Quantity.OPERATIONS, operation_count)
        for name, matrix in generators.items() if len(word) < max_length else []:
            cayley_graph[name].append(
                register_compound((*word, name), compounds[word].astype(np.float32) @ matrix > 0)
            )
    return compounds, cayley_graph
