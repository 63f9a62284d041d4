"""The exception types, and formatting for their messages."""

import sys
from collections.abc import Iterable
from typing import Any


class NetlabError(ValueError):
    """Input that netlab cannot use. The message names the cause and what to do."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython displays instead of the traceback. `%debug` still works."""
        return [f"NetlabError: {self}"]


class AmbiguousInputError(NetlabError):
    """Input that has more than one interpretation. The message says how to select one."""


class LimitExceededError(NetlabError):
    """Input that exceeds a size limit. The message names the limit and an alternative."""


def format_list(items: Iterable[Any], max_items: int = 6) -> str:
    """Format the first `max_items` items for a message, followed by a count of the rest."""
    items = list(items)
    max_items += len(items) == max_items + 1  # One more item is no longer than "and 1 more".
    formatted_items = ", ".join(
        repr(str(item)) if isinstance(item, str) else str(item) for item in items[:max_items]
    )
    return formatted_items + (
        f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    )


def get_notebook_shell() -> Any:
    """Return the IPython shell if the code runs in a notebook's kernel, or else None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None
