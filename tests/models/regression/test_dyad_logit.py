"""`dyad_logit`, compared with the lecture and with statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

import netlab as nl

TOY = nl.datasets.toy_selection()
SAMPSON = nl.datasets.sampson()


def get_column(fit, name="estimate"):
    return fit.coefficients[name].tolist()


def test_logit_matches_lecture_example():
    fit = nl.dyad_logit(TOY, "edges + absdiff('attr1')", standard_errors="independent")
    assert get_column(fit) + get_column(fit, "std_error") == approx(
        [4.1390, -1.9867, 1.6553, 0.7365], abs=1e-4
    )
    assert fit.loglik == approx(-10.4708, abs=1e-4)


@pytest.mark.parametrize("directed", [True, False])
def test_logit_matches_statsmodels_with_missing_dyads(directed):
    matrix = nl.to_matrix(SAMPSON if directed else nl.symmetrize(SAMPSON)).astype(float)
    matrix.iloc[0, 3:9] = matrix.iloc[3:9, 0] = np.nan
    x = {actor: len(actor) for actor in SAMPSON}
    fit = nl.dyad_logit(
        matrix,
        "edges + absdiff('x') * nodecov('x')",
        covariates={"x": x},
        standard_errors="independent",
    )
    dyads = nl.dyads(matrix).dropna()
    sender_x = dyads["sender"].map(x)
    receiver_x = dyads["receiver"].map(x)
    X = np.column_stack(
        [
            sender_x * 0 + 1,
            abs(sender_x - receiver_x),
            sender_x + receiver_x,
            abs(sender_x - receiver_x) * (sender_x + receiver_x),
        ]
    )
    expected = sm.Logit(dyads["tie"].to_numpy(), X).fit(disp=0)
    assert get_column(fit) + get_column(fit, "p_value") == approx(
        [*expected.params, *expected.pvalues], rel=1e-5
    )
