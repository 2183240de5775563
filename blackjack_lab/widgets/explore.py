"""`explore`: sliders that retrain a learner."""

import numbers
from typing import Any

import gymnasium as gym
import ipywidgets as widgets

from blackjack_lab import arguments
from blackjack_lab.games.task import Task, task_of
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
from blackjack_lab.widgets.live import Job, Live, slider, slider_look

EPISODES = [lead * 10**power for power in range(1, 7) for lead in (1, 2, 5)] + [10_000_000]
STOPS: dict[str, list[Any]] = {
    "alpha": [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0],
    "n": [1, 2, 3, 4, 6, 8, 16, 32, 64],
    "lam": [0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1.0],
}
FRAMES = 30  # the play button grows a run from 10 episodes to its full length in this many steps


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
        episodes = 500_000 if task.is_cards and task.known_model and settings.get("compiled", True) else 500
    # Starting each learner refuses bad arguments here, in the cell.
    runs = [start(one, env, episodes=episodes, **settings_for(one, listed, settings)) for one in listed]
    view = arguments.one_of("view", view or ("values" if len(runs[-1].agent.policy) else "policy"), VIEWS)
    controls = _setting_sliders(listed, runs, settings)
    return Explorer(listed, task, runs[0].settings.episodes, check_seed(seed), view, settings, controls)


class Explorer(Live):
    """`controls` maps names to widgets, and `run` is the run on show."""

    def __init__(
        self,
        listed: list[Any],
        task: Task,
        episodes: int,
        seed: int,
        view: str,
        settings: dict[str, Any],
        controls: dict[str, Any],
    ) -> None:
        self._learner, self._task, self._settings, self._seed = listed[0], task, settings, seed
        self._last: tuple[Any, Run] | None = None
        controls["episodes"] = slider("episodes", [(f"{n:,}", n) for n in sorted({*EPISODES, episodes})], episodes)
        if len(listed) > 1:
            controls["learner"] = widgets.Dropdown(
                options=[(one.__name__, one) for one in listed], layout={"width": "auto"}
            )
        views = [(label, name) for name, label in VIEWS.items() if name != "cost" or task.known_model or name == view]
        controls["view"] = widgets.Dropdown(options=views, value=view, layout={"width": "auto"})
        controls["seed"] = widgets.Button(description="New seed", layout={"width": "auto"})
        controls["seed"].on_click(self._new_seed)
        controls["play"] = widgets.Play(
            FRAMES, min=0, max=FRAMES, interval=200, show_repeat=False, tooltip="Watch it learn"
        )
        super().__init__(controls, self._train_and_draw)

    @property
    def run(self) -> Run:
        return self.result

    def refresh(self, change: Any = None) -> None:
        play = self.controls["play"]
        if change and change.owner not in (play, self.controls["view"]) and play.value < FRAMES and not play.playing:
            play.value = FRAMES  # new settings show the whole run; this comes back here
        else:
            super().refresh()

    def _new_seed(self, _button: Any) -> None:
        self._seed = (self._seed + 1) % 2**64
        self.refresh()

    def _train_and_draw(self) -> Job:
        values = {name: control.value for name, control in self.controls.items() if name != "seed"}
        view = values.pop("view")
        key = values.copy(), self._seed
        last = self._last
        if last is None or last[0] != key:
            learner, episodes, frame = values.pop("learner", self._learner), values.pop("episodes"), values.pop("play")
            settings = {name: value for name, value in (self._settings | values).items() if understands(learner, name)}
            training = start(learner, self._task.env, episodes=episodes, seed=key[1], **settings)
            first = min(10, episodes // 10 + 1)
            stop = min(round(first * (episodes / first) ** (frame / FRAMES)), episodes)
            for _ in training.play(stop):
                yield training.done / stop
            last = self._last = key, training.result()
        run = last[1]
        yield run, lambda: draw(run, view)


def _setting_sliders(listed: list[Any], runs: list[Training], given: dict[str, Any]) -> dict[str, Any]:
    """A slider for each setting that matters to these learners, and is not on a schedule."""
    controls: dict[str, Any] = {}
    for learner, run in zip(listed, runs, strict=True):
        for name, value in run.in_use.items():
            if name == "alpha" and name not in given and declaration_of(learner).defaults.get(name, 0) is None:
                continue  # Monte Carlo is taught as a plain average
            if name not in controls and (control := _control(name, value, name in run.settings.own)):
                controls[name] = control
    return controls


def _control(name: str, value: Any, is_own: bool) -> Any:
    if name == "alpha" and (value is None or isinstance(value, Harmonic)):
        value = value or Harmonic(1)
        stops = [*dict.fromkeys([Harmonic(1), value]), *STOPS[name]]
    elif isinstance(value, bool):
        return widgets.Checkbox(value, description=name.replace("_", " "), indent=False) if is_own else None
    elif not isinstance(value, numbers.Real):
        return None
    elif name == "epsilon":
        return widgets.FloatSlider(value, min=0, max=1, step=0.01, **slider_look(name))
    elif name in STOPS:
        stops = sorted({*STOPS[name], value})
        stops = [Harmonic(1), *stops] if name == "alpha" else stops
    elif is_own:
        around = [type(value)(float(f"{(value or 1) * times:.3g}")) for times in (0, 0.1, 0.2, 0.5, 1, 2, 5, 10)]
        stops = sorted({*around, value})
    else:
        return None
    return slider(name, [(str(stop), stop) for stop in stops], value)
