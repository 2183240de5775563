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
from blackjack_lab.widgets.felt import felt
from blackjack_lab.widgets.panel import Panel, row_of, switch


def play(env: gym.Env, *, seed: int | None = None) -> "Table":
    """Play Blackjack-v1, the casino table or a shoe yourself. The cards come from a copy of `env`."""
    task = task_of(env)
    if not task.is_cards:
        raise ValueError(f"env must be Blackjack-v1, the casino table or a shoe, not {task.name}")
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
        self._is_shoe = task.n_counts > 0
        self._key = task.key if self._is_shoe else task
        controls["values"] = switch("Show exact values", False)
        controls["values"].observe(self._draw, "value")
        if self._is_shoe:
            controls["count"] = switch("Show the count", False)
            controls["count"].observe(self._draw, "value")
        super().__init__(controls)
        self._best, self._env = optimum(self._key, 1.0).rows.q, copy.deepcopy(task.env)
        self.score, self.rounds, self._over = 0.0, 0, True
        self.picture = widgets.HTML()
        self.children = self.picture, row_of(controls.values())
        self._deal(seed=seed)

    def _deal(self, _button: Any = None, seed: int | None = None) -> None:
        if self._over:  # a double click can arrive before its button is switched off
            self._observation, info = self._env.reset(seed=seed)
            self._over, self._won, self._shuffled = False, 0.0, info.get("shuffled", False)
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
        """The legal actions, with their exact values. A shoe's are those of an endless deck, with no count."""
        q = [] if self._over else self._best[self._key.row_of(self._observation[: len(self._key.spaces.shape)])]
        return {action: value for action, value in enumerate(q) if np.isfinite(value)}

    def _news(self, choices: dict[int, float]) -> str:
        if self._over and self._won:
            return f"You win {self._won:g}." if self._won > 0 else f"You lose {-self._won:g}."
        if self._over:
            return "A draw."
        if not self.controls["values"].value:
            return "Your move." if len(choices) > 1 else "Nothing to decide: stick to see how it ends."
        best = max(choices.values())
        values = [f"{self._actions[a]} {q:+.3f}{' (best)' if q == best else ''}" for a, q in choices.items()]
        return f"Expected winnings {'from an endless deck' if self._is_shoe else 'from here'}: {', '.join(values)}"

    def _draw(self, _change: Any = None) -> None:
        game: Any = self._env.unwrapped
        choices = self._choices()
        for action, name in enumerate(self._actions):
            self.controls[name].disabled = action not in choices
        self.controls["deal"].disabled = not self._over
        lines = ["The shoe was shuffled."] if self._shuffled else []
        lines.append(f"<b>{self._news(choices)}</b>")
        if self._is_shoe and self.controls["count"].value:
            lines.append(game.describe_count())
        tally = f"Observation {self._observation}", f"Rounds: {self.rounds}", f"Score: {self.score:+g}"
        lines.append(" &nbsp;|&nbsp; ".join(tally))
        if self._key.rules:
            dealers, hands, playing = game.dealers or [game.dealer], game.hands, game.playing
        else:
            dealers, hands, playing = [game.dealer], [game.player], 0
        self.picture.value = felt(dealers, hands, self._over, playing, self.rounds - self._over, "<br>".join(lines))

    def still(self) -> dict[str, str]:
        return {"text/html": self.picture.value}
