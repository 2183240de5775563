"""In a lesson's kernel: moves a real widget's controls, and saves each picture that it draws."""

import base64
import io
import itertools
import math
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display
from PIL import Image

from blackjack_lab.widgets.live import Live
from blackjack_lab.widgets.panel import label_of, stops_of
from blackjack_lab.widgets.stepper import Stepper

FRAMES = "application/vnd.blackjack-lab.frames+json"
WHOLE_GRID = 260  # a widget with no more combinations than this is recorded whole
BUDGET = 130  # frames for a larger one
LONGEST = 30  # seconds of computing for one frame
HANDS, SEEDS = 6, 4
EPSILONS = 0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1

Stops = dict[str, dict[str, Any]]  # for each control, its values by their labels
State = tuple[int, ...]  # the position of each control among its stops


def record_widgets(wanted: list[dict[str, Any]]) -> None:
    """From now on, showing a widget records it. `wanted` is the "live" metadata of the next cell."""
    shows = get_ipython().display_formatter.ipython_display_formatter
    shows.for_type(Live, lambda panel: _show(panel, record(panel, wanted)))
    shows.for_type(Stepper, lambda panel: _show(panel, record_hands(panel)))


def _show(panel: Live | Stepper, recording: dict[str, Any]) -> None:
    display({FRAMES: recording, "text/plain": panel._repr_mimebundle_()["text/plain"]}, raw=True)


def record_hands(stepper: Stepper) -> dict[str, Any]:
    hands = []
    for _ in range(HANDS):
        hands.append([stepper.picture.value])
        while not stepper.controls["next"].disabled:
            stepper.controls["next"].click()
            hands[-1].append(stepper.picture.value)
        stepper.controls["deal"].click()
    return {"hands": hands, "notes": []}


def record(panel: Live, wanted: list[dict[str, Any]]) -> dict[str, Any]:
    values = panel.values()
    stops = {
        name: _stops(control, values[name], [grid.get(name) for grid in wanted])
        for name, control in panel.controls.items()
    }
    start = tuple(list(stops[name].values()).index(values[name]) for name in stops)
    sliders = [name in panel.boxes for name in stops]
    frames, notes = {}, []
    # Views of one run follow each other, so that it is trained once.
    trained = [i for i, name in enumerate(stops) if name != "view"]
    for state in sorted(choose(stops, start, sliders, wanted), key=lambda state: [state[i] for i in trained]):
        labels = {name: list(stops[name])[i] for name, i in zip(stops, state, strict=True)}
        try:
            panel.move({name: stops[name][label] for name, label in labels.items()})
            if not panel.wait(LONGEST):
                raise TimeoutError(f"it takes over {LONGEST} seconds")
            _ = panel.result  # raises the error of a move that failed
            frames[",".join(map(str, state))] = base64.b64encode(to_webp(panel.image.value)).decode()
        except Exception as error:
            if state == start:
                raise
            notes.append(f"no frame for {labels}: {error}")
    panel.move(values)  # later cells may use its result
    controls = [
        {"name": name, "kind": type(control).__name__, "label": control.description, "stops": list(stops[name])}
        for name, control in panel.controls.items()
    ]
    return {"controls": controls, "start": start, "frames": frames, "notes": notes}


def _stops(control: widgets.Widget, value: Any, asked: list[Any]) -> dict[str, Any]:
    if isinstance(control, widgets.SelectionSlider | widgets.Dropdown):
        return stops_of(control)
    if isinstance(control, widgets.Checkbox):
        return {"off": False, "on": True}
    if isinstance(control, widgets.Button):
        stops = [value + more for more in range(SEEDS)]
    elif isinstance(control, widgets.Play):
        stops = list(range(control.max + 1))
    else:
        named = [one for ask in asked for one in (ask if isinstance(ask, list) else [ask])]
        stops = sorted({*EPSILONS, value, *(one for one in named if isinstance(one, int | float) and 0 <= one <= 1)})
    return {label_of(stop): stop for stop in stops}


def choose(stops: Stops, start: State, sliders: list[bool], wanted: list[dict[str, Any]]) -> set[State]:
    """Each control through all its stops, then what the lesson asks for, then pairs of moves."""
    sizes = [len(labels) for labels in stops.values()]
    if math.prod(sizes) <= WHOLE_GRID:
        return set(itertools.product(*map(range, sizes)))

    def after(*moves: tuple[int, int]) -> State:
        return tuple(dict(moves).get(control, home) for control, home in enumerate(start))

    def in_between(pair: tuple[tuple[int, int], ...]) -> int:
        return sum(sliders[control] and 0 < stop < sizes[control] - 1 for control, stop in pair)

    moves = [(control, stop) for control, size in enumerate(sizes) for stop in range(size)]
    states = {after(move) for move in moves}
    for grid in wanted:
        if unknown := set(grid) - set(stops):
            raise ValueError(f'the cell\'s "live" metadata names {unknown}, but its controls are {list(stops)}')
        homes = zip(stops, start, strict=True)
        states.update(itertools.product(*(_find(grid[n], stops[n]) if n in grid else [home] for n, home in homes)))
    paired = [move for move in moves if list(stops)[move[0]] != "play"]  # part of a film is of no use
    for pair in sorted(itertools.combinations(paired, 2), key=in_between):
        if len(states) < BUDGET:
            states.add(after(*pair))
    return states


def _find(wanted: Any, stops: dict[str, Any]) -> list[int]:
    if wanted == "all":
        return list(range(len(stops)))
    if isinstance(wanted, list):
        return [position for one in wanted for position in _find(one, stops)]
    for position, label_and_value in enumerate(stops.items()):
        if wanted in label_and_value:
            return [position]
    raise ValueError(f'the cell\'s "live" metadata asks for {wanted!r}, which is not one of {list(stops)}')


def to_webp(png: bytes) -> bytes:
    """With a palette of 256 colours, a frame is a fifth of the size."""
    file = io.BytesIO()
    frame = Image.open(io.BytesIO(png)).quantize(256, Image.Quantize.FASTOCTREE)
    frame.putpalette([255 if level > 248 else level for level in frame.getpalette() or []])  # keep the paper white
    frame.save(file, "webp", lossless=True, method=2)
    return file.getvalue()
