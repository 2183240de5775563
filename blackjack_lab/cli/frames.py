"""In a lesson's kernel: moves a real widget's controls, and saves each picture that it draws."""

import base64
import io
import itertools
import math
import time
from collections.abc import Iterable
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
QUICK, LONGEST, LONGEST_ASKED_FOR = 0.25, 4, 60  # seconds of computing for one frame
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
    """Every combination of stops, or else what the lesson asks for, each control alone, and some pairs."""
    values, names = panel.values(), list(panel.controls)
    stops = {name: _stops(panel.controls[name], values[name], [grid.get(name) for grid in wanted]) for name in names}
    start = tuple(list(stops[name].values()).index(values[name]) for name in names)
    sizes = [len(stops[name]) for name in names]
    frames: dict[State, str] = {}
    seconds: dict[State, float] = {}
    notes = []

    def take(states: Iterable[State], limit: float) -> None:
        # Views of one run follow each other, so that it is trained once.
        trained = [i for i, name in enumerate(names) if name != "view"]
        for state in sorted(set(states) - set(seconds), key=lambda state: [state[i] for i in trained]):
            labels = {name: list(stops[name])[i] for name, i in zip(names, state, strict=True)}
            began = time.process_time()
            try:
                frames[state] = _frame(panel, {name: stops[name][label] for name, label in labels.items()}, limit)
            except Exception as error:
                notes.append(f"no picture for {labels}: {error}")
            seconds[state] = time.process_time() - began

    def after(*moves: tuple[int, int]) -> State:
        return tuple(dict(moves).get(control, home) for control, home in enumerate(start))

    def in_between(pair: tuple[tuple[int, int], ...]) -> int:
        return sum(names[control] in panel.boxes and 0 < stop < sizes[control] - 1 for control, stop in pair)

    frames[start] = _frame(panel, values, math.inf)
    take([state for grid in wanted for state in _states(grid, stops, start)], LONGEST_ASKED_FOR)
    if math.prod(sizes) <= WHOLE_GRID:
        take(itertools.product(*map(range, sizes)), LONGEST_ASKED_FOR)
    else:
        moves = [(control, stop) for control, size in enumerate(sizes) for stop in range(size)]
        take(map(after, moves), LONGEST)
        quick = [move for move in moves if seconds[after(move)] < QUICK and names[move[0]] != "play"]
        pairs = dict.fromkeys(after(*pair) for pair in sorted(itertools.combinations(quick, 2), key=in_between))
        take([state for state in pairs if state not in seconds][: max(BUDGET - len(frames), 0)], LONGEST)
    panel.move(values)  # later cells may use its result
    controls = [
        {"name": name, "kind": type(control).__name__, "label": control.description, "stops": list(stops[name])}
        for name, control in panel.controls.items()
    ]
    named = {",".join(map(str, state)): frame for state, frame in frames.items()}
    return {"controls": controls, "start": start, "frames": named, "notes": notes}


def _frame(panel: Live, values: dict[str, Any], limit: float) -> str:
    began = time.process_time()
    panel.move(values)
    while not panel.wait(0.2):
        if time.process_time() - began > limit:
            raise TimeoutError(f"it takes over {limit} seconds")
    _ = panel.result  # raises the error of a move that failed
    return base64.b64encode(to_webp(panel.image.value)).decode()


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


def _states(grid: dict[str, Any], stops: Stops, start: State) -> Iterable[State]:
    if unknown := set(grid) - set(stops):
        raise ValueError(f'the cell\'s "live" metadata names {unknown}, but its controls are {list(stops)}')
    homes = zip(stops, start, strict=True)
    return itertools.product(*(_find(grid[name], stops[name]) if name in grid else [home] for name, home in homes))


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
    picture = Image.open(io.BytesIO(png))
    # Alone, the quantizer would merge pale grey with white. So the commonest colours are kept as they are.
    counted: Any = picture.getcolors(picture.width * picture.height)
    common = [level for _, colour in sorted(counted, reverse=True)[:96] for level in colour]
    palette = picture.quantize(160, Image.Quantize.FASTOCTREE)
    palette.putpalette(common + (palette.getpalette() or [])[: 160 * 3])
    frame = picture.quantize(palette=palette, dither=Image.Dither.NONE)
    frame.putpalette([255 if level > 251 else level for level in frame.getpalette() or []])  # it takes 252 for white
    file = io.BytesIO()
    frame.save(file, "webp", lossless=True, method=2)
    return file.getvalue()
