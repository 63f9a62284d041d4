"""Concatenates the JavaScript in web/ into one ES module, which makes no network request.

anywidget loads a module from a string, and an exported page may be opened from a file, so neither
can resolve relative imports. The files share one scope after concatenation. Their top-level names
must therefore be unique, and they may use only these forms, at the start of a line:

    import { a, b } from "./earlier_file.js";    (on one line or several)
    export function / async function / class / const / let
    export default                               (in the entry point)
"""

import json
import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files

# In dependency order: a file may import only from those before it. The entry point comes last.
LIBRARY_FILES = (
    "marks.js",
    "transitions.js",
    "scene_view.js",
    "upload_controls.js",
    "controls.js",
    "explorer_view.js",
)
STYLESHEET_FILE = "explorer.css"
DECLARATION_KEYWORDS = ("function ", "async function ", "class ", "const ", "let ")
NAMED_IMPORT = re.compile(r'import \{\s*\w+(,\s*\w+)*,?\s*\} from "\./(?P<filename>\w+\.js)";')
JSDOC_COMMENT = re.compile(r"/\*\*.*?\*/", re.DOTALL)


@cache
def build_bundle(entry_point: str) -> str:
    """Return the stylesheet, `LIBRARY_FILES` and the file `entry_point` as one ES module."""
    directory = files("netlab.explore") / "web"
    stylesheet = (directory / STYLESHEET_FILE).read_text("utf-8")
    sections = [f"globalThis.netlabStyle = {json.dumps(stylesheet)};"]
    filenames = [*LIBRARY_FILES, entry_point]
    for index, filename in enumerate(filenames):
        source = (directory / filename).read_text("utf-8")
        source = strip_module_syntax(source, filename, filenames[:index])
        sections.append(JSDOC_COMMENT.sub("", source))  # Type annotations only add to the size.
    return "\n".join(sections)


def strip_module_syntax(source: str, filename: str, earlier_files: Collection[str]) -> str:
    """Return `source` without its imports, and without the `export` before each declaration.

    Raises ValueError for an import or export in a form that this module's docstring does not list,
    or for an import from a file that is not in `earlier_files`.
    """
    output_lines = []
    lines = enumerate(source.splitlines(keepends=True), 1)
    for line_number, line in lines:
        location = f"{filename}, line {line_number}"
        if re.match(r"import\b", line):
            statement = line
            while ";" not in statement and (continuation := next(lines, None)):
                statement += continuation[1]
            _validate_import(statement.strip(), location, earlier_files)
        elif re.match(r"export\b", line) and not line.startswith("export default "):
            declaration = line.removeprefix("export ")
            if not declaration.startswith(DECLARATION_KEYWORDS):
                raise ValueError(
                    f"{location}: unsupported export {line.strip()!r}. "
                    "Put `export` directly before a declaration."
                )
            output_lines.append(declaration)
        else:
            output_lines.append(line)
    return "".join(output_lines)


def _validate_import(statement: str, location: str, earlier_files: Collection[str]) -> None:
    match = NAMED_IMPORT.fullmatch(statement)
    if not match:
        raise ValueError(
            f"{location}: unsupported import {statement!r}. "
            'Write `import { name } from "./file.js";`, without `as`.'
        )
    if match["filename"] not in earlier_files:
        raise ValueError(
            f"{location}: {match['filename']} must come before this file in LIBRARY_FILES."
        )
