"""Regression tables that compare fitted models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError, format_list
from netlab.results.display import NOT_CONVERGED
from netlab.results.fit import Fit
from netlab.validation import validate_integer, validate_type

SIGNIFICANCE_LEVELS = (0.05, 0.01, 0.001)
LEGEND = "* p < 0.05, ** p < 0.01, *** p < 0.001"


@public
def compare_fits(
    *fits: Any,
    labels: Mapping[str, str] | None = None,
    digits: int | None = None,
    stars: bool = False,
) -> pd.DataFrame:
    """Make a regression table of several fits: each estimate with its standard error in brackets.

    N counts the observed pairs, or the actors in a model of behaviour. Maximum likelihood fits of
    the same data also show their likelihood, AIC and BIC. Compare only columns on the same scale.
    `nl.save` puts the table in a Word or LaTeX file. A fit that has not converged is labelled so,
    and has no stars, likelihood, AIC or BIC.

    Parameters
    ----------
    fits
        The fits: one by one, in a list, or in a dict by name.
    labels
        Display labels by term name, such as {"nodematch.sex": "Same sex"}.
    digits
        The number of decimals. By default each row has at least two, and enough to show two digits
        of its smallest standard error.
    stars
        Whether to mark p-values under 0.05, 0.01 and 0.001. A Bayesian fit has none.

    Returns
    -------
    DataFrame
        A column of text for each model.

    Examples
    --------
    >>> toy = nl.datasets.toy_selection()
    >>> nl.compare_fits({"plain": nl.dyad_logit(toy, "edges")}, labels={"edges": "Intercept"})
                           plain
    Intercept       -0.41 (0.49)
    N                         30
    log-likelihood        -20.19
    AIC                    42.38
    BIC                    43.78
    scale               log odds

    References
    ----------
    See lesson 13.
    """
    fits_by_name = normalize_fits(fits[0] if len(fits) == 1 else fits)
    digits = None if digits is None else validate_integer("digits", digits, 0, 16)
    validate_type("stars", stars, bool | np.bool_, "True or False")
    rows = [
        (
            "warning",
            {name: NOT_CONVERGED for name in fits_by_name if not fits_by_name[name].converged},
        )
    ]
    for label, estimates in _group_estimates_by_term(fits_by_name, labels).items():
        decimals = max(map(_choose_decimal_count, estimates.values())) if digits is None else digits
        cells = {
            name: _format_estimate(row, decimals, stars and fits_by_name[name].converged)
            for name, row in estimates.items()
        }
        rows.append((label, cells))
    rows += _make_summary_rows(fits_by_name).items()
    rows = [(label, cells) for label, cells in rows if cells]
    if stars and any(
        fit.converged and "p_value" in fit.coefficients for fit in fits_by_name.values()
    ):
        rows.append((LEGEND, {}))
    text = [[cells.get(name, "") for name in fits_by_name] for _, cells in rows]
    return pd.DataFrame(text, [label for label, _ in rows], list(fits_by_name), dtype=object)


def _group_estimates_by_term(
    fits_by_name: dict[Any, Fit], labels: Any
) -> dict[str, dict[Any, pd.Series]]:
    """Map each row label to the estimates of the fits that have the term. Variances come last."""
    validate_type("labels", labels, Mapping | None, "a dict such as {'edges': 'Intercept'}")
    labels = labels or {}
    entries = [
        (template.format(term), name, row)
        for table_name, template in [("coefficients", "{}"), ("variances", "({})")]
        for name, fit in fits_by_name.items()
        for term, row in getattr(fit, table_name).iterrows()
    ]
    terms = dict.fromkeys(term for term, _, _ in entries)
    if unknown_terms := [term for term in labels if term not in terms]:
        raise NetlabError(
            f"The keys of `labels` must be terms of a model, got {format_list(unknown_terms)}. The "
            f"terms are {format_list(terms, 30)}."
        )
    rows: dict[str, dict[Any, pd.Series]] = {}
    for term, name, row in entries:
        label = str(labels.get(term, term))
        if name in rows.setdefault(label, {}):
            raise NetlabError(
                f"`labels` gives two terms of {name!r} the label {label!r}. Use distinct labels."
            )
        rows[label][name] = row
    return rows


def _choose_decimal_count(row: pd.Series) -> int:
    error = row["std_error"] if row["std_error"] > 0 else 1
    return int(np.clip(1 - np.floor(np.log10(error)), 2, 16))


def _format_estimate(row: pd.Series, decimals: int, stars: bool) -> str:
    asterisks = (
        "*" * sum(row.get("p_value", 1) < level for level in SIGNIFICANCE_LEVELS) if stars else ""
    )
    error = f" ({row['std_error']:.{decimals}f})" if pd.notna(row["std_error"]) else ""
    return f"{row['estimate']:z.{decimals}f}{asterisks}{error}"


def _make_summary_rows(fits_by_name: dict[Any, Fit]) -> dict[str, dict[Any, str]]:
    rows = {
        "N": {name: str(fit.observations) for name, fit in fits_by_name.items() if fit.observations}
    }
    scored_fits = {
        name: fit for name, fit in fits_by_name.items() if fit.likelihood_info and fit.converged
    }
    # Likelihoods of different data, or of different pairs through `within`, cannot be compared.
    infos = [fit.likelihood_info for fit in scored_fits.values() if fit.likelihood_info]
    observation_counts = {info.observation_count for info in infos} - {None}
    if len({info.fingerprint for info in infos}) == 1 and len(observation_counts) <= 1:
        for label, attribute in [("log-likelihood", "loglik"), ("AIC", "aic"), ("BIC", "bic")]:
            values = {name: getattr(fit, attribute) for name, fit in scored_fits.items()}
            rows[label] = {name: f"{x:.2f}" for name, x in values.items() if np.isfinite(x)}
    return rows | {"scale": {name: fit.scale for name, fit in fits_by_name.items()}}


def normalize_fits(fits: Any) -> dict[Any, Fit]:
    """Convert one fit, a sequence of fits or a mapping to a dict of fits by name."""
    fit_list = fits if isinstance(fits, Sequence) else [fits]
    fits_by_name = (
        dict(fits)
        if isinstance(fits, Mapping)
        else {f"model {n + 1}": fit for n, fit in enumerate(fit_list)}
    )
    if not fits_by_name or not all(isinstance(fit, Fit) for fit in fits_by_name.values()):
        received = ", ".join(type(fit).__name__ for fit in fits_by_name.values()) or "none"
        raise NetlabError(
            f"`fits` must be one or more fitted models, got {received}. For example, pass "
            "{'baseline': first_fit, 'full': second_fit}."
        )
    return fits_by_name
