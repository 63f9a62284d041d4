"""Test whether a partition satisfies an equivalence, and list the violations."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.network.core import Actor, Network
from netlab.network.groups import Grouping, Groups, as_grouping
from netlab.network.relations import Relations, encode_dyad_types
from netlab.positions.color_refinement import find_twin_classes, refine_colors
from netlab.positions.exact_equivalence import build_relation_arcs, parse_relations
from netlab.positions.orbits import compute_orbits
from netlab.results.display import Printable, Report, format_count
from netlab.validation import validate_choice

EQUIVALENCE_TYPES = ["structural", "automorphic", "equitable", "regular"]


@dataclass(frozen=True, eq=False, repr=False)
class EquivalenceTestResult(Printable):
    """True if the equivalence `kind` holds. `faults` has a row for each actor that violates it."""

    kind: str
    faults: pd.DataFrame

    @property
    def holds(self) -> bool:
        return self.faults.empty

    @property
    def actors(self) -> list[Actor]:
        return self.faults.index.tolist()

    def __bool__(self) -> bool:
        return self.holds

    def build_report(self) -> Report:
        return Report(f"This partition is {'' if self else 'not '}{self.kind}.", self.faults)


@public
def equivalence_test(
    G: Relations, groups: Groups, kind: str, *, weight: str | None = "weight"
) -> EquivalenceTestResult:
    """Test whether `groups` satisfy the equivalence `kind`, and list the actors that violate it.

    In a class that is not uniform, these are the actors outside its largest equivalent subset.

    Parameters
    ----------
    G
        A network, or a list or dict of relations.
    kind
        "structural", "automorphic" (by relabellings that keep every class), "equitable" (members
        have the same number of ties with each class) or "regular". Each implies the next.

    Returns
    -------
    EquivalenceTestResult
        It is true if the classes hold. `faults` has a row for each actor that violates them.

    Examples
    --------
    >>> tree = nl.datasets.wasserman_faust()
    >>> nl.equivalence_test(tree, [{"A"}, set("BCD"), set("EFGHI")], "equitable")
    This partition is not equitable.
    actor  unlike  because
    C      B       C has 1 tie to class 2, and B has 2

    References
    ----------
    Borgatti and Everett (1992), Notions of position in social network analysis, Sociological
    Methodology 22.
    """
    validate_choice("kind", kind, EQUIVALENCE_TYPES)
    networks = parse_relations(G, "equivalence_test", weight)
    grouping = as_grouping(networks[0], groups)
    if kind == "structural":
        refined_labels = find_twin_classes(encode_dyad_types(networks)[0], grouping.labels)
    elif kind == "automorphic":
        refined_labels = compute_orbits(encode_dyad_types(networks)[0], grouping.labels)[0]
    else:
        refined_labels = refine_colors(
            build_relation_arcs(networks), grouping.labels, use_multiset=kind == "equitable"
        )
    frequency_order = np.argsort(-np.bincount(refined_labels)[refined_labels], stable=True)
    first_indices = np.unique(grouping.labels[frequency_order], return_index=True)[1]
    representatives = frequency_order[first_indices][grouping.labels]
    violators = np.flatnonzero(refined_labels != refined_labels[representatives])
    layers = [
        (direction, ties, f" in relation {number}" * (len(networks) > 1))
        for number, network in enumerate(networks, start=1)
        for direction, ties in [("to", network.ties), ("from", network.ties.T.tocsr())]
    ]
    violations = {
        "unlike": networks[0].index[representatives[violators]],
        "because": [
            _describe_violation(networks[0], layers, grouping, kind, i, representatives[i])
            for i in violators.tolist()
        ],
    }
    return EquivalenceTestResult(
        kind, pd.DataFrame(violations, networks[0].index[violators].rename("actor"))
    )


def _describe_violation(
    network: Network,
    layers: list[Any],
    grouping: Grouping,
    equivalence: str,
    actor: int,
    reference: int,
) -> str:
    """Describe one difference between two actors of a class."""
    actor_name, reference_name = network.get_actor_names([actor, reference])
    for direction, ties, relation in layers:
        tie_counts = []
        for index, partner in [(actor, reference), (reference, actor)]:
            span = slice(ties.indptr[index], ties.indptr[index + 1])
            endpoints = ties.indices[span]
            endpoints = (
                np.where(endpoints == partner, -1, endpoints)
                if equivalence == "structural"
                else grouping.labels[endpoints]
            )
            tie_counts.append(
                Counter(zip(endpoints.tolist(), ties.data[span].tolist(), strict=True))
            )
        for endpoint, value in sorted({*tie_counts[0], *tie_counts[1]}):
            actor_tie_count = tie_counts[0][endpoint, value]
            reference_tie_count = tie_counts[1][endpoint, value]
            if (
                (bool(actor_tie_count) != bool(reference_tie_count))
                if equivalence == "regular"
                else (actor_tie_count != reference_tie_count)
            ):
                if equivalence != "structural":
                    endpoint_name: Actor = f"class {grouping.names[endpoint]}"
                elif endpoint < 0:
                    endpoint_name = "the other"
                else:
                    endpoint_name = network.actors[endpoint]
                count_text = format_count(actor_tie_count, "tie") if actor_tie_count else "no tie"
                tie_text = count_text + f" of value {value:g}" * (value != 1)
                return (
                    f"{actor_name} has {tie_text} {direction} {endpoint_name}{relation}, "
                    f"and {reference_name} has {reference_tie_count or 'none'}"
                )
    return f"no relabelling that keeps the classes takes {actor_name} to {reference_name}"
