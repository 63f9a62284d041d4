"""Tests of `save`. Where possible, a file is read by a different library from its writer."""

import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import mistune
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib import pyplot
from PIL import Image

import netlab as nl

TABLE_SUFFIXES = [".docx", ".tex", ".xlsx", ".csv", ".md", ".html"]
SPECIAL_NAMES = [
    "=1+1",
    "@x",
    "<b>a</b> &amp;",
    "a|b",
    "*c* _d_ `e`",
    "[x](y)",
    r"\input{z} 5% $#~^",
    "Zoë",
    "007",
]
SPECIAL_CHARACTER_TABLE = pd.DataFrame(
    {"=note": SPECIAL_NAMES[::-1], "n": range(9), "x": np.arange(9) / 3}, SPECIAL_NAMES
)
FIT = nl.dyad_logit(
    nl.datasets.florentine("marriage"), "edges + nodecov('wealth')", standard_errors="independent"
)


def read_cells(path):
    """Return the table in `path` as rows of strings."""
    if path.suffix == ".docx":
        root = ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))
        rows = root.findall(".//{*}tr")
        return [["".join(cell.itertext()) for cell in row.findall("{*}tc")] for row in rows]
    text = path.read_text("utf-8")
    soup = BeautifulSoup(mistune.html(text) if path.suffix == ".md" else text, "html.parser")
    return [[cell.text for cell in row.find_all(["th", "td"])] for row in soup.find_all("tr")]


@pytest.mark.parametrize("suffix", [".docx", ".md", ".html"])
def test_document_escapes_markup(tmp_path, suffix):
    nl.save(SPECIAL_CHARACTER_TABLE, path := tmp_path / f"a{suffix}")
    rows = [
        [name, SPECIAL_NAMES[8 - k], str(k), f"{k / 3:.3f}"] for k, name in enumerate(SPECIAL_NAMES)
    ]
    assert read_cells(path) == [["", "=note", "n", "x"], *rows]


def test_excel_keeps_full_precision_and_has_no_formulas(tmp_path):
    nl.save(SPECIAL_CHARACTER_TABLE, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert [cell.value for cell in sheet["A"]][1:] == SPECIAL_NAMES
    assert sheet["D3"].value == pytest.approx(1 / 3)


def test_csv_keeps_full_precision_and_escapes_formulas(tmp_path):
    nl.save(SPECIAL_CHARACTER_TABLE, tmp_path / "a.csv")
    loaded = pd.read_csv(tmp_path / "a.csv", index_col=0)
    assert (
        loaded.index.tolist() == ["'=1+1", "'@x", *SPECIAL_NAMES[2:]]
        and loaded.columns[0] == "'=note"
    )
    assert loaded["x"].tolist() == pytest.approx(SPECIAL_CHARACTER_TABLE["x"].tolist(), abs=1e-15)


def test_saved_partition_is_not_truncated(tmp_path):
    groups = nl.components(nx.disjoint_union(nx.path_graph(40), nx.empty_graph(30)))
    nl.save(groups, path := tmp_path / "a.html")
    assert len(read_cells(path)) == 32 and read_cells(path)[1][2] == ", ".join(map(str, range(40)))


def test_saved_fit_has_formatted_values_and_notes(tmp_path):
    path = tmp_path / "a.html"
    nl.save(FIT, path)
    assert read_cells(path)[1][-2:] == ["-4.84", "<0.001"] and "AIC 107.11" in path.read_text(
        "utf-8"
    )


def test_saved_unconverged_fit_has_warning(tmp_path):
    unconverged_fit = nl.Fit("Test", "log odds", FIT.coefficients, FIT.model, converged=False)
    for suffix in (".csv", ".tex", ".md"):
        nl.save(unconverged_fit, path := tmp_path / f"a{suffix}")
        assert "NOT CONVERGED" in path.read_text("utf-8")


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_save_supports_each_table_and_result_type(tmp_path, suffix):
    G = nl.datasets.line(4)
    nested = pd.DataFrame(
        {("a", "b"): [1e-7, np.inf], ("a", "c"): [pd.NaT, {1}]}, [[1, 1], ["x", "\x01"]]
    )
    exportables = [
        FIT, nl.compare_fits(FIT, FIT, stars=True), nl.describe(G), nl.components(G).labels,
        nl.cliques(G), nl.blockmodel(G, [{"A", "D"}, {"B", "C"}]), nested, pd.DataFrame(),
        nl.Dendrogram(tuple("ab"), [[0, 1, 1.5, 2]], "Test"), pd.Series([1, None], dtype="Int64"),
    ]  # fmt: skip
    for exportable in exportables:
        nl.save(exportable, path := tmp_path / f"a{suffix}")
        assert path.stat().st_size and list(tmp_path.iterdir()) == [path]
        path.unlink()


def test_escaped_latex_output_compiles(tmp_path):
    nl.save(nl.compare_fits(FIT, stars=True), tmp_path / "fits.tex")
    assert r"edges & $-$2.59$^{{*}{*}{*}}$ (0.54) \\" in (tmp_path / "fits.tex").read_text("utf-8")
    nl.save(pd.concat([SPECIAL_CHARACTER_TABLE] * 6), tmp_path / "long.tex")
    assert r"\textbackslash{}input\{z\} 5\% \$\#" in (tmp_path / "long.tex").read_text("utf-8")
    if shutil.which("pdflatex"):
        body = r"\begin{document}\input{fits}\input{long}\end{document}"
        (tmp_path / "a.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs,longtable}" + body
        )
        subprocess.run(
            ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True
        )


@pytest.fixture(scope="module")
def network_axes():
    ax = nl.plot.network(nl.datasets.line(3), title="Three")
    yield ax
    pyplot.close(ax.figure)


def test_axes_are_saved_as_png_at_300_dpi(tmp_path, network_axes):
    nl.save(network_axes, tmp_path / "a.PNG")
    assert Image.open(tmp_path / "a.PNG").info["dpi"][0] == pytest.approx(300, abs=0.1)


def test_pdf_has_no_type_3_fonts(tmp_path, network_axes):
    nl.save(network_axes.figure, tmp_path / "a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    assert content.startswith(b"%PDF")
    assert b"/Type3" not in content


def test_explorer_is_saved_as_svg_with_editable_text(tmp_path):
    nl.save(nl.explore.network(nl.datasets.florentine()), tmp_path / "a.svg")
    assert "Medici" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_figure_with_table_suffix_raises(tmp_path, network_axes):
    with pytest.raises(nl.NetlabError, match="`path` for a figure.*got '.docx'"):
        nl.save(network_axes, tmp_path / "a.docx")


@pytest.mark.parametrize(
    ("exportable", "name", "pattern"),
    [
        (nx.path_graph(2), "a.csv", "use nl.write"),
        (SPECIAL_CHARACTER_TABLE, "a.png", "`path` for a table.*got '.png'"),
        (SPECIAL_CHARACTER_TABLE, "a.doc", "suffix"),
        (SPECIAL_CHARACTER_TABLE, "nowhere/a.csv", "Cannot write"),
        (pd.DataFrame(np.zeros((30_000, 2))), "old.docx", "limited to 50,000 cells"),
    ],
)
def test_failed_save_leaves_existing_file_unchanged(tmp_path, exportable, name, pattern):
    existing_path = tmp_path / "old.docx"
    existing_path.write_text("old")
    with pytest.raises(nl.NetlabError, match=pattern):
        nl.save(exportable, tmp_path / name)
    assert existing_path.read_text() == "old" and list(tmp_path.iterdir()) == [existing_path]


def test_tiff_is_lzw_compressed_at_300_dpi(tmp_path):
    nl.save(nl.plot.network(nx.path_graph(3)), tmp_path / "a.tif")
    with Image.open(tmp_path / "a.tif") as image:
        assert (image.info["compression"], image.info["dpi"]) == ("tiff_lzw", (300, 300))
