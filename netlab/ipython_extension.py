"""The IPython extension that holds all of netlab's changes to a notebook's shell.

It hides the value `...` of an unanswered exercise, and shortens the traceback of an interrupt inside
netlab to one line. `import netlab` loads it in a notebook, and
`%unload_ext netlab.ipython_extension` reverts both changes.
"""

import traceback
from types import EllipsisType, TracebackType
from typing import Any

from netlab.errors import get_notebook_shell


def load_in_notebook() -> None:
    """Load this extension if the code runs in a notebook's kernel."""
    if shell := get_notebook_shell():
        shell.extension_manager.load_extension(__name__)


def load_ipython_extension(shell: Any) -> None:
    shell.display_formatter.ipython_display_formatter.for_type(EllipsisType, lambda _: None)
    if not shell.custom_exceptions:  # IPython holds one handler, and the user's takes precedence.
        shell.set_custom_exc((KeyboardInterrupt,), _show_interrupt)
        shell.meta.netlab_interrupt_handler = shell.CustomTB


def unload_ipython_extension(shell: Any) -> None:
    shell.display_formatter.ipython_display_formatter.pop(EllipsisType, None)
    if shell.CustomTB is shell.meta.pop("netlab_interrupt_handler", None):
        shell.set_custom_exc((), None)


def _show_interrupt(
    shell: Any,
    exception_type: type[KeyboardInterrupt],
    exception: KeyboardInterrupt,
    stack: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """Keep the traceback if no frame is netlab's, since it shows where the user's code hung."""
    module_names = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(stack))
    if any(name.startswith("netlab.") for name in module_names):
        shell._showtraceback(exception_type, exception, ["Stopped. Run the cell to start again."])
    else:
        shell.showtraceback((exception_type, exception, stack), tb_offset=tb_offset)
