"""Explorers and hints in a slow or reloaded JupyterLab. The tests share one server."""

import json

import nbformat
import pytest
from lab import (
    open_browser_page,
    require_browser,
    run_all_cells,
    run_lab_server,
    save_notebook,
    wait_for_kernel,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

TIMEOUT_MS = 120_000
CPU_THROTTLING_RATE = 6
OUTBREAK_SOURCE = (
    "import netlab as nl\noutbreak = nl.explore.outbreak(nl.datasets.line(7), ['A', 'G'])\noutbreak"
)
# Block the next import of a widget's module for longer than anywidget's timeout of 2 s.
STALL_SCRIPT = """{
  const createObjectURL = URL.createObjectURL;
  URL.createObjectURL = (blob) => {
    if (blob.type === "text/javascript") {
      URL.createObjectURL = createObjectURL;
      const start = Date.now();
      while (Date.now() - start < 2500);
      window.hasStalled = true;
    }
    return createObjectURL.call(URL, blob);
  };
}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Yield the directory and URL of a server whose front end saves widget state."""
    require_browser()
    directory = tmp_path_factory.mktemp("lab")
    (directory / "workbook").mkdir()
    settings = directory / "CONFIG/lab/user-settings/@jupyter-widgets/jupyterlab-manager"
    settings.mkdir(parents=True)
    (settings / "plugin.jupyterlab-settings").write_text(json.dumps({"saveState": True}))
    command = ["-m", "jupyterlab", "--ip=127.0.0.1", "--LabApp.news_url=None"]
    with run_lab_server(directory, command) as url:
        yield directory, url
    assert not list((directory / "RUNTIME/netlab-scenes").iterdir()), "Scenes outlived the server."


@pytest.fixture
def page():
    with open_browser_page(height=2400) as page:
        page.set_default_timeout(TIMEOUT_MS)
        yield page


@pytest.fixture
def open_notebook(lab, page, request):
    """Return a function that opens its cells as a notebook in a new workspace."""
    directory, url = lab
    name = request.node.name

    def open_cells(*cells):
        path = directory / f"workbook/{name}.ipynb"
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(new_notebook(cells=list(cells), metadata=metadata), path)
        page.goto(url.replace("/lab?", f"/lab/workspaces/{name}/tree/{path.name}?"))
        wait_for_kernel(page)
        return path

    return open_cells


def run_cell(page, index):
    page.locator(".jp-CodeCell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")


def wait_for_caption(explorer, text):
    expect(explorer.locator(".caption")).to_contain_text(text, timeout=TIMEOUT_MS)


def test_explorer_responds_after_a_stalled_load(page, open_notebook):
    open_notebook(new_code_cell(OUTBREAK_SOURCE))
    page.add_script_tag(content=STALL_SCRIPT)
    run_cell(page, 0)
    explorer = page.locator(".netlab-explorer")
    explorer.locator("[data-actor=A]").click()
    assert page.evaluate("window.hasStalled")
    wait_for_caption(explorer, "from 1 starter.")
    explorer.get_by_role("button", name="Undo").click()
    wait_for_caption(explorer, "from 2 starters.")


def test_explorers_respond_after_run_all_in_a_throttled_browser(page, open_notebook):
    explorer_count = 3
    open_notebook(*(new_code_cell(OUTBREAK_SOURCE) for _ in range(explorer_count)))
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": CPU_THROTTLING_RATE})
    page.add_script_tag(content=STALL_SCRIPT)  # On a fast computer, throttling causes no timeout.
    run_all_cells(page)
    explorers = page.locator(".netlab-explorer")
    expect(explorers).to_have_count(explorer_count, timeout=TIMEOUT_MS)
    session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    for explorer in explorers.all():
        explorer.get_by_role("slider", name="Step").press("ArrowRight")
        wait_for_caption(explorer, "Step 1: 4 of 7")


def test_explorer_responds_after_a_stalled_reload_with_a_live_kernel(lab, page, open_notebook):
    path = open_notebook(new_code_cell(OUTBREAK_SOURCE), new_code_cell("outbreak"))
    run_cell(page, 0)
    explorer = page.locator(".netlab-explorer")
    explorer.get_by_role("slider", name="Step").press("ArrowRight")
    wait_for_caption(explorer, "Step 1: 4 of 7")
    assert list((lab[0] / "RUNTIME/netlab-scenes").glob("*/*.json"))
    save_notebook(page)
    saved_text = path.read_text("utf-8")
    assert not any(token in saved_text for token in ("AnyModel", '"WidgetModel"', "have adopted"))

    page.add_init_script(STALL_SCRIPT)
    page.reload()
    wait_for_kernel(page)
    run_cell(page, 1)
    wait_for_caption(explorer, "Step 1: 4 of 7")
    assert page.evaluate("window.hasStalled")
    explorer.get_by_role("slider", name="Step").press("ArrowRight")
    wait_for_caption(explorer, "Step 2: 6 of 7")


def test_double_click_reveals_only_the_clicked_hint(page, open_notebook):
    hints = [f"<details><summary>Hint {n}</summary>\n\nAdvice {n}\n\n</details>" for n in (1, 2)]
    open_notebook(new_markdown_cell("\n\n".join(["Count the ties.", *hints])))
    for text in ("Hint 1", "Advice 1", "Count the ties."):
        page.locator(".jp-RenderedMarkdown").get_by_text(text).dblclick()
        expect(page.locator(".jp-RenderedMarkdown").get_by_text("Advice 1")).to_be_visible()
        expect(page.get_by_text("Advice 2").locator("visible=true")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".cm-line", has_text="Advice 2")).to_be_visible()
