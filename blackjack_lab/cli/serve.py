"""Starting JupyterLab, and Voila for the lecture hall."""

import contextlib
import tempfile
from pathlib import Path

from traitlets.config import Config

from blackjack_lab.cli.course import LESSONS, RECORD, copy_course, is_called, read_notebook

HALL = {
    "VoilaConfiguration": {
        "strip_sources": False,
        "show_tracebacks": True,
        "file_allowlist": [r"(?i).*\.(png|jpe?g|gif|svg|webp)"],
    },
    "VoilaExporter": {"template_file": "present.html.j2"},
    "TagRemovePreprocessor": {"enabled": True, "remove_cell_tags": ["exercise", "navigation"]},
}


def open_lab(folder: Path, extra: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    if not any("default_url" in argument for argument in extra):  # an argument that is given twice is an error
        extra = ["--LabApp.default_url=/lab/tree/00_start_here.ipynb", *extra]
    with contextlib.chdir(folder):
        LabApp.launch_instance(extra)


def present(lesson: str, extra: list[str]) -> None:
    """Serve a lesson without its exercises, which need an editor."""
    from voila.app import Voila

    path = find_lesson(lesson).resolve()
    read_notebook(path)  # refuse a damaged file here, not in front of the class
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        if path.is_relative_to(LESSONS.resolve()):  # a lesson writes files, so ours run in a copy
            copy_course(Path(temporary), solutions=False)
            path = Path(temporary) / path.relative_to(LESSONS.resolve())
        if not any("token" in argument for argument in extra):
            extra = ["--token", *extra]
        print(f"Presenting {path}")
        hall = Voila.instance(config=Config(HALL))
        hall.initialize([str(path), *extra])
        hall.template_paths.append(str(Path(__file__).with_name("templates")))
        hall.start()


def find_lesson(lesson: str) -> Path:
    """A path; or else a number or name, looked for here, then in the course folder, then in the package."""
    if Path(lesson).is_file():
        return Path(lesson)
    course = [folder for folder in [*Path.cwd().parents, Path("blackjack-course")] if (folder / RECORD).exists()]
    for folder in Path.cwd(), *course, LESSONS:
        for path in sorted(folder.glob("*.ipynb")):
            if is_called(path.stem, lesson.lower().removesuffix(".ipynb")):
                return path
    names = ", ".join(path.stem for path in sorted(LESSONS.glob("*.ipynb")))
    raise ValueError(f"there is no lesson or file called {lesson!r}. The lessons: {names}")
