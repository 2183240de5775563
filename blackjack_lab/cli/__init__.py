"""The `blackjack-lab` command."""

import argparse
import io
import subprocess
import sys
from pathlib import Path

from blackjack_lab.cli import colab, course, serve
from blackjack_lab.exercises.authoring import make_keys

DEFAULT_FOLDER = "blackjack-course"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="blackjack-lab",
        description=f"With no command: copy the lessons to ./{DEFAULT_FOLDER} and open them in JupyterLab.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, words: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=words, description=words, allow_abbrev=False)

    opening = command("open", "The default. Copy the lessons and open them. Other arguments go to JupyterLab.")
    opening.add_argument("--folder", type=Path, help=f"the working folder (default: ./{DEFAULT_FOLDER})")

    copy = command("copy", "Copy the lessons to a folder. A file that has been changed is never overwritten.")
    copy.add_argument("folder", type=Path, metavar="DIR")
    copy.add_argument("--solutions", action=argparse.BooleanOptionalAction, help="the folder remembers the choice")
    copy.add_argument("--source", type=Path, metavar="DIR", help="your own course folder, with your exercises")

    present = command("present", "Show a lesson as a page with live sliders. Other arguments go to Voila.")
    present.add_argument("lesson", metavar="LESSON", help="a number such as 05, a name, or the path of a notebook")

    handouts = command("export", "Write HTML handouts and slides from the lessons' saved outputs.")
    handouts.add_argument("folder", type=Path, metavar="DIR")
    handouts.add_argument("--source", type=Path, default=course.LESSONS, help="a folder of your own edited lessons")
    handouts.add_argument("--live", action="store_true", help="with sliders that work with no kernel; takes minutes")

    edition = command("colab", "Write an edition for Google Colab into ./colab, and print the badges that open it.")
    edition.add_argument("url", metavar="URL", help="the address of your public copy of this repository on GitHub")
    edition.add_argument("--branch", default="main", help="its branch or tag (default: main)")
    edition.add_argument("--solutions", action=argparse.BooleanOptionalAction, default=True)

    key = command("key", "Make the answer keys of your own exercises, from their solutions.")
    key.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="your course folder")

    check = command(
        "check",
        "Mark students' notebooks. This executes the notebooks' code with your "
        "permissions, so use a spare account or a container for work that you do not trust.",
    )
    option = check.add_argument
    option("paths", type=Path, nargs="+", metavar="PATH", help="notebooks, folders, or a course system's zip")
    option("--lesson", help="such as 05 or A1 (default: whichever the notebooks are)")
    option("--source", type=Path, metavar="DIR", help="your own course folder, with your exercises")
    option("--marks", type=Path, metavar="FILE", help="write a table with a row for each student")
    option("--csv", type=Path, metavar="FILE", help="write a table with a row for each exercise")
    option("--feedback", type=Path, metavar="DIR", help="write a page for each student")
    option("--gradebook", type=Path, metavar="FILE", help="fill in a copy of Canvas's, Moodle's or Blackboard's export")
    option("--column", metavar="NAME", help="the gradebook's column to fill, if it has several")
    option("--timeout", type=float, default=30, metavar="SECONDS", help="for one statement (default: 30)")
    return parser


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows console may lack the letters of a file name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = make_parser()
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help")):
        argv = ["open", *argv]
    options, extra = parser.parse_known_args(argv)
    if extra and options.command not in ("open", "present"):
        parser.error(f"unrecognised arguments: {' '.join(extra)}")
    try:
        if options.command == "open":
            folder = options.folder or Path("." if Path(course.RECORD).exists() else DEFAULT_FOLDER)
            print(course.copy_course(folder))
            quiet = subprocess.DEVNULL
            subprocess.Popen([sys.executable, "-P", "-m", "blackjack_lab.cli.warm"], stdout=quiet, stderr=quiet)
            serve.open_lab(folder, extra)
        elif options.command == "copy":
            print(course.copy_course(options.folder, options.solutions, options.source))
        elif options.command == "present":
            serve.present(options.lesson, extra)
        elif options.command == "export":
            from blackjack_lab.cli.export import export  # its libraries are slow to load, and Colab may lack them

            print(export(options.source, options.folder, options.live))
        elif options.command == "colab":
            print(colab.write_edition(options.url, options.branch, options.solutions))
        elif options.command == "key":
            print(make_keys(options.folder))
        else:
            from blackjack_lab.cli.marking import check

            check(options)
    except (OSError, ValueError) as error:
        sys.exit(f"blackjack-lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
