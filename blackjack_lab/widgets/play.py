"""`play`: a Blackjack table with buttons."""

import copy
from functools import partial
from typing import Any

import gymnasium as gym
import ipywidgets as widgets
import numpy as np

from blackjack_lab.exact.solution import optimum
from blackjack_lab.games.cards import ACTION_NAMES
from blackjack_lab.games.task import Task, task_of
from blackjack_lab.training import check_seed
from blackjack_lab.widgets.felt import felt, hands_of
from blackjack_lab.widgets.live import Panel, row_of


def play(env: gym.Env, *, seed: int | None = None) -> "Table":
    """Play Blackjack-v1 or the casino table yourself. The cards come from a copy of `env`."""
    task = task_of(env)
    if not task.is_cards:
        raise ValueError(f"env must be Blackjack-v1 or the casino table, not {task.name}")
    return Table(task, check_seed(seed))


class Table(Panel):
    """`score` is the total won over `rounds` finished rounds."""

    def __init__(self, task: Task, seed: int) -> None:
        self._actions = ACTION_NAMES[: task.spaces.n_actions]
        controls = {
            name: widgets.Button(description=name.title(), layout={"width": "100px"})
            for name in [*self._actions, "deal"]
        }
        for action, name in enumerate(self._actions):
            controls[name].on_click(partial(self._act, action))
        controls["deal"].on_click(self._deal)
        controls["values"] = widgets.Checkbox(description="Show exact values", indent=False)
        controls["values"].observe(self._draw, "value")
        super().__init__(controls)
        self._task, self._best, self._env = task, optimum(task, 1.0).rows.q, copy.deepcopy(task.env)
        self.score, self.rounds, self._over = 0.0, 0, True
        self.picture = widgets.HTML()
        self.children = self.picture, row_of(controls.values())
        self._deal(seed=seed)

    def _deal(self, _button: Any = None, seed: int | None = None) -> None:
        if self._over:  # a double click can arrive before its button is switched off
            self._observation, _ = self._env.reset(seed=seed)
            self._over, self._won = False, 0.0
            self._draw()

    def _act(self, action: int, _button: Any) -> None:
        if action in self._choices():
            self._observation, reward, terminated, truncated, _ = self._env.step(action)
            self._over = terminated or truncated
            self._won += float(reward)  # kept quiet until the end: it would betray the dealer's hand
            if self._over:
                self.score, self.rounds = self.score + self._won, self.rounds + 1
            self._draw()

    def _choices(self) -> dict[int, float]:
        """The legal actions, with their exact values."""
        q = [] if self._over else self._best[self._task.row_of(self._observation)]
        return {action: value for action, value in enumerate(q) if np.isfinite(value)}

    def _draw(self, _change: Any = None) -> None:
        choices = self._choices()
        for action, name in enumerate(self._actions):
            self.controls[name].disabled = action not in choices
        self.controls["deal"].disabled = not self._over
        if self._over:
            news = (
                f"You win {self._won:g}." if self._won > 0 else f"You lose {-self._won:g}." if self._won else "A draw."
            )
        elif self.controls["values"].value:
            news = "Expected winnings from here: " + ", ".join(
                f"{self._actions[a]} {q:+.3f}" + " (best)" * int(q == max(choices.values())) for a, q in choices.items()
            )
        else:
            news = "Your move." if len(choices) > 1 else "Nothing to decide: stick to see how it ends."
        tally = (
            f"Observation {self._observation} &nbsp;|&nbsp; Rounds: {self.rounds} &nbsp;|&nbsp; Score: {self.score:+g}"
        )
        game: Any = self._env.unwrapped
        look = self.rounds - self._over
        self.picture.value = felt(
            game.dealer, hands_of(game), self._over, getattr(game, "playing", 0), look, f"<b>{news}</b><br>{tally}"
        )

    def still(self) -> dict[str, str]:
        return {"text/html": self.picture.value}
