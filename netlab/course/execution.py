"""Notebook execution in a new kernel of the current Python interpreter."""

import ast
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from netlab.course.files import write_file
from netlab.course.workbook.lessons import read_asset_files
from netlab.errors import NetlabError
from netlab.numerics.parallel import parallel_map
from netlab.progress import make_progress_bar

KERNEL_STARTUP_TIMEOUT_SECONDS = 600


class Kernel:
    """A running Jupyter kernel, whose namespace persists between calls."""

    def __init__(self, client: NotebookClient) -> None:
        self._client = client

    @property
    def pid(self) -> int:
        return int(self.evaluate_expression("__import__('os').getpid()"))

    def execute_cells(self, notebook: NotebookNode) -> None:
        """Execute the cells of `notebook`, storing outputs and timings. Raise at the first error."""
        self._client.nb = notebook
        self._client.reset_execution_trackers()
        for index, cell in enumerate(notebook.cells):
            execution_count = self._client.code_cells_executed + 1
            try:
                self._client.execute_cell(cell, index, execution_count=execution_count)
            except CellExecutionError as error:
                raise NetlabError(str(error)) from None

    def evaluate_expression(self, expression: str) -> Any:
        """Return the value of `expression`, whose repr must be a Python literal."""
        cell = new_code_cell(f"repr({expression})")
        self.execute_cells(new_notebook(cells=[cell]))
        result = next(output for output in cell.outputs if output.output_type == "execute_result")
        return ast.literal_eval(ast.literal_eval(result.data["text/plain"]))


@contextmanager
def execute_notebook(
    notebook: NotebookNode, working_directory: Path | None = None, **environment: str
) -> Iterator[Kernel]:
    """Execute `notebook` in a new kernel, and yield that kernel until the block exits.

    `working_directory` defaults to an empty temporary directory.
    """
    # With no kernel_dirs, "python3" cannot resolve to a kernelspec that the user registered.
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
    )
    client = NotebookClient(
        notebook,
        manager,
        startup_timeout=KERNEL_STARTUP_TIMEOUT_SECONDS,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--HistoryManager.hist_file=:memory:"],
    )
    with (
        tempfile.TemporaryDirectory() as empty_directory,
        tempfile.TemporaryDirectory() as socket_directory,
    ):
        if os.name != "nt":  # Another process could bind a free TCP port before the kernel does.
            manager.transport = "ipc"
            manager.ip = str(Path(socket_directory, "kernel"))
        with client.setup_kernel(
            cwd=str(working_directory or empty_directory),
            env=os.environ | environment,
            cleanup_kc=True,
        ):
            kernel = Kernel(client)
            kernel.execute_cells(notebook)
            yield kernel


def execute_for_export(lessons: dict[str, NotebookNode], custom_directory: Path | None) -> None:
    """Execute `lessons` in place, so that their outputs contain the scenes of interactive pages."""

    def execute_lesson(name: str) -> None:
        with tempfile.TemporaryDirectory() as temporary_directory:
            directory = Path(temporary_directory)
            for relative_path, content in read_asset_files(lessons[name], custom_directory).items():
                write_file(directory / relative_path, content)
            try:
                with execute_notebook(lessons[name], directory, NETLAB_LIVE="1", TQDM_DISABLE="1"):
                    progress_bar.update()
            except NetlabError as error:
                raise NetlabError(
                    f"{name} failed to execute. Pass --stills to use its stored outputs.\n{error}"
                ) from None

    with make_progress_bar("Running", total=len(lessons), unit=" lessons", delay=0) as progress_bar:
        parallel_map(execute_lesson, lessons)
