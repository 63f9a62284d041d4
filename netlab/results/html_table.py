"""The HTML table renderer for notebook output and saved pages."""

from collections.abc import Sequence
from html import escape


def render_html_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], right_aligned: Sequence[bool]
) -> str:
    """Return a `<table>` of escaped text. A `header` whose cells are all empty is omitted."""
    alignments = ["right" if is_right else "left" for is_right in right_aligned]

    def render_row(row: Sequence[str], tag: str) -> str:
        cells = (
            f'<{tag} style="text-align:{alignment}">{escape(text)}</{tag}>'
            for text, alignment in zip(row, alignments, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{render_row(header, 'th')}</thead>" if any(header) else ""
    body = "".join(render_row(row, "td") for row in rows)
    return f"<table>{head}<tbody>{body}</tbody></table>"
