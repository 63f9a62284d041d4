"""The term types, the registry of term names, and constructors for the common kinds of term."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from netlab.models.formula.covariates import FormulaData
from netlab.models.formula.parser import parse_formula
from netlab.models.formula.statistic_kinds import KIND_DEFINITIONS, StatisticKind, parse_kind

# The network types for which a term can be defined.
ANY = "any"
DIRECTED = "directed"
UNDIRECTED = "undirected"


class _ChangeSpecFields(NamedTuple):
    kind: str
    values: Any


class ChangeSpec(_ChangeSpecFields):
    """The specification of a term's change statistic, which the sampler reads and a Fit stores.

    `kind` is the value of a `StatisticKind`, optionally with a partner type, as in "esp/OSP".
    For DYAD and MUTUAL, `values` is a scalar or a cell array: see `network/cell_layout.py`.
    For a count term, `values[count]` is the contribution of an actor or dyad with that count.
    """

    __slots__ = ()

    def __new__(cls, kind: str, values: Any = 1.0) -> Self:
        # `load` admits no enum, so pickles must hold a plain str.
        return super().__new__(cls, str(kind), values)


@dataclass(frozen=True)
class Term:
    """One model term: its label, its statistic, and its change statistic.

    For DYAD and MUTUAL, `compute_statistic` takes the cell array of ties. For the other kinds it
    takes one group's adjacency matrix.
    """

    label: str
    compute_statistic: Callable[[np.ndarray], Any]
    change_spec: ChangeSpec
    is_category_count: bool = False  # It counts ties in one category, which may have no dyads.
    is_offset: bool = False  # Its coefficient is fixed, not estimated.

    def __post_init__(self) -> None:
        if not callable(self.compute_statistic):
            raise TypeError(
                f"compute_statistic of {self.label} must be callable, got {self.compute_statistic!r}."
            )
        try:
            parse_kind(self.change_spec.kind)
        except ValueError as error:
            raise TypeError(f"change_spec.kind of {self.label} is invalid: {error}") from None


@dataclass(frozen=True)
class TermDefinition:
    """A registered term name. `make_terms` takes the `FormulaData` and the formula's arguments."""

    make_terms: Callable[..., Iterable[Term]]
    network_type: str
    example: str
    alternative: str | None  # The term to suggest for the other network type.


TERMS: dict[str, TermDefinition] = {}


def register_term[F: Callable](
    network_type: str, example: str, alternative: str | None = None
) -> Callable[[F], F]:
    """Register a function under the term name in `example`, which the tests and docs also use."""
    if network_type not in (ANY, DIRECTED, UNDIRECTED):
        raise TypeError(
            f"network_type of {example} must be {ANY!r}, {DIRECTED!r} or {UNDIRECTED!r}, "
            f"got {network_type!r}."
        )

    def register_function(make_terms: F) -> F:
        name = parse_formula(example)[0][0].name
        TERMS[name] = TermDefinition(make_terms, network_type, example, alternative)
        return make_terms

    return register_function


def make_covariate_term(
    data: FormulaData,
    label: str,
    values: Any,
    kind: StatisticKind = StatisticKind.DYAD,
    is_category_count: bool = False,
) -> Term:
    """Make the term that sums `values` over ties or, for MUTUAL, over mutual dyads."""
    cells_per_dyad = 1 if data.network.directed and kind == StatisticKind.DYAD else 2

    def compute_statistic(adjacency: np.ndarray) -> float:
        reciprocated = data.layout.transpose(adjacency) if kind == StatisticKind.MUTUAL else 1
        return np.sum(values * adjacency * reciprocated) / cells_per_dyad

    return Term(label, compute_statistic, ChangeSpec(kind, values), is_category_count)


def make_count_term(
    data: FormulaData, label: str, kind: str, transform: Callable[[np.ndarray], Any]
) -> Term:
    """Make the term that sums `transform(count)` over degrees or shared partner counts.

    `kind` is a `StatisticKind`, or a string from `format_kind`.
    """
    statistic_kind, partner_type = parse_kind(kind)
    compute_counts = KIND_DEFINITIONS[statistic_kind].compute_counts
    if compute_counts is None:
        raise TypeError(f"kind of {label} must be a degree or shared partner count, got '{kind}'.")
    directed = data.network.directed
    count_values = np.asarray(transform(np.arange(2 * len(data.network) + 1)), dtype=float)

    def compute_statistic(adjacency: np.ndarray) -> float:
        return count_values[compute_counts(adjacency, directed, partner_type).astype(int)].sum()

    return Term(label, compute_statistic, ChangeSpec(kind, count_values))
