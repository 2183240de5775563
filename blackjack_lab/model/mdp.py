"""A finite Markov decision process, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

END = -1  # the next state of an outcome that ends the episode


@dataclass(frozen=True, eq=False)
class Model:
    """Every outcome of every action, one per entry of `pair`, `probability`, `reward`, `next_state`.

    Two states may look alike to the player. They then share a row of the player's tables.
    A row may also have no state: no decision falls at a goal.
    """

    n_actions: int
    start: np.ndarray  # for each state, the chance that an episode begins there
    row: np.ndarray  # for each state, its row in the player's tables
    positions: np.ndarray  # for each row, its place among all observations
    pair: np.ndarray  # state * n_actions + action, in rising order
    probability: np.ndarray
    reward: np.ndarray
    next_state: np.ndarray
    next_row: np.ndarray  # the row that the step shows, even if it ends the episode

    @property
    def n_states(self) -> int:
        return len(self.start)

    def total(self, amounts: np.ndarray) -> np.ndarray:
        """Add up one number per outcome into a table of states by actions."""
        return np.bincount(self.pair, amounts, self.n_states * self.n_actions).reshape(-1, self.n_actions)

    @cached_property
    def legal(self) -> np.ndarray:
        return self.total(self.probability) > 0

    @cached_property
    def mean_reward(self) -> np.ndarray:
        return self.total(self.probability * self.reward)

    @cached_property
    def may_end(self) -> np.ndarray:
        return self.total(self.next_state == END) > 0

    @cached_property
    def transitions(self) -> sparse.csr_array:
        """p(s' | s, a), with a row for each pair. What a row lacks of 1 is the chance of ending."""
        goes_on = self.next_state != END
        entries = self.probability[goes_on], (self.pair[goes_on], self.next_state[goes_on])
        return sparse.csr_array(entries, shape=(self.n_states * self.n_actions, self.n_states))

    @cached_property
    def has_loops(self) -> bool:
        """Whether an episode can meet a state twice. A hand of cards cannot."""
        pairs, targets = self.transitions.nonzero()
        links = sparse.csr_array((np.ones(len(pairs)), (pairs // self.n_actions, targets)), (self.n_states,) * 2)
        return bool(links.diagonal().any() or connected_components(links, connection="strong")[0] < self.n_states)

    def at_start(self, values: np.ndarray) -> float:
        """The expected value of an episode's first state."""
        dealt = self.start > 0  # leaving out the rest avoids 0 x infinity
        return float(self.start[dealt] @ values[dealt])

    def ahead(self, values: np.ndarray) -> np.ndarray:
        """The expected value of the next state, for each state and action."""
        return (self.transitions @ values).reshape(-1, self.n_actions)


def build_model(
    n_actions: int,
    start: np.ndarray,
    positions: np.ndarray,
    outcomes: Sequence[np.ndarray],
    roots: np.ndarray | None = None,
) -> Model:
    """Make a model of the states that play can reach from the start, or from the `roots`.

    `positions` gives each state's observation. The arrays of `outcomes` are state, action, probability, reward
    and next state. A sixth may give the position that each step shows, and then every position has a row.
    Without it, the last step shows the state that it was taken in, as sticking does in Gymnasium's Blackjack.
    """
    possible = outcomes[2] > 0
    state, action, probability, reward, next_state, *shown = (column[possible] for column in outcomes)

    goes_on = next_state != END
    leads_to = sparse.csr_array((probability[goes_on], (next_state[goes_on], state[goes_on])), shape=(len(start),) * 2)
    reached = spread(leads_to, start > 0 if roots is None else roots)
    number = np.append(np.cumsum(reached) - 1, END).astype(np.int32)  # the last entry lets END keep its number

    pair = number[state] * n_actions + action.astype(np.int32)
    kept = np.flatnonzero(reached[state])
    kept = kept[np.argsort(pair[kept], kind="stable")]
    seen = np.unique(positions if shown else positions[reached])
    row = np.searchsorted(seen, positions).astype(np.int32)
    return Model(
        n_actions=n_actions,
        start=start[reached],
        row=row[reached].astype(int),
        positions=seen,
        pair=pair[kept],
        probability=probability[kept],
        reward=reward[kept],
        next_state=number[next_state[kept]],
        next_row=row[(shown[0] if shown else np.where(goes_on, next_state, state))[kept]],
    )


def share(chosen: np.ndarray) -> np.ndarray:
    """The policy that picks evenly among each state's chosen actions."""
    return chosen / chosen.sum(axis=1, keepdims=True)


def spread(links: sparse.csr_array, marked: np.ndarray) -> np.ndarray:
    """Keep marking each state i that has an entry links[i, j] to a marked state j."""
    while True:
        wider = marked | (links @ marked.astype(float) > 0)
        if (wider == marked).all():
            return marked
        marked = wider
