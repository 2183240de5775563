"""`blackjack-lab copy`: nobody's work is lost, and solutions go only where they are wanted."""

import json
import shutil

import nbformat
import pytest
from common import LESSONS, NOTEBOOKS
from hand_ins import first_release

from blackjack_lab.cli import course, main, serve

FIRST, SECOND, THIRD = (path.name for path in LESSONS[:3])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "课程 with spaces"


@pytest.fixture
def own(tmp_path):
    """A lecturer's course folder, which also holds things that students must not get."""
    home = tmp_path / "own"
    for name in "assignments", "exercises", "data", "hand-ins", ".ipynb_checkpoints":
        (home / name).mkdir(parents=True)
    for name in "quiz.ipynb", "assignments/B1.ipynb", "hand-ins/ann.ipynb", ".ipynb_checkpoints/quiz.ipynb":
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 1")]), home / name)
    for name in "exercises/quiz.py", "exercises/quiz.solutions.py", "solutions.py", "data/odds.csv", "marks.csv":
        (home / name).write_text("# mine")
    return home


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} - {course.RECORD}


def change(path, run=True, edit=False):
    notebook = nbformat.read(path, as_version=4)
    cell = next(cell for cell in notebook.cells if cell.cell_type == "code")
    if run:
        cell.execution_count, cell.outputs = 77, [nbformat.v4.new_output("stream", text="ran")]
        notebook.metadata.language_info = {"name": "python", "version": "3.99"}
        notebook.cells.append(nbformat.v4.new_code_cell(""))  # Shift+Enter on the last cell adds one
    if edit:
        cell.source += "\nmine = 1"
    nbformat.write(notebook, path)
    return path.read_bytes()


def test_every_part_of_the_course_is_copied(folder):
    main(["copy", str(folder)])
    patterns = "*.ipynb", "solutions.py", "data/*", "exercises/*.*", "assignments/*.ipynb"
    originals = [path for pattern in patterns for path in NOTEBOOKS.glob(pattern)]
    assert all((folder / path.relative_to(NOTEBOOKS)).read_bytes() == path.read_bytes() for path in originals)


def test_an_upgrade_replaces_what_was_only_run_and_keeps_what_was_edited(folder, tmp_path, monkeypatch, capsys):
    main(["copy", str(folder)])
    edited, ran = change(folder / FIRST, edit=True), change(folder / SECOND)
    (folder / THIRD).unlink()
    main(["copy", str(folder)])
    assert (folder / SECOND).read_bytes() == ran  # nothing is newer, so its outputs stay
    assert f"Kept your {FIRST}.\n" in capsys.readouterr().out

    upgrade = shutil.copytree(NOTEBOOKS, tmp_path / "upgrade")
    for name in FIRST, SECOND:
        (upgrade / name).write_text("new edition")
    monkeypatch.setattr(course, "LESSONS", upgrade)
    for _ in range(2):
        main(["copy", str(folder)])
        assert f"Kept your {FIRST}. To get the course's own version" in capsys.readouterr().out
        assert (folder / FIRST).read_bytes() == edited and (folder / SECOND).read_text() == "new edition"
        assert (folder / THIRD).exists()


def test_a_note_is_work_too(folder, own):
    main(["copy", str(folder), "--source", str(own)])
    notebook = nbformat.read(folder / "quiz.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("my note"))
    nbformat.write(notebook, folder / "quiz.ipynb")
    change(own / "quiz.ipynb", edit=True)
    main(["copy", str(folder), "--source", str(own)])
    assert "my note" in (folder / "quiz.ipynb").read_text()


def test_a_course_folder_of_the_first_release_upgrades(folder, capsys):
    first_release(folder)
    assert json.loads((folder / course.RECORD).read_text()).keys() == {"format", "solutions", "files"}
    change(folder / SECOND)
    edited = change(folder / THIRD, edit=True)
    (folder / "learned_hit_stick.csv").write_text("my chart")
    main(["copy", str(folder)])
    assert capsys.readouterr().out.count("Kept your") == 1
    assert (folder / THIRD).read_bytes() == edited and (folder / "learned_hit_stick.csv").read_text() == "my chart"
    for path in LESSONS:
        if path.name != THIRD:
            assert course.cells_digest((folder / path.name).read_bytes()) == course.cells_digest(path.read_bytes())
    for name in "solutions.py", "exercises/05_mc_control.py":
        assert (folder / name).read_bytes() == (NOTEBOOKS / name).read_bytes()


@pytest.mark.parametrize("record_lost", [False, True])
def test_the_first_releases_choice_to_withhold_solutions_stands(folder, record_lost):
    first_release(folder)
    (folder / "solutions.py").unlink()
    record = folder / course.RECORD
    record.write_text(record.read_text().replace('"solutions": true', '"solutions": false'))
    if record_lost:  # it was written last, so an interrupted copy left none
        record.unlink()
    main(["copy", str(folder)])
    assert not list(folder.rglob("*solutions*"))


def test_withheld_solutions_stay_withheld(folder, monkeypatch):
    opened = []
    monkeypatch.setattr(serve, "open_lab", lambda *call: opened.append(call))
    main(["copy", str(folder)])
    main(["copy", str(folder), "--no-solutions"])
    main(["--folder", str(folder), "--port", "9999", "--no-browser"])
    assert opened == [(folder, ["--port", "9999", "--no-browser"])]
    assert not list(folder.rglob("*solutions*"))
    main(["copy", str(folder), "--solutions"])
    assert (folder / "solutions.py").exists()


@pytest.mark.parametrize("writes", [1, 2, 9])
def test_an_interrupted_copy_remembers_to_withhold(folder, monkeypatch, writes):
    real, budget = course.write_whole, iter(range(writes))

    def write_until_killed(path, content):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        real(path, content)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(course, "write_whole", write_until_killed)
        main(["copy", str(folder), "--no-solutions"])
    main(["copy", str(folder)])
    assert (folder / LESSONS[-1].name).exists() and not list(folder.rglob("*solutions*"))


def test_copies_of_the_solutions_that_remain_are_named(folder, capsys):
    main(["copy", str(folder)])
    copies = ["solutions.py", ".ipynb_checkpoints/solutions-checkpoint.py", "__pycache__/solutions.cpython-311.pyc"]
    for name in copies:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("edited")
    main(["copy", str(folder), "--no-solutions"])
    said = capsys.readouterr().out
    assert all(f"A copy of the solutions remains in {folder / name}" in said for name in copies)
    assert (folder / "solutions.py").read_text() == "edited"


def test_a_lecturers_own_course(folder, own, capsys):
    main(["copy", str(folder), "--source", str(own), "--no-solutions"])
    handed_out = {"quiz.ipynb", "assignments/B1.ipynb", "exercises/quiz.py", "data/odds.csv"}
    assert names(folder) == handed_out
    assert "Left out: hand-ins, marks.csv." in capsys.readouterr().out
    main(["copy", str(folder)])  # as a student's `blackjack-lab` does: our lessons must not replace the lecturer's
    assert names(folder) == handed_out


def test_a_lecturer_who_forgets_source_is_told(folder, own, monkeypatch, capsys):
    monkeypatch.chdir(own)
    main(["copy", str(folder)])
    assert "--source" not in capsys.readouterr().out  # its exercises/quiz.py is some other program's
    (own / "exercises" / "quiz.py").write_text("import blackjack_lab\nEXERCISES = []")
    main(["copy", str(folder)])
    assert "quiz.py. To copy this folder's course, add --source ." in capsys.readouterr().out


def test_a_damaged_record_loses_nothing(folder):
    folder.mkdir()
    (folder / course.RECORD).write_text("[1")
    with pytest.raises(SystemExit, match="is damaged"):
        main(["copy", str(folder)])
    assert not names(folder)
