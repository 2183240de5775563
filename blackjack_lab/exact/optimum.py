"""The best policy, by policy iteration."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from blackjack_lab.exact.evaluation import NO_VALUE, action_values, state_values, work_backwards
from blackjack_lab.model.mdp import Model, share

ROUNDING = 1e-11  # exact values this close count as a tie


def best_actions(q: np.ndarray, allowed: np.ndarray, tolerance: float = ROUNDING) -> np.ndarray:
    top = np.where(allowed, q, -np.inf).max(axis=1, keepdims=True)
    return allowed & (q >= np.minimum(top * (1 - tolerance), top * (1 + tolerance)))


@lru_cache(maxsize=2)  # few, for each keeps its model alive
def best_return(model: Model, gamma: float, steps: int | None) -> float:
    """The most that any player can expect. With a limit on `steps`, such a player watches the clock."""
    if steps or not model.has_loops:
        return model.at_start(work_backwards(model, lambda v: action_values(model, v, gamma).max(axis=1), steps))
    return model.at_start(state_values(model, optimal_policy(model, gamma, 0.0), gamma))


@lru_cache(maxsize=2)
def optimal_policy(model: Model, gamma: float, epsilon: float) -> np.ndarray:
    """The best policy that gives each legal action at least ε / |A(s)|."""
    endless = gamma == 1 and model.has_loops
    first = safe_actions(model, model.legal) if endless else model.legal
    chosen = improve(model, first, model.legal, gamma, epsilon)
    if endless and epsilon == 0:
        # Walking into a wall can tie with walking on. Among the ties, take those that finish soonest.
        hurried = replace(model, reward=np.full(len(model.reward), -1.0))
        chosen = improve(hurried, safe_actions(hurried, chosen), chosen, gamma, epsilon)
    return (1 - epsilon) * share(chosen) + epsilon * share(model.legal)


def improve(model: Model, chosen: np.ndarray, allowed: np.ndarray, gamma: float, epsilon: float) -> np.ndarray:
    """Evaluate, act greedily, and repeat until nothing changes. Returns all the best actions."""
    seen = set()
    while True:
        seen.add(chosen.tobytes())
        values = state_values(model, (1 - epsilon) * share(chosen) + epsilon * share(allowed), gamma)
        if np.isposinf(values).any():
            raise ValueError("with gamma=1 a policy can collect rewards for ever here; use a gamma below 1")
        best = best_actions(action_values(model, values, gamma), allowed)
        # Change only where that gains: swapping between ties could close a loop.
        chosen = np.where((chosen <= best).all(axis=1, keepdims=True), chosen, best)
        if chosen.tobytes() in seen:
            return best


def safe_actions(model: Model, allowed: np.ndarray) -> np.ndarray:
    """Actions that give a finite undiscounted value wherever that is possible.

    Policy iteration needs such a start: among values that are all minus infinity, none is better.
    """
    # Resting means never being paid or charged again, which is as final as ending.
    rests = stay_within(model, allowed & (model.mean_reward == 0))
    usable = allowed
    while True:
        # Work backwards from the end, one step at a time.
        chosen = np.where(rests.any(axis=1, keepdims=True), rests, usable & model.may_end)
        while True:
            done = chosen.sum(axis=1) > 0
            nearer = usable & (model.ahead(done.astype(float)) > 0) & ~done[:, None]
            if not nearer.any():
                break
            chosen = chosen | nearer
        risky = usable & (model.ahead((~done).astype(float)) > 0)
        if not risky.any():
            if (model.mean_reward[~done] > 0).any():
                raise ValueError(NO_VALUE)
            return np.where(done[:, None], chosen, allowed)
        usable = usable & ~risky


def stay_within(model: Model, actions: np.ndarray) -> np.ndarray:
    """Those of the actions after which another of them is always on offer, or the episode ends."""
    while True:
        kept = actions & (model.ahead((~actions.any(axis=1)).astype(float)) == 0)
        if (kept == actions).all():
            return kept
        actions = kept
