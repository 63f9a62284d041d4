"""Compare latent-variable models with ergmx and R's amen, dyads and lme4, with default settings."""

import networkx as nx
import numpy as np
import pandas as pd

import netlab as nl
from benchmarks.rscript import evaluate_in_r
from benchmarks.tables import HELD_OUT, Comparison, format_max_difference
from benchmarks.timing import time_after_warmup, time_call
from netlab.mcmc.diagnostics import compute_rhat_and_ess

TARGET_ESS = 400


def compute_min_ess(draws):
    """Return the minimum effective sample size of one chain of shape (draws, parameters)."""
    return compute_rhat_and_ess(draws[None])[1].min()


def compare_samplers(task, peer, peer_seconds_per_draw, peer_means, fit_model):
    """Compare the time to a minimum effective sample size of TARGET_ESS, and the posterior means.

    `peer_seconds_per_draw` is per effective draw. netlab's time is pooled over five seeds.
    """
    fit_model(0)  # JIT warm-up.
    fits, seconds = time_call(lambda: [fit_model(seed) for seed in range(1, 6)])
    tables = [pd.concat([fit.coefficients, fit.variances]) for fit in fits]
    seconds_per_draw = seconds / sum(table["ess"].min() for table in tables)
    mean_table = (sum(tables) / len(tables)).iloc[: len(peer_means)]
    max_difference = (abs(mean_table["estimate"] - peer_means) / mean_table["std_error"]).max()
    return Comparison(
        f"{task}: {TARGET_ESS} effective draws",
        peer,
        TARGET_ESS * peer_seconds_per_draw,
        TARGET_ESS * seconds_per_draw,
        f"means within {max_difference:.2f} SD",
    )


def compare_latent_space_fits():
    import ergmx

    for name, G in {
        "Sampson": nl.datasets.sampson(),
        "Kapferer": nl.datasets.kapferer(),
        f"karate{HELD_OUT}": nx.Graph(nl.datasets.karate().edges),
        f"Coleman{HELD_OUT}": nl.datasets.coleman(),
    }.items():
        fits, seconds = time_call(
            lambda: [
                ergmx.ergmm(G, "euclidean(d=2)", seed=seed, tofit=("mcmc",)) for seed in range(5)
            ]
        )
        draws = np.array([np.hstack([fit.sample["beta"], fit.sample["Z.var"]]) for fit in fits])
        ess = sum(map(compute_min_ess, draws))
        yield compare_samplers(
            f"Latent space; {name}",
            "ergmx",
            seconds / ess,
            [draws[..., 0].mean()],
            lambda seed: nl.latent_space(G, seed=seed),
        )


def compare_ame_fits():
    coleman = [nl.datasets.coleman(wave) for wave in ("spring", "fall")]
    sampson = [nl.datasets.sampson(), nl.datasets.sampson(wave=2)]
    for name, (later_wave, earlier_wave), rank in [
        ("Coleman", coleman, 0),
        ("Coleman", coleman, 2),
        (f"Sampson{HELD_OUT}", sampson, 1),
    ]:
        output_options = "plot=FALSE, print=FALSE, gof=FALSE"
        call = f'amen::ame(M[[1]], M[[2]], family="bin", R={rank}, {output_options})'
        draws, seconds = evaluate_in_r(
            f"with({call}, t(cbind(BETA, VC[, 1:4])))",
            *map(nl.to_matrix, (later_wave, earlier_wave)),
            package="amen",
        )
        draws = draws.reshape(-1, 6)
        yield compare_samplers(
            f"AME probit, rank {rank}; {name}",
            "amen",
            seconds / compute_min_ess(draws),
            draws[:, :2].mean(axis=0),
            lambda seed: nl.ame(
                later_wave,
                "edges + edgecov('x')",
                rank=rank,
                covariates={"x": earlier_wave},
                seed=seed,
            ),
        )


def compare_p2_fits():
    for name, G in {
        "Sampson": nl.datasets.sampson(),
        f"Knoke{HELD_OUT}": nl.datasets.knoke(),
    }.items():
        # dyads::p2 returns no draws. Column 1 has the means, column 10 the effective sample sizes.
        table, seconds = evaluate_in_r(
            "dyads::p2(M[[1]])[, c(1, 10)]", nl.to_matrix(G), package="dyads"
        )
        means, ess = table.reshape(2, -1)
        yield compare_samplers(
            f"p2; {name}",
            "dyads",
            seconds / ess.min(),
            means[-2:],
            lambda seed: nl.p2(G, seed=seed),
        )


def compare_poisson_fits():
    for name, actor_count, intercept in [
        ("100 actors", 100, -1),
        (f"180 actors, common acts{HELD_OUT}", 180, 1),
    ]:
        rng = np.random.default_rng(1)
        covariate = 1.0 * (rng.random((actor_count, actor_count)) < 0.1)
        actor_effects = np.add.outer(*rng.normal(0, 0.5, (2, actor_count)))
        counts = rng.poisson(np.exp(covariate + intercept + actor_effects))
        dyads = "data.frame(y=c(M[[1]]), x=c(M[[2]]), i=c(row(M[[1]])), j=c(col(M[[1]])))"
        call = f"lme4::fixef(lme4::glmer(y ~ x + (1|i) + (1|j), subset({dyads}, i != j), poisson))"
        expected, peer_seconds = evaluate_in_r(call, counts, covariate, package="lme4")
        fit, seconds = time_after_warmup(
            lambda: nl.cross_nested_poisson(
                counts, "edges + edgecov('x')", covariates={"x": covariate}
            )
        )
        agreement = format_max_difference(fit.coefficients["estimate"], expected)
        yield Comparison(f"Crossed Poisson; {name}", "lme4", peer_seconds, seconds, agreement)
