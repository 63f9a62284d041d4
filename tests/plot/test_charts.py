import pandas as pd
import pytest

import netlab as nl


def get_texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize(
    ("index", "expected_ticks"),
    [
        (["fall", "winter", "$_$"], ["fall", "winter", "$_$"]),
        (["a", 1], ["a", "1"]),
        (pd.MultiIndex.from_tuples([(1, 2), (3, 4)]), ["(1, 2)", "(3, 4)"]),
        (pd.date_range("2015", periods=6, freq="YS"), list(map(str, range(2015, 2021)))),
    ],
)
def test_line_chart_has_one_tick_label_per_row(index, expected_ticks):
    ax = nl.plot.lines(pd.Series(range(len(index)), index))
    ax.figure.draw_without_rendering()
    left, right = ax.get_xlim()
    assert (
        get_texts(t for t in ax.get_xticklabels() if left <= t.get_position()[0] <= right)
        == expected_ticks
    )


@pytest.mark.parametrize(
    ("values", "expected_labels"),
    [
        ([0.0042, 0.001, -0.002], ["0.0042", "0.001", "-0.002"]),
        ([1234567, 0.126, -0.001], ["1234567", "0.13", "0"]),
    ],
)
def test_bar_label_precision_adapts_to_magnitude(values, expected_labels):
    assert get_texts(nl.plot.bars(pd.Series(values)).texts) == expected_labels


def test_scatter_label_positions_ignore_rows_with_missing_values():
    table = nl.centrality(nl.datasets.florentine(), ["degree", "constraint"])
    positions = []
    for rows in (table, table.dropna()):
        ax = nl.plot.scatter(rows, labels=True)
        ax.figure.draw_without_rendering()
        positions.append({text.get_text(): text.get_window_extent().bounds for text in ax.texts})
    assert len(positions[0]) == 15 and positions[0] == positions[1]


def test_scatter_colours_by_column_with_duplicate_index():
    table = pd.DataFrame({"x": [1, 2, 3], "y": [3, 1, 2], "wave": [1, 2, 1]}, ["Ana", "Ana", "Ben"])
    colours = nl.plot.scatter(table, groups="wave").collections[0].get_facecolors().tolist()
    assert len(colours) == 3
    assert colours[0] == colours[2] != colours[1]


def test_histogram_merges_values_within_rounding_error():
    counts = nl.plot.histogram(pd.Series([0.1 + 0.2, 0.3])).patches[0].get_data().values
    assert counts[counts > 0].tolist() == [2]
