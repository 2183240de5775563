"""Stand-ins with no chance in them, so that every correct algorithm gives the same table."""

from collections import Counter
from typing import Any

import numpy as np

from blackjack_lab.games.table_env import TableEnv
from blackjack_lab.learners.agent import Agent
from blackjack_lab.learners.one_step import q_learning
from blackjack_lab.training import start


class Corridor:
    """States 0, 1, 2, ... in a row, with Gymnasium's `reset` and `step`. Either action moves on.

    As in Blackjack, the last step shows the state in which it was taken.
    """

    def __init__(self, rewards: list[list[float]]) -> None:
        self.rewards, self.state = rewards, -1

    def reset(self, **_: Any) -> Any:
        self.state = 0
        return 0, {}

    def step(self, action: int) -> Any:
        if self.state < 0:
            raise RuntimeError("step was called outside an episode: reset first, and stop once terminated")
        state, last = self.state, self.state == len(self.rewards) - 1
        self.state = -1 if last else state + 1
        return state if last else state + 1, self.rewards[state][action], last, False, {}

    def __repr__(self) -> str:
        return f"<states 0 to {len(self.rewards) - 1} in a row, with rewards[state][action] = {self.rewards}>"


class CorridorWorld(Corridor):
    """The same, as the world that a learner is given."""

    def reset(self, **_: Any) -> int:
        return super().reset()[0]

    def step(self, action: int) -> Any:
        return super().step(action)[:4]


class Chooser:
    """A policy that changes its mind when asked twice about a state, as a random one may."""

    def __init__(self, actions: list[int]) -> None:
        self.actions = actions
        self.asked: Counter[int] = Counter()

    def __call__(self, state: int) -> int:
        self.asked[state] += 1
        return (self.actions[state] + self.asked[state] - 1) % 2

    def __repr__(self) -> str:
        return f"<a policy whose first answer in each state is {self.actions}>"


class ScriptedAgent(Agent):
    """A real agent, except that it plays its behaviour table without drawing a number."""

    def act(self, state: int) -> int:
        return int(self.behaviour[state].argmax())

    def __repr__(self) -> str:
        plays = self.behaviour.argmax(axis=1).tolist()
        return f"<an agent with q = {self.q.tolist()}, alpha = 0.1, gamma = {self.gamma}; it plays {plays}>"


def scripted_agent(q: list[list[float]], actions: list[int], gamma: float) -> ScriptedAgent:
    P = {state: {action: [(1.0, 0, 0.0, True)] for action in (0, 1)} for state in range(len(q))}
    env = TableEnv(P, start=[1 / len(q)] * len(q))
    agent = start(q_learning, env, seed=0, alpha=0.1, gamma=gamma, max_steps=10).agent
    return ScriptedAgent(*agent._replace(q=np.array(q), behaviour=np.eye(2)[actions]))
