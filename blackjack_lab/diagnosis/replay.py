"""Plays a tape back to a learner: it meets the same states, and is made to choose the same actions."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from blackjack_lab.diagnosis.flaws import step_size
from blackjack_lab.learners.agent import Agent
from blackjack_lab.model.jit import compile_keyed, jit_methods

NEXT, LEARNING, OVER, LOGGED = range(4)  # in `now`: the step to play; the step to learn from; a flag; the step logged
OLD, RATE, NEW = range(3)  # the columns of `log`
MEAN, BEST, WORST, ARGMAX = -1, -2, -3, -4  # in place of a next action: what else a target may take from its row


class Replay(NamedTuple):
    """Both the world and the agent of a learner."""

    credited: np.ndarray  # [t], like the next eight: the state that step t updates
    played: np.ndarray
    paid: np.ndarray
    next_states: np.ndarray
    next_actions: np.ndarray
    terminated: np.ndarray
    ends: np.ndarray
    counted: np.ndarray  # False where a step is not learned from, such as a second visit
    epsilons: np.ndarray  # the ε of a MEAN; or a single one for all steps

    alpha: float  # 0 means 1/N
    gamma: float
    flaws: np.ndarray  # [flaw]: whether it is in force

    now: np.ndarray
    q: np.ndarray
    v: np.ndarray  # for prediction, q has one column, and this is a view of it
    visits: np.ndarray  # [state, action]
    divisors: np.ndarray  # [state, action]: the N of each entry's last update
    states: np.ndarray  # room for one episode
    actions: np.ndarray
    rewards: np.ndarray

    log: np.ndarray  # [t]: each update; empty when only the final table matters
    rows: np.ndarray  # q's row at every stride-th choice; empty likewise
    stride: int

    def time(self) -> int:
        return self.now[NEXT]

    def reset(self) -> int:
        self.now[OVER] = False
        return self.credited[self.now[NEXT]]

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        t = self.now[NEXT]
        self.now[NEXT], self.now[LEARNING], self.now[OVER] = t + 1, t, self.ends[t]
        if self.ends[t]:
            return self.next_states[t], self.paid[t], self.terminated[t], not self.terminated[t]
        return self.credited[t + 1], self.paid[t], False, False

    def act(self, state: int) -> int:
        t = self.now[NEXT]
        if self.now[OVER]:
            return self.next_actions[t - 1]
        if len(self.rows) and t % self.stride == 0:
            for action in range(self.q.shape[1]):
                self.rows[t // self.stride, action] = self.q[state, action]
        return self.played[t]

    max_q = Agent.max_q  # type: ignore[misc]

    def expected_q(self, state: int) -> float:
        t = self.now[LEARNING]
        if self.next_actions[t] >= 0:
            return self.q[state, self.next_actions[t]]
        if self.next_actions[t] == ARGMAX:
            return float(np.argmax(self.q[state]))
        top = self.max_q(state)
        bottom, total, legal = top, 0.0, 0
        for action in range(self.q.shape[1]):
            if self.q[state, action] != -np.inf:
                bottom, total, legal = min(bottom, self.q[state, action]), total + self.q[state, action], legal + 1
        if self.next_actions[t] == MEAN:
            return top + self.epsilons[min(t, len(self.epsilons) - 1)] * (total / legal - top)
        return top if self.next_actions[t] == BEST else bottom

    def visit(self, state: int, action: int) -> float:
        self.now[LEARNING] -= 1  # Monte Carlo goes on backwards; TD's next step puts this right
        return self.visit_at(self.now[LEARNING] + 1, state, action)

    def visit_at(self, t: int, state: int, action: int) -> float:
        if len(self.log):
            self.close_log()
        alpha = step_size(self, state, action) if self.counted[t] else 0.0
        if len(self.log):
            self.log[t, OLD], self.log[t, RATE], self.now[LOGGED] = self.q[state, action], alpha, t
        return alpha

    def visit_state(self, state: int) -> float:
        return 0.0  # v moves with q

    def close_log(self) -> None:
        """The learner has made the update that was logged last, so note its result."""
        t = self.now[LOGGED]
        self.log[t, NEW] = self.q[self.credited[t], self.played[t]]


jit_methods(Replay)


@cache
def player(learner: Callable[..., None]) -> Callable[[Replay], None]:
    def play(replay: Any) -> None:
        while replay.time() < len(replay.paid):
            learner(replay, replay)
        if len(replay.log):
            replay.close_log()

    sources = "learners/*.py", "model/jit.py", "diagnosis/replay.py", "diagnosis/flaws.py"
    return compile_keyed(play, f"replay_{learner.__name__}", sources, error_model="numpy", _nrt=False)
