"""Tasks given as a table of outcomes: Gymnasium's `P`, and `TableEnv`."""

import copy
import math
import numbers
from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from blackjack_lab.arguments import describe
from blackjack_lab.games.masks import LegalActions
from blackjack_lab.model.mdp import END, Model, build_model
from blackjack_lab.model.spaces import MAX_TABLE_SIZE, Named, Spaces, check_size

# P[state][action] lists (probability, next state, reward, terminated). A missing action is illegal.
Outcomes = Mapping[Any, Mapping[int, Sequence[tuple[float, Any, float, bool]]]]
WHOLE = int | np.integer
_recent: deque[tuple[Any, Model]] = deque(maxlen=8)


class TableEnv(gym.Env):
    """Any finite MDP as a Gymnasium environment. Its states are any hashable values.

    `start` is a state, or each state's chance. By default it is state 0, or else the first in P.
    """

    def __init__(self, P: Outcomes, start: Any = None) -> None:
        _check(P)
        self.P = P
        self.n_actions = max(max(actions, default=0) for actions in P.values()) + 1
        self.action_space: LegalActions = LegalActions(self.n_actions)
        self.observation_space = _space_of(P, self.n_actions)
        self._spaces = Spaces.of(self)
        self.initial_state_distrib = np.zeros(self._spaces.size)
        for state, chance in self._start_chances(start).items():
            if chance and not P.get(state):
                raise ValueError(f"start must be a state that has actions in P, not {describe(state)}")
            self.initial_state_distrib[self._spaces.position(state)] = chance
        table_model(self, self._spaces)  # refuse a bad table now
        self.state: Any = None
        self._over = True

    @cached_property
    def states(self) -> list[Any]:
        """Every observation, in the order of the tables' rows."""
        return self._spaces.observations(np.arange(self._spaces.size))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.state, self._over = self.states[self._choose(self.initial_state_distrib)], False
        return self.state, self.action_space.allow(self.P[self.state])

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise gym.error.ResetNeeded("The episode is over. Call reset() to begin the next one.")
        if action not in list(self.P[self.state]):
            raise ValueError(f"action {action!r} is not legal here; choose from {list(self.P[self.state])}")
        outcomes = self.P[self.state][int(action)]
        _, after, reward, self._over = outcomes[self._choose([outcome[0] for outcome in outcomes])]
        with suppress(ValueError):  # an ending such as None is no observation, so the last state stays on show
            self.state = self.states[self._spaces.position(after)]
        return self.state, float(reward), bool(self._over), False, self.action_space.allow(self.P.get(self.state, []))

    def _choose(self, chances: Any) -> int:
        return int(np.argmax(np.cumsum(chances) > self.np_random.random()))

    def _start_chances(self, start: Any) -> Mapping[Any, float]:
        if start is None:
            return {0 if self.P.get(0) else next(state for state in self.P if self.P[state]): 1}
        if isinstance(start, Mapping):
            return start
        is_tuple = isinstance(start, tuple) and isinstance(self.observation_space, gym.spaces.Discrete)
        if not is_tuple and not isinstance(start, list | np.ndarray):
            return {start: 1}
        if len(start) > len(self.states):
            raise ValueError(f"start has {len(start)} probabilities, for {len(self.states)} states")
        return dict(zip(self.states, start, strict=False))


def table_model(game: Any, spaces: Spaces) -> Model:
    """The model of a game's `P`. It is remembered beside a copy of P, so that an edit is noticed."""
    P, start = game.P, game.initial_state_distrib
    facts = type(game), spaces, spaces.space, start.tobytes()
    for content, model in list(_recent):
        with suppress(ValueError):  # arrays do not say whether they are equal
            if content == (facts, P):
                return model

    _check(P)
    place = {state: spaces.position(state) for state in P if P[state]}
    rows = []
    for state, position in place.items():
        for action, outcomes in P[state].items():
            if action >= spaces.n_actions:
                raise ValueError(f"P[{state!r}] has the action {action}, which is not in the action space")
            for chance, after, reward, terminated in outcomes:
                shown = position
                with suppress(ValueError):
                    shown = spaces.position(after) if terminated else place[after]
                rows.append((position, action, float(chance), float(reward), END if terminated else shown, shown))
    has_actions = np.bincount(list(place.values()), minlength=spaces.size) > 0
    if not abs(start.sum() - 1) < 1e-9 or start.min() < 0 or start[~has_actions].any():
        raise ValueError("start must give probabilities that add up to 1, over states that have actions")
    # A ready-made P also has entries that are no part of the game, such as moves out of the cliff.
    roots = has_actions if type(game) is TableEnv else None
    columns = [np.array(column) for column in zip(*rows, strict=True)]
    model = build_model(spaces.n_actions, start, np.arange(spaces.size), columns, roots)
    kept = {state: {action: list(map(copy.copy, found)) for action, found in P[state].items()} for state in P}
    _recent.appendleft(((facts, kept), model))
    return model


def _check(P: Any) -> None:
    if not isinstance(P, Mapping) or not all(isinstance(actions, Mapping) for actions in P.values()):
        raise TypeError("P must be a dict of dicts: P[state][action] lists that action's outcomes")
    if not any(P.values()):
        raise ValueError("P must have at least one state with an action")
    check_size(len(P) * max(map(len, P.values())))  # before reading millions of outcomes
    for state, actions in P.items():
        for action, outcomes in actions.items():
            if fault := _fault(P, action, outcomes):
                raise ValueError(f"P[{state!r}][{action!r}] {fault}")


def _fault(P: Outcomes, action: Any, outcomes: Any) -> str:
    if not isinstance(action, WHOLE) or action < 0:
        return "is not a numbered action: number each state's actions from 0"
    try:
        chances = [chance + 0.0 for chance, _, _, _ in outcomes]
    except (TypeError, ValueError):
        form = "[(probability, next state, reward, terminated), ...]"
        return f"must list its outcomes, even if there is one, as {form}, not {describe(outcomes)}"
    for _, after, reward, terminated in outcomes:
        if terminated not in (True, False):
            return f"must end each outcome with terminated, True or False, not {describe(terminated)}"
        if not isinstance(reward, float | numbers.Real | np.bool_) or not math.isfinite(reward):
            return f"has a reward of {describe(reward)}; an outcome is (probability, next state, reward, terminated)"
        if not terminated and not (isinstance(after, Hashable) and P.get(after)):
            return f"leads to {describe(after)}, which has no actions in P, without terminating"
    if not abs(sum(chances) - 1) < 1e-9 or min(chances) < 0:
        return f"needs probabilities that are at least 0 and add up to 1, not {describe(chances)}"
    return ""


def _space_of(P: Outcomes, n_actions: int) -> gym.Space:
    """Whole numbers, and tuples of them, index the tables as they are. Other states go in P's order."""
    states = [state for state in P if P[state]]
    ends = [*P, *(outcome[1] for state in states for found in P[state].values() for outcome in found if outcome[3])]
    room = MAX_TABLE_SIZE // n_actions
    if all(isinstance(state, WHOLE) for state in states):
        low = min(0, *states)
        high = max(states + [end for end in ends if isinstance(end, WHOLE) and end < room])
        return gym.spaces.Discrete(high - low + 1, start=low)

    def is_point(state: Any) -> bool:
        return isinstance(state, tuple) and len(state) == len(states[0]) and all(isinstance(x, WHOLE) for x in state)

    if type(states[0]) is tuple and states[0] and all(map(is_point, states)):
        lows = np.min(states, axis=0, initial=0).tolist()
        highs = np.max(states + list(filter(is_point, ends)), axis=0).tolist()
        axes = [gym.spaces.Discrete(high - low + 1, start=low) for low, high in zip(lows, highs, strict=True)]
        if math.prod(int(axis.n) for axis in axes) <= min(room, 100 * len(P)):  # or the tables would be mostly empty
            return gym.spaces.Tuple(axes)
    return Named(states + [end for end in ends if isinstance(end, Hashable) and end is not None])
