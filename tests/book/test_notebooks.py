"""The chapters' conventions, and what nbval cannot see: it passes a notebook without outputs."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "chapters").glob("*/*.ipynb"))
CHAPTERS = pytest.mark.parametrize(
    "file", [path for path in NOTEBOOKS if path.stem != "ledger"], ids=lambda path: path.stem
)
HIDING = {"hide-input", "remove-input", "remove-cell"}


@pytest.fixture(params=NOTEBOOKS, ids=lambda path: path.stem)
def file(request):
    return request.param


@pytest.fixture
def cells(file):
    return [cell for cell in nbformat.read(file, 4).cells if cell.cell_type == "code"]


@pytest.fixture
def prose(file):
    return [cell for cell in nbformat.read(file, 4).cells if cell.cell_type == "markdown"]


def tags(cell):
    return set(cell.metadata.get("tags", []))


def page_arguments(cells):
    calls = [node for cell in cells for node in ast.walk(ast.parse(cell.source))]
    (call,) = (c for c in calls if isinstance(c, ast.Call) and ast.unparse(c.func) == "Page")
    return call.args + [keyword.value for keyword in call.keywords]


def test_stored_outputs_come_from_one_clean_run(cells):
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert "You have changed the parameters" not in str(outputs)


@CHAPTERS
def test_a_chapter_reads_its_own_page_and_ends_by_verifying_it(file, cells):
    assert ast.literal_eval(page_arguments(cells)[0]) == f"{file.parent.name}/{file.stem}"
    assert cells[-1].source.endswith("page.verify()")


@CHAPTERS
def test_the_page_notices_a_change_to_any_parameter(cells):
    parameters = [cell for cell in cells if "parameters" in tags(cell)]
    _, *comparison = page_arguments(cells)
    assert len(parameters) == len(comparison) <= 1
    for cell in parameters:
        assert not tags(cell) & HIDING
        book, other, unchanged = {}, cell.metadata.other_values, ast.unparse(comparison[0])
        exec(cell.source, {}, book)
        assert other.keys() <= book.keys()
        assert eval(unchanged, {}, book) and not eval(unchanged, {}, book | other)
        for name in book:
            assert not eval(unchanged, {}, book | {name: object()}), name


def test_every_picture_has_alt_text_and_a_caption(cells):
    for cell in cells:
        for place, output in enumerate(cell.outputs):
            if "image/png" in output.get("data", {}):
                about, caption = output.metadata["image/png"], cell.outputs[place + 1]
                assert caption.metadata.bsgd.caption == about.bsgd.figure
                assert min(len(about.alt), len(caption.data["text/markdown"])) > 20


def test_every_tag_is_one_that_something_reads(cells):
    assert set().union(*map(tags, cells)) <= HIDING | {"parameters", "nbval-ignore-output"}


def test_jupyterlab_folds_what_the_site_folds(cells, prose):
    for cell in cells:
        folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert folded == bool(tags(cell) & HIDING), cell.source
    for cell in prose:
        if "#### Solution" in cell.source:
            assert cell.source == "#### Solution" and cell.metadata["jp-MarkdownHeadingCollapsed"]


def test_every_exercise_has_a_solution_that_begins_in_prose(file):
    marks = ""
    for cell in nbformat.read(file, 4).cells:
        kinds = re.findall(r"^### (E)xercise: |^#### (S)olution", cell.source, re.MULTILINE)
        marks += "".join(map("".join, kinds)) or cell.cell_type[0]
    assert re.fullmatch("[cm]*(E[cm]*Sm[cm]*)*", marks)


def test_the_markdown_holds_nothing_that_jupyterlab_would_show_raw(prose):
    for cell in prose:
        assert not re.search(r"(```|:::)\{|(?<![\w}^_\\])\{[\w:]+\}`", cell.source), cell.source
