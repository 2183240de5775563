"""The form of the lessons and assignments, and each of them solved, with every control moved.

nbval runs them unsolved.
"""

import re
import runpy
import shutil
from itertools import pairwise

import gymnasium as gym
import nbformat
import numpy as np
import pytest
from common import LESSONS, NOTEBOOKS, ROOT
from nbclient import NotebookClient

import blackjack_lab as bl
from blackjack_lab.exercises.catalogue import catalogue, solution_of

ASSIGNMENTS = sorted(NOTEBOOKS.glob("assignments/*.ipynb"))
EXERCISES = catalogue(NOTEBOOKS).lessons
DIAGRAMS = runpy.run_path(str(ROOT / "tools" / "diagrams.py"))["DIAGRAMS"]
CORE = LESSONS[:8]

SOLVE = """
from blackjack_lab.exercises.catalogue import find, solution_of
{name} = solution_of(find("{name}"))
assert bl.check({name})
"""
MOVE_EVERYTHING = f"""
import sys
sys.path.append({str(ROOT / "tests")!r})
from controls import move_everything
from blackjack_lab.widgets.panel import Panel

for panel in [shown for shown in Out.values() if isinstance(shown, Panel)]:
    assert move_everything(panel, ["epsilon"] if "optimist" in globals() else [])  # it ignores ε on purpose
"""


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def prose_of(path):
    return "\n".join(cell.source for cell in cells_of(path) if cell.cell_type == "markdown")


def stubs_in(cells):
    return [cell for cell in cells if cell.cell_type == "code" and "raise NotImplementedError" in cell.source]


def run_solved(path, folder):
    notebook = nbformat.read(path, as_version=4)
    for cell, exercise in zip(stubs_in(notebook.cells), EXERCISES.get(path.stem, []), strict=True):
        cell.source = SOLVE.format(name=exercise.name)
    notebook.cells.append(nbformat.v4.new_code_cell(MOVE_EVERYTHING))
    shutil.copytree(NOTEBOOKS, folder, dirs_exist_ok=True)
    home = folder / path.parent.relative_to(NOTEBOOKS)
    NotebookClient(notebook, timeout=600, store_widget_state=False).execute(cwd=home)
    return notebook.cells


@pytest.mark.parametrize(("lesson", "regret"), [(5, 0.08), (7, 4)])
def test_solved_exercises_join_into_an_agent_that_learns(lesson, regret, env, capsys):
    [joined] = [cell.source for cell in cells_of(LESSONS[lesson]) if cell.source.startswith("if bl.check")]
    solved = {one.name: solution_of(one) for one in EXERCISES[LESSONS[lesson].stem]}
    games = {"env": env, "windy": gym.make("blackjack_lab/WindyGridworld-v0")}
    env.reset(seed=7_000)
    exec(joined, {"bl": bl, "np": np, "rng": np.random.default_rng(7_001)} | games | solved)
    value = float(re.search(r"return (-\d+\.\d+)", capsys.readouterr().out)[1])
    assert value >= bl.solve(env if lesson == 5 else games["windy"]).value - regret


def test_lesson_05_keeps_the_chart_that_is_on_show(env, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = [cell.source for cell in cells_of(LESSONS[5]) if cell.cell_type == "code"]
    explore, keep = (source for source in code if "explorer" in source)
    names = {"bl": bl, "env": env}
    exec(explore, names)
    names["explorer"].move({"epsilon": 0.5, "seed": 2})
    exec(keep, names)
    shown = bl.train(bl.mc_control, env, episodes=500_000, epsilon=0.5, seed=2)
    assert bl.read_chart("learned_hit_stick.csv").equals(bl.to_chart(shown))


@pytest.mark.slow
@each([*LESSONS, *ASSIGNMENTS])
def test_solved_and_with_every_control_moved(path, tmp_path):
    run_solved(path, tmp_path)


@each([*LESSONS, *ASSIGNMENTS])
def test_each_exercise_has_a_stub_that_was_saved_unsolved(path):
    for cell, exercise in zip(stubs_in(cells_of(path)), EXERCISES.get(path.stem, []), strict=True):
        assert f"def {exercise.signature}:" in cell.source or f"class {exercise.name}" in cell.source
        assert "exercise" in cell.metadata.tags
        assert "is waiting for your code" in cell.outputs[-1].data["text/plain"]


@each([*LESSONS, *ASSIGNMENTS])
def test_cells_and_saved_outputs(path):
    cells = cells_of(path)
    assert re.search(r"About \d+ (minutes|hours)", cells[0].source)
    for cell in cells:
        assert cell.metadata.slideshow.slide_type
        if cell.cell_type == "code":
            assert cell.execution_count and (len(cell.source.splitlines()) <= 25 or path in ASSIGNMENTS)
            for output in cell.outputs:
                data = output.get("data", {})
                assert output.get("name") != "stderr" and not any("widget" in kind for kind in data)
                assert "image/png" in data or not data.get("text/plain", "").startswith("<Figure")


@each([*LESSONS, *ASSIGNMENTS])
def test_links_and_diagrams(path):
    prose = prose_of(path)
    assert [link for link in re.findall(r"\]\(([^):]+\.ipynb)\)", prose) if not (path.parent / link).exists()] == []
    for name, rest in re.findall(r'<img data-diagram="([^"]+)"([^>]*)>', prose):
        assert f'alt="{DIAGRAMS[name][0].__doc__}"' in rest and "base64," in rest, "run tools/diagrams.py"


@each(LESSONS)
def test_form_of_a_lesson(path):
    prose = prose_of(path)
    assert "## What you learned" in prose and "**Predict:**" in prose
    assert "## With pencil and paper" in prose or path not in CORE
    questions = [cell.source for cell in cells_of(path) if "**Question" in cell.source]
    assert len(questions) in ((2, 3) if path.stem in EXERCISES else (0,))
    assert all(question.count("**Yes.**") == 1 and question.count("**No.**") >= 2 for question in questions)
    for listing in re.finditer(r"bl\.show\(", whole := "\n".join(cell.source for cell in cells_of(path))):
        assert "```text" in whole[: listing.start()] and "data-diagram" in whole[: listing.start()]


def test_the_map_names_every_lesson_and_assignment():
    links = re.findall(r"\]\(([^)]+)\)", prose_of(LESSONS[0]))
    assert {NOTEBOOKS / link for link in links} == {*LESSONS[1:], *ASSIGNMENTS}


def test_each_step_of_the_term_points_to_the_next():
    [rows] = [cell.source for cell in cells_of(LESSONS[0]) if cell.source.startswith("| Part")]
    term = [LESSONS[0], *(NOTEBOOKS / link for link in re.findall(r"\]\(([^)]+)\)", rows))]
    term[-2:] = term[-1], term[-2]  # the last row's assignment comes between its lessons
    for here, after in pairwise(term):
        assert f"{after.name})" in cells_of(here)[-1].source, here.name
