"""Runs a real learner on a hand that was already dealt, and notes each change that it makes."""

import copy
from typing import Any, NamedTuple

import numpy as np

from blackjack_lab.guard import guarded
from blackjack_lab.learners.agent import Agent, Learner


class Step(NamedTuple):
    state: int
    action: int
    reward: float


class Update(NamedTuple):
    steps: int  # how many steps had been played
    entry: tuple[int, ...]
    old: float
    new: float
    alpha: float | None  # None unless the learner asked for a step size for this update
    looked_up: dict[tuple[int, ...], float]  # the other entries that the learner read

    @property
    def target(self) -> float:
        """What it aimed at, if it has the form α(target − old)."""
        return self.old + (self.new - self.old) / self.alpha if self.alpha else np.nan


class ReplayWorld:
    def __init__(self, hand: list[Step]) -> None:
        self.hand, self.steps = hand, 0

    def reset(self) -> int:
        return self.hand[0].state

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        if self.steps == len(self.hand) or action != self.hand[self.steps].action:
            raise ValueError("to follow a dealt hand, a learner must play the actions that agent.act gives it")
        self.steps += 1
        after = self.hand[min(self.steps, len(self.hand) - 1)].state
        return after, self.hand[self.steps - 1].reward, self.steps == len(self.hand), False


def replay(learner: Learner, agent: Agent, hand: list[Step], table: str) -> list[Update]:
    """The updates to `table`, "q" or "v", in order. The agent itself is left as it was."""
    world, actions = ReplayWorld(hand), iter(hand)
    updates: list[Update] = []
    reads: dict[tuple[int, ...], float] = {}
    alphas: list[float] = []

    def entry_of(index: Any) -> tuple[int, ...]:
        return tuple(np.ravel(index).tolist())

    class Watched(np.ndarray):
        def __getitem__(self, index: Any) -> Any:
            value = np.asarray(self)[index]
            if np.ndim(value) == 0:
                reads[entry_of(index)] = float(value)
            return value

        def __setitem__(self, index: Any, value: Any) -> None:
            old = float(np.asarray(self)[index])
            np.asarray(self)[index] = value
            others = {entry: read for entry, read in reads.items() if entry != entry_of(index)}
            alpha = alphas.pop() if alphas else None
            updates.append(Update(world.steps, entry_of(index), old, float(value), alpha, others))
            reads.clear()

    class Replayer(type(agent)):  # type: ignore[misc]
        def act(self, state: int) -> int:
            return next(actions, hand[-1]).action

        def step_size(self, count: int) -> float:
            alphas.append(Agent.step_size(self, count))
            return alphas[-1]

    fields = copy.deepcopy(agent._asdict())
    guarded(learner)(world, Replayer(**fields | {table: fields[table].view(Watched)}))
    return updates
