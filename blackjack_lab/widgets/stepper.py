"""`step_through`: one hand, update by update, with learners side by side."""

import copy
import html
import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import ipywidgets as widgets
import numpy as np

from blackjack_lab.games.cards import ACTION_NAMES
from blackjack_lab.games.task import task_of
from blackjack_lab.training import Training, check_learners, settings_for, start, understands
from blackjack_lab.widgets.felt import felt
from blackjack_lab.widgets.panel import Panel, row_of
from blackjack_lab.widgets.replay import Step, Update, replay

SIDE_BY_SIDE = "display:flex;flex-wrap:wrap;gap:8px;margin-top:8px;max-width:892px;font:15px/1.45 sans-serif"
SHEET = "flex:1 1 340px;background:#FFF;color:#1A1A1A;border:1px solid #BBB;border-radius:8px;padding:8px 12px"
CELL = "padding:1px 14px;text-align:right;border:1px solid #DDD;font-size:15px;color:#1A1A1A;background:"


def step_through(
    learners: Any, env: gym.Env, *, episodes: int = 20_000, seed: int | None = 0, **settings: Any
) -> "Stepper":
    """Watch a learner, or several, learn from one hand of Blackjack-v1. Settings are those of `train`.

    All start from the table that the first has after `episodes`. The step size is 0.1 unless you say.
    """
    listed = check_learners(learners)
    task = task_of(env)
    if not task.is_cards or task.rules or not listed:
        raise ValueError("step_through needs at least one learner, and env must be Blackjack-v1")
    runs = []
    for learner in listed:
        steps = {"alpha": 0.1} if understands(learner, "alpha") else {}
        runs.append(
            start(learner, env, episodes=episodes, seed=seed, **steps | settings_for(learner, listed, settings))
        )
    first, *others = runs
    for _ in first.play(first.settings.episodes):
        pass
    for other in others:
        other.agent.twins[:] = first.agent.q
        for table in "q", "v", "visits", "state_visits":
            getattr(other.agent, table)[:] = getattr(first.agent, table)
    return Stepper(listed, runs)


class Stepper(Panel):
    """`hand` lists the steps of the hand on show, and `updates` what each learner made of it."""

    def __init__(self, learners: list[Any], runs: list[Training]) -> None:
        labels = {"back": "Back", "next": "Next", "deal": "New hand"}
        super().__init__(
            {name: widgets.Button(description=label, layout={"width": "120px"}) for name, label in labels.items()}
        )
        self._learners, self._agents = learners, [run.agent for run in runs]
        self._task, self._agent = runs[0].task, runs[0].agent
        self._table = "v" if len(self._agent.policy) and self._agent.state_visits.any() else "q"
        self._env, self._deals = copy.deepcopy(self._task.env), 0
        self._env.reset(seed=runs[0].seed)
        self.picture = widgets.HTML()
        self.children = row_of(self.controls.values()), self.message, self.picture
        self.controls["back"].on_click(lambda _: self._go(self._frame - 1))
        self.controls["next"].on_click(lambda _: self._go(self._frame + 1))
        self.controls["deal"].on_click(self._deal_again)
        self._deal()

    def _deal_again(self, _button: Any) -> None:
        try:
            self._deal()
            self.say("")
        except Exception as error:
            self.report(error)

    def _deal(self) -> None:
        game: Any = self._env.unwrapped
        for _ in range(100):  # learners differ only on a hand with two decisions or more
            observation, _ = self._env.reset()
            hand, over = [], False
            while not over:
                state = self._task.row_of(observation)
                action = self._agent.act(state)
                observation, reward, over, _, _ = self._env.step(action)
                hand.append(Step(state, action, float(reward)))
            if len(hand) > 1:
                break
        pairs = zip(self._learners, self._agents, strict=True)
        self.updates = [replay(learner, agent, hand, self._table) for learner, agent in pairs]
        self.hand, self._cards, self._deals = hand, (list(game.dealer), list(game.player)), self._deals + 1
        # A frame is the steps played, and how many of the updates after the latest step are shown.
        self._frames = [(0, 0)]
        for steps in range(1, len(hand) + 1):
            most = max(sum(update.steps == steps for update in updates) for updates in self.updates)
            self._frames += [(steps, made) for made in range(most + 1)]
        self._go(0)

    def _go(self, frame: int) -> None:
        self._frame = min(max(frame, 0), len(self._frames) - 1)
        self.controls["back"].disabled = self._frame == 0
        self.controls["next"].disabled = self._frame == len(self._frames) - 1
        self.picture.value = self._page(*self._frames[self._frame])

    def still(self) -> dict[str, str]:
        return {"text/html": self._page(*self._frames[-1])}

    def _page(self, steps: int, made: int) -> str:
        over = steps == len(self.hand)
        path = [f"{self._name(s.state)}, {ACTION_NAMES[s.action]}, reward {s.reward:g}" for s in self.hand[:steps]]
        path.append("end" if over else self._name(self.hand[steps].state))
        dealer, player = self._cards
        table = felt(
            [dealer], [player[: 2 + steps]], over, 0, self._deals, "Trajectory: <b>" + " → ".join(path) + "</b>"
        )
        sheets = "".join(
            self._sheet(learner.__name__, updates, steps, made)
            for learner, updates in zip(self._learners, self.updates, strict=True)
        )
        return f'{table}<div style="{SIDE_BY_SIDE}">{sheets}</div>'

    def _sheet(self, name: str, updates: list[Update], steps: int, made: int) -> str:
        now = [update for update in updates if update.steps == steps][:made]
        done = [update for update in updates if update.steps < steps] + now
        values = np.array(getattr(self._agent, self._table))
        for update in done:
            values[update.entry] = update.new
        shades = {update.entry: "#FDEBC8" for update in done} | {update.entry: "#F6C26B" for update in now[-1:]}

        columns = {"V": ()} if self._table == "v" else {f"Q({ACTION_NAMES[a]})": (a,) for a in (0, 1)}
        rows = ["".join(f'<th style="{CELL}#FFF">{title}</th>' for title in ["state", *columns])]
        for state in dict.fromkeys(step.state for step in self.hand[: steps + 1]):
            entries = [(state, *action) for action in columns.values()]
            cells = [f'<td style="{CELL}{shades.get(entry, "#FFF")}">{values[entry]:+.3f}</td>' for entry in entries]
            rows.append(f'<td style="{CELL}#FFF">{self._name(state)}</td>{"".join(cells)}')
        grid = f'<table style="border-collapse:collapse;margin:4px 0"><tr>{"</tr><tr>".join(rows)}</tr></table>'
        working = "".join(self._working(update) for update in done) or "<div>No update yet.</div>"
        return f'<div style="{SHEET}"><b>{html.escape(name)}</b>{grid}{working}</div>'

    def _working(self, update: Update) -> str:
        """An update with its numbers filled in."""
        if update.alpha and (aim := self._aim(update)):
            words, form = f"aims at {aim}", "{0} + {1} × ({2} − ({0}))"
            numbers = _spell(
                lambda old, alpha, target: old + alpha * (target - old), update.old, update.alpha, update.target
            )
            numbers[1] = numbers[1].rstrip("0").rstrip(".")
        else:
            words, form = "moves by its own rule", "{0} + ({1})"
            numbers = _spell(lambda old, change: old + change, update.old, update.new - update.old)
        working = f"{form.format(*numbers)} = <b>{update.new:.3f}</b>"
        return f'<div style="margin-top:5px">{self._entry(update.entry)} {words}:<br>{working}</div>'

    def _aim(self, update: Update) -> str:
        """In words, the target of an update. Nothing if the hand's rewards and the table do not explain it."""
        played = self.hand[: update.steps]
        times = [t for t, step in enumerate(played) if step.state == update.entry[0]]
        if not times:
            return ""
        gamma, rewards = self._agent.gamma, [step.reward for step in played[times[0] :]]
        earned, discount = sum(reward * gamma**k for k, reward in enumerate(rewards)), gamma ** len(rewards)
        if len(played) == len(self.hand):
            return "the return" if math.isclose(earned, update.target, abs_tol=1e-9) else ""
        lead = f"{earned:g} + " if discount == 1 else f"{earned:g} + {discount:g} × "
        reached = self.hand[update.steps].state
        targets = {entry: earned + discount * read for entry, read in update.looked_up.items() if entry[0] == reached}
        for entry, target in targets.items():
            if math.isclose(target, update.target, abs_tol=1e-9):
                return lead + self._entry(entry)
        is_mean = targets and min(targets.values()) < update.target < max(targets.values())
        return f"{lead}an average of the next values" if is_mean else ""

    def _entry(self, entry: tuple[int, ...]) -> str:
        return f"{self._table.upper()}({', '.join([self._name(entry[0]), *(ACTION_NAMES[a] for a in entry[1:])])})"

    def _name(self, state: int) -> str:
        total, upcard, soft = self._task.spaces.observations(self._task.positions[[state]])[0]
        return f"{'soft ' if soft else ''}{total} v {'A' if upcard == 1 else upcard}"


def _spell(formula: Callable[..., float], *numbers: float) -> list[str]:
    """The numbers of a sum, with enough decimals for a calculator to give its answer to three."""
    for places in range(3, 12):
        rounded = [round(number, places) for number in numbers]
        if abs(formula(*rounded) - round(formula(*numbers), 3)) < 0.000_499_999:
            break
    return [f"{number:.{places}f}" for number in numbers]
