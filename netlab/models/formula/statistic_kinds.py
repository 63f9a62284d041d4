"""The kinds of sufficient statistic that the ERGM sampler supports, with one record for each."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

import numpy as np
from scipy import sparse

from netlab.numerics.shortest_paths import count_two_paths

# statnet's types of shared partner k of the dyad (i, j): i→k→j, j→k→i, i→k←j, i←k→j and i↔k↔j.
PARTNER_TYPES = ("OTP", "ITP", "OSP", "ISP", "RTP")


class StatisticKind(StrEnum):
    """How a term's change statistic is computed. The values are stored in pickles."""

    DYAD = auto()  # A dyadic covariate, summed over ties.
    ACTOR = auto()  # An actor covariate, summed over the actors with the attribute (ALAAM).
    MUTUAL = auto()  # A dyadic covariate, summed over mutual dyads.
    DEGREE = auto()
    IN_DEGREE = auto()
    OUT_DEGREE = auto()
    TRIANGLE = auto()
    TRANSITIVE_TRIPLE = auto()
    CYCLIC_TRIPLE = auto()
    ESP = auto()  # Edgewise shared partners.
    NSP = auto()  # Non-edgewise shared partners.
    DSP = auto()  # Dyadwise shared partners.
    CONTAGION = auto()  # Ties whose endpoints both have the attribute (ALAAM).


class ChangeRoutine(IntEnum):
    """The branch of the kernel `compute_change_statistics` that handles a kind."""

    PRECOMPUTED = 0  # Independent of the other variables, so summed before sampling.
    MUTUAL = auto()
    DEGREE = auto()
    TRIANGLE = auto()
    SHARED_PARTNER = auto()
    CONTAGION = auto()


class CompleteNetwork(NamedTuple):
    """The counts that determine one term's statistic in a network of complete groups."""

    group_sizes: np.ndarray
    directed: bool
    covariate_sum: float  # Of the term's covariate, over all dyads.
    count_values: np.ndarray  # The term's contribution for each degree or shared partner count.

    @property
    def triple_count(self) -> int:
        """The number of ordered triples of distinct actors in one group."""
        return int(self.group_sizes @ ((self.group_sizes - 1) * (self.group_sizes - 2)))


@dataclass(frozen=True)
class KindDefinition:
    """The properties of one `StatisticKind`."""

    routine: ChangeRoutine
    # The statistic in the complete network, for the degeneracy check. None for ALAAM terms.
    compute_complete_statistic: Callable[[CompleteNetwork], float] | None
    # For a count term: (adjacency, directed, partner_type) to the count of each actor or dyad.
    compute_counts: Callable[[np.ndarray, bool, str], np.ndarray] | None = None
    measures_closure: bool = False  # It is 0 in a network without triangles.
    uses_triadic_proposal: bool = False


def format_kind(kind: StatisticKind, partner_type: str | None = None) -> str:
    """Return the string for `ChangeSpec.kind`, such as "degree" or "esp/OSP"."""
    return f"{kind}/{partner_type}" if partner_type else str(kind)


def parse_kind(text: str) -> tuple[StatisticKind, str]:
    """Invert `format_kind`. The partner type defaults to OTP; unknown names raise ValueError."""
    name, _, partner_type = text.partition("/")
    if partner_type and partner_type not in PARTNER_TYPES:
        raise ValueError(f"The partner type must be one of {PARTNER_TYPES}, got {partner_type!r}.")
    return StatisticKind(name), partner_type or "OTP"


def compute_two_path_matrix(adjacency: np.ndarray) -> np.ndarray:
    """Return `adjacency @ adjacency`, computed in sparse form for speed."""
    return count_two_paths(sparse.csr_array(adjacency))


def count_shared_partners(adjacency: np.ndarray, partner_type: str) -> np.ndarray:
    """Return the matrix of each dyad's number of shared partners of `partner_type`."""
    match partner_type:
        case "ITP":
            return compute_two_path_matrix(adjacency).T
        case "OSP":
            return adjacency @ adjacency.T
        case "ISP":
            return adjacency.T @ adjacency
        case "RTP":
            return compute_two_path_matrix(adjacency * adjacency.T)
    return compute_two_path_matrix(adjacency)


def _make_dyad_mask(actor_count: int, directed: bool) -> np.ndarray:
    if directed:
        return ~np.eye(actor_count, dtype=bool)
    return np.tri(actor_count, k=-1, dtype=bool)


def _count_degrees(adjacency: np.ndarray, directed: bool, partner_type: str) -> np.ndarray:
    return adjacency.sum(axis=1) + (adjacency.sum(axis=0) if directed else 0)


def _count_in_degrees(adjacency: np.ndarray, directed: bool, partner_type: str) -> np.ndarray:
    return adjacency.sum(axis=0)


def _count_out_degrees(adjacency: np.ndarray, directed: bool, partner_type: str) -> np.ndarray:
    return adjacency.sum(axis=1)


def _count_esp(adjacency: np.ndarray, directed: bool, partner_type: str) -> np.ndarray:
    tie_mask = _make_dyad_mask(len(adjacency), directed) & (adjacency > 0)
    return count_shared_partners(adjacency, partner_type)[tie_mask]


def _count_nsp(adjacency: np.ndarray, directed: bool, partner_type: str) -> np.ndarray:
    nontie_mask = _make_dyad_mask(len(adjacency), directed) & (adjacency == 0)
    return count_shared_partners(adjacency, partner_type)[nontie_mask]


def _count_dsp(adjacency: np.ndarray, directed: bool, partner_type: str) -> np.ndarray:
    return count_shared_partners(adjacency, partner_type)[_make_dyad_mask(len(adjacency), directed)]


def _sum_complete_degrees(network: CompleteNetwork) -> float:
    total_degrees = (1 + network.directed) * (network.group_sizes - 1)
    return network.group_sizes @ network.count_values[total_degrees]


def _sum_complete_one_way_degrees(network: CompleteNetwork) -> float:
    return network.group_sizes @ network.count_values[network.group_sizes - 1]


def _sum_complete_shared_partners(network: CompleteNetwork) -> float:
    sizes = network.group_sizes
    return (sizes * (sizes - 1) / (2 - network.directed)) @ network.count_values[sizes - 2]


KIND_DEFINITIONS = {
    StatisticKind.DYAD: KindDefinition(
        ChangeRoutine.PRECOMPUTED, lambda network: network.covariate_sum
    ),
    StatisticKind.ACTOR: KindDefinition(ChangeRoutine.PRECOMPUTED, None),
    StatisticKind.MUTUAL: KindDefinition(
        ChangeRoutine.MUTUAL, lambda network: network.covariate_sum / 2
    ),
    StatisticKind.DEGREE: KindDefinition(
        ChangeRoutine.DEGREE, _sum_complete_degrees, _count_degrees
    ),
    StatisticKind.IN_DEGREE: KindDefinition(
        ChangeRoutine.DEGREE, _sum_complete_one_way_degrees, _count_in_degrees
    ),
    StatisticKind.OUT_DEGREE: KindDefinition(
        ChangeRoutine.DEGREE, _sum_complete_one_way_degrees, _count_out_degrees
    ),
    StatisticKind.TRIANGLE: KindDefinition(
        ChangeRoutine.TRIANGLE,
        lambda network: network.triple_count * (4 / 3 if network.directed else 1 / 6),
        measures_closure=True,
        uses_triadic_proposal=True,
    ),
    StatisticKind.TRANSITIVE_TRIPLE: KindDefinition(
        ChangeRoutine.TRIANGLE,
        lambda network: network.triple_count,
        measures_closure=True,
        uses_triadic_proposal=True,
    ),
    StatisticKind.CYCLIC_TRIPLE: KindDefinition(
        ChangeRoutine.TRIANGLE, lambda network: network.triple_count / 3, measures_closure=True
    ),
    StatisticKind.ESP: KindDefinition(
        ChangeRoutine.SHARED_PARTNER,
        _sum_complete_shared_partners,
        _count_esp,
        measures_closure=True,
        uses_triadic_proposal=True,
    ),
    StatisticKind.NSP: KindDefinition(ChangeRoutine.SHARED_PARTNER, lambda network: 0, _count_nsp),
    StatisticKind.DSP: KindDefinition(
        ChangeRoutine.SHARED_PARTNER, _sum_complete_shared_partners, _count_dsp
    ),
    StatisticKind.CONTAGION: KindDefinition(ChangeRoutine.CONTAGION, None),
}
