"""The command, apart from what needs a browser."""

import csv
import json
import re
import shutil

import nbformat
import pytest
from common import LESSONS, NOTEBOOKS
from nbformat.v4 import new_code_cell, new_notebook

from blackjack_lab.cli import course, main, serve

FIRST, SECOND, THIRD = (path.name for path in LESSONS[:3])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "课程 with spaces"


def test_copy_keeps_a_students_work_through_an_upgrade(folder, tmp_path, monkeypatch, capsys):
    main(["copy", str(folder)])
    assert {path.name for path in folder.glob("*.ipynb")} == {path.name for path in LESSONS}
    (folder / FIRST).write_text("my work")
    (folder / THIRD).unlink()

    upgrade = shutil.copytree(NOTEBOOKS, tmp_path / "upgrade")
    for name in FIRST, SECOND:
        (upgrade / name).write_text("new edition")
    monkeypatch.setattr(course, "LESSONS", upgrade)
    for _ in range(2):
        main(["copy", str(folder)])
        assert f"Kept your {FIRST}" in capsys.readouterr().out
        assert [(folder / name).read_text() for name in (FIRST, SECOND)] == ["my work", "new edition"]
        assert (folder / THIRD).exists()


def test_a_record_in_format_1_is_understood(folder):
    folder.mkdir()
    (folder / FIRST).write_bytes(b"abc")
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    (folder / ".blackjack-lab.json").write_text(json.dumps({"format": 1, "solutions": False, "files": {FIRST: digest}}))
    main(["copy", str(folder)])
    assert (folder / FIRST).read_bytes() == LESSONS[0].read_bytes() and not (folder / "solutions.py").exists()


def test_copy_keeps_files_that_it_never_wrote(folder):
    folder.mkdir()
    (folder / "solutions.py").write_text("mine")
    main(["copy", str(folder), "--no-solutions"])
    assert (folder / "solutions.py").read_text() == "mine"


def test_withheld_solutions_stay_withheld(folder, monkeypatch):
    opened = []
    monkeypatch.setattr(serve, "open_lab", lambda *call: opened.append(call))
    main(["copy", str(folder)])
    main(["copy", str(folder), "--no-solutions"])
    main(["--folder", str(folder), "--port", "9999", "--no-browser"])
    assert opened == [(folder, ["--port", "9999", "--no-browser"])]
    assert not (folder / "solutions.py").exists()
    main(["copy", str(folder), "--solutions"])
    assert (folder / "solutions.py").exists()


def test_export(folder):
    main(["export", str(folder)])
    main(["export", str(folder)])
    pages = {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}
    assert len(pages) == 2 * len(LESSONS) + 1
    for page in pages.values():
        assert all(link in pages for link in re.findall(r'href="([^"]+)"', page))
        assert (
            not re.search(r'src="(?!data:)', page)
            and "Run this cell to use" not in page
            and "$" not in page.partition("<script")[0]
        )
    assert pages["05_mc_control.html"].count("data:image/png") >= 4 and "<math" in pages["05_mc_control.html"]

    (folder / "index.html").write_text("my own page")
    with pytest.raises(SystemExit, match="not written by this command"):
        main(["export", str(folder)])
    assert (folder / "index.html").read_text() == "my own page"


def test_check(folder, monkeypatch, capsys):
    solved = "def best_action(q):\n    return q.argmax()"
    submissions = {
        "=1+1.ipynb": [solved, "1 / 0", "input()", "def state_value(q, policy):\n    return 0", "open('junk', 'w')"],
        "dies.ipynb": [solved, "import os; os._exit(1)"],
        "endless.ipynb": [solved, "while True: print('x' * 100)"],
        "other.ipynb": ["print('hello')"],
    }
    folder.mkdir()
    for name, cells in submissions.items():
        nbformat.write(new_notebook(cells=[new_code_cell(cell) for cell in cells]), folder / name)
    (folder / "broken.ipynb").write_text("{")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.chdir(folder)

    main(["check", ".", "--timeout", "4", "--csv", "../marks.csv"])
    assert "=1+1.ipynb: 1 of 3 passed" in capsys.readouterr().out
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    with (folder.parent / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["notebook"], row["exercise"]): (row["result"], row["note"]) for row in csv.DictReader(file)}
    assert [rows["'=1+1.ipynb", name][0] for name in ("all_returns", "state_value", "best_action")] == [
        "missing",
        "failed",
        "passed",
    ]
    assert rows["dies.ipynb", "best_action"] == ("not run", "Its kernel died.")
    assert rows["endless.ipynb", "best_action"] == ("passed", "Stopped in code cell 2, after 4 seconds.")
    assert rows["broken.ipynb", ""] == ("not run", "Not a readable notebook.")
    assert "none of the course's exercises" in rows["other.ipynb", ""][1]


def test_check_an_untouched_lesson(capsys):
    main(["check", str(NOTEBOOKS / "12_doubling.ipynb")])
    assert capsys.readouterr().out.count("not started") == 2


def test_help_warns_that_check_runs_code(capsys):
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    assert "executes the notebooks' code" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["present", "99"], "no lesson or file called '99'"),
        (["check", "nowhere.ipynb"], "does not exist"),
        (["check", "--csv", "a.ipynb", "b.ipynb"], "--csv needs"),
        (["check", ".", "--timeout", "0"], "--timeout"),
        (["copy", str(NOTEBOOKS)], "original lessons"),
        (["export", "out", "--source", "nowhere"], "no notebooks"),
    ],
)
def test_bad_commands(argv, words):
    with pytest.raises(SystemExit, match=words):
        main(argv)
