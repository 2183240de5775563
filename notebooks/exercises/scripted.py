"""Stand-ins with no chance in them, so that every correct algorithm gives the same table."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from gymnasium.error import ResetNeeded

from blackjack_lab import TableEnv, q_learning
from blackjack_lab.training import start


class NotAState(TypeError):
    pass


@dataclass
class Corridor:
    """States 0, 1, 2, ... in a row, with Gymnasium's `reset` and `step`. Either action moves on.

    As in Blackjack, the last step shows the state in which it was taken, unless there is one `beyond`.
    """

    rewards: list[list[float]]  # [state][action]
    beyond: bool = False
    terminated: bool = True  # what the last step says
    truncated: bool = False
    state: int | None = None

    def after(self, state):
        return state + 1 if self.beyond else min(state + 1, len(self.rewards) - 1)

    def reset(self, **_):
        self.state = 0
        return 0, {}

    def step(self, action):
        if self.state is None:
            raise ResetNeeded("step was called outside an episode: reset first, and stop once it is over")
        state, last = self.state, self.state == len(self.rewards) - 1
        self.state = None if last else state + 1
        return self.after(state), self.rewards[state][action], last and self.terminated, last and self.truncated, {}

    def __repr__(self):
        last = len(self.rewards) - 1
        ending = " and ".join(word for word in ("terminated", "truncated") if getattr(self, word))
        return (
            f"<states 0 to {last} in a row, with rewards[state][action] = {self.rewards}; "
            f"the last step is {ending}, and shows state {self.after(last)}>"
        )


class CorridorWorld(Corridor):
    """The same, as the world that a learner is given."""

    def reset(self, **_):
        return super().reset()[0]

    def step(self, action):
        return super().step(action)[:4]


class Chooser:
    """A policy that changes its mind when asked twice about a state, as a random one may."""

    def __init__(self, actions):
        self.actions, self.asked = actions, Counter()

    def __call__(self, state):
        if isinstance(state, tuple):
            raise NotAState(f"the policy needs a state, and was given {state}")
        self.asked[state] += 1
        return (self.actions[state] + self.asked[state] - 1) % 2

    def __repr__(self):
        return f"<a policy whose first answer in each state is {self.actions}>"


class ScriptedAgent:
    """A real agent, except that it plays the given action in each state without drawing a number."""

    def __init__(self, q, visits, actions, gamma):
        self.first_tables, self.plays, self.gamma = (q, visits), actions, gamma

    @cached_property
    def real(self):  # made only when needed, since every check reads every lesson's file
        P = {state: {action: [(1.0, 0, 0.0, True)] for action in (0, 1)} for state in range(len(self.plays))}
        agent = start(q_learning, TableEnv(P), seed=0, alpha=None, gamma=self.gamma, max_steps=10).agent
        agent.q[:], agent.visits[:] = self.first_tables
        return agent

    def act(self, state):
        return self.plays[state]

    def __getattr__(self, name):
        if name.startswith("_"):  # copy and NumPy ask for such names, and would take it for a tuple
            raise AttributeError(name)
        return getattr(self.real, name)

    def __repr__(self):
        return (
            f"<an agent with q = {self.q.tolist()}, visits = {self.visits.tolist()}, steps of 1/N "
            f"and gamma = {self.gamma}; it plays {self.plays}>"
        )
