"""The content and lifetime of the scene files that an explorer writes."""

import json
import os
import subprocess
import sys
import time

import networkx as nx
import pytest

import netlab as nl
from netlab.explore import snapshots

DAY_SECONDS = 24 * 3600


@pytest.fixture
def scene_root(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv(snapshots.SCENE_DIRECTORY_VARIABLE, "")
    return tmp_path / "netlab-scenes"


def display_survey():
    """Display an explorer of a network that is too large for its names to be drawn."""
    G = nx.path_graph(f"pupil{index}" for index in range(70))
    nx.set_node_attributes(G, "asthma", "diagnosis")
    explorer = nl.explore.three_views(G, pos="circle")
    explorer.widget  # noqa: B018
    return explorer


def test_scene_file_omits_undrawn_attributes_and_names(scene_root):
    snapshots.create_scene_directory()
    display_survey().set(toggles=[("pupil0", "pupil2")])
    (path,) = scene_root.rglob("*.json")
    text = path.read_text("utf-8")
    assert "pupil2" in text  # The edge list shows the first 16 ties.
    assert not any(token in text for token in ("diagnosis", "asthma", "pupil69"))


def test_scene_file_renders_the_last_scene(scene_root):
    snapshots.create_scene_directory()
    explorer = display_survey().set(toggles=[("pupil0", "pupil2")])
    assert snapshots.get_last_snapshot(explorer.widget.model_id) == snapshots.render_snapshot(
        explorer.scene.to_json()
    )


def test_widget_state_omits_undrawn_attributes(scene_root):
    explorer = display_survey()
    assert "asthma" in json.dumps(explorer.get_state())
    assert "asthma" not in json.dumps(explorer.widget.get_state())


def test_kernel_without_a_server_writes_no_scene_file(scene_root):
    display_survey().set(toggles=[("pupil0", "pupil2")])
    assert not list(scene_root.parent.iterdir())


def test_displaying_an_explorer_deletes_files_older_than_a_week(scene_root):
    scene_root.mkdir()
    for age_days in (6, 8):
        path = scene_root / f"age{age_days}.json"
        path.touch()
        modified_time = time.time() - age_days * DAY_SECONDS
        os.utime(path, (modified_time, modified_time))
    display_survey()
    assert [path.name for path in scene_root.iterdir()] == ["age6.json"]


def test_cleanup_deletes_the_directory_of_a_killed_server(scene_root):
    process_id = subprocess.check_output([sys.executable, "-c", "import os; print(os.getpid())"])
    for owner_id in (int(process_id), os.getpid()):
        (scene_root / str(owner_id)).mkdir(parents=True)
        (scene_root / str(owner_id) / "scene.json").touch()
    snapshots.delete_stale_scenes()
    assert [path.parent.name for path in scene_root.rglob("*.json")] == [str(os.getpid())]
