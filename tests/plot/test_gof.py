import pytest

import netlab as nl


def test_goodness_of_fit_title_prefixes_each_panel():
    fit = nl.dyad_logit(nl.datasets.florentine(), "edges")
    table = nl.goodness_of_fit(fit, ["degree", "geodesic"], simulations=3, seed=1)
    figure = nl.plot.goodness_of_fit(table, title="Null").figure
    assert [ax.get_title() for ax in figure.axes] == ["Null: degree", "Null: geodesic"]


@pytest.fixture(scope="module")
def coleman_gof_table():
    fit = nl.dyad_logit(nl.datasets.coleman(), "edges")
    return nl.goodness_of_fit(fit, ["degree", "geodesic"], simulations=3, seed=1)


def test_goodness_of_fit_ticks_include_first_value_and_infinity(coleman_gof_table):
    figure = nl.plot.goodness_of_fit(coleman_gof_table).figure
    degrees, _, distances = (
        [tick.get_text() for tick in ax.get_xticklabels()] for ax in figure.axes
    )
    assert (degrees[0], distances[0], distances[-1]) == ("0", "1", "∞")


def test_goodness_of_fit_has_one_legend(coleman_gof_table):
    figure = nl.plot.goodness_of_fit(coleman_gof_table).figure
    assert [legend.get_texts()[0].get_text() for legend in figure.legends] == ["observed"]
