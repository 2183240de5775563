"""The command, apart from what needs a browser."""

import re

import pytest
from common import LESSONS, NOTEBOOKS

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
