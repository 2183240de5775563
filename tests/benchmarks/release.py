"""Today's code against the last release, taking turns on the same machine."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.package import ms
from browser import CHROMIUM, LAB, command, open_lesson, open_page, scroll_to_cell, serving
from common import ROOT

LAST_RELEASE = "9f8dffa"


def first_picture(tree):
    """With empty caches, open JupyterLab and at once run lesson 00 as far as its first picture."""
    with tempfile.TemporaryDirectory() as empty:
        settings = {"PYTHONPATH": str(tree), "NUMBA_CACHE_DIR": empty, "MPLCONFIGDIR": empty}
        began = time.perf_counter()
        with patch.dict(os.environ, settings), serving(*LAB, cwd=empty) as address, open_page() as page:
            page.goto(address)
            open_lesson(page, "00_start_here.ipynb")
            scroll_to_cell(page, "bl.plot_policy(run)")
            opened = time.perf_counter()
            command(page, "notebook:run-all-above")
            command(page, "notebook:run-cell")
            drawn = time.perf_counter()
    return {
        "First picture in lesson 00, first start: from Run": drawn - opened,
        "The same, from the command": drawn - began,
    }


def probe(tree):
    script = Path(__file__).with_name("probes.py")
    printed = subprocess.check_output([sys.executable, script], env=os.environ | {"PYTHONPATH": str(tree)})
    return (first_picture(tree) if CHROMIUM else {}) | json.loads(printed.splitlines()[-1])


def release():
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", LAST_RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        Path(old, "latex2mathml").mkdir()  # it imports this at the start, but needs it only for export
        Path(old, "latex2mathml", "converter.py").touch()
        rounds = [(probe(old), probe(ROOT)) for _ in range(4)][1:]  # the first fills the caches on disk
    yield "Path", "0.1.0", "Now", "Times as fast"
    for name in rounds[0][0]:
        before, now = (statistics.median(times[name] for times in side) for side in zip(*rounds, strict=True))
        yield name, ms(before), ms(now), f"{before / now:.2f}"
