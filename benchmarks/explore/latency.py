"""Latency from key press to painted frame for the lessons' explorers, in Chromium and JupyterLab."""

import tempfile
from pathlib import Path
from statistics import median

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.paths import import_test_helper
from benchmarks.tables import print_header, print_row
from netlab.course.workbook.lessons import load_lessons

PRESS_COUNT = 5
TRANSITION_MS = 200
ACTOR_COUNT = 1_000
LAST_EXPLORER_TITLE = "a network"
CONTROL_SELECTOR = "input[type=range], select:not([aria-label='A click will'])"
# Latency runs from the keydown event's timestamp until the updated frame has been painted.
RECORD_LATENCIES_JS = """root => {
  window.latencies = [];
  let keydownTime;
  root.addEventListener("keydown", event => { keydownTime = event.timeStamp; }, true);
  new MutationObserver(() => {
    const startTime = keydownTime;
    keydownTime = undefined;
    if (!startTime) return;
    requestAnimationFrame(() => setTimeout(() => latencies.push(performance.now() - startTime)));
  }).observe(root.querySelector(".caption"), { childList: true });
}"""
RECORD_FRAMES_JS = """() => {
  window.frameTimes = [];
  const recordFrame = time => { frameTimes.push(time); requestAnimationFrame(recordFrame); };
  requestAnimationFrame(recordFrame);
}"""
HAS_TITLE_CHANGED_JS = """previousTitle =>
  ![previousTitle, undefined].includes(document.querySelector('.netlab-explorer')?.ariaLabel)"""
GET_CONTROL_INDEX_JS = """control =>
  control.max ? [+control.value, +control.max] : [control.selectedIndex, control.length - 1]"""
KERNEL_SCRIPT = """
import ipywidgets
import networkx as nx
from IPython.utils.capture import capture_output

import netlab as nl

def collect_explorers(cells):
    explorers = []
    namespace = {}
    for cell in cells:
        if "nl.explore." in cell:
            last_index = get_ipython().compile.ast_parse(cell).body[-1].lineno - 1
            lines = cell.splitlines()
            exec("\\n".join(lines[:last_index]), namespace)
            explorers.append(eval("\\n".join(lines[last_index:]), namespace))
        else:
            exec(cell, namespace)
    return explorers

def show_next_explorer(_):
    container.children = [queue.pop(0).widget] if queue else [ipywidgets.Label("No more")]

with capture_output():
    queue = [explorer for cells in LESSONS for explorer in collect_explorers(cells)]
    __import__("matplotlib.pyplot").pyplot.close("all")
queue = [explorer for explorer in queue if not explorer.button and not explorer.private]
queue.append(nl.explore.network(nx.powerlaw_cluster_graph(ACTOR_COUNT, 4, 0.3, seed=1)))
container = ipywidgets.VBox()
button = ipywidgets.Button(description="Next explorer")
button.on_click(show_next_explorer)
"""


def get_explorer_cells(lesson):
    """Return the source of the code cells up to the last explorer, without answer checks."""
    cells = [cell.source for cell in lesson.cells if cell.cell_type == "code"]
    cells = [cell for cell in cells if not cell.startswith("nl.check(")]
    last_index = max(
        (index for index, cell in enumerate(cells) if "nl.explore." in cell), default=-1
    )
    return cells[: last_index + 1]


def write_notebook(path, lesson_selection):
    """Write a notebook that shows the explorers of the selected lessons one at a time."""
    cells = [get_explorer_cells(lesson) for lesson in load_lessons(lesson_selection).values()]
    path.parent.mkdir()
    script = f"LESSONS = {cells!r}\nACTOR_COUNT = {ACTOR_COUNT}\n{KERNEL_SCRIPT}"
    (path.parent / "all.py").write_text(script, "utf-8")
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cell = new_code_cell("%run all.py\ndisplay(button, container)")
    nbformat.write(new_notebook(cells=[cell], metadata=metadata), path)


def measure_key_latencies(page, explorer):
    """Return milliseconds per key press, on each slider and menu or, without any, on actors."""
    explorer.evaluate(RECORD_LATENCIES_JS)
    press_count = 0

    def press_key(key):
        nonlocal press_count
        page.keyboard.press(key)
        press_count += 1
        page.wait_for_function(f"latencies.length >= {press_count}", polling=100)
        page.wait_for_timeout(TRANSITION_MS)

    for control in explorer.locator(CONTROL_SELECTOR).all():
        control.focus()
        key = "ArrowRight"
        for _ in range(PRESS_COUNT):
            index, last_index = control.evaluate(GET_CONTROL_INDEX_JS)
            if index == last_index:
                key = "ArrowLeft"
            elif index == 0:
                key = "ArrowRight"
            if last_index:
                press_key(key)
    if not press_count:
        for _ in range(PRESS_COUNT):
            explorer.locator("[tabindex='0'][data-actor]").focus()
            if "two actors" in explorer.locator(".hint").inner_text():
                page.keyboard.press("Enter")
            page.keyboard.press("ArrowRight")
            press_key("Enter")
    return page.evaluate("latencies")


def measure_frame_rate(page, explorer, is_dragging):
    explorer.locator("[data-actor='0']").hover(force=True)
    box = explorer.locator("svg").first.bounding_box()
    if is_dragging:
        page.mouse.down()
    page.evaluate(RECORD_FRAMES_JS)
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 0.7 * box["height"], steps=120)
    frame_times = sorted(set(page.evaluate("frameTimes")))
    page.mouse.up()
    return 1000 * (len(frame_times) - 1) / (frame_times[-1] - frame_times[0])


def measure_explorers(page):
    """Print one row per explorer, and then the summary table."""
    print_header("Explorer", "Median, ms", "Slowest, ms")
    explorer = page.locator(".netlab-explorer")
    title = None
    medians = []
    while title != LAST_EXPLORER_TITLE:
        page.get_by_role("button", name="Next explorer").click(timeout=300_000)
        page.wait_for_function(HAS_TITLE_CHANGED_JS, arg=title)
        title = explorer.get_attribute("aria-label")
        if title != LAST_EXPLORER_TITLE:
            latencies = measure_key_latencies(page, explorer)
            medians.append(median(latencies))
            print_row(title, f"{medians[-1]:.0f}", f"{max(latencies):.0f}")
    hover_rate = measure_frame_rate(page, explorer, is_dragging=False)
    drag_rate = measure_frame_rate(page, explorer, is_dragging=True)
    print_header("Measure", "Result")
    if medians:
        print_row(
            f"Key to new picture: the medians of {len(medians)} explorers",
            f"{min(medians):.0f} to {max(medians):.0f} ms, with a median of {median(medians):.0f} ms",
        )
    print_row(
        f"Pointing and dragging, on {ACTOR_COUNT:,} actors",
        f"{hover_rate:.0f} and {drag_rate:.0f} frames a second",
    )


def main(*lesson_selection):
    lab = import_test_helper("lab")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "workbook/all.ipynb")
        write_notebook(path, lesson_selection or None)
        with (
            lab.run_lab_server(Path(directory), ["-m", "jupyterlab", "--ip=127.0.0.1"]) as url,
            lab.open_browser_page() as page,
        ):
            page.goto(url)
            lab.open_lesson(page, path.name)
            lab.run_all_cells(page)
            measure_explorers(page)
