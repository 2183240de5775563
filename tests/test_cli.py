"""The command, apart from what needs a browser."""

import re
import subprocess
import sys
import tomllib

import nbformat
import pytest
from common import LESSONS, NOTEBOOKS, ROOT

from blackjack_lab.cli import main, serve
from blackjack_lab.cli.marking.marker import Marker


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "课程 with spaces"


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


def test_conda_gets_the_same_libraries_as_pip():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    listed = (ROOT / "environment.yml").read_text(encoding="utf-8").replace("matplotlib-base", "matplotlib")
    same = listed.partition("as in pyproject.toml")[2].partition("#")[0]
    assert re.findall(r"- (\S+)", same) == [one for one in wanted if ";" not in one]


@pytest.mark.slow
def test_opening_the_course_compiles_all_that_the_first_picture_needs(tmp_path, monkeypatch):
    caches = tmp_path / "caches"
    for name in "NUMBA_CACHE_DIR", "MPLCONFIGDIR":
        monkeypatch.setenv(name, str(caches))
    started, start = [], subprocess.Popen
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda *given, **named: started.append(start(*given, **named)))
        patch.setattr(serve, "open_lab", lambda *_: None)
        main(["--folder", str(tmp_path / "course")])
    assert started[0].wait() == 0
    warmed = {path: path.stat().st_mtime_ns for path in caches.rglob("*.*")}
    cells = [cell.source for cell in nbformat.read(LESSONS[0], as_version=4).cells if cell.cell_type == "code"]
    subprocess.run([sys.executable, "-c", "\n".join(cells[:2])], check=True)
    assert any(path.suffix == ".nbc" for path in warmed)
    assert {path: path.stat().st_mtime_ns for path in caches.rglob("*.*")} == warmed


@pytest.mark.parametrize("typed", ["5", "05", "mc_control", "MC_Control", "05_mc_control", "05_MC_control.IPYNB"])
def test_present_and_check_know_a_lesson_by_the_same_names(typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert serve.find_lesson(typed).stem == Marker(NOTEBOOKS, 30).find_lesson(typed) == "05_mc_control"


def test_check_knows_a_lesson_by_any_of_its_files():
    assert Marker(NOTEBOOKS, 30).find_lesson("exercises/05_mc_control.py") == "05_mc_control"
