"""What a learner is handed: a world to play in, and an agent that holds its tables and settings."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from blackjack_lab.model.jit import jit_methods
from blackjack_lab.model.prefetch import prefetch
from blackjack_lab.model.tally import Tally
from blackjack_lab.model.uniform import uniform

EPSILON, NEXT_EPSILON, TARGET_EPSILON, ALPHA = range(4)  # the entries of an agent's `dials`


class World(Protocol):
    """A task whose states and actions are numbered from 0."""

    @property
    def tally(self) -> Tally:
        """The steps and rewards so far. `train` reads this; a learner has no need to."""

    def reset(self) -> int:
        """Begin an episode, and return its first state."""

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """Take an action. Returns next_state, reward, terminated, truncated."""


class Agent(NamedTuple):
    """Everything that lasts from one episode to the next."""

    rng: np.random.Generator
    dials: np.ndarray  # the settings that a schedule may turn
    gamma: float
    n: int
    lam: float
    weighted: bool
    harmonic: float  # c in the step size c / (N + c - 1)

    q: np.ndarray  # [state, action]; minus infinity where an action is not legal
    visits: np.ndarray  # [state, action]
    v: np.ndarray  # [state]
    state_visits: np.ndarray  # [state]
    twins: np.ndarray  # [0 or 1, state, action]: two more tables like q
    twin_visits: np.ndarray
    scratch: np.ndarray  # [state, action], zeros at first: for weights, traces, or whatever you need

    observations: np.ndarray  # [state]: the numbers that the environment shows there
    n_legal: np.ndarray  # [state]
    legal: np.ndarray  # [state]: its legal actions, packed to the left
    policy: np.ndarray  # [state, action]: the policy to predict; empty when learning to play
    behaviour: np.ndarray  # [state, action]: a fixed policy to play; empty for ε-greedy play

    states: np.ndarray  # [t]: room for one episode
    actions: np.ndarray
    rewards: np.ndarray  # rewards[t] follows actions[t]; the textbook calls it R(t+1)
    chances: np.ndarray  # room for b(actions[t] | states[t])

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(
            f"agent.{name} cannot be assigned to. Change a table in place, as in agent.q[:] += ...; give train a "
            "schedule, as in epsilon=bl.Decay(1, 0.1); or declare a table of your own with @bl.learner(tables=...)."
        )

    @property
    def epsilon(self) -> float:
        return self.dials[EPSILON]

    def act(self, state: int) -> int:
        """Choose an action: ε-greedy in q, unless train was given a fixed policy to play."""
        prefetch(self.visits, state)
        prefetch(self.legal, state)
        spin = uniform(self.rng)
        if len(self.behaviour):
            return self.pick(state, spin)
        epsilon = self.dials[NEXT_EPSILON]  # 1 at an exploring start
        self.dials[NEXT_EPSILON] = self.dials[EPSILON]
        if spin < epsilon:  # spin / epsilon is again uniform, which saves a second draw
            return int(self.legal[state, int(spin / epsilon * self.n_legal[state])])
        return self.greedy(self.q, state)

    def pick(self, state: int, spin: float) -> int:
        """Turn a uniform random number into an action of the fixed behaviour policy."""
        action = 0
        for candidate in range(self.q.shape[1]):
            chance = self.behaviour[state, candidate]
            action = candidate if (spin >= 0) & (chance > 0) else action
            spin -= chance
        return action

    def greedy(self, q: np.ndarray, state: int) -> int:
        """The action with the highest value in a table. Ties are broken at random."""
        best, last, top = 0, 0, q[state, 0]  # the first and the last action that reach the top
        for action in range(1, q.shape[1]):
            value = q[state, action]
            best = action if value > top else best
            last = action if value >= top else last
            top = value if value > top else top
        if last != best:
            ties = 1
            for action in range(best + 1, q.shape[1]):
                if q[state, action] == top:
                    ties += 1
                    if uniform(self.rng) * ties < 1:
                        best = action
        return best

    def max_q(self, state: int) -> float:
        """The value of the best action."""
        top = self.q[state, 0]
        for action in range(1, self.q.shape[1]):
            top = self.q[state, action] if self.q[state, action] > top else top
        return top

    def expected_q(self, state: int) -> float:
        """The mean of q under the target policy: the one to predict, or else ε-greedy."""
        total = 0.0
        for k in range(self.n_legal[state]):
            action = self.legal[state, k]
            total += self.q[state, action] * (self.policy[state, action] if len(self.policy) else 1.0)
        if len(self.policy):
            return total
        epsilon = self.dials[TARGET_EPSILON]
        return (1 - epsilon) * self.max_q(state) + epsilon * total / self.n_legal[state]

    def aim_at_greedy(self) -> None:
        """Make the target policy the greedy one, unless there is a policy to predict."""
        self.dials[TARGET_EPSILON] = 0.0

    def target_chance(self, state: int, action: int) -> float:
        """π(a|s) for the target policy."""
        if len(self.policy):
            return self.policy[state, action]
        return self.soft_chance(state, action, self.dials[TARGET_EPSILON])

    def behaviour_chance(self, state: int, action: int) -> float:
        """b(a|s): the chance that `act` chooses this action."""
        if len(self.behaviour):
            return self.behaviour[state, action]
        return self.soft_chance(state, action, self.epsilon)

    def soft_chance(self, state: int, action: int, epsilon: float) -> float:
        """The chance of a legal action under the ε-greedy policy."""
        top, ties = self.max_q(state), 0
        for other in range(self.q.shape[1]):
            ties += self.q[state, other] == top
        return epsilon / self.n_legal[state] + (1 - epsilon) * (self.q[state, action] == top) / ties

    def step_size(self, count: int) -> float:
        """α for the count-th update of an entry: 1 / count, unless train was given an alpha."""
        if self.dials[ALPHA] > 0:
            return self.dials[ALPHA]
        return self.harmonic / (count + (self.harmonic - 1))

    def visit(self, state: int, action: int) -> float:
        """Count a visit to a pair, and return the step size α for its update."""
        self.visits[state, action] += 1
        return self.step_size(self.visits[state, action])

    def visit_state(self, state: int) -> float:
        """Count a visit to a state, and return the step size α for its update."""
        self.state_visits[state] += 1
        return self.step_size(self.state_visits[state])


jit_methods(Agent, boundscheck=True)  # a wrong index from a student must not crash the kernel

Learner = Callable[[World, Agent], None]


@cache
def agent_with(names: tuple[str, ...]) -> Any:
    """The class of an agent that also holds a learner's own settings and tables."""
    if not names:
        return Agent
    full_name = f"Agent({', '.join(names)})"
    fields = namedtuple("Fields", Agent._fields + names)  # type: ignore[misc]
    # numba's cache on disk looks a class up by its name.
    globals()[full_name] = type("Agent", (fields, Agent), {"__slots__": (), "__qualname__": full_name})
    return globals()[full_name]
