"""Build a `Fit` from an MCMC sample."""

from typing import Any

import numpy as np
import pandas as pd

from netlab.mcmc.runner import CHAIN_COUNT, PREDICTION_DIFFERENCE_THRESHOLD, Draws, McmcSample
from netlab.models.ergm.mcmle import McmleResult
from netlab.models.estimates import make_effects_table, make_wald_table
from netlab.results.fit import Fit, FittedModel


def make_posterior_fit(
    sample: McmcSample, title: str, scale: str, model: FittedModel, tie_type: str, **fit_fields: Any
) -> Fit:
    """Summarise a sample whose monitored blocks are `coefficients` and `variances`."""
    draws = make_draws_table(sample)
    coefficient_count = len(sample.monitored["coefficients"])
    table = _summarize_draws(draws).assign(r_hat=sample.r_hat, ess=sample.ess)
    notes = [f"Posterior means from {CHAIN_COUNT} chains. {format_diagnostics(sample)}"]
    if sample.max_prediction_difference >= PREDICTION_DIFFERENCE_THRESHOLD:
        notes.append("Try another number of dimensions, or another rank.")
    elif not sample.converged:
        notes.append("Raise max_steps, or simplify the model.")
    details = {**fit_fields.pop("details", {}), "ties": tie_type, "steps": sample.steps}
    return Fit(
        title,
        scale,
        table.iloc[:coefficient_count],
        model,
        table.iloc[coefficient_count:],
        sample.converged,
        draws,
        notes,
        details,
        **fit_fields,
    )


def make_mcmle_fit(result: McmleResult, title: str, model: FittedModel, **fit_fields: Any) -> Fit:
    """Summarise an MCMLE result. The Fit's `draws` are the simulated sufficient statistics."""
    sample = result.sample
    errors = np.sqrt(result.covariance.diagonal())
    mc_errors = np.sqrt(result.mc_covariance.diagonal() / sample.ess.min())
    table = make_wald_table(
        result.coefficients, np.hypot(errors, mc_errors), sample.monitored["statistics"]
    )
    table = table.assign(mc_error=mc_errors, r_hat=sample.r_hat, ess=sample.ess)
    notes = [
        f"Monte Carlo maximum likelihood, from {CHAIN_COUNT} chains. {format_diagnostics(sample)}",
        *fit_fields.pop("notes", []),
    ]
    return Fit(
        title,
        "log odds",
        table,
        model,
        converged=sample.converged,
        draws=make_draws_table(sample),
        notes=notes,
        **fit_fields,
    )


def make_draws_table(sample: McmcSample) -> pd.DataFrame:
    index = pd.MultiIndex.from_product(
        [range(CHAIN_COUNT), range(len(sample))], names=["chain", "draw"]
    )
    labels = [label for labels in sample.monitored.values() for label in labels]
    return pd.DataFrame(
        np.hstack([sample.pool_chains(name) for name in sample.monitored]), index, labels
    )


def format_diagnostics(sample: McmcSample) -> str:
    # Round down: 1.0099 meets the threshold, and must not print as 1.010.
    r_hat = np.floor(1000 * sample.r_hat.max()) / 1000
    message = f"Largest R-hat {r_hat:.3f}, least effective sample {sample.ess.min():,.0f}."
    if sample.max_prediction_difference < PREDICTION_DIFFERENCE_THRESHOLD:
        return message
    return (
        f"{message} The chains place the actors differently, and differ by "
        f"{sample.max_prediction_difference:.2f} on a tie."
    )


def summarize_actor_effects(sample: McmcSample, index: pd.Index) -> pd.DataFrame:
    draws = np.hstack([sample.pool_chains("senders"), sample.pool_chains("receivers")])
    return make_effects_table(draws.mean(axis=0), draws.std(axis=0), index)


def _summarize_draws(draws: pd.DataFrame) -> pd.DataFrame:
    lower, upper = np.quantile(draws, [0.025, 0.975], axis=0)
    return pd.DataFrame(
        {"estimate": draws.mean(), "std_error": draws.std(), "lower": lower, "upper": upper}
    )


def select_random_draw(draws: Draws, rng: np.random.Generator) -> Draws:
    """Return one random draw, as a batch of size 1."""
    draw_index = rng.integers(len(draws["coefficients"]))
    return {name: values[[draw_index]] for name, values in draws.items()}
