"""The progress bar for terminals and notebooks."""

import math
import os
import threading
from html import escape
from operator import length_hint
from typing import Any

from tqdm import tqdm

from netlab.errors import get_notebook_shell

DELAY_SECONDS = 1.5
KNOWN_TOTAL_FORMAT = "{desc}: {n:,} of {total:,}{unit}, in {elapsed}"
UNKNOWN_TOTAL_FORMAT = "{desc}: {n:,}{unit} so far, in {elapsed}"


class NotebookBar(tqdm):
    """A display output that is cleared on close. A widget would reopen as "model not found"."""

    display_handle: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        from IPython.display import display

        bundle = {}
        if msg != "":  # tqdm passes an empty `msg` to clear the bar.
            text = self.format_meter(**self.format_dict | {"ncols": 0})
            bar = f'<progress value="{self.n}" max="{self.total}"></progress>' if self.total else ""
            bundle = {"text/plain": text, "text/html": f"{bar} {escape(text)}"}
        if self.display_handle:
            self.display_handle.update(bundle, raw=True)
        elif bundle:
            self.display_handle = display(bundle, raw=True, display_id=True)


def make_progress_bar(label: str, **options: Any) -> tqdm:
    """Create a bar that appears after a delay and is cleared on close. TQDM_DISABLE=1 hides it."""
    bar_class = NotebookBar if get_notebook_shell() else tqdm
    is_disabled = bool(os.environ.get("TQDM_DISABLE"))  # tqdm reads this only when it is imported.
    if threading.current_thread() is not threading.main_thread():
        is_disabled |= options.get("delay") != 0  # The main thread shows the only bar.
    # A loop that runs until convergence passes an infinite `total`, not its iteration limit.
    total = options.get("total") or length_hint(options.get("iterable", ()))
    defaults = {
        "delay": DELAY_SECONDS,
        "unit": "",
        "bar_format": KNOWN_TOTAL_FORMAT if 0 < total < math.inf else UNKNOWN_TOTAL_FORMAT,
    }
    return bar_class(desc=label, leave=False, disable=is_disabled, **defaults | options)
