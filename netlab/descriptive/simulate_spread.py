"""Diffusion on a network: SI and SIR epidemics, and threshold models."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from netlab.descriptive.simulate_spread_kernel import simulate_adoption_times
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.limits import Quantity, check_limit
from netlab.network.core import Actor, Network
from netlab.network.join import join_by_actor, mark_actor_index, reject_mask
from netlab.network.ordering import order_by_name
from netlab.network.validation import GraphLike, as_network
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.results.display import Printable, Report, format_count
from netlab.validation import validate_float, validate_integer

type ActorValues = float | str | Mapping[Any, float] | pd.Series | None
MAX_DENSE_STEP = 10_000  # After this step, `curve` has rows only for steps with an adoption.
MAX_STEP = 10**15  # Steps are float64, which represents integers exactly only up to 2**53.
THRESHOLD_TOLERANCE = (
    1e-9  # Relative, so that 3 of 10 alters satisfy share=0.3 despite rounding error.
)
MIN_CELLS_PER_RUN = 100  # The per-run overhead, for `check_limit`.


@dataclass(frozen=True, eq=False, repr=False)
class SpreadResult(Printable):
    """The result of `simulate_spread`. `times` has a row for each actor and a column for each run.

    It holds the step at which the actor adopted: 0 for a seed actor, and NaN if it never adopted.
    """

    times: pd.DataFrame
    ties: str

    @cached_property
    def reach(self) -> pd.Series:
        """The number of adopters in each run, including the seed actors."""
        return self.times.count().rename("reach")

    @cached_property
    def risk(self) -> pd.Series:
        """For each actor, the fraction of runs in which it adopted."""
        return self.times.notna().mean(axis=1).rename("risk")

    @cached_property
    def curve(self) -> pd.Series:
        """The cumulative number of adopters at each step, averaged over the runs."""
        counts = pd.Series(self.times.to_numpy().ravel("K"), copy=False).value_counts()
        times = counts.index.to_numpy()
        steps = np.union1d(np.arange(min(times.max(initial=0), MAX_DENSE_STEP) + 1), times)
        adoption_counts = (
            counts.reindex(steps, fill_value=0).to_numpy().cumsum() / self.times.shape[1]
        )
        return pd.Series(
            adoption_counts, pd.Index(steps.astype(np.int64), name="step"), name="adopted"
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of `times`: a row for each actor and a column for each run."""
        return self.times.rename_axis("actor").copy()

    def build_report(self) -> Report:
        runs = pd.DataFrame({"reach": self.reach, "last step": self.times.max()})
        table = runs.agg(["mean", "min", "median", "max"]).T
        actor_count, run_count = self.times.shape
        heading = (
            f"Spread among {format_count(actor_count, 'actor')}: {format_count(run_count, 'run')}"
        )
        return Report(heading, table, ["Tie values are used."] if self.ties == "values" else [])


@public
def simulate_spread(
    G: GraphLike,
    starters: Collection[Actor] | Actor | None = None,
    *,
    chance: float = 1.0,
    duration: int | None = None,
    threshold: ActorValues = None,
    share: ActorValues = None,
    outside: float = 0.0,
    steps: int | None = None,
    runs: int = 1,
    weight: str | None = "weight",
    seed: Seed = None,
) -> SpreadResult:
    """Simulate discrete-time diffusion from `starters`, until no further adoption is possible.

    An actor's exposure is the number of its ties from active adopters, where a tie of value 3
    counts as three. If that meets its `threshold` and `share`, it adopts in the next step with
    probability 1 − (1 − chance)^exposure. Nobody adopts twice. So `chance` and `duration` make an
    epidemic, and `threshold` or `share` a complex contagion.

    Diffusion follows tie direction, and so stays within a component. If actors copy those whom
    they nominate, pass `G.reverse()`.

    Parameters
    ----------
    starters
        Those who have adopted at step 0, by name and not as a mask. By default each run starts from
        one actor at random.
    chance
        The transmission probability per active contact and step.
    duration
        The number of steps for which an adopter is active. By default, unlimited.
    threshold
        The minimum exposure for adoption: one number, an attribute's name, or numbers by actor.
        With 0, the actor adopts unconditionally at step 1.
    share
        The minimum exposure as a fraction of all the ties that the actor receives.
    outside
        The probability per step of adopting regardless of exposure, as from an advertisement.
    steps
        The last step to simulate, at most 10¹⁵.
    runs
        The number of independent runs.

    Returns
    -------
    SpreadResult
        It has the `times` of adoption, each run's `reach`, each actor's `risk` and the mean `curve`.

    Examples
    --------
    >>> G = nl.datasets.karate()
    >>> y, adopted = nl.to_matrix(G).to_numpy(), np.isin(range(34), [0, 1])
    >>> for _ in range(34):
    ...     adopted = adopted | (adopted @ y >= 2)
    >>> np.array_equal(nl.simulate_spread(G, [0, 1], threshold=2).times[0].notna(), adopted)
    True

    References
    ----------
    Granovetter (1978), Threshold models of collective behavior, American Journal of Sociology 83.
    Centola and Macy (2007), Complex contagions and the weakness of long ties, American Journal of
    Sociology 113.
    """
    input_network = as_network(G, "simulate_spread", weight=weight, two_mode=True, grouped=True)
    if not len(input_network):
        raise NetlabError("simulate_spread requires at least one actor in `G`, got 0.")
    order = order_by_name(input_network.actors)
    network = input_network.extract_subnetwork(order)
    actor_count = len(input_network)
    run_count = validate_integer("runs", runs)
    rng = make_rng(seed)
    check_limit("simulate_spread", Quantity.CELLS, run_count * max(actor_count, MIN_CELLS_PER_RUN))
    check_limit("simulate_spread", Quantity.OPERATIONS, run_count * network.ties.nnz)
    kernel_parameters = (
        _compute_exposure_thresholds(network, threshold, share),
        _compute_hazard("chance", chance),
        _compute_hazard("outside", outside),
        np.inf if duration is None else float(validate_integer("duration", duration, 1, MAX_STEP)),
        float(MAX_STEP if steps is None else validate_integer("steps", steps, 0, MAX_STEP)),
    )
    fixed_starter_mask = None if starters is None else _make_starter_mask(network, starters)
    matrix = network.ties
    indptr = matrix.indptr.astype(np.int64)
    indices = matrix.indices.astype(np.int64)
    times = np.empty((run_count, actor_count))
    with make_progress_bar("Spreading", iterable=range(run_count)) as run_indices:
        for run in run_indices:
            starter_mask = (
                np.arange(actor_count) == rng.integers(actor_count)
                if fixed_starter_mask is None
                else fixed_starter_mask
            )
            times[run, order] = simulate_adoption_times(
                indptr, indices, matrix.data, starter_mask, *kernel_parameters, rng
            )
    times[np.isinf(times)] = np.nan
    table = pd.DataFrame(
        times.T, input_network.index, pd.RangeIndex(run_count, name="run"), copy=False
    )
    return SpreadResult(mark_actor_index(table), network.tie_type)


def _compute_hazard(name: str, probability: float) -> float:
    """Convert `probability` to the hazard −log(1 − p), which is additive over independent causes."""
    return (
        np.inf if validate_float(name, probability, 0, 1) == 1 else float(-np.log1p(-probability))
    )


def _make_starter_mask(network: Network, starters: Any) -> np.ndarray:
    is_collection = isinstance(starters, Collection) and not isinstance(starters, str)
    if not is_collection or (isinstance(starters, Hashable) and starters in network.actor_indices):
        starters = [starters]
    if isinstance(starters, Mapping | pd.Series):
        raise NetlabError(
            f"'starters' must list actors, got a {type(starters).__name__}. Pass a list, such as "
            "table['id'].tolist(), or mask[mask].index for a Boolean Series indexed by actor."
        )
    reject_mask("starters", starters, network.actors)
    return np.isin(np.arange(len(network)), [network.get_actor_index(actor) for actor in starters])


def _compute_exposure_thresholds(
    network: Network, threshold: ActorValues, fractional_threshold: ActorValues
) -> np.ndarray:
    """Return each actor's minimum exposure for adoption. 0 means unconditional adoption."""
    min_positive_exposure = np.finfo(float).tiny
    if threshold is None and fractional_threshold is None:
        return np.full(len(network), min_positive_exposure)
    in_strengths = network.ties.sum(axis=0)
    fractional_thresholds = _resolve_actor_values(
        network, "share", fractional_threshold, 1
    ) * np.where(in_strengths > 0, in_strengths, 1)
    return np.maximum(
        _resolve_actor_values(network, "threshold", threshold, np.inf), fractional_thresholds
    ) * (1 - THRESHOLD_TOLERANCE)


def _resolve_actor_values(
    network: Network, name: str, argument: ActorValues, maximum: float
) -> np.ndarray:
    if isinstance(argument, str):
        values = network.get_attribute(argument)
    elif isinstance(argument, Mapping | pd.Series):
        values = join_by_actor(name, argument, network.actors)
    else:
        return np.full(
            len(network), 0 if argument is None else validate_float(name, argument, 0, maximum)
        )
    actor_values = zip(network.actors, values, strict=True)
    return np.array(
        [
            validate_float(f"The {name} of {actor!r}", value, 0, maximum)
            for actor, value in actor_values
        ]
    )
