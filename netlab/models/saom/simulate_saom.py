"""Simulation of panel data from a SAOM with known parameters."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.models.estimates import Coefficients, align_coefficients
from netlab.models.formula.covariates import Covariates
from netlab.models.saom.effects import Effect
from netlab.models.saom.model import PeriodEnd, SaomSpecification
from netlab.models.saom.panel import Panel
from netlab.models.saom.scale_validation import MAX_SIMULATED_LEVELS
from netlab.models.saom.simulation import MINISTEPS_PER_TASK, simulate_period
from netlab.network.validation import GraphLike
from netlab.network.within import Within
from netlab.numerics.bitset import pack_bits, unpack_bits
from netlab.progress import make_progress_bar
from netlab.randomness import Seed, make_rng
from netlab.validation import validate_float

MAX_RATE = 1_000
MIN_CELLS_PER_WAVE = 10_000  # A wave's fixed cost, which limits the number of tiny waves.
MAX_COEFFICIENT = 1_000
# Utilities are summed in float32. At this magnitude, rounding changes a choice's odds by about 1%.
MAX_COVARIATE_UTILITY = 1e5

type Rates = float | Sequence[float] | Mapping[Any, float | Sequence[float]]


@public
def simulate_saom(
    G: GraphLike,
    formula: str,
    coefficients: Coefficients,
    *,
    rates: Rates = 5,
    behaviour: str | None = None,
    influence: str | None = None,
    behaviour_rates: Rates = 1,
    covariates: Covariates = None,
    within: Within = None,
    seed: Seed = None,
) -> list[nx.Graph]:
    """Simulate later waves from a first wave, with a stochastic actor-oriented model (SAOM).

    The first wave sets the means that centre the effects, and the range of the behaviour.
    To simulate from a fitted model, use `fit.simulate()`.

    Parameters
    ----------
    G
        The first wave, a directed network with the actors' attributes.
    formula
        Network effects joined by +. `help(nl.saom)` lists them.
    coefficients
        One for each network effect and then each behaviour effect: a list, or a mapping by label.
    rates
        An actor's mean number of network ministeps. A list gives a later wave for each rate. With
        `within`, a dict by group name gives each group its own number or list.
    behaviour
        The attribute that co-evolves with the ties. Its values must be integers.
    influence
        The behaviour's effects. The default is "linear + quad + avAlt", without quad for two levels.
    behaviour_rates
        An actor's mean number of behaviour ministeps: one number, one for each period, or a dict
        of those by group name.
    covariates
        Covariates that are not attributes, as in `nl.saom`.
    within
        The groups between which no tie is possible, as in `nl.saom`.

    Returns
    -------
    list of DiGraph
        The waves, beginning with the first, in which unknown ties and levels have been filled in.

    Examples
    --------
    With a coefficient of 0, a ministep toggles each of an actor's 20 ties with probability 1 / 21.
    A tie is present at the end if it is toggled an odd number of times.

    >>> empty = nx.empty_graph(21, nx.DiGraph)
    >>> ends = [nl.simulate_saom(empty, "density", [0], rates=5, seed=s)[1] for s in range(50)]
    >>> density = np.mean([nx.density(end) for end in ends])
    >>> print(abs(density - (1 - np.exp(-2 * 5 / 21)) / 2) < 0.01)
    True

    References
    ----------
    Snijders, van de Bunt and Steglich (2010), Introduction to stochastic actor-based models for
    network dynamics, Social Networks 32.
    """
    rng = make_rng(seed)
    initial_panel = Panel.from_waves([G], behaviour, "simulate_saom", MAX_SIMULATED_LEVELS, within)
    rates_by_group = _align_rates(initial_panel, rates, behaviour_rates)
    period_count = rates_by_group.shape[1]
    cell_count = max(initial_panel.cell_count, MIN_CELLS_PER_WAVE)
    check_limit("simulate_saom", Quantity.CELLS, (period_count + 1) * cell_count)
    panel = _repeat_wave(initial_panel, period_count + 1)
    specification = SaomSpecification.from_formulas(panel, formula, influence, covariates)
    labels = [effect.label for effect in specification.effects]
    coefficient_values = [
        validate_float(label, value, -MAX_COEFFICIENT, MAX_COEFFICIENT)
        for label, value in zip(
            labels, align_coefficients(coefficients, labels).tolist(), strict=True
        )
    ]
    groups = specification.group_specifications
    for group in groups:
        for effect, coefficient in zip(group.effects, coefficient_values, strict=True):
            _validate_utility(effect, coefficient)
    states = [
        (group.start_ties[0], group.levels[group.imputed_levels[0]]) for group in panel.group_panels
    ]
    waves = [specification.make_graph(0, states)]
    for m in make_progress_bar("Simulating", iterable=range(period_count)):
        states = [
            _simulate_next_state(group, m, state, group_rates[m], coefficient_values, rng)
            for group, state, group_rates in zip(groups, states, rates_by_group, strict=True)
        ]
        waves.append(specification.make_graph(0, states))
    return waves


def _repeat_wave(panel: Panel, wave_count: int) -> Panel:
    """Return a panel in which the only wave of `panel` is a placeholder for each later one."""
    groups = {name: _repeat_wave(group, wave_count) for name, group in panel.groups.items()}
    return Panel(panel.waves * wave_count, panel.behaviour_name, groups)


def _simulate_next_state(
    group: SaomSpecification,
    m: int,
    state: PeriodEnd,
    rates: np.ndarray,
    coefficients: Sequence[float],
    rng: np.random.Generator,
) -> PeriodEnd:
    """Simulate period `m` of one network from `state`, at the network's and behaviour's `rates`."""
    period = group.build_period(m, allow_both_directions=True)
    actor_count = len(group.panel.actors)
    ties = pack_bits(state[0])
    levels = period.start_levels
    levels[:actor_count] = state[1] - group.panel.levels[0]
    # Short kernel calls let KeyboardInterrupt through. A Markov process can restart anywhere.
    segment_count = 1 + int(actor_count * rates.sum() / MINISTEPS_PER_TASK)
    parameters = np.array([*(rates / segment_count), *coefficients])
    for _ in range(segment_count):
        run = simulate_period(
            period._replace(start_ties=ties, start_levels=levels), parameters, 1, rng
        )
        ties = run.ties[0]
        levels[:actor_count] = run.levels[0]
    return unpack_bits(ties, actor_count), group.panel.levels[levels[:actor_count]]


def _validate_utility(effect: Effect, coefficient: float) -> None:
    """Raise if a covariate's term is so large that rounding would erase the other effects."""
    magnitude = effect.max_abs_value
    if abs(coefficient) * magnitude > MAX_COVARIATE_UTILITY:
        raise NetlabError(
            f"The coefficient of {effect.label!r} is {coefficient:g}, and its centred covariate "
            f"reaches {magnitude:.3g}. Their product is a log odds, and must be within "
            f"±{MAX_COVARIATE_UTILITY:,.0f}. Replace any missing-value code in the covariate by "
            "None, and standardize the covariate or use a coefficient such as "
            f"{np.sign(coefficient) / magnitude:.0e}."
        )


def _align_rates(panel: Panel, rates: Any, behaviour_rates: Any) -> np.ndarray:
    """Return the network's and the behaviour's rates, of shape (groups, periods, 2)."""
    network_lists = _list_rates_by_group(panel, "rates", rates)
    behaviour_lists = _list_rates_by_group(panel, "behaviour_rates", behaviour_rates)
    period_count = len(network_lists[0])
    aligned_rates = np.zeros((len(network_lists), period_count, 2))
    for group_rates, network_list, behaviour_list in zip(
        aligned_rates, network_lists, behaviour_lists, strict=True
    ):
        if len(network_list) != period_count:
            raise NetlabError(
                "`rates` must have equally many periods for every group, got "
                f"{period_count} and {len(network_list)}."
            )
        if not period_count or len(behaviour_list) not in (1, period_count):
            raise NetlabError(
                "`rates` must have one value for each period, and `behaviour_rates` one value or "
                f"equally many, got {period_count} and {len(behaviour_list)}."
            )
        group_rates[:, 0] = network_list
        group_rates[:, 1] = 0 if panel.behaviour_name is None else behaviour_list
    return aligned_rates


def _list_rates_by_group(panel: Panel, name: str, value: Any) -> list[list[float]]:
    """Return each group's rates. A Series is by group if its index has a group's name."""
    is_by_group = isinstance(value, Mapping) or (
        isinstance(value, pd.Series) and value.index.isin(list(panel.groups)).any()
    )
    if not is_by_group:
        return [_validate_rates(name, value)] * len(panel.group_panels)
    if not panel.groups or any(group not in value for group in panel.groups):
        raise NetlabError(
            f"As a dict, `{name}` must have a key for each group of `within` "
            f"({format_list(panel.groups) or 'there is only one network'}), got "
            f"{format_list(list(value.keys()))}. For common rates, pass a number or a list."
        )
    return [_validate_rates(name, value[group]) for group in panel.groups]


def _validate_rates(name: str, value: Any) -> list[float]:
    rates = value if isinstance(value, Collection) and not isinstance(value, str) else [value]
    return [validate_float(name, rate, 0, MAX_RATE) for rate in rates]
