import netlab as nl


def test_outbreak_caption_reports_last_step():
    explorer = nl.explore.outbreak(nl.datasets.line(7), ["A"])
    assert "ends here" not in explorer.caption
    assert "ends here" in explorer.set(threshold=2).caption
