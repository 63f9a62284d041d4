"""The degree, triangle and shared partner terms, with statnet's names and labels.

Each term's docstring defines its statistic, and appears in `help(nl.ergm)`.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import comb

from netlab.errors import NetlabError
from netlab.models.formula.covariates import FormulaData
from netlab.models.formula.parser import as_tuple
from netlab.models.formula.registry import (
    ANY,
    DIRECTED,
    UNDIRECTED,
    ChangeSpec,
    Term,
    make_count_term,
    register_term,
)
from netlab.models.formula.statistic_kinds import (
    PARTNER_TYPES,
    StatisticKind,
    compute_two_path_matrix,
    format_kind,
)
from netlab.validation import validate_choice, validate_float, validate_integer

MAX_STAR_SIZE = 10
MAX_DECAY = 10


@register_term(UNDIRECTED, "kstar(2)", "istar or ostar")
def make_kstar_terms(data: FormulaData, k: Any) -> Iterator[Term]:
    """The number of k-stars: sets of k ties that share an actor."""
    yield from _make_star_terms(data, "kstar", StatisticKind.DEGREE, k)


@register_term(DIRECTED, "istar(2)", "kstar")
def make_istar_terms(data: FormulaData, k: Any) -> Iterator[Term]:
    """The number of in-stars: sets of k ties that share a receiver."""
    yield from _make_star_terms(data, "istar", StatisticKind.IN_DEGREE, k)


@register_term(DIRECTED, "ostar(2)", "kstar")
def make_ostar_terms(data: FormulaData, k: Any) -> Iterator[Term]:
    """The number of out-stars: sets of k ties that share a sender."""
    yield from _make_star_terms(data, "ostar", StatisticKind.OUT_DEGREE, k)


@register_term(UNDIRECTED, "degree(1:3)", "idegree or odegree")
def make_degree_terms(data: FormulaData, d: Any) -> Iterator[Term]:
    """The number of actors with degree d."""
    yield from _make_exact_count_terms(data, "degree", "degree", StatisticKind.DEGREE, d)


@register_term(DIRECTED, "idegree(1:3)", "degree")
def make_idegree_terms(data: FormulaData, d: Any) -> Iterator[Term]:
    """The number of actors with in-degree d."""
    yield from _make_exact_count_terms(data, "idegree", "idegree", StatisticKind.IN_DEGREE, d)


@register_term(DIRECTED, "odegree(1:3)", "degree")
def make_odegree_terms(data: FormulaData, d: Any) -> Iterator[Term]:
    """The number of actors with out-degree d."""
    yield from _make_exact_count_terms(data, "odegree", "odegree", StatisticKind.OUT_DEGREE, d)


@register_term(UNDIRECTED, "concurrent")
def make_concurrent_terms(data: FormulaData) -> Iterator[Term]:
    """The number of actors with degree 2 or more."""
    yield make_count_term(data, "concurrent", StatisticKind.DEGREE, lambda degree: degree >= 2)


@register_term(ANY, "isolates")
def make_isolates_terms(data: FormulaData) -> Iterator[Term]:
    """The number of actors with degree 0."""
    yield make_count_term(data, "isolates", StatisticKind.DEGREE, lambda degree: degree == 0)


@register_term(UNDIRECTED, "gwdegree(0.5)", "gwidegree or gwodegree")
def make_gwdegree_terms(data: FormulaData, decay: float, fixed: bool = True) -> Iterator[Term]:
    """The geometrically weighted degree: each further tie of an actor adds less."""
    yield _make_geometric_term(data, "gwdegree", "gwdeg", StatisticKind.DEGREE, decay, fixed)


@register_term(DIRECTED, "gwidegree(0.5)", "gwdegree")
def make_gwidegree_terms(data: FormulaData, decay: float, fixed: bool = True) -> Iterator[Term]:
    """The geometrically weighted in-degree: each further tie received adds less."""
    yield _make_geometric_term(data, "gwidegree", "gwideg", StatisticKind.IN_DEGREE, decay, fixed)


@register_term(DIRECTED, "gwodegree(0.5)", "gwdegree")
def make_gwodegree_terms(data: FormulaData, decay: float, fixed: bool = True) -> Iterator[Term]:
    """The geometrically weighted out-degree: each further tie sent adds less."""
    yield _make_geometric_term(data, "gwodegree", "gwodeg", StatisticKind.OUT_DEGREE, decay, fixed)


@register_term(ANY, "triangle")
def make_triangle_terms(data: FormulaData) -> Iterator[Term]:
    """The number of triangles; if directed, of transitive plus cyclic triples."""

    def count_triangles(adjacency: np.ndarray) -> float:
        if data.network.directed:
            return _count_transitive_triples(adjacency) + _count_cyclic_triples(adjacency)
        return _count_transitive_triples(adjacency) / 6

    yield Term("triangle", count_triangles, ChangeSpec(StatisticKind.TRIANGLE))


@register_term(DIRECTED, "ttriple", "triangle")
def make_ttriple_terms(data: FormulaData) -> Iterator[Term]:
    """The number of transitive triples: i→j, j→k and i→k."""
    yield Term("ttriple", _count_transitive_triples, ChangeSpec(StatisticKind.TRANSITIVE_TRIPLE))


@register_term(DIRECTED, "ctriple", "triangle")
def make_ctriple_terms(data: FormulaData) -> Iterator[Term]:
    """The number of cyclic triples: i→j→k→i."""
    yield Term("ctriple", _count_cyclic_triples, ChangeSpec(StatisticKind.CYCLIC_TRIPLE))


@register_term(ANY, "twopath")
def make_twopath_terms(data: FormulaData) -> Iterator[Term]:
    """The number of two-paths i→j→k, with i ≠ k."""
    if data.network.directed:
        yield make_count_term(
            data, "twopath", StatisticKind.DSP, lambda partner_count: partner_count
        )
    else:
        yield make_count_term(data, "twopath", StatisticKind.DEGREE, partial(comb, k=2))


@register_term(DIRECTED, "m2star", "twopath")
def make_m2star_terms(data: FormulaData) -> Iterator[Term]:
    """The number of mixed 2-stars, which is twopath under its older label."""
    yield make_count_term(data, "m2star", StatisticKind.DSP, lambda partner_count: partner_count)


@register_term(ANY, "transitiveties")
def make_transitiveties_terms(data: FormulaData) -> Iterator[Term]:
    """The number of ties i→j with at least one two-path i→k→j."""
    yield make_count_term(
        data, "transitiveties", StatisticKind.ESP, lambda partner_count: partner_count > 0
    )


@register_term(ANY, "cyclicalties")
def make_cyclicalties_terms(data: FormulaData) -> Iterator[Term]:
    """The number of ties i→j with at least one two-path j→k→i."""
    _, kind = _apply_partner_type(data, "cyclicalties", StatisticKind.ESP, "ITP")
    yield make_count_term(data, "cyclicalties", kind, lambda partner_count: partner_count > 0)


@register_term(ANY, "esp(0:2)")
def make_esp_terms(data: FormulaData, d: Any, type: str = "OTP") -> Iterator[Term]:
    """The number of ties with exactly d edgewise shared partners (ESP)."""
    label, kind = _apply_partner_type(data, "esp", StatisticKind.ESP, type)
    yield from _make_exact_count_terms(data, "esp", label, kind, d)


@register_term(ANY, "dsp(0:2)")
def make_dsp_terms(data: FormulaData, d: Any, type: str = "OTP") -> Iterator[Term]:
    """The number of dyads with exactly d dyadwise shared partners (DSP)."""
    label, kind = _apply_partner_type(data, "dsp", StatisticKind.DSP, type)
    yield from _make_exact_count_terms(data, "dsp", label, kind, d)


@register_term(ANY, "nsp(0:2)")
def make_nsp_terms(data: FormulaData, d: Any, type: str = "OTP") -> Iterator[Term]:
    """The number of untied dyads with exactly d non-edgewise shared partners (NSP)."""
    label, kind = _apply_partner_type(data, "nsp", StatisticKind.NSP, type)
    yield from _make_exact_count_terms(data, "nsp", label, kind, d)


# statnet's `cutoff` has no effect on a term whose decay is fixed.
@register_term(ANY, "gwesp(0.5)")
def make_gwesp_terms(
    data: FormulaData, decay: float, fixed: bool = True, cutoff: int = 30, type: str = "OTP"
) -> Iterator[Term]:
    """The geometrically weighted ESP: each further shared partner of a tie adds less."""
    label, kind = _apply_partner_type(data, "gwesp", StatisticKind.ESP, type)
    yield _make_geometric_term(data, "gwesp", label, kind, decay, fixed, cutoff)


@register_term(ANY, "gwdsp(0.5)")
def make_gwdsp_terms(
    data: FormulaData, decay: float, fixed: bool = True, cutoff: int = 30, type: str = "OTP"
) -> Iterator[Term]:
    """The geometrically weighted DSP: each further shared partner of a dyad adds less."""
    label, kind = _apply_partner_type(data, "gwdsp", StatisticKind.DSP, type)
    yield _make_geometric_term(data, "gwdsp", label, kind, decay, fixed, cutoff)


@register_term(ANY, "gwnsp(0.5)")
def make_gwnsp_terms(
    data: FormulaData, decay: float, fixed: bool = True, cutoff: int = 30, type: str = "OTP"
) -> Iterator[Term]:
    """The geometrically weighted NSP: each further shared partner of an untied dyad adds less."""
    label, kind = _apply_partner_type(data, "gwnsp", StatisticKind.NSP, type)
    yield _make_geometric_term(data, "gwnsp", label, kind, decay, fixed, cutoff)


def _apply_partner_type(
    data: FormulaData, term_name: str, kind: StatisticKind, partner_type: str
) -> tuple[str, str]:
    """Return the label and kind string for `partner_type`. If undirected, all types coincide."""
    if not data.network.directed:
        validate_choice(f"{term_name}'s type", partner_type, [*PARTNER_TYPES, "UTP"])
        return term_name, format_kind(kind)
    validate_choice(f"{term_name}'s type", partner_type, list(PARTNER_TYPES))
    return f"{term_name}.{partner_type}", format_kind(kind, partner_type)


def _make_star_terms(
    data: FormulaData, term_name: str, kind: StatisticKind, star_sizes: Any
) -> Iterator[Term]:
    for star_size in _validate_integers(f"{term_name}'s k", star_sizes, 1, MAX_STAR_SIZE):
        yield make_count_term(data, f"{term_name}{star_size}", kind, partial(comb, k=star_size))


def _make_exact_count_terms(
    data: FormulaData, term_name: str, label: str, kind: str, counts: Any
) -> Iterator[Term]:
    """For each of `counts`, make the term that counts the actors or dyads with that count."""
    for exact_count in _validate_integers(f"{term_name}'s d", counts, 0, np.inf):
        yield make_count_term(data, f"{label}{exact_count}", kind, partial(np.equal, exact_count))


def _make_geometric_term(
    data: FormulaData,
    term_name: str,
    label: str,
    kind: str,
    decay: float,
    fixed: bool,
    cutoff: int = 30,
) -> Term:
    """Make a geometrically weighted term: a count contributes 1 + r + r² + …, r = 1 − e^−decay."""
    if fixed is not True:
        raise NetlabError(
            f"{term_name} requires fixed=TRUE, got fixed={fixed!r}: netlab does not estimate the decay."
        )
    validate_integer(f"{term_name}'s cutoff", cutoff)
    decay = validate_float(f"{term_name}'s decay", decay, 0, MAX_DECAY)
    ratio = 1 - np.exp(-decay)
    return make_count_term(
        data, f"{label}.fixed.{decay:g}", kind, lambda count: np.exp(decay) * (1 - ratio**count)
    )


def _count_transitive_triples(adjacency: np.ndarray) -> float:
    return np.sum(compute_two_path_matrix(adjacency) * adjacency)


def _count_cyclic_triples(adjacency: np.ndarray) -> float:
    return np.sum(compute_two_path_matrix(adjacency) * adjacency.T) / 3


def _validate_integers(parameter: str, values: Any, minimum: int, maximum: float) -> list[int]:
    return [validate_integer(parameter, value, minimum, maximum) for value in as_tuple(values)]
