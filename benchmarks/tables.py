"""Markdown table formatting."""

from typing import NamedTuple

HELD_OUT = "†"  # Marks an input that no code was tuned on.


class Comparison(NamedTuple):
    """One row of the table that compares netlab with a peer program."""

    task: str
    peer: str
    peer_seconds: float
    netlab_seconds: float
    agreement: str

    def __str__(self):
        return format_row(
            self.task,
            self.peer,
            f"{format_significant(self.peer_seconds)} s",
            f"{format_significant(self.netlab_seconds)} s",
            f"{format_significant(self.peer_seconds / self.netlab_seconds)}×",
            self.agreement,
        )


def format_significant(value, digit_count=3):
    return f"{float(f'{value:.{digit_count}g}'):,g}"


def format_row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def print_row(*cells):
    print(format_row(*cells), flush=True)


def print_header(*cells):
    print(f"\n{format_row(*cells)}\n{'|---' * len(cells)}|")


def format_max_difference(actual, expected):
    return f"differ by {float(abs(actual - expected).max()):.0e}"


def format_counts(unit, actual, expected):
    return f"{actual:,} and {expected:,} {unit}"
