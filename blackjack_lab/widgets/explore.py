"""`explore`: sliders that retrain a learner."""

import numbers
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import ipywidgets as widgets
from matplotlib.figure import Figure

from blackjack_lab import arguments
from blackjack_lab.games.task import task_of
from blackjack_lab.plots.views import VIEWS, draw
from blackjack_lab.training import (
    Harmonic,
    Run,
    Training,
    check_learners,
    check_seed,
    declaration_of,
    settings_for,
    start,
    takes_settings,
    understands,
)
from blackjack_lab.widgets.job import Report
from blackjack_lab.widgets.live import Live
from blackjack_lab.widgets.panel import label_of, read_number, slider, slider_look, stops_of, switch

STOPS: dict[str, list[Any]] = {
    "episodes": [lead * 10**power for power in range(1, 7) for lead in (1, 2, 5)] + [10_000_000],
    "alpha": [Harmonic(1), 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0],
    "n": [1, 2, 3, 4, 6, 8, 16, 32, 64],
    "lam": [0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1.0],
}
FRAMES = 30  # ▶ grows a run from one episode to its full length. Frame 0, where ■ goes, is the whole run too.


@takes_settings
def explore(
    learner: Any,
    env: gym.Env,
    *,
    episodes: int | None = None,
    seed: int | None = 0,
    view: str | None = None,
    **settings: Any,
) -> "Explorer":
    """Sliders and heatmaps for a learner, or for a list of them to switch between.

    The arguments are those of `train`, and set where the sliders start.
    """
    task = task_of(env)
    listed = check_learners(learner)
    if not listed:
        raise ValueError("learner must be a learner, or a list of at least one")
    if episodes is None:
        is_quick = task.is_cards and (task.known_model or task.shoe) and settings.get("compiled", True)
        episodes = 500_000 if is_quick else 500
    controls: dict[str, Any] = {}
    for one in listed:
        training = start(one, env, episodes=episodes, **settings_for(one, listed, settings))  # refuses bad arguments
        for name, value in training.in_use.items():
            averages = name == "alpha" and name not in settings and declaration_of(one).averages
            if name not in controls and not averages and (control := _control(name, value, training)):
                controls[name] = control
    controls["episodes"] = _control("episodes", training.settings.episodes, training)
    fitted = {"width": "auto"}
    if len(listed) > 1:
        controls["learner"] = widgets.Dropdown(options=[(one.__name__, one) for one in listed], layout=fitted)
    view = arguments.one_of("view", view or ("values" if len(training.agent.policy) else "policy"), VIEWS)
    views = [(label, name) for name, label in VIEWS.items() if name != "cost" or task.known_model or name == view]
    controls["view"] = widgets.Dropdown(options=views, value=view, layout=fitted)
    controls["seed"] = widgets.Button(description="New seed", layout=fitted)
    controls["play"] = widgets.Play(0, min=0, max=FRAMES, interval=200, show_repeat=False)
    return Explorer(controls, env, {"learner": listed[0], **settings}, check_seed(seed))


class Explorer(Live):
    """`run` is the run on show."""

    def __init__(self, controls: dict[str, Any], env: gym.Env, fixed: dict[str, Any], seed: int) -> None:
        self._env, self._fixed, self._seed = env, fixed, seed
        self._last: tuple[dict[str, Any], Training, Run] | None = None
        controls["seed"].on_click(lambda _: self.move({"seed": (self._seed + 1) % 2**64}))
        super().__init__(controls, self._train)

    @property
    def run(self) -> Run:
        return self.result

    def values(self) -> dict[str, Any]:
        return {name: self._seed if name == "seed" else control.value for name, control in self.controls.items()}

    def refresh(self, change: Any = None) -> None:
        if change and not self._quiet and change.owner not in (self.controls["play"], self.controls["view"]):
            self._set({"play": 0})  # new settings show the whole run
        super().refresh()

    def _set(self, values: dict[str, Any]) -> None:
        self._seed = values.get("seed", self._seed)
        super()._set({name: value for name, value in values.items() if name != "seed"})

    def _start(self, values: dict[str, Any]) -> Training:
        chosen = self._fixed | values
        learner = chosen["learner"]
        return start(learner, self._env, **{name: one for name, one in chosen.items() if understands(learner, name)})

    def _train(self, values: dict[str, Any], report: Report) -> tuple[Run, Callable[[], Figure]]:
        episodes, frame = values["episodes"], values["play"] or FRAMES
        stop = min(max(frame, round(episodes ** ((frame - 1) / (FRAMES - 1)))), episodes)
        key = {name: value for name, value in values.items() if name not in ("view", "play")}
        last, self._last = self._last, None  # a run that fails or is stopped cannot be carried on
        if last and last[0] == key and last[1].done <= stop:
            _, training, run = last
        else:
            training, run = self._start(key), None
        if run is None or training.done < stop:
            for _ in training.play(stop):
                report(training.done / stop)
            run = training.result()
        self._last = key, training, run
        return run, lambda: draw(run, values["view"])

    def _type(self, name: str, text: str) -> None:
        """Any number that `train` takes becomes a new stop."""
        control = self.controls[name]
        stops = stops_of(control)
        value = stops[text] if text in stops else read_number(text)
        self._start(self.values() | {name: value})  # refuses a bad one
        if stops and value not in stops.values():
            self._quiet = True
            control.options = list(_labelled([*stops.values(), value]).items())
        self.move({name: value, "play": 0})


def _control(name: str, value: Any, training: Training) -> widgets.Widget | None:
    """The control for a setting, if one suits it: a schedule, a policy or an array has none."""
    is_own = name in training.settings.own
    if name == "alpha" and value is None:
        value = Harmonic(1)
    if isinstance(value, bool):
        return switch(name, value) if is_own else None
    if not isinstance(value, numbers.Real | Harmonic):
        return None
    if name == "epsilon":
        return widgets.FloatSlider(value, min=0, max=1, step=0.01, **slider_look(name))
    if name in STOPS:
        return slider(name, _labelled([*STOPS[name], value]), value)
    if is_own:
        size: Any = value or 10 if isinstance(value, int) else value or 1
        around = [size * times for times in (0, 0.1, 0.2, 0.5, 1, 2, 5, 10)]
        rounded = [round(stop) if isinstance(value, int) else float(f"{stop:.3g}") for stop in around]
        return slider(name, _labelled([*rounded, value]), value)
    return None


def _labelled(stops: list[Any]) -> dict[str, Any]:
    """In order, with the step sizes that shrink at the left."""
    ordered = sorted(stops, key=lambda stop: (0, stop.c) if isinstance(stop, Harmonic) else (1, stop))
    return {label_of(stop): stop for stop in ordered}
