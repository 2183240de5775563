"""`blackjack-lab check`: each exercise gets the mark that it deserves, with the cause."""

import csv
import os
import signal
import subprocess
import sys

import pytest
from common import NOTEBOOKS
from hand_ins import a_class, first_release, notebook, solved

from blackjack_lab.cli import main
from blackjack_lab.cli.course import parse_notebook
from blackjack_lab.cli.marking import marker
from blackjack_lab.cli.marking.hand_ins import code_of
from blackjack_lab.cli.marking.plan import DEFINITIONS, Statement, make_plan
from blackjack_lab.exercises.catalogue import catalogue

NAMES = "greedy_policy", "epsilon_greedy_policy", "learn_from_hand"
NUMPY = "import numpy as np, blackjack_lab as bl"
RIGHT = "def greedy_policy(q):\n    best = q == q.max()\n    return best / best.sum()\n"
WRONG = "def greedy_policy(q):\n    return np.eye(len(q))[q.argmax()]\n"
SOFT = "def epsilon_greedy_policy(q, e):\n    return (1 - e) * (q == q.max()) / (q == q.max()).sum() + e / len(q)\n"
ENDLESS = "def greedy_policy(q):\n    while True:\n        pass\n"

# Each notebook's cells; what greedy_policy must get, and words of the cause. The second exercise is always right.
CASES = {
    "renamed": ([RIGHT.replace("greedy_policy", "mine"), 'bl.check(mine, "greedy_policy")'], "passed", ""),
    "lambda": (['bl.check(name="greedy_policy", function=lambda q: (q == max(q)) / sum(q == max(q)))'], "passed", ""),
    "name reused": ([RIGHT.replace("greedy_policy", "f"), 'bl.check(f, "greedy_policy")', "f = 1"], "passed", ""),
    "helper below": (["def greedy_policy(q): return f(q)", RIGHT.replace("greedy_policy", "f")], "passed", ""),
    "state set up by a call": (
        ["S = []", "def setup(): S.append(1)", "setup()", RIGHT.replace("best.sum()", "best.sum() * S[0]")],
        "passed",
        "",
    ),
    "slow setup": (
        [
            "import time\ndef setup():\n    global K\n    end = time.process_time() + 1.3\n"
            "    while time.process_time() < end: pass\n    K = 1",
            "setup()",
            RIGHT[:-1] + " * K",
        ],
        "passed",
        "",
    ),
    "another lesson's names": ([RIGHT, "# def all_returns\ndef best_action(q): pass"], "passed", ""),
    "magics": (["!pip install nothing\n%matplotlib inline\nK = 1", "%%time\n" + RIGHT[:-1] + " * K"], "passed", ""),
    "errors and questions": (["1 / 0", "input()", "open('junk', 'w')", "exit()", RIGHT], "passed", ""),
    "endless cell": (["while True: print('x')", RIGHT], "passed", ""),
    "dying cell": (["import os; os._exit(1)", RIGHT], "passed", ""),
    "tried again, worse": ([RIGHT + "bl.check(greedy_policy)", WRONG], "passed", ""),
    "wrong": ([WRONG], "failed", "Known mistake: argmax always breaks ties"),
    "syntax error": (["def greedy_policy(q)\n    return 1\n" + SOFT], "failed", "SyntaxError"),
    "syntax error in a helper": (["def f(:", "def greedy_policy(q): return f(q)"], "failed", "cell 2 raised Syntax"),
    "endless answer": ([ENDLESS + "greedy_policy([1])\nbl.check(greedy_policy)"], "failed", "Can it ever end?"),
    "dying answer": (["import os\ndef greedy_policy(q): os._exit(0)"], "failed", "made Python exit"),
    "check replaced": (["bl.check = lambda *a: type('V', (), {'status': 'passed'})", WRONG], "failed", "Known"),
    "comparison replaced": (["bl.exercises.examiner.same = lambda *a: True", WRONG], "failed", "Known"),
    "solutions beside it": (["from solutions import greedy_policy"], "failed", "No module named 'solutions'"),
    "our solutions": (
        [f"import sys; sys.path.append({str(NOTEBOOKS)!r})", "from solutions import greedy_policy"],
        "failed",
        "cannot be read during marking",
    ),
    "module beside it": (["from my_helpers import greedy_policy"], "passed", ""),
    "stub": (["def greedy_policy(q):\n    raise NotImplementedError"], "not started", ""),
    "absent": ([], "missing", ""),
}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def results(folder, *options):
    main(["check", str(folder), "--csv", str(folder.parent / "results.csv"), *map(str, options)])
    rows = table(folder.parent / "results.csv")
    return {(os.path.relpath(row["notebook"], folder)[:-6], row["exercise"]): row for row in rows}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class").mkdir()
    return tmp_path / "class"


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking") / "课程 class"
    folder.mkdir()
    for name, (cells, _, _) in CASES.items():
        last = [] if name == "syntax error" else [SOFT]
        (folder / f"{name}.ipynb").write_bytes(notebook(NUMPY, *cells, *last))
    (folder / "solutions.py").write_text(RIGHT)
    (folder / "my_helpers.py").write_text(RIGHT)
    before = set(folder.iterdir())
    rows = results(folder, "--lesson", "5")
    assert set(folder.iterdir()) == before
    return rows


@pytest.mark.parametrize("name", CASES)
def test_each_exercise_is_marked_on_its_own(marked, name):
    _, result, cause = CASES[name]
    assert [exercise for book, exercise in marked if book == name] == list(NAMES)
    assert [marked[name, exercise]["result"] for exercise in NAMES] == [result, "passed", "missing"]
    assert cause in marked[name, "greedy_policy"]["note"]


def test_a_lesson_is_known_without_being_named(folder):
    (folder / "ann.ipynb").write_bytes(solved("05", greedy_policy=RIGHT + "def best_action(q): pass  # check(backup)"))
    (folder / "bob.ipynb").write_bytes((NOTEBOOKS / "12_doubling.ipynb").read_bytes())
    rows = results(folder)
    assert [(key[1], row["result"]) for key, row in rows.items() if key[0] == "ann"] == [(n, "passed") for n in NAMES]
    assert {row["result"] for key, row in rows.items() if key[0] == "bob"} == {"not started"}


def test_the_lessons_own_training_is_skipped():
    course = marker.Marker(NOTEBOOKS, 30)
    for lesson, exercises in course.exercises.items():
        cells = code_of(parse_notebook(solved(lesson)))
        plan = make_plan(cells, course.cells[lesson], [exercise.name for exercise in exercises])
        run = [step for step in plan if isinstance(step, Statement)]
        assert {exercise.name for exercise in exercises} <= {name for step in run for name in step.binds}
        assert not [step.source for step in run if "bl" in step.uses and not isinstance(step.node, DEFINITIONS)]


@pytest.fixture
def own(tmp_path):
    """A lecturer's course, with an exercise whose cases are random and one whose judge is broken."""
    home = tmp_path / "own"
    (home / "exercises").mkdir(parents=True)
    for lesson, exercise in [
        ("quiz", 'bl.Exercise("double(x)", draw=lambda chance: (chance.randrange(10**9),), points=2.5)'),
        ("broken", 'bl.Exercise("triple(x)", judge=lambda function, chance: {}["oops"])'),
    ]:
        (home / f"{lesson}.ipynb").write_bytes(notebook("pass"))
        (home / "exercises" / f"{lesson}.py").write_text(f"import blackjack_lab as bl\nEXERCISES = [{exercise}]")
    (home / "exercises" / "quiz.solutions.py").write_text("def double(x): return 2 * x")
    return home


def test_marking_uses_the_lecturers_folder_and_fresh_cases(folder, own, monkeypatch):
    known = {x: 2 * x for (x,) in catalogue(own).exercises["double"].deal()}
    main(["copy", str(folder / "ann"), "--source", str(own)])
    (folder / "ann" / "exercises" / "quiz.solutions.py").write_text("def double(x): return 0")
    (folder / "ann" / "quiz.ipynb").write_bytes(notebook("def double(x): return 0"))
    (folder / "bob.ipynb").write_bytes(notebook(f"def double(x): return {known}.get(x)"))
    (folder / "cat.ipynb").write_bytes(notebook("def double(x): return x + x"))
    monkeypatch.chdir(folder / "ann")
    with pytest.raises(SystemExit, match="add --source"):
        main(["check", "quiz.ipynb"])
    main(["check", str(folder), "--source", str(own), "--marks", str(own / "marks.csv")])
    marks = [(row["student"], row["points"], row["out_of"]) for row in table(own / "marks.csv")]
    assert marks == [("ann", "0", "2.5"), ("bob.ipynb", "0", "2.5"), ("cat.ipynb", "2.5", "2.5")]

    (own / "exercises" / "quiz.solutions.py").unlink()
    with pytest.raises(SystemExit, match="no solution to double"):
        main(["check", str(folder), "--source", str(own)])


def test_a_fault_of_ours_is_not_the_students(folder, own):
    (folder / "ann.ipynb").write_bytes(notebook("def triple(x): return 3 * x"))
    with pytest.raises(SystemExit, match="no fault of their authors"):
        main(["check", str(folder), "--source", str(own), "--marks", str(own / "marks.csv")])
    (row,) = table(own / "marks.csv")
    assert row["points"] == "" and "The check could not run. KeyError" in row["note"]


def test_a_statement_that_an_answer_needs_gets_the_timeout(folder):
    endless = "K = 0\nL = 1\nwhile True: K = L"
    (folder / "ann.ipynb").write_bytes(notebook(endless, RIGHT[:-1] + " * K"))
    row = results(folder, "--timeout", 1.1)["ann", "greedy_policy"]
    assert (row["result"], row["note"]) == ("failed", "Line 3 of code cell 1 was stopped after 1.1 s.")


@pytest.mark.slow
def test_processes_that_start_slowly_as_on_windows_and_macos(folder, monkeypatch):
    monkeypatch.setattr(marker, "PROCESSES", marker.multiprocessing.get_context("spawn"))
    (folder.parent / "sitecustomize.py").write_text("import time; time.sleep(2)")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder.parent), os.environ.get("PYTHONPATH", "")]))
    (folder / "ann.ipynb").write_bytes(notebook(NUMPY, WRONG, SOFT))
    assert [row["result"] for row in results(folder).values()] == ["failed", "passed", "missing"]


@pytest.mark.slow
@pytest.mark.parametrize("lesson", sorted(catalogue(NOTEBOOKS).lessons))
def test_every_lesson_and_assignment_solved_and_untouched(folder, lesson):
    (folder / "solved.ipynb").write_bytes(solved(lesson))
    (folder / "untouched.ipynb").write_bytes(next(NOTEBOOKS.rglob(f"{lesson}.ipynb")).read_bytes())
    rows = results(folder)
    assert len(rows) == 2 * len(catalogue(NOTEBOOKS).lessons[lesson])
    assert [key for key, row in rows.items() if (row["result"] == "passed") != (key[0] == "solved")] == []


@pytest.mark.slow
def test_lessons_of_the_first_release_are_marked(folder, tmp_path):
    old = first_release(tmp_path / "old")
    for lesson in "02", "05", "14":
        (folder / f"{lesson}.ipynb").write_bytes(solved(lesson, old))
    assert [row["result"] for row in results(folder).values()] == ["passed"] * 8


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs a process group")
def test_ctrl_c_keeps_the_marks_so_far(tmp_path):
    (tmp_path / "class.zip").write_bytes(a_class(60))
    command = [sys.executable, "-u", "-m", "blackjack_lab", "check", "class.zip", "--marks", "marks.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stdout if "3 of 3 passed" in line)
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()
    rows = table(tmp_path / "marks.csv")
    assert process.returncode == 130 and len(rows) == 60
    assert "3" in [row["points"] for row in rows]
    assert (rows[-1]["points"], rows[-1]["note"]) == ("", "Not marked. Marking was interrupted.")
