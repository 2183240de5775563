"""Timings of the commands that copy and mark, each in a process of its own."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hand_ins import a_class


def commands():
    def timed(*arguments):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "blackjack_lab", *arguments], cwd=folder, check=True, capture_output=True)
        return f"{time.perf_counter() - began:.1f} s"

    yield "Command", "Measured"
    with tempfile.TemporaryDirectory() as folder:
        yield "`copy`, to a new folder", timed("copy", "course")
        yield "`copy`, when nothing is new", timed("copy", "course")
        yield "`key`, every lesson", timed("key", "course")
        yield "`colab`", timed("colab", "https://github.com/example/course")
        for size in 1, 60, 300:
            Path(folder, "class.zip").write_bytes(a_class(size))
            took = timed("check", "class.zip", "--marks", "marks.csv", "--feedback", "pages")
            yield f"`check`, a zip of {size} hand-ins of lesson 05, with marks and feedback", took
