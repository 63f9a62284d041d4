"""`netlab lab` in a browser: editing an answer, and running `netlab` from a cell and a terminal."""

import os
import sysconfig

import nbformat
from lab import (
    open_browser_page,
    require_browser,
    run_lab_server,
    save_notebook,
    wait_for_file,
    wait_for_kernel,
)
from nbformat.v4 import new_code_cell

from netlab.course.cli import main


def test_lab_session_saves_typed_answer_and_has_netlab_on_path(
    custom_directory, tmp_path, monkeypatch
):
    require_browser()
    workbook = tmp_path / "workbook"
    main(["init", str(workbook), f"--from={custom_directory}", "--lessons=40", "--no-solutions"])
    path = workbook / "40_choir.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_code_cell("!netlab fresh 40"))
    nbformat.write(notebook, path)
    path_without_scripts = [
        entry for entry in os.get_exec_path() if entry != sysconfig.get_path("scripts")
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(path_without_scripts))
    with run_lab_server(tmp_path) as url, open_browser_page(height=1800) as page:
        page.goto(url)
        wait_for_kernel(page)
        page.locator("em", has_text="Double-click here").dblclick()
        page.wait_for_timeout(300)
        page.keyboard.type("a mixed bag, and maybe dd")
        page.keyboard.press("Shift+Enter")
        page.locator(".cm-content", has_text="netlab fresh").click()
        page.keyboard.press("Control+Enter")
        wait_for_file(workbook / "40_choir_fresh.ipynb")
        save_notebook(page)
        notebook.cells[-2].source = "a mixed bag, and maybe dd"
        assert [cell.source for cell in nbformat.read(path, 4).cells] == [
            cell.source for cell in notebook.cells
        ]

        page.keyboard.press("Control+Shift+L")
        page.locator(".jp-LauncherCard", has_text="Terminal").click()
        page.locator(".xterm-screen").click()
        page.wait_for_timeout(1_000)
        page.keyboard.type("netlab fresh 40\n")
        wait_for_file(workbook / "40_choir_fresh2.ipynb")
