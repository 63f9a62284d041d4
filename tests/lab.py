"""Test helpers that start JupyterLab with the README's command, and control it in Chromium."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[1]
BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"]
SERVER_START_TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.2
PAGE_TIMEOUT_MS = 45_000
MAX_SCROLL_STEPS = 600
SERVER_URL = re.compile(r"http://127\.0\.0\.1:\d+\S*token=\w+\s")


def find_browser():
    candidates = [os.environ.get("NETLAB_BROWSER"), *map(shutil.which, BROWSER_NAMES)]
    return next(filter(None, candidates), None)


def require_browser():
    if not find_browser():
        assert not os.environ.get("CI"), "CI needs Chromium"
        pytest.skip("No Chromium or Chrome on PATH. Set NETLAB_BROWSER to one to run this test.")


def require_program(*names):
    """Return the path of the first of `names` that is on PATH, or skip the test."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"Needs {names[0]}.")


def get_lab_command():
    """Return arguments that run start.py, unless it would reinstall the tests' environment."""
    start = runpy.run_path(str(ROOT / "start.py"))
    is_installed = Path(sys.prefix) == start["ENVIRONMENT"] and start["is_installed"](testing=False)
    return [str(ROOT / "start.py")] if is_installed else ["-m", "netlab", "lab"]


@contextmanager
def run_lab_server(directory, command=None):
    """Yield the server's URL, with its token. `command` replaces the arguments that start it."""
    command = command or get_lab_command()
    root_options = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    environment = {name: value for name, value in os.environ.items() if name != "NETLAB_STRICT"}
    for name in ("CONFIG", "DATA", "RUNTIME"):
        environment[f"JUPYTER_{name}_DIR"] = str(directory / name)
    log_path = directory / "lab.log"
    with log_path.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, *command, str(directory / "workbook"), "--no-browser", *root_options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=directory,
        )
    try:
        deadline = time.monotonic() + SERVER_START_TIMEOUT_SECONDS
        while not (match := SERVER_URL.search(log_path.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log_path.read_text()
            time.sleep(POLL_INTERVAL_SECONDS)
        yield match.group().strip()
    finally:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(server.pid)
            processes = [*parent.children(recursive=True), parent]
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.terminate()
            # A server that is restarting a kernel may not exit on SIGTERM.
            for process in psutil.wait_procs(processes, 10)[1]:
                process.kill()
        server.wait(30)


@contextmanager
def open_browser_page(height=1000):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": 1400, "height": height})
        page.set_default_timeout(PAGE_TIMEOUT_MS)
        yield page
        browser.close()


def get_current_panel(page):
    tab = page.locator("#jp-main-dock-panel .lm-TabBar-tab.jp-mod-current")
    return page.locator(f"[id='{tab.get_attribute('data-id')}']")


def wait_until_idle(page):
    get_current_panel(page).locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()


def open_lesson(page, name):
    page.locator(".jp-DirListing-item", has_text=name).dblclick()
    page.locator(".lm-TabBar-tab.jp-mod-current", has_text=name).wait_for()
    wait_for_kernel(page)


def wait_for_kernel(page):
    page.locator(".jp-Notebook").last.wait_for(state="attached")
    get_current_panel(page).locator(".jp-Toolbar-kernelName", has_text="Python").wait_for()
    page.wait_for_timeout(1_500)  # A kernel that is still connecting can show as idle.
    wait_until_idle(page)


def run_all_cells(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()


def scroll_to(page, target):
    """Scroll until `target` is visible. JupyterLab renders only the cells in the viewport."""
    panel = page.locator(".jp-WindowedPanel-outer:visible")
    for _ in range(MAX_SCROLL_STEPS):
        if target.count() and target.first.is_visible():
            target.first.evaluate("node => node.scrollIntoView({block: 'center'})")
            return
        panel.evaluate(
            "panel => panel.scrollTop = panel.scrollTop + panel.clientHeight + 5 > panel.scrollHeight"
            " ? 0 : panel.scrollTop + panel.clientHeight / 2"
        )
        page.wait_for_timeout(150)
    raise AssertionError(f"{target} is not visible after {MAX_SCROLL_STEPS} scroll steps")


def save_notebook(page):
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/api/contents/" in response.url
    ):
        page.keyboard.press("Control+s")


def wait_for_file(path, timeout=90):
    deadline = time.monotonic() + timeout
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} does not exist after {timeout} seconds"
        time.sleep(POLL_INTERVAL_SECONDS)
