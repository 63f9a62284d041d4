"""Maximum likelihood estimation of the latent space model."""

import networkx as nx
import pytest
from pytest import approx

import netlab as nl

SAMPSON = nl.datasets.sampson()


def get_column(fit, name="estimate"):
    return fit.coefficients[name].tolist()


def test_latent_space_mle_finds_global_maximum():
    for seed in range(3):
        fit = nl.latent_space(SAMPSON, method="mle", seed=seed)
        assert (fit.loglik, get_column(fit)[0]) == approx((-66.02, 5.51), abs=0.01)


def test_latent_space_mle_rejects_disconnected_network():
    with pytest.raises(nl.NetlabError, match="'Pucci'"):
        nl.latent_space(nl.datasets.florentine(), method="mle")


def test_latent_space_mle_rejects_perfect_separation():
    with pytest.raises(nl.NetlabError, match="no finite"):
        nl.latent_space(nx.cycle_graph(8), method="mle", seed=1)
