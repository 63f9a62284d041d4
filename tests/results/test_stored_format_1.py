"""Pickles of format 1, compared with the values that release 0.1.0 computed from them."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from stored_results import iterate_objects

import netlab as nl
from netlab.pickle_compat import FORMAT_2_CLASSES

FIXTURE_DIRECTORY = Path(__file__).parent / "stored"
EXPECTED = json.loads((FIXTURE_DIRECTORY / "first.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def format_1_results(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "first.pickle"
    path.write_bytes(gzip.decompress((FIXTURE_DIRECTORY / "first.pickle.gz").read_bytes()))
    return nl.load(path)


def compute_statistics(G):
    behaviour = sum(data.get("odd", data.get("attr2", 0)) for data in G.nodes.values())
    return [G.size(), G.size("weight"), behaviour]


def assert_no_sampler_state(result):
    """A sampler's classes have no migration, so a pickle must hold only the stored classes."""
    stored_classes = {entry.current_class for entry in FORMAT_2_CLASSES.values()}
    assert set(map(type, iterate_objects(result))) <= stored_classes


def assert_same_model(result, expected, exact):
    """The current Metropolis sampler uses other proposals, so allow for Monte Carlo error."""
    assert result.loglik == approx(expected["loglik"], abs=1e-6 if exact else 0.1)
    simulated = np.array([compute_statistics(G) for G in result.simulate(30, seed=3)])
    assert (abs(simulated.mean(axis=0) - expected["simulate"]) <= 3 * simulated.std(axis=0)).all()


@pytest.mark.parametrize("name", EXPECTED)
def test_format_1_result_keeps_its_behaviour_when_loaded_and_pickled_again(
    format_1_results, name, tmp_path
):
    (path := tmp_path / "again.pickle").write_bytes(pickle.dumps(format_1_results[name]))
    for result in (format_1_results[name], nl.load(path), pickle.loads(path.read_bytes())):
        expected = EXPECTED[name]
        # A fit has since gained columns and a line, so each old line is the start of a new one.
        lines = iter(repr(result).splitlines())
        for old in expected["printed"].splitlines():
            assert any(line.startswith(old) for line in lines), old
        if isinstance(result, nl.Fit):
            assert result.predict().to_numpy().ravel()[:40] == approx(expected["predict"], abs=1e-7)
            if name.startswith(("ergm", "alaam")):
                assert_same_model(result, expected, exact="exact" in name)
            else:
                assert result.loglik == approx(expected["loglik"])
                assert compute_statistics(result.simulate(seed=3)) == approx(
                    expected["simulate"], abs=1e-5
                )
            assert "data" not in result.details
    assert_no_sampler_state(nl.load(path))


def test_format_1_results_work_with_current_functions(format_1_results):
    new = nl.dyad_logit(nl.datasets.sampson(), "edges")
    assert (
        nl.compare_fits(format_1_results["dyad_logit"], format_1_results["p1"], new)
        .loc["AIC"]
        .all()
    )
    assert len(nl.goodness_of_fit(format_1_results["ergm"], simulations=5, seed=1))
    assert format_1_results["p2"].actors is format_1_results["p2"].details["actors"]
    assert format_1_results["factions"].history.shape[1] == 10
    assert (
        format_1_results["cluster"].cut(2).sizes
        == nl.cluster(nl.geodesics(nl.datasets.karate())).cut(2).sizes
    )


def test_used_fit_pickles_no_sampler_state():
    fit = nl.ergm(nl.datasets.florentine(), "edges + triangle", seed=1)
    fit.predict(), fit.simulate(seed=1), fit.loglik
    assert_no_sampler_state(fit)


def test_fit_does_not_print_outcome_hash():
    fit = nl.ergm(nl.datasets.florentine(), "edges", seed=1)
    assert str(fit.likelihood_info.fingerprint) not in f"{fit} {fit.details} {fit.likelihood_info}"


@pytest.mark.parametrize(
    "content", [None, b"", b"from,to\na,b\n", pickle.dumps(list(range(99)))[:-9]]
)
def test_invalid_pickle_raises(content, tmp_path):
    if content is not None:
        (tmp_path / "result").write_bytes(content)
    with pytest.raises(nl.NetlabError, match="Cannot open|not a complete pickle"):
        nl.load(tmp_path / "result")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_load_expands_home_directory_in_every_protocol(protocol, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    groups = nl.components(nl.datasets.florentine())
    for stored in (groups, [groups], {"result": groups}):
        (tmp_path / "groups.pickle").write_bytes(pickle.dumps(stored, protocol))
        assert nl.load("~/groups.pickle") == stored


def test_csv_file_is_rejected_before_unpickling(tmp_path):
    (path := tmp_path / "ties.csv").write_text("Nr,from,to\n1,Ana,Ben\n")
    with pytest.raises(nl.NetlabError, match="invalid first byte.*nl.read"):
        nl.load(path)
