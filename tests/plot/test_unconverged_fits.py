"""Every figure and table of a fit that has not converged carries a warning."""

import dataclasses

import pytest
from matplotlib.text import Text

import netlab as nl

WARNING = "NOT CONVERGED"
SAMPSON = nl.datasets.sampson()
PLOTS = {
    "coefficients": nl.plot.coefficients,
    "coefficients with title": lambda fit: nl.plot.coefficients(fit, title="Liking"),
    "actor_effects": nl.plot.actor_effects,
    "latent_positions": nl.plot.latent_positions,
    "traces": nl.plot.traces,
    "diagnostics": nl.plot.diagnostics,
    "goodness_of_fit": lambda fit: nl.plot.goodness_of_fit(
        nl.goodness_of_fit(fit, ["moments", "geodesic"], simulations=5, seed=1)
    ),
}


@pytest.fixture(scope="module")
def unconverged_fit():
    fit = nl.ame(SAMPSON, "edges", rank=1, max_steps=200, seed=1)
    assert not fit.converged
    return fit


@pytest.fixture(scope="module")
def logit_fit():
    return nl.dyad_logit(SAMPSON, "edges")


def has_warning(ax):
    return any(WARNING in text.get_text() for text in ax.figure.findobj(Text))


@pytest.mark.parametrize("plot_name", PLOTS)
@pytest.mark.parametrize("converged", [False, True])
def test_figure_has_warning_only_if_unconverged(unconverged_fit, plot_name, converged):
    fit = dataclasses.replace(unconverged_fit, converged=converged)
    assert has_warning(PLOTS[plot_name](fit)) != converged


def test_coefficient_plot_marks_only_unconverged_fit(unconverged_fit, logit_fit):
    ax = nl.plot.coefficients({"logit": logit_fit, "AME": unconverged_fit})
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["logit", f"AME\n{WARNING}"]
    assert [line.get_markerfacecolor() == "white" for line in ax.lines[1:]] == [False, True]


def test_preferences_plot_of_unconverged_fit_has_warning():
    waves = [nl.datasets.sampson("like", wave) for wave in (1, 2)]
    fit = nl.saom(waves, "density + simX('cloisterville')", seed=1)
    assert has_warning(nl.plot.preferences(dataclasses.replace(fit, converged=False)))


def test_compare_fits_omits_stars_and_criteria_of_unconverged_fit(logit_fit):
    fits = {"converged": logit_fit, "unconverged": dataclasses.replace(logit_fit, converged=False)}
    table = nl.compare_fits(fits, stars=True)
    assert table.loc["warning"].tolist() == ["", WARNING]
    assert table.loc["edges"].str.count(r"\*").tolist() == [3, 0]
    assert table.loc["AIC"].tolist() == [f"{logit_fit.aic:.2f}", ""]


@pytest.mark.parametrize(
    "make_table",
    [lambda fit: fit, nl.compare_fits, lambda fit: nl.goodness_of_fit(fit, simulations=5, seed=1)],
    ids=["fit", "compare_fits", "goodness_of_fit"],
)
@pytest.mark.parametrize("suffix", [".csv", ".tex"])
def test_saved_table_of_unconverged_fit_has_warning(unconverged_fit, make_table, suffix, tmp_path):
    path = tmp_path / f"table{suffix}"
    nl.save(make_table(unconverged_fit), path)
    assert WARNING in path.read_text("utf-8")


def test_to_frame_of_unconverged_fit_has_warning_column(unconverged_fit):
    assert set(unconverged_fit.to_frame()["warning"]) == {"NOT CONVERGED"}
