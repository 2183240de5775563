"""Timings of `export`, with and without --live."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import NOTEBOOKS


def exports():
    yield "Export", "Time", "Size", "Largest page", "Pictures and frames"
    with tempfile.TemporaryDirectory() as temporary:
        one = Path(temporary) / "one"
        one.mkdir()
        shutil.copy(NOTEBOOKS / "00_start_here.ipynb", one)
        for name, source in ("Lesson 00", one), ("The course", NOTEBOOKS):
            for options in [], ["--live"]:
                site, began = Path(tempfile.mkdtemp(dir=temporary)), time.perf_counter()
                command = [sys.executable, "-m", "blackjack_lab", "export", site, "--source", source, *options]
                subprocess.run(command, check=True, capture_output=True)
                yield (
                    " ".join([name, *options]),
                    f"{time.perf_counter() - began:.0f} s",
                    f"{sum(path.stat().st_size for path in site.rglob('*.*')) / 1e6:.1f} MB",
                    f"{max(path.stat().st_size for path in site.glob('*.html')) / 1e3:,.0f} kB",
                    f"{len([*site.rglob('*.webp'), *site.rglob('*.png')]):,}",
                )
