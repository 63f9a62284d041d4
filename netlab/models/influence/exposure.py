"""Network exposure: the mean or sum of an attribute over each actor's alters."""

from numbers import Real

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.models.formula.covariates import Attribute, FormulaData
from netlab.network.core import Network
from netlab.network.validation import GraphLike, as_network
from netlab.network.within import resolve_several_groups
from netlab.validation import validate_choice


@public
def exposure(
    G: GraphLike,
    attribute: Attribute,
    *,
    combine: str = "mean",
    no_alters: float | str = np.nan,
    weight: str | None = "weight",
) -> pd.Series:
    """Compute network exposure: the tie-weighted mean of an attribute over each actor's alters.

    An actor's alters are those whom it names. The mean uses the known ties and attribute values,
    and is NaN if there are none. A sum with an unknown tie or value is NaN.

    Parameters
    ----------
    attribute
        An attribute's name, or values by actor.
    combine
        "mean", or "sum", which is 0 for an actor without alters.
    no_alters
        The mean exposure of an actor without alters: NaN, 0, or "mean" for the attribute's mean
        over all other actors. An imputed value is not an observation, and can bias a regression.

    Returns
    -------
    Series
        Each actor's exposure. `attrs["lacking"]` names those without the attribute, and
        `attrs["no_alters"]` those without alters.

    Examples
    --------
    >>> G = nl.datasets.karate()
    >>> y = nl.to_matrix(G)
    >>> x = pd.Series(range(34), list(G))
    >>> np.allclose(nl.exposure(G, x), y @ x / y.sum(axis=1))
    True

    References
    ----------
    Robins, Pattison and Elliott (2001), Network models for social influence processes,
    Psychometrika 66.
    """
    validate_choice("combine", combine, ["mean", "sum"])
    is_default = isinstance(no_alters, float) and np.isnan(no_alters)
    if not (is_default or (isinstance(no_alters, str | Real) and no_alters in (0, "mean"))):
        raise NetlabError(f"no_alters must be NaN, 0 or 'mean', got {no_alters!r}.")
    if combine == "sum" and no_alters == "mean":
        raise NetlabError(
            "no_alters='mean' needs combine='mean', got combine='sum': a sum over no alters is 0. "
            "Omit no_alters."
        )
    network = as_network(G, "exposure", weight=weight, missing=True, two_mode=True, grouped=True)
    values = FormulaData(network, {}, allow_missing=True).get_numeric(attribute).ravel()
    is_observed = 1.0 * ~np.isnan(values)
    observed_values = np.nan_to_num(values)
    missing_tie_counts = network.missing_mask.sum(axis=1)
    has_no_alters = network.ties.sum(axis=1) + missing_tie_counts == 0
    exposures = network.ties @ observed_values
    if combine == "sum":
        is_incomplete = network.ties @ (1 - is_observed) + missing_tie_counts > 0
        exposures[is_incomplete] = np.nan
    else:
        with np.errstate(invalid="ignore"):
            fill_value = (
                _sum_possible_alters(network, observed_values)
                / _sum_possible_alters(network, is_observed)
                if no_alters == "mean"
                else no_alters
            )
            exposures = np.where(
                has_no_alters, fill_value, exposures / (network.ties @ is_observed)
            )
    result = pd.Series(exposures, network.index, name="exposure")
    result.attrs |= {
        "ties": network.tie_type,
        "lacking": network.get_actor_names(np.flatnonzero(1 - is_observed)),
        "no_alters": network.get_actor_names(np.flatnonzero(has_no_alters)),
    }
    return result


def _sum_possible_alters(network: Network, values: np.ndarray) -> np.ndarray:
    """For each actor, sum `values` over its group's other actors or, in two-mode data, other mode."""
    grouping = resolve_several_groups(network)
    labels = np.zeros(len(network), int) if grouping is None else grouping.labels
    if network.modes is None:
        return np.bincount(labels, values)[labels] - values
    sums = np.bincount(2 * labels + network.modes, values, minlength=2 * (labels.max() + 1))
    return sums[2 * labels + 1 - network.modes]
