"""The exercise checks, from a student's side."""

import functools
import runpy

import nbformat
import numpy as np
import other_solutions
import pytest
from common import NOTEBOOKS
from hand_ins import first_release
from nbclient import NotebookClient
from slips import SLIPS, edited

import blackjack_lab as bl
from blackjack_lab.exercises.catalogue import catalogue, solution_of
from blackjack_lab.exercises.examiner import examiner

COURSE = catalogue(NOTEBOOKS)
EXERCISES = {name: exercise for name, exercise in COURSE.exercises.items() if not exercise.judge}


def test_each_lesson_has_two_to_four_and_no_name_is_used_twice():
    assert not COURSE.faults
    assert all(2 <= len(COURSE.lessons[path.stem]) <= 4 for path in sorted(NOTEBOOKS.glob("*.ipynb"))[1:])
    assert len(COURSE.exercises) == sum(map(len, COURSE.lessons.values()))


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_the_key_is_fresh(name):
    assert bl.check(solution_of(EXERCISES[name])).status == "passed"
    assert bl.check(lambda *case: None, name).status == "failed"


@pytest.mark.parametrize("name", [name for name in EXERCISES if hasattr(other_solutions, name)])
def test_another_style_passes_on_the_keys_cases_and_on_fresh_ones(name):
    for seed in None, 1, 2:
        verdict = examiner(EXERCISES[name], seed)(getattr(other_solutions, name))
        assert verdict, verdict


@pytest.mark.parametrize("name", EXERCISES)
def test_known_mistakes_are_told_apart(name):
    examine, solution = examiner(EXERCISES[name]), solution_of(EXERCISES[name])
    for mistake in EXERCISES[name].mistakes:
        verdict = examine(functools.partial(mistake.imitate, solution))
        assert verdict.mistake == mistake.name, verdict


@pytest.mark.parametrize(("name", "right", "wrong", "named"), SLIPS)
def test_real_slips_are_named(name, right, wrong, named):
    verdict = bl.check(edited(name, right, wrong))
    assert named in (verdict.mistake or ""), verdict
    assert "on this input" in verdict.text and "Expected" in verdict.text


def test_a_wrong_answer_shows_input_expected_and_actual():
    def td_update(value, reward, next_value, terminated, alpha, gamma):
        return value + alpha * (reward + gamma * next_value - value)

    text = bl.check(td_update).text
    assert "terminated = True" in text and "Expected answer: 0.35" in text and "Your answer: 0.4" in text


def test_an_unknown_mistake_is_not_given_a_name():
    for name in EXERCISES:
        assert bl.check(lambda *case: 12.5, name).mistake is None


def test_an_exception_points_at_the_students_line():
    def best_action(q):
        print("<thinking>")
        return np.reshape(q, 99)

    verdict = bl.check(best_action)
    assert "ValueError" in verdict.text and "return np.reshape(q, 99)" in verdict.text
    assert "&lt;thinking&gt;" in verdict._repr_html_()


def test_an_endless_loop_is_stopped():
    def best_action(q):
        while len(q):
            pass

    assert "Can it ever end" in bl.check(best_action).text


def test_misuse():
    assert "best_action(q)" in bl.check(lambda: 0, "best_action").text
    with pytest.raises(ValueError, match="Did you mean 'best_action'"):
        bl.hint("best_actoin")
    with pytest.raises(TypeError, match="without calling it"):
        bl.check(0.35)


def test_hints_come_one_at_a_time(capsys):
    bl.hint("backup")
    assert capsys.readouterr().out.count("Hint") == 1
    bl.hint(other_solutions.backup)
    assert capsys.readouterr().out.count("Hint") == 2


def test_solutions_can_be_withheld(tmp_path, monkeypatch):
    monkeypatch.chdir(NOTEBOOKS)
    assert "def backup(" in bl.solution("backup").data
    monkeypatch.chdir(tmp_path)
    assert "without a solution" in bl.solution("backup").data
    assert bl.check(other_solutions.backup)


def test_a_folder_of_the_first_release_finds_its_checks_hints_and_solutions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(first_release(tmp_path))
    solutions, checked = runpy.run_path("solutions.py"), []
    for lesson in sorted(tmp_path.glob("*.ipynb")):
        for cell in nbformat.read(lesson, as_version=4).cells:
            if cell.cell_type == "code" and "raise NotImplementedError" in cell.source:
                *stub, last = cell.source.splitlines()
                names, name = {"bl": bl}, last.removeprefix("bl.check(").removesuffix(")")
                exec("\n".join(stub), names)
                assert eval(last, names).status == "not started"
                assert eval(last, solutions | {"bl": bl}).status == "passed"
                assert f"def {name}(" in bl.solution(name).data
                checked.append(name)
    bl.hint("td_update")
    assert len(checked) == 35 and "Hint 1" in capsys.readouterr().out


def test_a_verdict_shows_once_whatever_else_is_in_its_cell():
    cells = {
        "import blackjack_lab as bl\nbest_action = lambda q: 0": [],
        "bl.check(best_action, 'best_action')": ["Not yet"],
        "bl.check(best_action, 'best_action')\nbl.hint('best_action')": ["Not yet", "Hint 1 "],
        "bl.check(best_action, 'best_action')\nprint('a line under it')": ["a line ", "Not yet"],
        "if bl.check(best_action, 'best_action'):\n    print('passed')": [],
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    NotebookClient(notebook, timeout=600, startup_timeout=600, coalesce_streams=True).execute()
    for cell in notebook.cells:
        assert [(output.get("text") or output.data["text/plain"])[:7] for output in cell.outputs] == cells[cell.source]
