"""Timings of the lessons, in real kernels and a real browser. Memory is read as on Linux."""

import ast
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from benchmarks.baselines import tutorial_rate
from benchmarks.package import ms
from browser import CHROMIUM, LAB, command, open_lesson, open_page, press_slider, scroll_to_cell, serving
from common import LESSONS
from nbclient import NotebookClient

from blackjack_lab.cli.course import copy_course

PEAK_MB = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) // 1024"

TIMER = """
import itertools, statistics, time
import ipywidgets
from blackjack_lab.widgets.live import Live

panels = [shown for shown in Out.values() if isinstance(shown, Live)]

def there_and_back(panel, control, name, value):
    times = []
    for stop in value, getattr(control, name):
        began = time.perf_counter()
        setattr(control, name, stop)
        panel.result
        times.append(time.perf_counter() - began)
    return times
"""

# Each slider goes one stop either way from its default, and each switch is flipped.
TIME_CONTROLS = f"""{TIMER}
def time_move(panel, control, name, value):
    times = [there_and_back(panel, control, name, value)[0] for _ in range(3)]
    return times[0] if "natural_pays" in panel.controls else statistics.median(times)  # rules are remembered

moves = [(0, "none")]
for panel in panels:
    for label, control in panel.controls.items():
        if isinstance(control, ipywidgets.SelectionSlider):
            stops = [i for i in (control.index - 1, control.index + 1) if 0 <= i < len(control.options)]
            moves += [(time_move(panel, control, "index", i), label) for i in stops[:1 if label == "episodes" else 2]]
        elif isinstance(control, ipywidgets.FloatSlider):
            moves.append((time_move(panel, control, "value", abs(control.value - 0.01)), label))
        elif isinstance(control, ipywidgets.Checkbox):
            moves.append((time_move(panel, control, "value", not control.value), label))
*max(moves), {PEAK_MB}
"""

# Each slider goes down one stop and back, again and again, to catch the rare slow move.
MANY_MOVES = f"""{TIMER}
sliders = [(panel, one) for panel in panels for one in panel.controls.values() if hasattr(one, "readout")]
times = []
for panel, slider in itertools.islice(itertools.cycle(sliders), 100):
    name, step = ("index", 1) if isinstance(slider, ipywidgets.SelectionSlider) else ("value", slider.step)
    times += there_and_back(panel, slider, name, abs(getattr(slider, name) - step))
times, {PEAK_MB}
"""


def execute(cells):
    """Run cells in a new kernel. Returns when each finished, and the last one's value."""
    notebook, began, finished = nbformat.v4.new_notebook(cells=cells), time.perf_counter(), []
    with tempfile.TemporaryDirectory() as folder:
        copy_course(Path(folder))
        client = NotebookClient(notebook, store_widget_state=False)
        client.on_cell_executed = lambda **_: finished.append(time.perf_counter() - began)
        client.execute(cwd=folder, stderr=subprocess.DEVNULL)
    return finished, notebook.cells[-1].outputs[-1].data["text/plain"]


def code_of(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def lessons():
    yield "Lesson", "Run All, with kernel start", "Slowest slider", "Peak memory"
    for path in LESSONS:
        finished, last = execute([*code_of(path), nbformat.v4.new_code_cell(TIME_CONTROLS)])
        took, control, peak = ast.literal_eval(last)
        yield path.stem, f"{finished[-2]:.1f} s", f"{ms(took)} ({control})" if took else "", f"{peak} MB"


def many_moves():
    yield "Lesson", "Moves", "Median", "Slowest", "Over 100 ms", "Peak memory"
    for path in LESSONS:
        times, peak = ast.literal_eval(execute([*code_of(path), nbformat.v4.new_code_cell(MANY_MOVES)])[1])
        if times:
            slow = sum(took > 0.1 for took in times)
            yield path.stem, str(len(times)), ms(statistics.median(times)), ms(max(times)), str(slow), f"{peak} MB"


def starts():
    yield "Path", "Measured"
    timed = "began = time.perf_counter(); bl.train(my_sarsa, env, episodes=5_000_000); time.perf_counter() - began"
    typed = [cell for cell in code_of(LESSONS[14]) if "def my_sarsa" in cell.source or "import" in cell.source]
    warm_up = nbformat.v4.new_code_cell("import time; bl.train(my_sarsa, env, episodes=1_000);")
    _, took = execute([*typed, warm_up, nbformat.v4.new_code_cell(timed)])
    yield "SARSA typed into a cell, against the tutorial loop", f"{5_000_000 / float(took) / tutorial_rate():,.0f}x"

    for episodes in 10**7, 10**8:
        script = "import gymnasium, blackjack_lab as bl; env = gymnasium.make('Blackjack-v1')"
        script += f"; bl.train(bl.mc_control, env, episodes={episodes})"
        peak = subprocess.check_output([sys.executable, "-c", f"{script}; print({PEAK_MB})"], text=True)
        yield f"Peak memory of a process that trains on {episodes:,} hands", f"{peak.strip()} MB"

    if CHROMIUM:
        with tempfile.TemporaryDirectory() as folder, serving("--folder", folder, *LAB) as address, open_page() as page:
            page.goto(address)
            open_lesson(page, "05_mc_control.ipynb")
            command(page, "notebook:run-all-cells")
            cell = scroll_to_cell(page, "bl.explore(")
            page.wait_for_timeout(3_000)
            times = [press_slider(page, cell, "ε", "ArrowRight") for _ in range(15)]
        yield (
            "Key press to new picture, lesson 05 in JupyterLab: median; worst of 15",
            f"{ms(statistics.median(times))}; {ms(max(times))}",
        )
