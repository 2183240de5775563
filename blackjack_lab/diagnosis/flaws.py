"""The mistakes that we can name, and code that makes them on purpose. Copy nothing from here!"""

from enum import IntEnum
from typing import Any

from blackjack_lab.learners.monte_carlo import play_episode
from blackjack_lab.model.jit import jitable

WHY = {
    "bootstraps-at-end": "Your target adds the next state's value even after the last step. Nothing follows the end, "
    "so when terminated is true the target is the reward alone.",
    "stops-at-truncation": "Your target takes a time limit for the end. The task would have gone on, so leave out "
    "the next state's value only when terminated is true.",
    "fresh-action": "Your target uses a next action that you then do not play. SARSA learns from the action that it "
    "takes: choose A′ once, and carry it over to the next step.",
    "argmax-for-max": "Your target adds the number of the best next action. It needs that action's value: max, "
    "not argmax.",
    "wrong-sign": "Each update steps away from its target, so errors grow. Add α × (target − Q).",
    "state-not-advanced": "Every step updates the episode's first state. After each step, set state = next_state.",
    "next-state-updated": "You credit the state that came after the action. Update the one in which it was chosen, "
    "and only then move on.",
    "returns-forwards": "You sum or discount the return from the start of the episode. A step's return counts from "
    "that step on: walk backwards, with G = reward + γ × G.",
    "reward-for-return": "Your target is the next reward alone, so a step gets no credit for what it leads to.",
    "first-step-only": "You learn only from an episode's first step. Every step has something to teach.",
    "count-per-state": "You divide by the state's count. Each entry averages its own samples, so it needs N(s, a).",
    "count-off-by-one": "You divide by N + 1, as if the starting value were a sample. The mean of one sample is that "
    "sample, so the first step size is 1.",
    "never-explores": "You always take the greedy action. One that looks bad, perhaps by bad luck, is never tried "
    "again, and so never corrected. Act at random with a chance ε that does not vanish at once.",
    "never-improves": "Your play does not favour the action that your table rates best, so it cannot get better. "
    "Choose ε-greedily in the table that you update, with ε well below 1.",
    "other-algorithm": "Your updates are right, but not for the algorithm, α and γ that were meant.",
}


class Flaw(IntEnum):
    FRESH_ACTION = 0  # the first four change what a TD target is given
    ARGMAX_FOR_MAX = 1
    BOOTSTRAPS_AT_END = 2
    STOPS_AT_TRUNCATION = 3
    REWARD_FOR_RETURN = 4
    WRONG_SIGN = 5
    STATE_NOT_ADVANCED = 6
    NEXT_STATE_UPDATED = 7
    FIRST_STEP_ONLY = 8
    COUNT_OFF_BY_ONE = 9
    COUNT_PER_STATE = 10
    SUM_OVER_STATE_COUNT = 11  # the same mistake, by one who keeps sums
    RUNNING_RETURN = 12  # the last four are ways to take returns forwards
    REWARDS_SO_FAR = 13
    WHOLE_RETURN = 14
    DISCOUNT_FROM_START = 15

    @property
    def mistake(self) -> str:
        if self == Flaw.SUM_OVER_STATE_COUNT:
            return "count-per-state"
        return "returns-forwards" if self >= Flaw.RUNNING_RETURN else self.name.lower().replace("_", "-")


@jitable
def step_size(agent: Any, state: int, action: int) -> float:
    """Count a visit, and give α or 1/N, with any flaw that is in force."""
    flaws, alpha = agent.flaws, agent.alpha
    if alpha == 0:
        agent.visits[state, action] += 1
        count = agent.visits[state, action] + flaws[Flaw.COUNT_OFF_BY_ONE.value]
        if flaws[Flaw.COUNT_PER_STATE.value] or flaws[Flaw.SUM_OVER_STATE_COUNT.value]:
            count += agent.visits[state].sum() - agent.visits[state, action]
        if flaws[Flaw.SUM_OVER_STATE_COUNT.value]:  # so that the usual update leaves sum / count
            agent.q[state, action] *= agent.divisors[state, action] / max(count - 1, 1)
            agent.divisors[state, action] = count
        alpha = 1 / count
    return -alpha if flaws[Flaw.WRONG_SIGN.value] else alpha


@jitable
def forwards_mc(world: Any, agent: Any) -> None:
    """Monte Carlo that makes its updates in the order of play. With no flaw in force, that is right too."""
    flaws, returns = agent.flaws, agent.rewards
    length, G = play_episode(world, agent)
    start = world.time() - length
    for t in range(length - 1, -1, -1):
        returns[t] = G = returns[t] + agent.gamma * G
    running, so_far, discount = 0.0, 0.0, 1.0
    for t in range(length):
        running = world.paid[start + t] + agent.gamma * running
        so_far += discount * world.paid[start + t]
        target = returns[t]
        if flaws[Flaw.RUNNING_RETURN.value] or flaws[Flaw.REWARDS_SO_FAR.value]:
            target = running if flaws[Flaw.RUNNING_RETURN.value] else so_far
        if flaws[Flaw.WHOLE_RETURN.value] or flaws[Flaw.DISCOUNT_FROM_START.value]:
            target = returns[0] if flaws[Flaw.WHOLE_RETURN.value] else discount * target
        discount *= agent.gamma
        state, action = agent.states[t], agent.actions[t]
        alpha = agent.visit_at(start + t, state, action)
        agent.q[state, action] += alpha * (target - agent.q[state, action])
