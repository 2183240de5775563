"""The command, apart from what needs a browser."""

import csv
import re

import nbformat
import pytest
from common import LESSONS, NOTEBOOKS
from nbformat.v4 import new_code_cell, new_notebook

from blackjack_lab.cli import main


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "课程 with spaces"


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
