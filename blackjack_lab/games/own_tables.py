"""Reads the dicts and arrays in which people keep their tables. A dict is only ever iterated, so it gains no key."""

import numbers
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from blackjack_lab.arguments import describe
from blackjack_lab.model.spaces import Spaces

NUMBER = float | numbers.Real | np.bool_
BLACKJACK = (32, 11, 2)
Keys = tuple[Any, ...]


def read_table(spaces: Spaces, table: Any, name: str = "Q", missing: float = np.nan) -> np.ndarray:
    """An array with a row for each observation: one number, or one for each action, as the table has."""
    if isinstance(table, pd.DataFrame | pd.Series):
        table = table.T.to_dict()  # its labels count, not the order of its rows
    if not isinstance(table, Mapping):
        found = numbers_in(name, table)
        if found.shape not in (spaces.shape, (*spaces.shape, spaces.n_actions)):
            raise ValueError(
                f"{name} has shape {found.shape}, but this game needs {spaces.shape} for its observations, then an "
                f"axis of {spaces.n_actions} if there is a number for each action. Is it for another game? "
                + _recipe(spaces)
            )
        return spaces.to_rows(found)

    row_of, actions = cache(spaces.position), range(spaces.first_action, spaces.first_action + spaces.n_actions)
    entries = [(keys, _place(keys, row_of, actions), number) for keys, number in _entries(table, name)]
    axes = max((len(place) for _, place, _ in entries), default=2)
    found, start = np.full((spaces.size, spaces.n_actions)[:axes], missing, dtype=float), default_of(table)
    for keys, place, number in entries:
        if place and len(place) == axes:
            found[place] = number
        elif number != start or axes == 0:  # a mere look at Q[None] leaves such a key behind, and does no harm
            first, last = spaces.observations(np.array([0, spaces.size - 1]))
            raise ValueError(
                f"{name}{''.join(f'[{describe(key)}]' for key in keys)} is no entry for this game. Its states are the "
                f"observations as they come, from {first!r} to {last!r}, and its {spaces.n_actions} actions are "
                f"numbered from {spaces.first_action}."
            )
    return found


def moved_from_start(spaces: Spaces, table: np.ndarray, start: float) -> np.ndarray:
    """The entries of a table of action values that learning has changed. They can give away another layout."""
    if spaces.shape == BLACKJACK:
        start = table[0, 0]  # no hand totals 0, so this entry is as it began
        moved = table.reshape(*BLACKJACK, -1) != start
        totals_from_0 = moved[:4].any() and not moved[21].any()
        upcards_from_0 = moved[:, 0].any() and not moved[:, 10].any()
        action_before_ace = moved[4:12, :, 1, 0].any() and not moved[4:12, :, :, 1].any()
        if totals_from_0 or upcards_from_0 or action_before_ace:
            raise ValueError(f"Q has values for hands that cannot occur. {_recipe(spaces)}")
    return table != start


def default_of(table: Any) -> float:
    """What a defaultdict gives for an entry that it lacks, if that is one number. Otherwise 0."""
    if getattr(table, "default_factory", None) is None:
        return 0.0
    fresh = table.default_factory()
    if getattr(fresh, "default_factory", None):
        fresh = fresh.default_factory()
    values = {number for _, number in _entries(fresh, "the dict's default")}
    return values.pop() if len(values) == 1 else 0.0


def numbers_in(name: str, values: Any) -> np.ndarray:
    try:
        found = np.asarray(values)
    except ValueError:
        hint = ". Is it a tuple of several results?" if isinstance(values, tuple) else ""
        raise ValueError(f"{name} must give every observation an entry of the same shape{hint}") from None
    if found.dtype.kind not in "biuf":
        stray = next((value for value in found.ravel().tolist() if not isinstance(value, NUMBER)), found)
        raise TypeError(f"{name} must give numbers, not {describe(stray)}")
    return found.astype(float)


def _entries(table: Any, name: str, keys: Keys = ()) -> list[tuple[Keys, float]]:
    """Each number in dicts and lists, however nested, with the keys that lead to it."""
    if isinstance(table, np.ndarray):
        table = table.tolist()
    if isinstance(table, NUMBER):
        return [(keys, float(table))]
    if not isinstance(table, Mapping | list | tuple):
        raise TypeError(f"{name} must hold numbers, but it has {describe(table)} under {list(keys)}")
    items = table.items() if isinstance(table, Mapping) else enumerate(table)
    return [entry for key, inner in items for entry in _entries(inner, name, (*keys, key))]


def _place(keys: Keys, row_of: Callable[[Any], int], actions: range) -> tuple[int, ...]:
    """The row of V[state]; or the row and column of Q[state][action] or Q[state, action]; or nothing."""
    if len(keys) == 1:
        with suppress(ValueError):
            return (row_of(keys[0]),)
    with suppress(ValueError, TypeError):
        *state, action = keys[0] if len(keys) == 1 else keys
        return row_of(state[0] if len(state) == 1 else tuple(state)), actions.index(action)
    return ()


def _recipe(spaces: Spaces) -> str:
    recipe = "For another layout, pass a dict from each observation to its entry"
    if spaces.shape != BLACKJACK:
        return f"{recipe}: {{observation: Q[your_index(observation)] for observation in ...}}"
    return (
        f"Ours is Q[total, upcard, usable_ace, action], with the ace as upcard 1. {recipe}, with your own indices "
        "on the right: {(t, u, a): Q[t - 12, u - 1, a] for t in range(12, 22) for u in range(1, 11) for a in (0, 1)}"
    )
