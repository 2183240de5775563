"""An edition of the course for Google Colab, which opens a notebook with neither its folder nor our package."""

import posixpath
import re
from pathlib import Path

import nbformat

from blackjack_lab.cli.course import LESSONS, course_files, read_notebook
from blackjack_lab.files import write_whole

FOLDER = "colab"  # at the top of the repository, where the links expect it
SIGNATURE = "Written by `blackjack-lab colab`"
BADGE = "![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)"
FIRST_CELL = """\
# {signature}. Run this cell first: it fetches the course, with its data and checks.
# Colab has every library that the lessons need, and --no-deps keeps its own versions. No restart is needed.
%pip install --quiet --no-deps "git+https://github.com/{repository}@{branch}"
from blackjack_lab.cli import main

# Go back to where we started, in case this cell is run twice.
%cd -0
main(["copy", "blackjack-course", "{option}"])
%cd -q blackjack-course/{place}"""


def write_edition(url: str, branch: str, solutions: bool) -> str:
    found = re.fullmatch(r"(?:https://|git@)github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)
    if not found:
        raise ValueError(f"Colab opens notebooks from GitHub alone, so give the repository's address there, not {url}")
    if not re.fullmatch(r"\w[\w./-]*", branch):
        raise ValueError(f"--branch must be the name of a branch or a tag, not {branch!r}")
    repository = found[1]
    home = f"https://colab.research.google.com/github/{repository}/blob/{branch}/{FOLDER}"
    source = Path("notebooks") if Path("notebooks").is_dir() else LESSONS
    names = sorted(name for name in course_files(source) if name.endswith(".ipynb"))
    for target in (Path(FOLDER, name) for name in [*names, "README.md"]):
        if target.exists() and SIGNATURE.encode() not in target.read_bytes():
            raise ValueError(f"{target} was not written by this command, and would be replaced; move it first")

    badges, option = [], "--solutions" if solutions else "--no-solutions"
    for name in names:
        notebook, place = read_notebook(source / name), posixpath.dirname(name)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":  # Colab follows no relative link
                cell.source = re.sub(r"\]\(([\w./-]+\.ipynb)", rf"]({posixpath.join(home, place, '')}\1", cell.source)
                cell.source = cell.source.replace(f"/{place}/../", "/")
        first = FIRST_CELL.format(signature=SIGNATURE, repository=repository, branch=branch, option=option, place=place)
        notebook.cells.insert(0, nbformat.v4.new_code_cell(first, id="colab"))
        Path(FOLDER, place).mkdir(parents=True, exist_ok=True)
        write_whole(Path(FOLDER, name), nbformat.writes(notebook).encode())
        badges.append(f"| {Path(name).stem} | [{BADGE}]({home}/{name.replace(' ', '%20')}) |")

    binder = f"https://mybinder.org/v2/gh/{repository}/{branch}?urlpath=lab/tree/blackjack-course/00_start_here.ipynb"
    lines = [
        f"[![Open in Binder](https://mybinder.org/badge_logo.svg)]({binder})",
        f"[![Open in Codespaces](https://github.com/codespaces/badge.svg)](https://codespaces.new/{repository})",
        "\n| Notebook | |\n|---|---|",
        *badges,
    ]
    write_whole(Path(FOLDER, "README.md"), "\n".join([f"<!-- {SIGNATURE}. -->", *lines, ""]).encode())
    return "\n".join([*lines, f"\nCommit the folder {FOLDER} at the top of {repository}, and push it to {branch}."])
