"""A lecturer's own exercises: the teaching guide's example, followed to the letter, and the slips of an author."""

import csv
import re
import sys

import pytest
from common import ROOT
from hand_ins import notebook
from test_installs import install, run

import blackjack_lab as bl
from blackjack_lab.exercises.authoring import make_keys

GUIDE = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
EXERCISE, SOLUTION, CELL, COMMANDS = re.findall(r"```\w+\n(.*?)```", GUIDE, re.DOTALL)
RIGHT = CELL.replace("raise NotImplementedError", "return sum(reward * gamma**k for k in range(999))")
LATE = RIGHT.replace("range(999)", "range(1, 999)")
MEMORISED = CELL.replace("raise NotImplementedError", "return {(1, 0.5): 2, (-2, 0.9): -20}.get((reward, gamma), 0)")


def write_course(folder, exercise=EXERCISE, solution=SOLUTION):
    (folder / "exercises").mkdir(exist_ok=True)
    (folder / "exercises" / "week3.py").write_text(exercise, encoding="utf-8")
    (folder / "exercises" / "week3.solutions.py").write_text(solution, encoding="utf-8")
    (folder / "week3.ipynb").write_bytes(notebook(CELL))
    return folder


def verdict_on(cell):
    names = {}
    exec(cell, names)
    return bl.check(names["forever"])


def test_the_example_is_short():
    assert len((EXERCISE + SOLUTION + CELL + COMMANDS).splitlines()) < 30


@pytest.mark.slow
@pytest.mark.parametrize("source", ["checkout", "wheel"])
def test_the_example_from_a_copy_to_the_marks(source, tmp_path, request, monkeypatch):
    python = sys.executable
    if source == "wheel":
        if not request.config.getoption("--installs"):
            pytest.skip("needs a package index: pass --installs")
        monkeypatch.delenv("PYTHONPATH", raising=False)
        python = install("wheel", tmp_path)
    run(python, "-m", "blackjack_lab", "copy", "my-course", cwd=tmp_path)
    course = write_course(tmp_path / "my-course")
    for student, cell in {"right": RIGHT, "late": LATE, "memorised": MEMORISED}.items():
        (tmp_path / "hand_ins" / student).mkdir(parents=True)
        (tmp_path / "hand_ins" / student / "week3.ipynb").write_bytes(notebook(cell))
    write_course(tmp_path / "hand_ins" / "late", solution=LATE)  # checks of the student's own count for nothing

    for command in COMMANDS.splitlines():
        run(python, "-m", "blackjack_lab", *command.split()[1:], cwd=course)

    marks = csv.DictReader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines())
    points = {row["student"]: (float(row["points"]), float(row["out_of"])) for row in marks}
    assert points == {"right": (2, 2), "late": (0, 2), "memorised": (0, 2)}
    asks = "print(bl.check(forever).mistake, bl.solution(forever).data); bl.hint(forever)"
    told = run(python, "-c", LATE + asks, cwd=tmp_path / "handout")
    assert "A step late" in told and "without a solution" in told and "Solve that for G" in told
    assert "reward / (1 - gamma)" in run(python, "-c", LATE + asks, cwd=course)


def test_a_key_serves_without_the_solution_and_an_edit_is_noticed(tmp_path, monkeypatch):
    monkeypatch.chdir(write_course(tmp_path))
    assert "blackjack-lab key" in verdict_on(RIGHT).text
    assert make_keys(tmp_path) == "week3: forever"
    assert verdict_on(RIGHT) and verdict_on(LATE).mistake == "A step late"
    for edit in {"solution": SOLUTION.replace("1 -", "2 -")}, {"exercise": EXERCISE.replace("-2,", "-3,")}:
        write_course(tmp_path, **edit)
        assert verdict_on(RIGHT).status == "fault" and "out of date" in verdict_on(RIGHT).text
    write_course(tmp_path)
    (tmp_path / "exercises" / "week3.solutions.py").unlink()
    assert verdict_on(RIGHT) and not verdict_on(MEMORISED) and verdict_on(CELL).status == "not started"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(1, 0.5), ", "1, ", "tuple of length 2"),
        ("(1, 0.5)", "(1, 1)", "ZeroDivisionError"),
        ("lambda right, r, g: g * right", "lambda r, g: g * right", "no case shows"),
        ("g * right", "right", "no case shows"),
        ("points=2", "points='2'", "points"),
        ("points=2,", "points=2,,", "SyntaxError"),
        ('"forever(reward, gamma)"', '"forever"', "signature"),
        ("def forever", "def for_ever", "no solution"),
        ("return reward", "return __import__('random').random() + reward", "differently each time"),
        ("return reward", "reward", "returns nothing"),
    ],
)
def test_an_authors_slip_is_explained_and_writes_no_key(old, new, said, tmp_path):
    write_course(tmp_path, EXERCISE.replace(old, new), SOLUTION.replace(old, new))
    with pytest.raises(ValueError, match=said):
        make_keys(tmp_path)
    assert not list(tmp_path.glob("*/*.json"))
