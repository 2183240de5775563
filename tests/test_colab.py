"""The Colab edition. With --installs, it is run on Colab's own versions of Python and the libraries.

COLAB_LESSONS="*" runs every lesson and assignment, not only the core.
"""

import os
import re
from pathlib import Path

import nbformat
import pytest
from common import NOTEBOOKS, ROOT
from test_installs import UV, run

from blackjack_lab.cli import main

URL = "https://github.com/example/course"
HOME = "https://colab.research.google.com/github/example/course/blob/main/colab"
EVERY = sorted(
    path.relative_to(NOTEBOOKS) for path in [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("assignments/*.ipynb")]
)
PINS = """ipywidgets==7.7.1 ipython==7.34.0 ipykernel==6.17.1 jupyter-client==7.4.9 numpy==2.1.3 numba==0.61.2
pandas==2.2.3 gymnasium==1.3.0 matplotlib nbclient scipy seaborn tqdm webencodings"""

# Colab may drop what a thread sends, so each slider must have redrawn its picture by the time that its move returns.
MOVE_EVERY_SLIDER = """
import ipywidgets

widgets = list(ipywidgets.Widget.widgets.values())
def shown():
    return [one.value for one in widgets if isinstance(one, (ipywidgets.Image, ipywidgets.HTML))]

for slider in (one for one in widgets if isinstance(one, ipywidgets.SelectionSlider) and not one.disabled):
    before, home = shown(), slider.index
    slider.index = home - 1 if home else 1
    assert shown() != before, slider
    slider.index = home
for button in (one for one in widgets if isinstance(one, ipywidgets.Button) and not one.disabled):
    for handler in button._click_handlers.callbacks:  # click() would only log an error
        handler(button)
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("url", [URL, f"{URL}.git", "git@github.com:example/course.git"])
def test_the_edition_is_the_course_with_a_first_cell_and_links_that_work(url, capsys):
    main(["colab", url])
    said = capsys.readouterr().out
    for name in EVERY:
        first, *cells = nbformat.read("colab" / name, as_version=4).cells
        assert f'--no-deps "git+{URL}@main"' in first.source and f"({HOME}/{name.as_posix()})" in said
        originals = nbformat.read(NOTEBOOKS / name, as_version=4).cells
        assert [c for c in cells if c.cell_type == "code"] == [c for c in originals if c.cell_type == "code"]
        for link in re.findall(r"\]\(([^)]+\.ipynb)", "\n".join(cell.source for cell in cells)):
            assert link.startswith(HOME) and ".." not in link


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["https://example.org/course.git"], "GitHub alone"),
        ([f'{URL}"; ls'], "GitHub"),
        ([URL, "--branch", "a;b"], "branch"),
    ],
)
def test_an_address_that_would_not_work_is_refused(arguments, words):
    with pytest.raises(SystemExit, match=words):
        main(["colab", *arguments])
    assert not Path("colab").exists()


def test_somebody_elses_file_is_not_replaced():
    main(["colab", URL])
    main(["colab", URL, "--no-solutions"])
    assert "--no-solutions" in Path("colab", EVERY[0]).read_text(encoding="utf-8")
    Path("colab/README.md").write_text("mine")
    with pytest.raises(SystemExit, match="not written by this command"):
        main(["colab", URL])
    assert Path("colab/README.md").read_text() == "mine"


def test_the_lessons_run_on_colabs_pins(request, tmp_path):
    if not request.config.getoption("--installs"):
        pytest.skip("slow, and needs a package index: pass --installs")
    run(UV, "venv", "--seed", "--python", os.environ.get("COLAB_PYTHON", "3.13"), "env")
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(UV, "pip", "install", "--compile-bytecode", "--python", python, *PINS.split())
    before = set(run(UV, "pip", "freeze", "--python", python).splitlines())

    main(["colab", URL, "--branch", run("git", "rev-parse", "HEAD", cwd=ROOT).strip()])
    # The first cell runs as it is written. git takes this clone for the public address.
    variables = os.environ | {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{ROOT.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": URL,
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": "",
        "COLAB_RELEASE_TAG": "test",
    }
    chosen = [name for name in EVERY if name.match(os.environ.get("COLAB_LESSONS", "0[0-7]*"))]
    for name in chosen:
        notebook = nbformat.read("colab" / name, as_version=4)
        first = notebook.cells[0]
        if name != chosen[0]:  # once is enough to install, and the rest of the cell is safe to run twice
            first.source = re.sub("%pip.*", "", first.source) + "\n" + re.sub("%pip.*", "", first.source)
        notebook.cells.append(nbformat.v4.new_code_cell(MOVE_EVERY_SLIDER))
        nbformat.write(notebook, name.name)  # alone, as Colab opens it
        run(python.with_name("jupyter-execute"), name.name, env=variables)
    added = set(run(UV, "pip", "freeze", "--python", python).splitlines()) ^ before
    assert [line.split()[0] for line in added] == ["blackjack-lab"]
    assert [path.parent for path in tmp_path.rglob(".blackjack-lab.json")] == [tmp_path / "blackjack-course"]
