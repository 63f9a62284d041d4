"""`Fit`: the result type of every statistical model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import networkx as nx
import numpy as np
import pandas as pd

from netlab.network.core import Network
from netlab.randomness import Seed, make_rng
from netlab.results.display import MAX_DISPLAY_ROWS, NOT_CONVERGED, Details, Printable, Report
from netlab.validation import validate_integer

ESTIMATE_COLUMNS = ["estimate", "std_error", "lower", "upper"]
MAX_SIMULATIONS = 100_000


class FittedModel(Protocol):
    """The interface that `Fit` requires of a model."""

    def loglik(self) -> float: ...

    def predict(self) -> pd.DataFrame | pd.Series: ...

    def simulate(self, rng: np.random.Generator, draw_count: int) -> list[nx.Graph]: ...


def simulate_from_model(model: FittedModel, size: int | None, seed: Seed) -> Any:
    """Simulate one network, or a list of `size` networks."""
    draw_count = 1 if size is None else validate_integer("size", size, maximum=MAX_SIMULATIONS)
    graphs = model.simulate(make_rng(seed), draw_count)
    return graphs[0] if size is None else graphs


def count_observed_dyads(network: Network) -> int:
    """Count the possible ties that are observed: ordered pairs if directed, else unordered pairs."""
    ordered_count = network.ordered_dyad_count - network.missing_mask.nnz
    return int(ordered_count) // (1 if network.directed else 2)


@dataclass(frozen=True)
class LikelihoodInfo:
    """The parameter count, outcome hash and observation count needed to compare likelihoods."""

    parameter_count: int
    fingerprint: int = field(repr=False)
    observation_count: int | None = None

    @classmethod
    def from_outcomes(cls, parameter_count: int, *outcomes: Network | pd.Series) -> LikelihoodInfo:
        """Hash `outcomes`, which are networks or values by actor, independently of actor order."""
        fingerprint = 0
        for outcome in outcomes:
            if isinstance(outcome, Network):
                actor_hashes = pd.util.hash_array(
                    np.array(list(map(repr, outcome.actors)), dtype=object)
                )
                entries = (outcome.ties - np.inf * outcome.missing_mask).tocoo()
                columns = {
                    "from": actor_hashes[entries.row],
                    "to": actor_hashes[entries.col],
                    "value": entries.data,
                }
                fingerprint += int(actor_hashes.sum()) + outcome.directed
            else:
                columns = {
                    "actor": list(map(repr, outcome.index)),
                    "value": outcome.to_numpy(float),
                }
            fingerprint += int(
                pd.util.hash_pandas_object(pd.DataFrame(columns), index=False).to_numpy().sum()
            )
        dyad_counts = [
            count_observed_dyads(outcome) for outcome in outcomes if isinstance(outcome, Network)
        ]
        return cls(parameter_count, fingerprint, sum(dyad_counts or map(len, outcomes)))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Printable):
    """Estimates with their uncertainty, and the model that can predict and simulate from them.

    `coefficients` and `variances` have the columns `estimate`, `std_error`, `lower` and `upper`
    (a 95% interval). `scale` says what the coefficients measure. `draws` holds a sampler's draws,
    by chain. If `converged` is False, the printed table starts with a warning.
    Models that have them give the `actors`' effects, and latent `positions` or `factors`, which
    `details` lists too. `aic` and `bic` are NaN unless the fit is by maximum likelihood.

    A pickle of a fit holds the actors' names, their ties, and only those attributes that the model
    uses. To colour a figure of a loaded fit by another attribute, pass its values by actor.
    """

    title: str
    scale: str
    coefficients: pd.DataFrame
    model: FittedModel
    variances: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ESTIMATE_COLUMNS))
    converged: bool = True
    draws: pd.DataFrame | None = None
    notes: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    likelihood_info: LikelihoodInfo | None = None  # Only a maximum likelihood fit has it.
    actors: pd.DataFrame | None = None
    positions: pd.DataFrame | None = None
    factors: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        tables = {name: getattr(self, name) for name in ("actors", "positions", "factors")}
        available_tables = {name: table for name, table in tables.items() if table is not None}
        object.__setattr__(self, "details", Details({**self.details, **available_tables}))

    @cached_property
    def loglik(self) -> float:
        """The log-likelihood, computed on first access."""
        return self.model.loglik()

    @property
    def aic(self) -> float:
        """Akaike's criterion: −2 loglik, plus 2 for each parameter. Lower is better."""
        return self._compute_information_criterion(2)

    @property
    def bic(self) -> float:
        """The Bayesian criterion: −2 loglik, plus log(observations) for each parameter."""
        return self._compute_information_criterion(math.log(self.observations or math.nan))

    def _compute_information_criterion(self, penalty: float) -> float:
        return (
            penalty * self.likelihood_info.parameter_count - 2 * self.loglik
            if self.likelihood_info
            else math.nan
        )

    @property
    def observations(self) -> int | None:
        """The sample size: observed dyads in a model of ties, actors in a model of behaviour."""
        if self.likelihood_info and self.likelihood_info.observation_count:
            return self.likelihood_info.observation_count
        network = self._network
        if "observations" in self.details or network is None:
            return self.details.get("observations")
        is_tie_model = hasattr(self.model, "compute_expected_ties")
        return count_observed_dyads(network) if is_tie_model else len(network)

    @property
    def directed(self) -> bool | None:
        """Whether the network is directed, or None if the model holds no network."""
        return None if self._network is None else self._network.directed

    @property
    def _network(self) -> Network | None:
        return getattr(self.model, "network", None)

    def predict(self) -> pd.DataFrame | pd.Series:
        """The expected value of each outcome."""
        return self.model.predict()

    def simulate(self, size: int | None = None, *, seed: Seed = None) -> Any:
        """A network drawn from the fitted model, or a list of `size` of them."""
        return simulate_from_model(self.model, size, seed)

    def to_frame(self) -> pd.DataFrame:
        """The coefficients, and then the variances with their names in brackets.

        If the fit has not converged, a `warning` column says so.
        """
        parts = [self.coefficients, self.variances.rename(index="({})".format)]
        table = pd.concat([part for part in parts if len(part)] or parts[:1])
        return table if self.converged else table.assign(warning=NOT_CONVERGED)

    def build_report(self) -> Report:
        table = self.to_frame().filter([*ESTIMATE_COLUMNS, "z", "p_value"])
        if len(table) > MAX_DISPLAY_ROWS and "z" in table:
            # Rows without a test, such as a SAOM's rates, must not displace the effects.
            table = table.iloc[table["z"].isna().to_numpy().argsort(kind="stable")]
        if "bias" in self.coefficients:
            table.insert(1, "corrected", table["estimate"] - self.coefficients["bias"])
        notes = [f"Scale: {self.scale}. lower and upper bound a 95% interval."]
        notes += ["Rows in brackets describe the random parts."] if len(self.variances) else []
        if self.likelihood_info and self.converged:
            scores = {"Log-likelihood": self.loglik, "AIC": self.aic, "BIC": self.bic}
            formatted_scores = [
                f"{name} {value:.2f}" for name, value in scores.items() if math.isfinite(value)
            ]
            notes += [f"{', '.join(formatted_scores)}."] if formatted_scores else []
        direction = {True: " (directed)", False: " (undirected)", None: ""}[self.directed]
        warnings = [] if self.converged else [f"{NOT_CONVERGED}: do not report these numbers."]
        return Report(self.title + direction, table, [*notes, *self.notes], warnings)
