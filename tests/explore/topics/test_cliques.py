import netlab as nl


def test_relatives_clamps_slider_to_last_subgroup():
    explorer = nl.explore.relatives(nl.datasets.blue_eye_hip()).set(shown=7)
    assert explorer.values["shown"] == 5
    assert explorer.get_state()["controls"]["shown"]["enabled_count"] == 6
    assert "Set 5:" in explorer.caption
