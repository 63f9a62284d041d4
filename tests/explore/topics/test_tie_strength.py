import netlab as nl


def test_threshold_caption_reports_winship_violations_at_other_levels():
    G = nl.project(nl.datasets.old_south())
    assert "fails all the same" in nl.explore.threshold(G, 5).set(model="winship").caption
