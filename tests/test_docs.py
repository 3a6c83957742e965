"""The README, the docs and the notebooks do what they say."""

import re
import shlex
from pathlib import Path

import nbclient
import nbformat
import pytest
from helpers import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FEWER_GAMES = {
    "tournament": 1000,
    "compare": 4000,
    "tune": 4000,
    "balance": 200,
    "handicap": 400,
    "impact": 200,
    "explain": 24,
    "check": 8,
    "train": 400,
}


def run_command(line):
    words = shlex.split(line.replace("python3 start.py", "simkit"), comments=True)
    assert words.pop(0) == "simkit"
    if words == ["test"]:
        return
    fewer = ["--games", FEWER_GAMES[words[0]]] if words[0] in FEWER_GAMES else []
    if ">" in words:
        write(words[-1], cli(*words[:-2]).stdout)
    else:
        cli(*words, *fewer * ("--resume" not in words))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.long
def test_examples_run_and_links_lead_somewhere(page, request):
    """`sh` and `python` blocks run in order; a block that starts with `# NAME.py` is that file.

    PyTorch is no dependency of ours, so its example is left out.
    """
    text = page.read_text("utf-8")
    if page.name != "balance.md":
        request.getfixturevalue("without_ladders")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if file := re.match(r"# (\w+\.(?:py|csv))\n", code):
            write(file[1], code)
        elif language == "json":
            write("typed.json", code)
        elif language == "python" and "import torch" not in code:
            exec(code, {"__name__": "example"})
        elif language == "sh":
            for line in code.splitlines():
                run_command(line)
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
@pytest.mark.long
def test_notebooks_run_at_reduced_size(path, monkeypatch):
    def pictures(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        return sum("image/png" in output.get("data", {}) for output in outputs)

    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, 4)
    committed = pictures(notebook)
    for cell in notebook.cells:
        cell.source = re.sub(r"GAMES = [\d_]+", "GAMES = 1000", cell.source)
        cell.source = re.sub(r"MOST = [\d_]+", "MOST = 40", cell.source)
        cell.source = cell.source.replace('effort="thorough"', 'effort="quick", games=200')
    nbclient.execute(notebook, cwd=str(Path.cwd()), timeout=280)
    plots = sum(cell.source.count(".plot(") for cell in notebook.cells)
    assert pictures(notebook) == committed == plots > 0 and path.stat().st_size < 400_000


def test_a_users_own_plots_still_show_after_one_of_ours(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    sources = (
        "import simkit\nsimkit.run_tournament(['duck', 'random'], games=40).plot()",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.execute(notebook, cwd=str(Path.cwd()), timeout=280)
    for cell in notebook.cells:
        assert sum("image/png" in output.get("data", {}) for output in cell.outputs) == 1
