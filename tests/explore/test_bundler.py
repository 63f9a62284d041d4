import re
from importlib.resources import files

import pytest

from netlab.explore.bundler import LIBRARY_FILES, build_bundle, strip_module_syntax

ENTRY_POINTS = ["widget.js", "static_page.js"]


def test_every_javascript_file_is_declared():
    filenames = {path.name for path in (files("netlab.explore") / "web").iterdir()}
    assert {name for name in filenames if name.endswith(".js")} == {*LIBRARY_FILES, *ENTRY_POINTS}


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_bundle_has_no_import_or_named_export(entry_point):
    assert not re.search(r"^(import|export (?!default))", build_bundle(entry_point), re.MULTILINE)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('import { a, b } from "./first.js";\na();\n', "a();\n"),
        ('import {\n  a,\n  b,\n} from "./first.js";\na();\n', "a();\n"),
        ("export function f() {}\n", "function f() {}\n"),
        ("export const a = 1;\n", "const a = 1;\n"),
        ("export default { render };\n", "export default { render };\n"),
        ("importScene();\nexportScene();\n", "importScene();\nexportScene();\n"),
    ],
)
def test_supported_module_syntax_is_stripped(source, expected):
    assert strip_module_syntax(source, "second.js", ["first.js"]) == expected


@pytest.mark.parametrize(
    "statement",
    [
        'import a from "./first.js";',
        'import * as a from "./first.js";',
        'import { a as b } from "./first.js";',
        'import "./first.js";',
        'import { a } from "library";',
        'import { a } from "./first.js"',
        'import { a } from "./first.js"; a();',
        "export { a };",
        'export * from "./first.js";',
    ],
)
def test_unsupported_module_syntax_raises_with_location(statement):
    with pytest.raises(ValueError, match="second.js, line 2: unsupported"):
        strip_module_syntax(f"// A comment.\n{statement}\n", "second.js", ["first.js"])


def test_import_from_later_file_raises():
    with pytest.raises(ValueError, match="third.js must come before"):
        strip_module_syntax('import { a } from "./third.js";\n', "second.js", ["first.js"])
