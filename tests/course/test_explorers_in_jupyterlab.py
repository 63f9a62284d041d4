"""Explorers in JupyterLab, controlled with real key, click and drag events."""

import base64
import io
import json
import urllib.error
import urllib.request

import nbformat
import numpy as np
import pytest
from lab import (
    open_browser_page,
    open_lesson,
    require_browser,
    run_all_cells,
    run_lab_server,
    save_notebook,
    scroll_to,
)
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image, ImageColor
from playwright.sync_api import expect

from netlab.plot.style import PALETTE

LONG_TIMEOUT_MS = 90_000
JUPYTERLAB_COMMAND = ["-m", "jupyterlab", "--ip=127.0.0.1", "--LabApp.news_url=None"]


def get_actor_colours(explorer):
    fills = explorer.locator("[data-actor]").evaluate_all(
        "marks => marks.map(mark => mark.getAttribute('fill'))"
    )
    return set(fills) & set(PALETTE)


def test_lesson_02_threshold_slider_updates_groups(tmp_path):
    require_browser()
    with run_lab_server(tmp_path) as url, open_browser_page() as page:
        # The server must reject a request without the token.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with pytest.raises(urllib.error.HTTPError, match="403"):
            opener.open(url.split("/lab")[0] + "/api/contents")

        page.goto(url)
        page.get_by_role("heading", name="00 · Start here").wait_for()
        open_lesson(page, "02_groups.ipynb")
        run_all_cells(page)
        explorer = page.locator(".netlab-explorer", has_text="Threshold")
        scroll_to(page, explorer)
        expect(explorer).to_contain_text("46 strong ties in 1 group")
        assert len(get_actor_colours(explorer)) == 1
        explorer.get_by_role("slider").press("ArrowRight")
        expect(explorer).to_contain_text("24 strong ties in 2 groups", timeout=LONG_TIMEOUT_MS)
        expect(explorer.locator("code")).to_have_text(
            "nl.freeman_groups(women, 'granovetter', level=4)"
        )
        assert len(get_actor_colours(explorer)) == 2
        assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()


EXPLORER_CELLS = [
    "import netlab as nl\nmarriage = nl.datasets.florentine()\n"
    "removal = nl.explore.removal(marriage)\nremoval",
    "nl.explore.three_views(nl.datasets.toy_selection())",
    "import time\nfrom netlab.progress import make_progress_bar\n"
    "def draw_figure(figure, n, wait):\n"
    "    for _ in make_progress_bar('Fitting', iterable=range(9999 * wait)):\n        time.sleep(0.05)\n"
    "    return f'n is {n}'\n"
    "controls = {'n': nl.explore.slider('N', range(9)), 'wait': nl.explore.switch('Wait')}\n"
    "nl.explore.Explorer('slow', draw_figure, controls, (4, 0.3), 'Fit')",
    "nl.explore.prior_and_data()",
    "print(removal.result.sizes, removal.pos['Pucci'] != nl.plot.layout(marriage)['Pucci'])",
]


def write_notebook(cells, path):
    path.parent.mkdir(exist_ok=True)
    kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(
        new_notebook(cells=[*map(new_code_cell, cells)], metadata={"kernelspec": kernelspec}), path
    )
    return path


def start_drag(page, mark, delta_x, delta_y):
    mark.hover()
    box = mark.bounding_box()
    page.mouse.down()
    page.mouse.move(
        box["x"] + box["width"] / 2 + delta_x, box["y"] + box["height"] / 2 + delta_y, steps=4
    )


def test_explorer_session_survives_save_and_reload(tmp_path, monkeypatch):
    require_browser()
    monkeypatch.delenv("TQDM_DISABLE")
    path = write_notebook(EXPLORER_CELLS, tmp_path / "workbook/mine.ipynb")
    with (
        run_lab_server(tmp_path, JUPYTERLAB_COMMAND) as url,
        open_browser_page(height=3200) as page,
    ):
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(url)
        open_lesson(page, path.name)
        run_all_cells(page)
        removal, views, slow_explorer, prior = (
            page.locator(".netlab-explorer").nth(index) for index in range(4)
        )
        expect(page.get_by_text("[15, 1] False")).to_be_visible(timeout=LONG_TIMEOUT_MS)

        # The explorer consumes key events: ArrowDown and m trigger no notebook shortcuts.
        removal.get_by_role("combobox").focus()
        page.keyboard.press("ArrowDown")
        expect(removal).to_contain_text("Without Acciaiuoli", timeout=LONG_TIMEOUT_MS)
        page.keyboard.press("m")
        expect(removal).to_contain_text("4 components", timeout=LONG_TIMEOUT_MS)
        expect(page.locator(".jp-CodeCell")).to_have_count(len(EXPLORER_CELLS))
        removal.get_by_role("button", name="Copy the code").click()
        expect(removal.get_by_text("Copied")).to_be_visible()
        assert (
            page.evaluate("navigator.clipboard.readText()")
            == "import networkx as nx\nnl.components(nx.restricted_view(marriage, ['Medici'], []))"
        )
        start_drag(page, removal.locator("[data-actor=Pucci]"), -20, -40)
        page.mouse.up()

        for name in "51":
            views.locator(f"[data-actor='{name}']").click()
        expect(views).to_contain_text("Added the tie from 5 to 1", timeout=LONG_TIMEOUT_MS)
        row, column = (
            views.locator(f"text[data-actor-id='{number}'][text-anchor={side}]").bounding_box()
            for number, side in [(0, "end"), (1, "middle")]
        )
        page.mouse.click(column["x"] + 2, row["y"] + 5)
        expect(views).to_contain_text("Removed the tie from 1 to 2", timeout=LONG_TIMEOUT_MS)
        views.get_by_role("button", name="Undo").click()
        expect(views).to_contain_text("13 ties. Added", timeout=LONG_TIMEOUT_MS)

        start_drag(page, prior.get_by_role("slider", name="Share naming"), 200, 0)
        expect(prior).to_contain_text(
            "Named by 17 of 17", timeout=LONG_TIMEOUT_MS
        )  # The mouse is still down.
        page.mouse.up()

        slow_explorer.get_by_role("checkbox").check()
        slow_explorer.get_by_role("button", name="Fit").click()
        expect(slow_explorer).to_contain_text("Fitting", timeout=LONG_TIMEOUT_MS)
        page.get_by_role("button", name="Interrupt the kernel").click()
        expect(slow_explorer.locator(".caption")).to_have_text("Stopped.", timeout=LONG_TIMEOUT_MS)
        slow_explorer.get_by_role("checkbox").uncheck()
        slow_explorer.get_by_role("slider").press("End")
        slow_explorer.get_by_role("button", name="Fit").click()
        expect(slow_explorer).to_contain_text("n is 8", timeout=LONG_TIMEOUT_MS)

        run_cell(page, 4)
        expect(page.get_by_text("[1, 11, 2, 1] True")).to_be_visible(timeout=LONG_TIMEOUT_MS)
        for _ in range(2):
            save_notebook(page)
            shut_down_kernel(page, url)
            page.reload()
            expect(page.locator(".jp-RenderedImage img")).to_have_count(4, timeout=LONG_TIMEOUT_MS)
            expect(page.get_by_text("Run the cell to use the explorer")).to_have_count(4)
            assert not page.get_by_text("model not found").count() and not removal.count()
            page.wait_for_timeout(2_000)
            page.locator(".jp-CodeCell .cm-content").last.click()
        # The last snapshot was saved: only the network without the Medici has a fourth component colour.
        snapshot = base64.b64decode(nbformat.read(path, 4).cells[0].outputs[0].data["image/png"])
        pixels = np.array(Image.open(io.BytesIO(snapshot)).convert("RGB"))
        assert (pixels == ImageColor.getrgb(PALETTE[3])).all(axis=2).any()


UPLOAD_CONTENT = b"from,to\nZelda,Quentin\n"
UPLOAD_CELLS = [
    "import netlab as nl\npreview = nl.explore.upload()\npreview",
    "from netlab.progress import make_progress_bar\nbar = make_progress_bar('Sampling', total=3, delay=0)",
    "import ipywidgets\nipywidgets.Button(description='Not netlab')",
    "bar.close()\npreview",
]


def run_cell(page, index):
    page.locator(".jp-CodeCell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")


@pytest.mark.parametrize("has_extension", [True, False])
def test_saved_widget_state_contains_no_upload(tmp_path, has_extension):
    """The case without the extension represents any front end whose server does not load it."""
    require_browser()
    settings = tmp_path / "CONFIG/lab/user-settings/@jupyter-widgets/jupyterlab-manager"
    settings.mkdir(parents=True)
    (settings / "plugin.jupyterlab-settings").write_text('{"saveState": true}')
    if not has_extension:
        config = {"ServerApp": {"jpserver_extensions": {"netlab.course.saving": False}}}
        (tmp_path / "CONFIG/jupyter_server_config.json").write_text(json.dumps(config))
    path = write_notebook(UPLOAD_CELLS, tmp_path / "workbook/mine.ipynb")
    with (
        run_lab_server(tmp_path, JUPYTERLAB_COMMAND) as url,
        open_browser_page(height=2200) as page,
    ):
        page.goto(url)
        open_lesson(page, path.name)
        for index in range(3):
            run_cell(page, index)
        expect(page.get_by_role("button", name="Not netlab")).to_be_visible(timeout=90_000)
        explorers = page.locator(".netlab-explorer")
        with page.expect_file_chooser() as chooser:
            explorers.get_by_role("button", name="Ties", exact=True).click()
        chooser.value.set_files(
            {"name": "secret.csv", "mimeType": "text/csv", "buffer": UPLOAD_CONTENT}
        )
        expect(explorers).to_contain_text("nl.read('secret.csv')", timeout=60_000)
        explorers.get_by_label("Direction").select_option("undirected")
        expect(explorers).to_contain_text("nl.read('secret.csv', directed=False)", timeout=60_000)
        expect(explorers.get_by_role("button", name="Ties (1)")).to_be_visible()
        run_cell(page, 3)
        expect(explorers.nth(1)).to_contain_text("secret.csv", timeout=60_000)
        expect(page.locator(".jp-OutputArea progress")).to_have_count(0)
        with page.expect_response(
            lambda response: response.request.method == "POST" and "/checkpoints" in response.url
        ):
            page.keyboard.press("Control+s")

        saved_texts = [file.read_text("utf-8") for file in path.parent.rglob("mine*.ipynb")]
        assert len(saved_texts) == 2
        for text in saved_texts:
            for secret in ("secret.csv", "Zelda", base64.b64encode(UPLOAD_CONTENT).decode()):
                assert secret not in text
            assert "ButtonModel" in text and ("netlab-widget" in text) != has_extension
        if has_extension:
            shut_down_kernel(page, url)
            page.reload()
            expect(page.locator(".jp-RenderedImage img")).to_have_count(2, timeout=60_000)
            expect(page.get_by_role("button", name="Not netlab")).to_be_visible(timeout=60_000)
            assert not page.get_by_text("Error displaying widget").count()


def shut_down_kernel(page, url):
    base_url = url.split("/lab")[0]
    token = {"token": url.rpartition("=")[2]}
    for session in page.request.get(f"{base_url}/api/sessions", params=token).json():
        assert page.request.delete(f"{base_url}/api/sessions/{session['id']}", params=token).ok
