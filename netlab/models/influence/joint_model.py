"""Robins and Johnston's joint model of ties and an attribute, with its closed-form moments."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit, gammaln, softmax

from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit, get_limit
from netlab.models.formula.covariates import Attribute, FormulaData
from netlab.models.influence.joint_model_kernel import JointChain
from netlab.network.validation import GraphLike, as_network
from netlab.randomness import Seed, make_rng
from netlab.results.run import Run
from netlab.validation import validate_choice, validate_float, validate_integer

PARAMETERS = ["theta", "alpha1", "alpha2", "beta1", "beta2"]
STATISTICS = ["edges", "attributed", "pairs", "activity", "contagion"]
# A dyad's block is the number of its actors with the attribute.
BLOCK_NAMES = ["neither", "one", "both"]
# The change statistics of a tie in each block.
BLOCK_STATISTICS = np.array([[1, 0, 0, 0, 0], [1, 0, 0, 1, 0], [1, 0, 0, 2, 1]], dtype=float)
# For a run to count as mixed. At 30 actors and 300,000 steps, it is an acceptance rate of 0.005.
MIN_TOGGLES_PER_VARIABLE = 3.2
MAX_COEFFICIENT = 500
MAX_LOG_ODDS = 700  # Keeps `exp` from overflowing.
CELLS_PER_CHUNK = 2_000_000  # Bounds the memory of exact sampling.


@dataclass(frozen=True)
class JointModel:
    """The joint model of undirected ties x and a binary attribute z, which m of `n` actors have:

        log P = const + θ ties + α₁ m + α₂ m(m − 1)/2 + β₁ Σ x_ij (z_i + z_j) + β₂ Σ x_ij z_i z_j

    With both β at 0 the ties are a Bernoulli graph. With z fixed it is a model of selection, and
    with x fixed one of influence.

    >>> model = nl.JointModel(30, -0.5, 14.5, -1, -2, 4)
    >>> model.expected()[["edges", "attributed"]].round(1).tolist()
    [97.2, 15.0]

    Robins and Johnston (2004), Joint social selection and social influence models for networks.
    """

    n: int
    theta: float = 0
    alpha1: float = 0
    alpha2: float = 0
    beta1: float = 0
    beta2: float = 0

    def __post_init__(self) -> None:
        validate_integer("n", self.n, 2, get_limit("JointModel", Quantity.ACTORS))
        for name in PARAMETERS:
            validate_float(name, getattr(self, name), -MAX_COEFFICIENT, MAX_COEFFICIENT)

    @classmethod
    def series(cls, number: int) -> list[JointModel]:
        """Return Robins and Johnston's series 1 or 2, with values chosen to match their conclusions."""
        validate_choice("number", number, [1, 2])
        if number == 1:
            return [cls(30, -0.5, 14.5, -1, -step, 2 * step) for step in range(6)]
        return [cls(30, -2.5, 14, -5, 0.5, beta2) for beta2 in (0, 2, 3, 3.5, 4, 5)]

    @property
    def coefficients(self) -> np.ndarray:
        return np.array(astuple(self)[1:], dtype=float)

    @property
    def blocks(self) -> pd.Series:
        """The log odds of a tie, by the number of its endpoints that have the attribute."""
        return pd.Series(
            BLOCK_STATISTICS @ self.coefficients, BLOCK_NAMES, name="log odds of a tie"
        )

    def attribute_log_odds(self, others: int, degree: int, attributed_neighbours: int) -> float:
        """Return an actor's conditional log odds of the attribute, if `others` other actors have it."""
        return float(self.coefficients @ [0, 1, others, degree, attributed_neighbours])

    @staticmethod
    def statistics(G: GraphLike, attribute: Attribute = "attributed") -> pd.Series:
        """Compute the model's five sufficient statistics."""
        network = as_network(G, "JointModel.statistics", weight=None, directed=False, two_mode=True)
        z = FormulaData(network, {}).get_binary(attribute)
        counts = [
            network.ties.nnz / 2,
            z.sum(),
            z.sum() * (z.sum() - 1) / 2,
            (network.ties @ z).sum(),
            z @ network.ties @ z / 2,
        ]
        return pd.Series(counts, STATISTICS)

    def distribution(self) -> pd.Series:
        """Compute the exact distribution of the number of attributed actors."""
        probabilities = softmax(compute_conditional_moments(self.n, self.coefficients)[0])
        return pd.Series(
            probabilities, pd.RangeIndex(self.n + 1, name="attributed"), name="probability"
        )

    def expected(self) -> pd.Series:
        """Compute the exact expectation of each statistic."""
        log_weights, means, _ = compute_conditional_moments(self.n, self.coefficients)
        return pd.Series(softmax(log_weights) @ means, STATISTICS)

    def sample(self, size: int, *, attributes: Any = None, seed: Seed = None) -> Run:
        """Draw `size` exact, independent samples: the attribute count, the attributes, then the ties.

        `attributes` (a 0 or 1 for each actor) fixes the first two.
        """
        draw_count = validate_integer("size", size)
        rng = make_rng(seed)
        n = self.n
        check_limit("JointModel", Quantity.CELLS, draw_count * n**2)
        attributed_counts = rng.choice(n + 1, draw_count, p=self.distribution())
        ranks = rng.random((draw_count, n)).argsort(axis=1)
        if attributes is None:
            z = (ranks < attributed_counts[:, None]).astype(np.uint8)
        else:
            z = np.tile(self._validate_attributes(attributes), (draw_count, 1))
        ties = np.empty((draw_count, n, n), np.uint8)
        block_probabilities = expit(self.blocks.to_numpy())
        for chunk in np.array_split(
            np.arange(draw_count), 1 + draw_count * n**2 // CELLS_PER_CHUNK
        ):
            probabilities = block_probabilities[z[chunk, :, None] + z[chunk, None, :]]
            upper_triangle = np.triu(rng.random((len(chunk), n, n)) < probabilities, 1)
            ties[chunk] = upper_triangle | upper_triangle.transpose(0, 2, 1)
        return Run("Exact draws", tuple(range(n)), ties, z)

    def simulate(
        self,
        steps: int = 300_000,
        every: int = 1_000,
        *,
        burn_in: int | None = None,
        start: str = "exact",
        attributes: Any = None,
        ties: GraphLike | None = None,
        seed: Seed = None,
    ) -> Run:
        """Run a Metropolis chain that toggles one tie or attribute per step, thinned by `every`.

        It starts from an exact draw, or with `start="empty"` from no ties and no attributes, and
        first discards `burn_in` steps (a tenth of `steps`). `attributes` (a 0 or 1 for each actor) or
        `ties` (a network) fixes that part. `mixed` is False if the ties or attributes were toggled
        fewer than about three times each.
        """
        validate_choice("start", start, ["exact", "empty"])
        step_count = validate_integer("steps", steps)
        thin = validate_integer("every", every, maximum=steps)
        draw_count = step_count // thin
        rng = make_rng(seed)
        n = self.n
        check_limit("JointModel", Quantity.CELLS, draw_count * n**2)
        initial_draw = self.sample(1, attributes=attributes, seed=rng)
        actors = initial_draw.actors
        x = initial_draw.ties[0] * (start == "exact")
        z = initial_draw.attributes[0] * (start == "exact" or attributes is not None)
        if ties is not None:
            network = as_network(ties, "JointModel", weight=None, directed=False)
            if attributes is not None:
                raise NetlabError(
                    "ties and attributes cannot both be fixed. Pass only one of them."
                )
            if len(network) != n:
                raise NetlabError(f"ties must have the model's n={n} actors, got {len(network)}.")
            actors = network.actors
            x = network.to_dense()
        chain = JointChain(
            np.vstack([x, z]).astype(np.uint8),
            tuple(self.coefficients.tolist()),
            np.exp((BLOCK_STATISTICS @ self.coefficients).clip(max=MAX_LOG_ODDS)),
            toggles_ties=ties is None,
            toggles_attributes=attributes is None,
        )
        burn_in = validate_integer(
            "burn_in", steps // 10 if burn_in is None else burn_in, minimum=0
        )
        if burn_in:
            chain.draw_sample(1, burn_in, rng)
        draws, toggle_counts = chain.draw_sample(draw_count, thin, rng)
        proposal_counts, acceptance_counts = toggle_counts.T
        variable_counts = np.array(
            [n * (n - 1) / 2 * chain.toggles_ties, n * chain.toggles_attributes]
        )
        rates = (acceptance_counts / proposal_counts.clip(min=1)).tolist()
        acceptance = {
            name: rate
            for name, rate, count in zip(
                ["ties", "attributes"], rates, variable_counts, strict=True
            )
            if count
        }
        is_mixed = bool((acceptance_counts >= MIN_TOGGLES_PER_VARIABLE * variable_counts).all())
        title = f"Metropolis run of {steps:,} steps"
        return Run(title, actors, draws[:, :-1], draws[:, -1], acceptance, is_mixed)

    def _validate_attributes(self, attributes: Any) -> np.ndarray:
        attributes = attributes if isinstance(attributes, Iterable) else ()
        values = dict(attributes) if hasattr(attributes, "keys") else dict(enumerate(attributes))
        if len(values) != self.n:
            raise NetlabError(
                f"attributes must have a 0 or 1 for each of the actors 0 to {self.n - 1}, got "
                f"{len(values)} values."
            )
        network = as_network(nx.empty_graph(self.n), "JointModel")
        return FormulaData(network, {}).get_binary(values).astype(np.uint8)


def count_block_dyads(n: Any, m: np.ndarray) -> np.ndarray:
    """Return the number of dyads in each block (columns), for each attribute count in `m`."""
    return np.column_stack([(n - m) * (n - m - 1) / 2, m * (n - m), m * (m - 1) / 2])


def compute_conditional_moments(
    n: int, coefficients: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each m from 0 to n: return the log weight, mean statistics and block tie variances.

    Given m the ties are independent, so summing over a dyad gives the factor 1 + e^(log odds).
    """
    m = np.arange(n + 1)
    log_odds = BLOCK_STATISTICS @ coefficients
    dyad_counts = count_block_dyads(n, m)
    attribute_statistics = np.zeros((n + 1, len(STATISTICS)))
    attribute_statistics[:, STATISTICS.index("attributed")] = m
    attribute_statistics[:, STATISTICS.index("pairs")] = dyad_counts[:, BLOCK_NAMES.index("both")]
    log_binomial = gammaln(n + 1) - gammaln(m + 1) - gammaln(n - m + 1)
    log_weights = (
        log_binomial + attribute_statistics @ coefficients + dyad_counts @ np.logaddexp(0, log_odds)
    )
    expected_ties = dyad_counts * expit(log_odds)
    means = attribute_statistics + expected_ties @ BLOCK_STATISTICS
    return log_weights, means, expected_ties * expit(-log_odds)
