"""The exact value of a policy: one linear equation for each state."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

from blackjack_lab.model.jit import compile_cached
from blackjack_lab.model.mdp import END, Model, spread

NO_VALUE = "with gamma=1 the rewards of an endless episode have no total here; use a gamma below 1"


def expected_return(model: Model, policy: np.ndarray, gamma: float, steps: int | None = None) -> float:
    """What a policy, given for each row of the player's tables, earns in an episode."""
    return model.at_start(state_values(model, policy[model.row], gamma, steps))


def state_values(model: Model, policy: np.ndarray, gamma: float, steps: int | None = None) -> np.ndarray:
    """Solve the Bellman equations v = r + γ P v. With `steps`, count only that many rewards."""
    if steps or not model.has_loops:
        p = model.transitions.indptr, model.transitions.indices, model.transitions.data
        return work_backwards(model, lambda v: back_up(v, policy, model.mean_reward, p, gamma, not steps), steps)
    reward, moves = (policy * model.mean_reward).sum(axis=1), chain(model, policy, gamma)
    if gamma < 1:
        return solve_linear(moves, reward)
    # Undiscounted, the equations fail wherever play can go on for ever. Settle those states first.
    values, settled = endless_values(moves, reward, ends=((policy > 0) & model.may_end).any(axis=1))
    values[~settled] = solve_linear(moves[~settled][:, ~settled], reward[~settled])
    return values


@compile_cached  # a sweep grades thousands of policies
def back_up(v: np.ndarray, policy: np.ndarray, reward: np.ndarray, p: Any, gamma: float, eager: bool) -> np.ndarray:
    """Apply each state's Bellman equation once. An `eager` pass uses new values at once, and so settles sooner."""
    first, next_state, chance = p
    new = v.copy()
    ahead = new if eager else v
    for state in range(len(v) - 1, -1, -1):
        total = 0.0
        for action in range(policy.shape[1]):
            pair = state * policy.shape[1] + action
            if policy[state, action] > 0:
                q = reward[state, action]
                for outcome in range(first[pair], first[pair + 1]):
                    q += gamma * chance[outcome] * ahead[next_state[outcome]]
                total += policy[state, action] * q
        new[state] = total
    return new


def action_values(model: Model, values: np.ndarray, gamma: float) -> np.ndarray:
    """Look one step ahead: q = r + γ Σ p v. An illegal action is worth minus infinity."""
    return np.where(model.legal, model.mean_reward + gamma * model.ahead(values), -np.inf)


def expected_visits(model: Model, policy: np.ndarray, gamma: float = 1.0) -> np.ndarray:
    """How often an episode meets each state (discounted), in a game without loops."""
    arrivals = chain(model, policy, gamma).T
    return work_backwards(model, lambda visits: model.start + arrivals @ visits)


def chain(model: Model, policy: np.ndarray, gamma: float) -> sparse.csr_array:
    """γ P[s, s'], where P is the chance that one step of the policy leads from s to s'."""
    chance = policy.ravel()[model.pair] * model.probability
    taken = np.flatnonzero((chance > 0) & (model.next_state != END))
    first = np.searchsorted(model.pair[taken], np.arange(0, policy.size + 1, model.n_actions))
    moves = sparse.csr_array((gamma * chance[taken], model.next_state[taken], first), (model.n_states,) * 2)
    moves.sum_duplicates()
    return moves


def solve_linear(moves: sparse.csr_array, amounts: np.ndarray) -> np.ndarray:
    """The x for which x = amounts + moves @ x."""
    if len(amounts) == 0:
        return amounts
    return spsolve(sparse.eye_array(len(amounts), format="csc") - moves, amounts)


def work_backwards(model: Model, backup: Callable[[np.ndarray], np.ndarray], steps: int | None = None) -> np.ndarray:
    """Start from 0, and back up once for each step. In a game without loops that soon changes nothing."""
    values = np.zeros(model.n_states)
    for _ in range(steps or model.n_states):
        values, before = backup(values), values
        if values.tobytes() == before.tobytes():
            break
    return values


def endless_values(moves: sparse.csr_array, reward: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the traps, sets of states that play never leaves, and the values that they settle.

    A trap without rewards is worth 0. Any other is worth an infinity, as is each state that may fall in.
    """
    _, group = connected_components(moves, connection="strong")
    source, target = moves.nonzero()
    leaky = np.union1d(group[ends], group[source[group[source] != group[target]]])
    trapped = ~np.isin(group, leaky)
    drift = np.zeros(len(reward))
    for trap in np.unique(group[trapped & (reward != 0)]):
        inside = group == trap
        drift[inside] = lap_reward(moves[inside][:, inside], reward[inside]) if reward[inside].max() > 0 else -1
    wins, loses = spread(moves, drift > 0), spread(moves, drift < 0)
    if (wins & loses).any():
        raise ValueError(NO_VALUE)
    return np.select([wins, loses], [np.inf, -np.inf], 0.0), trapped | wins | loses


def lap_reward(moves: sparse.csr_array, reward: np.ndarray) -> float:
    """The expected reward of one round trip from a trap's first state."""
    lap = solve_linear(moves @ sparse.diags_array(np.arange(len(reward)) > 0, dtype=float), reward)[0]
    if abs(lap) < 1e-12:
        raise ValueError(NO_VALUE)
    return lap
