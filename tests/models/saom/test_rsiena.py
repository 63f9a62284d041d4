"""Every effect compared with stored RSiena output. rsiena_numbers.json records its origin."""

import gzip
import json
import runpy
from pathlib import Path

import pytest

import netlab as nl
from netlab.models.formula.parser import parse_formula
from netlab.models.saom.effects import BEHAVIOUR_EFFECTS, NETWORK_EFFECTS

CASES = runpy.run_path(str(Path(__file__).with_name("rsiena_cases.py")))["CASES"]
RSIENA = json.loads(Path(__file__).with_name("rsiena_numbers.json").read_text())
FITTED_CASES = [name for name in CASES if "estimate" in RSIENA[name]]


def test_rsiena_cases_cover_every_effect():
    formulas = [
        case.get(key, "density") for case in CASES.values() for key in ("formula", "influence")
    ]
    used = {call.name for formula in formulas for calls in parse_formula(formula) for call in calls}
    assert used == {*NETWORK_EFFECTS, *BEHAVIOUR_EFFECTS}


@pytest.mark.parametrize("name", [name for name in CASES if name not in FITTED_CASES])
def test_targets_match_rsiena(name):
    actual = nl.saom(**CASES[name], seed=1).details["targets"].tolist()
    assert actual == pytest.approx(RSIENA[name]["target"], abs=1e-7)


@pytest.mark.parametrize("name", FITTED_CASES)
def test_targets_and_estimates_match_rsiena(name):
    fit = nl.saom(**CASES[name], seed=1)
    expected = RSIENA[name]
    assert fit.converged
    assert fit.details["overall_ratio"] < 0.2 and fit.details["t_ratios"].abs().max() < 0.1
    assert fit.details["targets"].tolist() == pytest.approx(expected["target"], abs=1e-7)
    standardized_differences = (fit.coefficients["estimate"] - expected["estimate"]) / expected[
        "std_error"
    ]
    assert standardized_differences.abs().max() < 1 / 3
    # Both programs' standard errors have Monte Carlo error, which is largest for weak effects.
    ratios = fit.coefficients["std_error"] / expected["std_error"]
    assert 0.8 < ratios.median() < 1.25 and ratios.between(0.5, 2).all()


def test_out_pop_sqrt_defaults_to_rsiena_parameter_1():
    case = CASES["pair covariates"]
    formula = case["formula"].replace("outPopSqrt(1)", "outPopSqrt")
    fit = nl.saom(**case | {"formula": formula}, seed=1)
    index = fit.coefficients.index.get_loc("outPopSqrt")
    expected = {
        column: RSIENA["pair covariates"][column][index]
        for column in ("target", "estimate", "std_error")
    }
    assert fit.details["targets"].iloc[index] == pytest.approx(expected["target"])
    assert fit.coefficients["estimate"].iloc[index] == pytest.approx(
        expected["estimate"], abs=expected["std_error"] / 3
    )


def test_fit_stored_with_out_pop_sqrt_parameter_0_simulates_the_same_ties(tmp_path):
    directory = Path(__file__).with_name("stored")
    path = tmp_path / "fit.pickle"
    path.write_bytes(gzip.decompress((directory / "out_pop_sqrt.pickle.gz").read_bytes()))
    expected = json.loads((directory / "out_pop_sqrt.json").read_text())["ties"]
    assert sorted(map(list, nl.load(path).simulate(seed=1).edges)) == expected
