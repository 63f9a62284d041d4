"""Lesson 02 with its explorers, in Notebook 7, in Firefox, and on a JupyterHub."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import nbformat
import pytest
from lab import (
    open_browser_page,
    require_browser,
    require_program,
    run_all_cells,
    run_lab_server,
    save_notebook,
    scroll_to,
)
from playwright.sync_api import expect

import netlab as nl
from netlab.course.cli import main
from netlab.explore.snapshots import WIDGET_VIEW_MIME_TYPE

LESSON_FILE_NAME = "02_groups.ipynb"
EXECUTION_TIMEOUT_SECONDS = 400
HUB_START_TIMEOUT_SECONDS = 180


def complete_lesson(page, path, answer="My own words"):
    """Run all cells, change an explorer's control, type an answer and save."""
    page.locator(".jp-Toolbar-kernelName", has_text="Python").wait_for(timeout=180_000)
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for(state="attached")
    page.wait_for_timeout(3_000)  # A kernel that is still connecting can show as idle.
    run_all_cells(page)
    wait_until_executed(path, lambda: save_notebook(page))
    explorer = page.locator(".netlab-explorer", has_text="Threshold").first
    scroll_to(page, explorer)
    expect(explorer).to_contain_text("46 strong ties")
    explorer.get_by_role("slider").first.press("ArrowRight")
    expect(explorer).to_contain_text("24 strong ties in 2 groups", timeout=60_000)
    actor = explorer.locator("[data-actor]").first
    actor.hover(force=True)
    expect(explorer.get_by_role("tooltip")).to_contain_text(actor.get_attribute("data-actor"))
    placeholder = page.locator("em", has_text="Double-click here").first
    scroll_to(page, placeholder)
    placeholder.dblclick()
    page.wait_for_timeout(1_000)
    page.keyboard.type(answer)
    save_notebook(page)
    assert_saved_notebook_valid(path, answer)


def wait_until_executed(path, save_file):
    """Poll the saved execution counts, because the kernel status is briefly idle between cells."""
    deadline = time.monotonic() + EXECUTION_TIMEOUT_SECONDS
    while not all(cell.get("execution_count", True) for cell in nbformat.read(path, 4).cells):
        assert time.monotonic() < deadline
        time.sleep(4)
        save_file()
    time.sleep(2)  # Run All ends by moving the focus to the last cell.


def assert_saved_notebook_valid(path, answer):
    cells = nbformat.read(path, 4).cells
    assert sum(cell.source == answer for cell in cells) == 1
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert not [
        output
        for output in outputs
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    assert WIDGET_VIEW_MIME_TYPE not in json.dumps(outputs)
    assert nl.my_progress(path.parent)["of"].item() >= 5


@pytest.fixture
def lesson_path(tmp_path):
    main(["init", str(tmp_path / "workbook"), "--lessons=2"])
    return tmp_path / "workbook" / LESSON_FILE_NAME


def test_lesson_runs_and_saves_in_notebook_7(tmp_path, lesson_path):
    require_browser()
    command = ["-m", "notebook", "--ip=127.0.0.1"]
    with run_lab_server(tmp_path, command) as url, open_browser_page() as page:
        page.goto(url.replace("/tree", f"/notebooks/{LESSON_FILE_NAME}"))
        complete_lesson(page, lesson_path)


FIND_ELEMENT_SCRIPT = """const [selector, text] = arguments;
const match = [...document.querySelectorAll(selector)].find(
    (node) => node.textContent.includes(text) && node.checkVisibility({contentVisibilityAuto: true}));
const panel = document.querySelector(".jp-WindowedPanel-outer");
if (match) match.scrollIntoView({block: "center"});
else if (panel) {
    const atEnd = panel.scrollTop + panel.clientHeight + 5 > panel.scrollHeight;
    panel.scrollTop = atEnd ? 0 : panel.scrollTop + panel.clientHeight / 2;
}
return match"""


def test_lesson_runs_and_saves_in_firefox(tmp_path, lesson_path, install_packages, monkeypatch):
    """This uses Selenium, because Playwright supports only its own patched build of Firefox."""
    firefox = require_program("firefox", "firefox-esr")
    driver = require_program("geckodriver")
    monkeypatch.syspath_prepend(install_packages("selenium"))
    from selenium import webdriver
    from selenium.webdriver.support.wait import WebDriverWait

    def wait_for_element(selector, text=""):
        return WebDriverWait(browser, 180, 0.2).until(
            lambda _: browser.execute_script(FIND_ELEMENT_SCRIPT, selector, text)
        )

    def press_save_shortcut():
        make_action_chain().key_down(keys.CONTROL).send_keys("s").key_up(keys.CONTROL).pause(
            3
        ).perform()

    def make_action_chain():
        return webdriver.ActionChains(browser)

    keys = webdriver.Keys
    options = webdriver.FirefoxOptions()
    options.binary_location = firefox
    for argument in ("--headless", "--width=1400", "--height=1000"):
        options.add_argument(argument)
    service = webdriver.FirefoxService(driver)
    with run_lab_server(tmp_path) as url, webdriver.Firefox(options, service) as browser:
        browser.get(url)
        wait_for_element(".jp-Toolbar-kernelName", "Python")
        wait_for_element(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        time.sleep(3)
        make_action_chain().click(wait_for_element(".lm-MenuBar-item", "Run")).pause(2).perform()
        menu_item = browser.find_element(
            "css selector", "[data-command='runmenu:run-all'] .lm-Menu-itemLabel"
        )
        make_action_chain().move_to_element(menu_item).pause(0.5).click().perform()
        wait_until_executed(lesson_path, press_save_shortcut)
        explorer = wait_for_element(".netlab-explorer", "46 strong ties")
        explorer.find_element("css selector", "[role=slider]").send_keys(keys.ARROW_RIGHT)
        actor = wait_for_element(".netlab-explorer", "24 strong ties").find_element(
            "css selector", "[data-actor]"
        )
        make_action_chain().move_to_element(actor).pause(1).perform()
        assert (
            actor.get_attribute("data-actor")
            in explorer.find_element("css selector", "[role=tooltip]").text
        )
        initial_rect = actor.rect
        make_action_chain().drag_and_drop_by_offset(actor, 40, 0).pause(1).perform()
        assert actor.rect["x"] == pytest.approx(initial_rect["x"] + 40, abs=5)
        for _ in range(3):  # Neighbouring cells change height when they are first rendered.
            placeholder = wait_for_element("em", "Double-click here")
            time.sleep(2)
        make_action_chain().double_click(placeholder).perform()
        wait_for_element(".cm-focused", "Double-click here")
        make_action_chain().send_keys("My words").perform()
        WebDriverWait(browser, 60).until(
            lambda _: press_save_shortcut() or b"My words" in lesson_path.read_bytes()
        )
        assert_saved_notebook_valid(lesson_path, "My words")


STUDENT_UIDS = {"first": 61001, "second": 61002}
HUB_CONFIG_TEMPLATE = """
import os
from jupyterhub.spawner import SimpleLocalProcessSpawner

class StudentSpawner(SimpleLocalProcessSpawner):
    def make_preexec_fn(self, name):
        def switch_user():
            os.setgroups([])
            os.setgid({students}[name])
            os.setuid({students}[name])
            os.chdir(self.home_dir)
        return switch_user

c.JupyterHub.spawner_class = StudentSpawner
c.StudentSpawner.home_dir_template = "{home}/{{username}}"
c.Spawner.http_timeout = c.Spawner.start_timeout = 180
c.Spawner.args = ["--LabApp.news_url=None"]
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allowed_users = set({students})
c.DummyAuthenticator.password = "{password}"
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.ConfigurableHTTPProxy.command = ["{proxy}"]
"""


def find_free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in sockets]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="Switching users requires root")
def test_jupyterhub_serves_two_users_from_read_only_install(tmp_path, source_repository, run_uv):
    require_browser()
    npm = require_program("npm")
    shared_environment = source_repository.parent / "hub"
    home = source_repository.parent / "home"
    # The students must be able to read this Python, so it cannot be in root's home.
    run_uv("venv", "--python", os.path.realpath(sys.executable), shared_environment)
    run_uv(
        "pip",
        "install",
        "--python",
        shared_environment,
        "--link-mode=copy",
        "-c",
        "constraints.txt",
        ".",
        "jupyterhub",
    )
    subprocess.run(
        [npm, "install", "--silent", "--prefix", tmp_path, "configurable-http-proxy@5"], check=True
    )
    environment = {
        "PATH": os.pathsep.join([str(shared_environment / "bin"), os.environ["PATH"]]),
        "LANG": "C.UTF-8",
    }
    subprocess.run(["netlab", "compile", "--lessons=2"], env=environment, check=True)
    subprocess.run(["chmod", "-R", "a+rX,go-w", shared_environment], check=True)
    for name, uid in STUDENT_UIDS.items():
        (home / name).mkdir(parents=True)
        os.chown(home / name, uid, uid)
        student_options = {"user": uid, "group": uid, "extra_groups": [], "cwd": home / name}
        student_options["env"] = environment | {"HOME": str(home / name), "USER": name}
        subprocess.run(["netlab", "init", "~/netlab", "--lessons=2"], **student_options, check=True)
        assert subprocess.run(["test", "-w", shared_environment], **student_options).returncode == 1
    ports = find_free_ports(3)
    password = os.urandom(12).hex()
    proxy = tmp_path / "node_modules/.bin/configurable-http-proxy"
    config = HUB_CONFIG_TEMPLATE.format(
        students=STUDENT_UIDS, home=home, ports=ports, proxy=proxy, password=password
    )
    (tmp_path / "jupyterhub_config.py").write_text(config)
    log_path = tmp_path / "hub.log"
    with log_path.open("w") as output:
        hub = subprocess.Popen(
            ["jupyterhub"], cwd=tmp_path, env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + HUB_START_TIMEOUT_SECONDS
        while "JupyterHub is now running" not in log_path.read_text():
            assert hub.poll() is None and time.monotonic() < deadline, log_path.read_text()
            time.sleep(0.5)
        with open_browser_page() as first_page:
            for name, page in zip(
                STUDENT_UIDS, (first_page, first_page.context.browser.new_page()), strict=True
            ):
                page.goto(
                    f"http://127.0.0.1:{ports[0]}/hub/user-redirect/lab/tree/netlab/{LESSON_FILE_NAME}"
                )
                page.get_by_label("Username").fill(name)
                page.get_by_label("Password").fill(password)
                page.keyboard.press("Enter")
                complete_lesson(
                    page, home / name / "netlab" / LESSON_FILE_NAME, f"The {name} student's words"
                )
    finally:
        hub.terminate()
        hub.wait(60)
    table = subprocess.check_output(["netlab", "progress", home], env=environment, text=True)
    assert [line.split()[:2] for line in table.splitlines()[1:3]] == [
        [name, "02"] for name in STUDENT_UIDS
    ]
